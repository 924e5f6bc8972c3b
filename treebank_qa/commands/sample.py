"""Draw a random sample of one layer for blind annotation, to measure its error rate."""

import argparse
from pathlib import Path

from treebank_qa.commands import add_treebank
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank(parser)
    parser.add_argument("--layer", type=str.lower, choices=LAYERS, required=True)
    parser.add_argument("--size", type=int, default=500, metavar="N", help="words (default: 500)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    parser.add_argument(
        "--design",
        choices=("score", "paper"),
        default="score",
        help="strata by score (the default), or problematic, easy and trivial words",
    )
    parser.add_argument("--sheet", type=Path, metavar="FILE", help="also write a TSV to fill in")


def run(options: argparse.Namespace) -> None:
    from treebank_qa.api import read
    from treebank_qa.estimation.drawing import check_request, draw_sample
    from treebank_qa.estimation.sheets import write_sheet
    from treebank_qa.estimation.wording import sample_lines
    from treebank_qa.printing import plain
    from treebank_qa.state.samples import save_sample
    from treebank_qa.state.settings import load_settings

    treebank = read(options.path)
    request = (options.layer, options.size, options.seed, options.design)
    check_request(treebank, *request)

    from treebank_qa.scoring.ranking import analyse

    with progress_bar() as progress:
        analysis = analyse(treebank, load_settings(treebank.source).inputs, progress=progress)
    sample = draw_sample(treebank, analysis, *request)
    if options.sheet:
        write_sheet(sample, options.sheet)
    saved = save_sample(treebank.source, sample)
    print("\n".join(map(plain, sample_lines(sample, treebank, saved, options.sheet))))

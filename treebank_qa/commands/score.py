"""Print a TSV with the chance that each word is wrong on each layer."""

import argparse
import sys

from treebank_qa.commands import add_treebank
from treebank_qa.features.inputs import DEFAULT_ENCODER
from treebank_qa.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank(parser)
    parser.add_argument(
        "--thorough",
        action="store_true",
        help="add a pretrained encoder's word vectors as evidence",
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME_OR_FOLDER",
        help=f"the thorough mode with another model than {DEFAULT_ENCODER}",
    )


def run(options: argparse.Namespace) -> None:
    from treebank_qa.api import read, score
    from treebank_qa.printing import plain

    treebank = read(options.path)
    for damage in treebank.damage:  # A damaged sentence has no rows.
        print(plain(f"{damage.file}:{damage.line}: {damage.cause}"), file=sys.stderr)
    encoder = options.encoder or (DEFAULT_ENCODER if options.thorough else None)
    with progress_bar() as progress:
        scores = score(treebank, encoder, progress)
    scores.to_csv(sys.stdout, sep="\t", index=False, lineterminator="\n")

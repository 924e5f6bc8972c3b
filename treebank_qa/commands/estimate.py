"""Estimate a layer's error rate from the answers to a sample."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from treebank_qa.commands import add_treebank


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_treebank(parser)
    parser.add_argument(
        "sheets",
        type=Path,
        nargs="*",
        metavar="SHEET",
        help="a filled sheet per annotator; without any, the answers already saved",
    )
    parser.add_argument("--sample", metavar="NAME", help="(default: the newest with answers)")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(options: argparse.Namespace) -> None:
    from treebank_qa.api import read
    from treebank_qa.estimation.reviewed import estimate_from_saved, estimate_from_sheets
    from treebank_qa.estimation.wording import estimate_lines
    from treebank_qa.printing import plain

    treebank = read(options.path)
    if options.sheets:
        found = estimate_from_sheets(treebank, options.sheets, options.sample)
    else:
        found = estimate_from_saved(treebank, options.sample)
    if options.json:
        print(json.dumps({"version": 1, **asdict(found)}, indent=2))
    else:
        print("\n".join(map(plain, estimate_lines(found))))

"""Show where a treebank and its sisters annotate the same thing in different ways."""

import argparse
from pathlib import Path

from treebank_qa.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="A", help="a CoNLL-U file or a folder")
    parser.add_argument(
        "sisters", type=Path, nargs="+", metavar="B", help="each is compared with A"
    )
    parser.add_argument("--top", type=int, default=30, metavar="N", help="to print (default: 30)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write all, with trees")
    parser.add_argument(
        "--same-language",
        action=argparse.BooleanOptionalAction,
        help="compare words, or only constructions (default: by file names, else by shared words)",
    )


def run(options: argparse.Namespace) -> None:
    from treebank_qa.api import read
    from treebank_qa.printing import plain
    from treebank_qa.reporting.comparison import comparison_lines, render_comparisons
    from treebank_qa.sisters.disagreements import compare
    from treebank_qa.state.storage import write_text

    if options.top < 0:
        raise InputError(f"--top must not be negative, as {options.top} is")
    if options.html and options.html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{options.html}: the page's name must end in .html")
    here = read(options.path)
    comparisons = [compare(here, read(path), options.same_language) for path in options.sisters]
    if options.html:
        write_text(options.html, render_comparisons(comparisons))
    for comparison in comparisons:
        print(*map(plain, comparison_lines(comparison, options.top)), "", sep="\n")
    print(f"The trees are in {options.html}." if options.html else "--html FILE draws the trees.")

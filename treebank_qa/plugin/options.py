"""The options that the plugin adds to pytest. Every pytest run imports this file."""

import os
from argparse import ArgumentTypeError, Namespace

import pytest

ISOLATED = ("-c", os.devnull, "--rootdir=.", "--noconftest")
"""Keep a repository's own `addopts` and `conftest.py`, which are for its tests, out of a run."""


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("treebank-qa", "finding annotation errors in CoNLL-U treebanks")

    def option(name: str, text: str, metavar: str | None = None, **details: object) -> None:
        kind = {"metavar": metavar, "type": _filled} if metavar else {"action": "store_true"}
        group.addoption(f"--treebank{name}", help=text, **(kind | details))

    option("", "Check this CoNLL-U file or folder. Repeat it for several.", "PATH", action="append")
    option("-out", "Where the reports go. Default: reports/", "DIR")
    option("-accept", "Record the present state as the baseline.")
    option("-since", "Compare with a git revision or a folder, not the baseline.", "REV_OR_DIR")
    option("-tracked", "Leave out the files that git does not track.")
    option("-ceiling", "Fail if the estimated error rate is above this.", "PERCENT", type=_share)
    option("-validator", "Run UD's validator on every sentence, with the language's lists.")
    option("-own-checks", "Run a treebank's own checks, which are code, from outside it too.")
    option("-thorough", "Add a pretrained encoder's evidence. Downloads it on first use.")
    option("-encoder", "The thorough mode, with this encoder.", "NAME_OR_FOLDER")
    option(
        "-parsebank", "Parsed text, or counts from `treebank-qa count`.", "PATH", action="append"
    )
    option("-sister", "A treebank that should be annotated alike.", "PATH", action="append")
    option("-scheduler", "Send parsebanks and whole treebanks to this Dask scheduler.", "ADDRESS")


def wanted(config: pytest.Config) -> bool:
    given = [
        name for name, value in vars(config.option).items() if name.startswith("treebank") and value
    ]
    if given and "treebank" not in given:
        raise pytest.UsageError(f"--{given[0].replace('_', '-')} needs --treebank PATH")
    return bool(given) and not config.option.help


def to_repeat(options: Namespace) -> list[str]:
    """The options that a later command needs, to have the same checks."""
    words = []
    for name in (
        "since",
        "tracked",
        "validator",
        "own-checks",
        "thorough",
        "encoder",
        "parsebank",
        "sister",
    ):
        value = getattr(options, f"treebank_{name.replace('-', '_')}")
        for one in filter(None, value if isinstance(value, list) else [value]):
            words.append(f"--treebank-{name}" + ("" if one is True else f"={one}"))
    return words


def _filled(text: str) -> str:
    if not text.strip():  # As an unset variable in a CI script leaves it.
        raise ArgumentTypeError("the value is empty")
    return text


def _share(text: str) -> float:
    # Without the sign, 0.5 might mean half a percent or half of the words.
    try:
        share = float(text.strip().removesuffix("%").replace(",", ".")) / 100
    except ValueError:
        share = 0
    if not (text.strip().endswith("%") and 0 < share <= 1):
        raise ArgumentTypeError(f"expected a percentage above 0, like 2.5%, not {text!r}")
    return share

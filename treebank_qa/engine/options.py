"""What a run is asked to do. Every pytest run imports this file, so it stays light."""

import os
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from os import PathLike

from treebank_qa.errors import InputError

ISOLATED = ("-c", os.devnull, "--rootdir=.", "--noconftest")
"""Keep a repository's own `addopts` and `conftest.py`, which are for its tests, out of a run."""

_REPEATED = (
    "since",
    "tracked",
    "validator",
    "own_checks",
    "thorough",
    "encoder",
    "parsebank",
    "sister",
)


@dataclass(frozen=True)
class Options:
    """Each field but `paths` is an option `--treebank-...`, as it was typed."""

    paths: Sequence[str]
    out: str | None = None
    accept: bool = False
    since: str | None = None
    tracked: bool = False
    ceiling: float | None = None
    validator: bool = False
    own_checks: bool = False
    thorough: bool = False
    encoder: str | None = None
    parsebank: Sequence[str] = ()
    sister: Sequence[str] = ()
    scheduler: str | None = None

    @classmethod
    def of(cls, parsed: Namespace) -> "Options":
        given = {field.name: getattr(parsed, f"treebank_{field.name}") for field in fields(cls)[1:]}
        return cls(parsed.treebank or (), **{name: value for name, value in given.items() if value})

    @classmethod
    def typed(cls, paths: Iterable[PathLike[str]], words: Sequence[str]) -> "Options":
        """For a command that takes the options which add checks."""
        parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        add_options(parser.add_argument)
        try:
            parsed, unknown = parser.parse_known_args(words)
        except ArgumentError as error:
            raise InputError(str(error)) from error
        if unknown := unknown or ["--treebank-accept"] * parsed.treebank_accept:
            raise InputError(
                f"unknown option {unknown[0]}; only those that add checks are passed on"
            )
        return replace(cls.of(parsed), paths=[*map(os.fspath, paths), *(parsed.treebank or ())])

    def to_repeat(self) -> list[str]:
        """The options that a later command needs, to have the same checks."""
        words = []
        for name in _REPEATED:
            value = getattr(self, name)
            for one in filter(None, value if isinstance(value, list | tuple) else [value]):
                words.append(
                    f"--treebank-{name.replace('_', '-')}" + ("" if one is True else f"={one}")
                )
        return words


def add_options(add: Callable[..., object]) -> None:
    def option(name: str, text: str, metavar: str | None = None, **details: object) -> None:
        kind = {"metavar": metavar, "type": _filled} if metavar else {"action": "store_true"}
        add(f"--treebank{name}", help=text, **(kind | details))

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

"""What reviewers said about words: one append-only journal each, in the state folder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import LAYERS, STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.state import journal
from treebank_qa.state.home import state_folder
from treebank_qa.state.words import Word, unchanged_rows

OTHER = "other"
MOST_NOTE_CHARACTERS = 2_000
MOST_VALUE_CHARACTERS = 1_000

_FEATURE = r"[^\s=|]+=[^\s|]+"
_SHAPES = {
    "lemma": (r"\S+( \S+)*", "a word with no tab, line break or outer space"),
    "feats": (rf"_|{_FEATURE}(\|{_FEATURE})*", "_ or features like Case=Nom|Number=Sing"),
    "head": (r"0|[1-9][0-9]{0,7}", "a word's number, or 0 for the root"),
    "deprel": (r"[^\s|]+", "a relation with no space or |"),
}


class Draw(NamedTuple):
    """A pattern that came up in its check's random order, and how many trees it asked for."""

    seed: int
    check: str
    pattern: str
    trees: int


@dataclass(frozen=True)
class Verdict:
    """With nothing `correct` and nothing `wrong`, it withdraws the reviewer's earlier one."""

    word: Word
    form: str
    place: str
    """Where the word stood, for people only."""
    states: tuple[str, ...]
    """The digests of its sentences' whole annotation: a fix is for these and no others."""
    correct: tuple[str, ...] = ()
    wrong: Mapping[str, str | None] = field(default_factory=dict)
    """By layer or `OTHER`: the right value, if the reviewer gave one."""
    note: str = ""
    draws: tuple[Draw, ...] = ()
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    def __post_init__(self) -> None:
        if self.correct and self.wrong:
            raise InputError("a verdict is either correct or wrong")
        if unknown := {*self.correct, *self.wrong}.difference([*LAYERS, OTHER]):
            raise InputError(f"no layer is called {min(unknown)!r}")
        if len(self.note) > MOST_NOTE_CHARACTERS:
            raise InputError(f"a note may have {MOST_NOTE_CHARACTERS:,} characters at most")
        for layer, value in self.wrong.items():
            if value is not None:
                _check_value(self.word, layer, value)


Verdicts = Mapping[Word, Mapping[str, Verdict]]
"""By word and reviewer."""


def _check_value(word: Word, layer: str, value: str) -> None:
    if layer == OTHER:
        raise InputError("a verdict of 'other' takes a note, not a value")
    shape, wording = _SHAPES.get(layer, (r"\S+", "a tag with no space"))
    unwritable = re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", value)
    if len(value) > MOST_VALUE_CHARACTERS or unwritable or not re.fullmatch(shape, value):
        raise InputError(f"{layer.upper()} must be {wording}")
    if value == word.cell(layer):
        raise InputError(f"{layer.upper()} is {value} already")
    if layer == "head" and int(value) == word.id:
        raise InputError("a word cannot be its own governor")


def _to_record(verdict: Verdict) -> dict[str, object]:
    return {
        "time": verdict.time.isoformat(),
        "place": verdict.place,
        "form": verdict.form,
        "correct": verdict.correct,
        "wrong": verdict.wrong,
        "note": verdict.note,
        "sentence": verdict.word.sentence,
        "word": verdict.word.id,
        "cells": dict(zip(STORED_LAYERS, verdict.word.cells, strict=True)),
        "states": verdict.states,
        "draws": verdict.draws,
    }


def _from_record(record: Mapping[str, Any]) -> Verdict:
    cells = tuple(str(record["cells"][layer]) for layer in STORED_LAYERS)
    if not re.fullmatch("[0-9a-f]{16}", record["sentence"]):
        raise InputError("'sentence' is not a digest")
    if not 0 < int(record["word"]) < 2**31:
        raise InputError("'word' is not a word's number")
    return Verdict(
        Word(record["sentence"], int(record["word"]), cells),
        str(record["form"]),
        str(record["place"]),
        tuple(map(str, record["states"])),
        tuple(record["correct"]),
        dict(record["wrong"]),
        str(record["note"]),
        tuple(Draw(int(s), str(c), str(p), int(n)) for s, c, p, n in record["draws"]),
        datetime.fromisoformat(record["time"]).astimezone(UTC),
    )


def _read(path: Path) -> Iterable[Verdict]:
    for line, record in journal.read(path):
        try:
            yield _from_record(record)
        except KeyError as error:
            raise InputError(f"{path}:{line}: a verdict without {error}") from error
        except (InputError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{path}:{line}: not a verdict: {error}") from error


class Ledger:
    """Each reviewer's latest verdict on each word. Not safe to share between threads."""

    def __init__(self, source: Source) -> None:
        self.folder = state_folder(source) / "verdicts"
        self._versions: dict[Path, tuple[int, int]] = {}
        self._latest: dict[Word, dict[str, Verdict]] = {}

    def verdicts(self) -> Verdicts:
        """As the files are now: a `git pull` shows at once."""
        journals = journal.journals(self.folder)
        versions = {path: _version(path) for path in journals.values()}
        if versions != self._versions:
            loaded = {reviewer: list(_read(path)) for reviewer, path in journals.items()}
            self._versions, self._latest = versions, {}
            for reviewer, verdicts in loaded.items():
                # A merge in git joins lines in any order.
                self._apply(reviewer, sorted(verdicts, key=lambda verdict: verdict.time))
        return self._latest

    def record(self, reviewer: str, verdicts: Sequence[Verdict]) -> None:
        """The verdicts are on disk when this returns."""
        standing = self.verdicts()
        dated = []
        for verdict in verdicts:
            if former := standing.get(verdict.word, {}).get(reviewer):
                # The former verdict may come from a machine whose clock runs ahead.
                later = max(verdict.time, former.time + timedelta(microseconds=1))
                verdict = replace(verdict, time=later)
            dated.append(verdict)
        path = journal.journal_path(self.folder, reviewer)
        journal.append(path, map(_to_record, dated))
        self._versions[path] = _version(path)
        self._apply(reviewer, dated)

    def _apply(self, reviewer: str, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            opinions = self._latest.setdefault(verdict.word, {})
            opinions[reviewer] = verdict
            if not verdict.correct and not verdict.wrong:
                del opinions[reviewer]
            if not opinions:
                del self._latest[verdict.word]


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def disputed_layers(opinions: Mapping[str, Verdict]) -> list[str]:
    """Layers that only some reviewers call wrong, or for which they give different values."""
    verdicts = list(opinions.values())
    return [
        layer
        for layer in (*LAYERS, OTHER)
        if len({layer in verdict.wrong for verdict in verdicts}) > 1
        or len({verdict.wrong.get(layer) for verdict in verdicts} - {None}) > 1
    ]


def cleared_cells(treebank: Treebank) -> set[tuple[int, str]]:
    """The row and layer of each cell that a reviewer calls correct and none calls wrong."""
    if not (verdicts := Ledger(treebank.source).verdicts()):
        return set()
    return {
        (row, layer)
        for word, rows in unchanged_rows(treebank, verdicts).items()
        for verdict in verdicts[word].values()
        for layer in verdict.correct
        if not any(layer in other.wrong for other in verdicts[word].values())
        for row in rows
    }

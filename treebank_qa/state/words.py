"""Naming a word by its content, so that a verdict survives moved lines and renamed files."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.finding.table import sentences_of
from treebank_qa.hashing import Ints, combined_hash


class Word(NamedTuple):
    """Copies of a sentence that annotate a word alike share one `Word`."""

    sentence: str
    """The digest of its sentence's text."""
    id: int
    cells: tuple[str, ...]
    """Its annotation, in the order of `STORED_LAYERS`."""

    def cell(self, layer: str) -> str:
        return self.cells[STORED_LAYERS.index(layer)]


def sentence_digests(treebank: Treebank, kind: str, rows: Ints) -> list[str]:
    """One column of `Treebank.digests`, for the sentences of some words."""
    digests = treebank.digests[kind].to_numpy()[treebank.numbers("sentence")[rows]]
    return [f"{digest:016x}" for digest in digests.tolist()]


def words_at(treebank: Treebank, rows: Ints) -> list[Word]:
    cells = zip(*(treebank.texts(layer, rows).tolist() for layer in STORED_LAYERS), strict=True)
    ids = treebank.numbers("id")[rows].tolist()
    return list(map(Word, sentence_digests(treebank, "text", rows), ids, cells))


def occurrences(treebank: Treebank, words: Iterable[Word]) -> dict[Word, dict[int, Word]]:
    """For each word, the rows where its text stands today, and the word as it is there."""
    wanted = list(words)
    texts = np.array([int(word.sentence, 16) for word in wanted], np.uint64)
    digests = treebank.digests["text"].to_numpy()[treebank.numbers("sentence")]
    ids = np.array([word.id for word in wanted], np.int64)
    rows = np.flatnonzero(
        pd.Index(combined_hash(digests, treebank.numbers("id"))).isin(combined_hash(texts, ids))
    )
    places: dict[tuple[str, int], dict[int, Word]] = {}
    for row, word in zip(rows.tolist(), words_at(treebank, rows), strict=True):
        places.setdefault((word.sentence, word.id), {})[row] = word
    return {word: places.get((word.sentence, word.id), {}) for word in wanted}


def unchanged_rows(treebank: Treebank, words: Iterable[Word]) -> dict[Word, list[int]]:
    """For each word, the rows that are still annotated just so."""
    return {
        word: [row for row, today in places.items() if today == word]
        for word, places in occurrences(treebank, words).items()
    }


def find_place(treebank: Treebank, place: str) -> int:
    """The row of the word at `file:line`, or of the first word of a sentence by its `sent_id`."""
    place = unicodedata.normalize("NFC", place).strip()
    if len(named := treebank.starts[(treebank.sentences["sent_id"] == place).to_numpy()]):
        return int(named[0])
    # The terminal prints a path from its own folder, and a message after it.
    if parts := re.match(r"(.+?):([0-9]{1,9})(:|$)", place.replace("\\", "/")):
        path, line = f"/{parts[1]}", int(parts[2])
        spelled = {unicodedata.normalize("NFC", file): file for file in treebank.source.files}
        if files := [file for name, file in spelled.items() if path.endswith(f"/{name}")]:
            there = pd.DataFrame({"file": [max(files, key=len)], "line": [line]})
            if (sentence := sentences_of(treebank, there)[0]) >= 0:
                rows = np.flatnonzero(treebank.numbers("sentence") == sentence)
                return int(rows[np.abs(treebank.numbers("line")[rows] - line).argmin()])
    raise InputError(f"No sentence is at “{place}”. Give a sent_id, or a place as file:line.")

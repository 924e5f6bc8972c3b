"""Sentences and findings in the shape that `static/evidence.js` draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.hashing import Ints
from treebank_qa.printing import shortened

MOST_CHARACTERS = 2_000

_TEXT_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel")


def clip(text: Any) -> Any:
    """A text of a length that a page can show; anything else as it is."""
    return shortened(text, MOST_CHARACTERS) if isinstance(text, str) else text


def columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    """A table as JSON takes it. Rows would repeat every name, and double a page's size."""
    return {str(name): _cells(column) for name, column in table.items()}


def _cells(column: "pd.Series[Any]") -> list[Any]:
    cells = np.where(column.notna(), column.to_numpy(object), np.array(None)).tolist()
    return list(cells if column.dtype.kind in "biuf" else map(clip, cells))


def sentence_data(treebank: Treebank, rows: Ints | Sequence[int]) -> dict[str, Any]:
    """The sentences that hold some words, with their texts as numbers into one list.

    A sentence's `start` is the row of its first word, by which a page finds any other row;
    `first` is that word's place among the `cells`.
    """
    rows = np.asarray(rows, int)
    rows = rows[rows >= 0]
    numbers = np.unique(treebank.numbers("sentence")[rows])
    chosen = treebank.sentences.iloc[numbers]
    lengths = chosen["length"].to_numpy()
    ends = np.cumsum(lengths)
    words = np.arange(lengths.sum()) + np.repeat(treebank.starts[numbers] - ends + lengths, lengths)
    texts: list[str] = []
    first_lines = np.repeat(chosen["line"].to_numpy(), lengths)
    cells = {
        "head": treebank.numbers("head")[words].tolist(),
        "offset": (treebank.numbers("line")[words] - first_lines).tolist(),
    }
    for name in reversed(_TEXT_COLUMNS):  # Small tagsets first, for short numbers.
        used, codes = np.unique(treebank.numbers(name)[words], return_inverse=True)
        cells[name] = (codes + len(texts)).tolist()
        texts += map(clip, treebank.words[name].cat.categories[used].tolist())
    about = chosen[["start", "length", "file", "line", "sent_id"]].assign(first=ends - lengths)
    # MISC can be bulky, so only the chosen words bring theirs; `CorrectForm` may explain one.
    remarks = zip(rows.tolist(), treebank.texts("misc", rows), strict=True)
    misc = {row: clip(text) for row, text in remarks if text not in (BLANK, "SpaceAfter=No")}
    return {"sentences": columns(about), "cells": cells, "texts": texts, "misc": misc}

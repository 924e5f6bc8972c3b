"""The one CoNLL-U parser: bytes to lines, sentences and cells, for treebanks and parsebanks."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.hashing import Ints, Mask, combined_hash, hash_texts

MOST_SENTENCE_LINES = 10_000

_TAB, _NEWLINE, _SPACE, _HASH = b"\t\n #"
_DECLARED = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
_STEP, _LONG_CELL = 8, 128
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(_STEP + 1)], np.uint64)


def columns_of(text: str) -> tuple[str, ...]:
    """The columns that a CoNLL-U Plus file declares, or else the usual ten."""
    declared = _DECLARED.match(text)
    return tuple(declared[1].lower().split()) if declared else COLUMNS


class Lines:
    """Of UTF-8 text with LF line ends. Lines count from 0, and lose the blanks around them.

    A block is a run of filled lines, which should be one sentence.
    """

    def __init__(self, text: bytes, columns: tuple[str, ...]) -> None:
        self._columns = columns
        first, last = self._split(text)
        if np.isin(first, (_TAB, _SPACE)).any() or np.isin(last, (_TAB, _SPACE)).any():
            first, _ = self._split(b"\n".join([line.strip(b" \t") for line in text.split(b"\n")]))
        filled = first != _NEWLINE
        self.is_comment = first == _HASH
        self.is_token = (
            filled & ~self.is_comment & (np.diff(self._line_ends, prepend=-1) == len(columns))
        )
        self.is_token[np.searchsorted(self._ends, self._nulls)] = False
        self.is_faulty = filled & ~self.is_comment & ~self.is_token
        turns = np.diff(filled.view(np.int8), prepend=0)
        self.block = np.cumsum(turns > 0, dtype=np.int32) - 1
        self.block_starts, self.block_ends = np.flatnonzero(turns > 0), np.flatnonzero(turns < 0)
        self.sizes = self._ends - self._starts
        """In bytes."""

    def _split(self, text: bytes) -> tuple[Ints, Ints]:
        """Finds the ends of all cells. Returns each line's first and last byte."""
        self._text = text + b"\n" * (_STEP + 1)
        data = np.frombuffer(self._text, np.uint8)
        controls = np.flatnonzero(data <= _NEWLINE)
        kinds = data[controls]
        self._nulls, self._cell_ends = controls[kinds == 0], controls
        if (kinds < _TAB).any():
            self._cell_ends, kinds = controls[kinds >= _TAB], kinds[kinds >= _TAB]
        self._line_ends = np.flatnonzero(kinds == _NEWLINE)
        self._ends = self._cell_ends[self._line_ends]
        self._starts = np.append(0, self._ends[:-1] + 1)
        return data[self._starts], data[self._ends - 1]

    def text(self, first: int, end: int | None = None) -> str:
        """Of one line, or of those up to `end`."""
        last = first if end is None else end - 1
        return self._text[self._starts.item(first) : self._ends.item(last)].decode()

    def per_block(self, lines: Mask) -> Ints:
        """How many of these lines each block has."""
        return np.bincount(self.block[lines], minlength=len(self.block_starts))

    def tokens(self, lines: Ints, columns: Iterable[str]) -> pd.DataFrame:
        """These token lines' `sentence`, which is their block, and some columns as categories."""
        cells = {name: self._column(lines, self._columns.index(name)) for name in columns}
        return pd.DataFrame({"sentence": self.block[lines], **cells}, copy=False)

    def _column(self, lines: Ints, number: int) -> "pd.Categorical[Any]":
        """Cells are told apart by a hash, so that only the distinct ones become strings."""
        cells = self._line_ends[lines] - (len(self._columns) - 1 - number)
        ends = self._cell_ends[cells]
        starts = self._cell_ends[cells - 1] + 1 if number else self._starts[lines]
        sizes = ends - starts
        eight_bytes = np.ndarray(len(self._text) - _STEP, "<u8", self._text, strides=(1,))
        keys = eight_bytes[starts] & _FIRST_BYTES[np.minimum(sizes, _STEP)]
        longer = np.flatnonzero(sizes > _STEP)
        for done in range(_STEP, _LONG_CELL, _STEP):
            more = (
                eight_bytes[starts[longer] + done]
                & _FIRST_BYTES[np.minimum(sizes[longer] - done, _STEP)]
            )
            keys[longer] = combined_hash(keys[longer], more)
            if not len(longer := longer[sizes[longer] > done + _STEP]):
                break
        keys[longer] = hash_texts(self._texts(starts[longer], ends[longer]))
        codes, distinct = pd.factorize(keys)
        examples = np.empty(len(distinct), np.int64)
        examples[codes] = np.arange(len(codes))
        labels = pd.Index(
            np.array(self._texts(starts[examples], ends[examples]), object), dtype=object
        )
        return pd.Categorical.from_codes(codes, labels, validate=False)

    def _texts(self, starts: Ints, ends: Ints) -> list[str]:
        return [
            self._text[start:end].decode()
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

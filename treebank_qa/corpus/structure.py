"""What makes a sentence of well-formed lines unusable: its cells, its IDs and its tree."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.treebank import NO_HEAD
from treebank_qa.hashing import Ints, Mask

NOT_A_NUMBER = -2
_EXTRA_ID = re.compile(r"[0-9]+[-.][0-9]+")

Fault = tuple[int, str, str]
"""The row in the token table, the kind of fault, and its cause."""


def integers(cells: "pd.Series[str]") -> Ints:
    def parse(cell: str) -> int:
        if cell.isascii() and cell.isdigit() and len(cell) < 9:
            return int(cell)
        return NO_HEAD if cell == BLANK else NOT_A_NUMBER

    return np.array([parse(cell) for cell in cells.cat.categories], np.int32)[cells.cat.codes]


def faults(tokens: pd.DataFrame) -> Iterator[Fault]:
    """Each sentence's first fault of each kind, the most basic kinds first."""
    sentence = tokens["sentence"].to_numpy()

    def first(rows: Ints) -> list[int]:
        return list(rows[np.unique(sentence[rows], return_index=True)[1]].tolist())

    for column in tokens.select_dtypes("category"):
        for row in first(np.flatnonzero(tokens[column] == "")):
            yield row, "empty-cell", f"{str(column).upper()} is empty; write _ for no value"
    ids = integers(tokens["id"])
    is_extra = np.array([bool(_EXTRA_ID.fullmatch(name)) for name in tokens["id"].cat.categories])
    for row in first(np.flatnonzero((ids < 0) & ~is_extra[tokens["id"].cat.codes])):
        yield row, "id", f"ID {tokens['id'].iat[row]} is no number, range or empty node"
    rows = np.flatnonzero(ids >= 0)
    lengths = np.bincount(sentence[rows], minlength=sentence[-1] + 1)
    for row in first(np.flatnonzero(lengths[sentence] == 0)):
        yield row, "no-words", "a sentence with no words"
    start = (np.cumsum(lengths) - lengths)[sentence]
    expected = np.cumsum(ids >= 0) - start
    for row in first(rows[(ids != expected)[rows]]):
        hint = "; is a blank line missing?" * int(ids[row] == 1)
        yield row, "id", f"ID {ids[row]} where {expected[row]} should follow{hint}"

    heads = integers(tokens["head"])
    parsed = np.bincount(sentence[rows], heads[rows] != NO_HEAD, len(lengths))[sentence] > 0
    for row in first(rows[(parsed & (heads < 0))[rows]]):
        yield row, "head", f"HEAD {tokens['head'].iat[row]} is not a word's number"
    beyond = heads > lengths[sentence]
    for row in first(rows[beyond[rows]]):
        yield row, "head", f"HEAD {heads[row]} in a sentence of {lengths[sentence[row]]} words"
    roots = rows[heads[rows] == 0]
    for row in first(roots[1:][np.diff(sentence[roots]) == 0]):
        yield row, "roots", f"word {ids[row]} is a second root (HEAD 0)"
    parents = np.where((heads > 0) & ~beyond, start + heads - 1, -1)[rows]
    for row in first(rows[_on_cycle(parents, int(lengths.max()))]):
        yield row, "cycle", f"the heads run in a cycle through word {ids[row]}"


def _on_cycle(parents: Ints, longest: int) -> Mask:
    # After more steps than a sentence has words, a walk is past the root or on a cycle.
    reached = np.append(parents, -1)
    for _ in range(longest.bit_length()):
        reached = reached[reached]
    found = np.zeros(len(reached), bool)
    found[reached] = True
    return found[:-1]

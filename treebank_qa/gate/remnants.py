"""What can be told of sentences too damaged to read: enough to know them when they are whole."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import ParseError, Treebank
from treebank_qa.hashing import Ints, Mask, hash_texts
from treebank_qa.state.keys import content_keys, hashed

_LEAST_RECOGNISED = 0.75


def remnants(damage: Iterable[ParseError]) -> Ints:
    """A key for each form with each other field of its line."""
    forms: list[str] = []
    fields: list[str] = []
    for line in (line for fault in damage for line in fault.lines):
        cells = {*line.split("\t"), *line.split()}
        # The form is the second field, or the first if the ID is what is missing.
        for form in {*line.split("\t")[:2], *line.split()[:2]}:
            forms += [form] * len(cells)
            fields += cells
    return np.unique(content_keys(hash_texts(forms), hash_texts(fields)))


def cells_among(treebank: Treebank, column: str, keys: Ints) -> Mask:
    """Per word: a damaged line had its form with its value in this column."""
    if not len(keys):
        return np.zeros(len(treebank.words), bool)
    values = hashed(treebank.texts(column, np.arange(len(treebank.words))))
    return np.asarray(pd.Index(content_keys(treebank.keys("form"), values)).isin(keys))


def sentences_among(treebank: Treebank, keys: Ints) -> Mask:
    """Per sentence: most of its words are in damaged lines."""
    found = cells_among(treebank, "upos", keys) | cells_among(treebank, "lemma", keys)
    lengths = treebank.sentences["length"].to_numpy()
    return np.asarray(
        np.add.reduceat(found, treebank.starts, dtype=int) >= _LEAST_RECOGNISED * lengths
    )

"""A column of text as codes, with what detectors derive from it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.hashing import Ints, Keys, Mask, hash_texts
from treebank_qa.models.store import Models

Texts = NDArray[Any]


class Column:
    def __init__(self, codes: Ints, labels: Texts) -> None:
        self.codes, self.labels = codes, labels

    @classmethod
    def of(cls, texts: Texts | Sequence[str]) -> "Column":
        codes, labels = pd.factorize(np.asarray(texts, object), sort=True)
        return cls(codes.astype(np.int32), labels)

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """One after the other, with the labels that they use."""
        parts = [part.used() for part in parts]
        starts = np.cumsum([0, *(len(part.labels) for part in parts[:-1])])
        codes = np.concatenate([part.codes + at for part, at in zip(parts, starts, strict=True)])
        return cls.of(np.concatenate([part.labels for part in parts])).take(codes)

    def coded_as(self, known: "Column") -> "Column":
        """With the codes that its labels have in another column, and further ones for the rest."""
        if known is self:
            return self
        codes = known.codes_of(self.labels)
        new = codes < 0
        codes[new] = len(known.labels) + np.arange(new.sum())
        column = Column(codes[self.codes], np.append(known.labels, self.labels[new]))
        column.label_keys = np.append(known.label_keys, hash_texts(self.labels[new]))
        return column

    def as_in_training(self, models: Models, name: str) -> "Column":
        return self.coded_as(models.remember(name, self))

    def codes_of(self, texts: Texts) -> Ints:
        """-1 for a text that is not a label."""
        return self._index.get_indexer(pd.Index(texts, dtype=object)).astype(np.int32)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.labels, dtype=object)

    @cached_property
    def label_keys(self) -> Keys:
        return hash_texts(self.labels)

    @cached_property
    def keys(self) -> Keys:
        """Hashes of the text, so that a new word elsewhere in the treebank changes no feature."""
        return self.label_keys[self.codes]

    def __getitem__(self, row: int) -> str:
        text: str = self.labels[self.codes.item(row)]
        return text

    def texts(self, rows: Ints | Mask | slice = slice(None)) -> Texts:
        return np.asarray(self.labels[self.codes[rows]])

    def take(self, rows: Ints) -> "Column":
        return Column(self.codes[rows], self.labels)

    def map(self, change: Callable[[str], str]) -> "Column":
        used = self.used()
        return Column.of([change(label) for label in used.labels]).take(used.codes)

    def test(self, holds: Callable[[str], object]) -> Mask:
        used = self.used()
        return np.array([bool(holds(label)) for label in used.labels], bool)[used.codes]

    def among(self, *labels: str) -> Mask:
        return self.test(set(labels).__contains__)

    def used(self) -> "Column":
        """A few words need not go through all the labels of a treebank."""
        if len(self.codes) >= len(self.labels):
            return self
        used, codes = np.unique(self.codes, return_inverse=True)
        return Column(codes, self.labels[used])

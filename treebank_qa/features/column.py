"""A column of text as codes, with what detectors derive from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.hashing import Ints, Keys, Mask, hash_texts

Texts = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Column:
    codes: Ints
    labels: Texts

    @classmethod
    def of(cls, texts: Texts | list[str]) -> "Column":
        codes, labels = pd.factorize(np.asarray(texts, object), sort=True)
        return cls(codes.astype(np.int32), labels)

    @cached_property
    def label_keys(self) -> Keys:
        return hash_texts(self.labels)

    @cached_property
    def keys(self) -> Keys:
        """Hashes of the text, so that a new word elsewhere in the treebank changes no feature."""
        return self.label_keys[self.codes]

    def __getitem__(self, rows: Ints | Mask | int) -> Texts:
        return np.asarray(self.labels[self.codes[rows]])

    def take(self, rows: Ints) -> "Column":
        return Column(self.codes[rows], self.labels)

    def map(self, change: Callable[[str], str]) -> "Column":
        return Column.of([change(label) for label in self.labels]).take(self.codes)

    def test(self, holds: Callable[[str], object]) -> Mask:
        return np.array([bool(holds(label)) for label in self.labels], bool)[self.codes]

    def among(self, *labels: str) -> Mask:
        return self.test(set(labels).__contains__)

"""Which findings a mass change speaks for, so that it fails or passes as one."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from treebank_qa.finding.table import sentences_of
from treebank_qa.gate.change import Change
from treebank_qa.gate.changed_values import JUDGED_COLUMNS
from treebank_qa.hashing import Ints, Mask

_ON_THE_TEXT = re.compile("text|space|misc|encoding")
"""The validator's rules that no tag, lemma or arc can break."""


class Coverage:
    """Gives numbers into `Change.mass_changes`, or -1."""

    def __init__(self, change: Change) -> None:
        self.change, self._treebank = change, change.comparison.treebank
        words = len(self._treebank.words)
        self.of_values = {column: np.full(words, -1, np.int32) for column in JUDGED_COLUMNS}
        self._loose = {column: np.zeros(words, bool) for column in JUDGED_COLUMNS}
        self._of_sentences = np.full(len(self._treebank.sentences) + 1, -1)
        # Where two meet on a word, the one that fails has the say.
        for number, mass in reversed(list(enumerate(change.mass_changes))):
            self._of_sentences[mass.sentences] = number
            for column, rows in mass.values.groupby("column")["row"]:
                self.of_values[str(column)][rows] = number
        loose = change.loose_values
        for column, rows in loose[loose["reason"].isna()].groupby("column")["row"]:
            self.of_values[str(column)][rows], self._loose[str(column)][rows] = -1, True

    @cached_property
    def _stopped(self) -> dict[str, Ints]:
        """`of_values`, less the changes that pass: what those break is reported by itself."""
        passes = np.array([*(mass.passes for mass in self.change.mass_changes), True])
        return {
            column: np.where(passes[found], -1, found) for column, found in self.of_values.items()
        }

    def of_rules(self, findings: pd.DataFrame) -> Ints:
        """A rule finding belongs to a change next to it, unless a single edit is as near."""
        rows, sentences = findings["row"].to_numpy(), sentences_of(self._treebank, findings)
        layers, patterns = findings["layer"].to_numpy(), findings["pattern"].fillna("")
        if (findings["check"] == "splits-drift").all():  # Its word only stands for a layer's tag.
            layers = np.array([pattern.partition(" ")[0].lower() for pattern in patterns])
            return np.array([self._stopped[layer].max() for layer in layers])
        sentence = self._treebank.numbers("sentence")
        owner = np.maximum(self._of_sentences[sentences], self._in_sentence("form")[sentences])
        on_annotation = (rows >= 0) & ~patterns.str.contains(_ON_THE_TEXT).to_numpy(bool)
        nearest = self._around(np.max(list(self._stopped.values()), axis=0))
        nearest = np.maximum(nearest, self._in_sentence("head")[sentence])
        owner = np.where(on_annotation & (nearest[rows] >= 0), nearest[rows], owner)
        owner[on_annotation & self._around(np.any(list(self._loose.values()), axis=0))[rows]] = -1
        for column, stopped in self._stopped.items():
            exact = (layers == column) & (rows >= 0)
            owner[exact & self._loose[column][rows]] = -1
            owner = np.where(exact & (stopped[rows] >= 0), stopped[rows], owner)
        return owner

    def _in_sentence(self, column: str) -> Ints:
        return np.append(np.maximum.reduceat(self._stopped[column], self._treebank.starts), -1)

    def _around(self, values: Ints | Mask) -> Ints:
        """The greatest of each word's, its head's and its dependents' values."""
        governors = self._treebank.governors
        attached = np.flatnonzero(governors >= 0)
        around = values.copy()
        around[attached] = np.maximum(values[attached], values[governors[attached]])
        np.maximum.at(around, governors[attached], values[attached])
        return around  # type: ignore[return-value]

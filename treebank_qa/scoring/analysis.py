"""What the detectors found in one treebank."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treebank_qa.errors import NotApplicable
from treebank_qa.finding.table import finding_table
from treebank_qa.finding.tagging import Tagging
from treebank_qa.hashing import Keys

NO_EDITS = pd.DataFrame({"layer": "", "harm": 0.0, "former_probability": 0.0, "row": [0]})[:0]


@dataclass(frozen=True)
class Rate:
    """A model estimate of the share of cells that maintainers would go on to correct."""

    layer: str
    words: int
    errors: float
    low: float
    high: float
    """`low` and `high` bound the rate by how far it was off on treebanks left out of the fit."""
    calibrated: bool

    @property
    def rate(self) -> float:
        return self.errors / self.words


@dataclass(frozen=True, eq=False)
class Analysis:
    """The tables of words have the rows of `Treebank.words`, and a column per layer present."""

    probabilities: pd.DataFrame
    """The probability that a cell needs correcting; NaN where its sentence lacks the layer."""
    parts: pd.DataFrame
    """For the layers that taggers judge: which of `PARTS` a word is in (categorical)."""
    found: Mapping[str, pd.DataFrame]
    skipped: Mapping[str, str]
    """The reason, for each check that cannot say anything here."""
    rates: Mapping[str, Rate]
    overall: Rate
    """Of words with an error on any calibrated layer; its `layer` is `any`."""
    tagging: Mapping[str, Tagging]
    edits: pd.DataFrame
    """Each changed value's `row` and `layer`, the `harm` done, and its `former_probability`."""
    nuclei: Mapping[str, Keys]
    """By check: per word, a key shared by the arcs of one pair and context, or 0."""
    notes: tuple[str, ...] = ()

    def findings(self, check: str) -> pd.DataFrame:
        """One statistical check's findings. Raises `NotApplicable` if it lacks a layer."""
        if check in self.skipped:
            raise NotApplicable(self.skipped[check])
        return self.found[check]

    def rank(self, findings: pd.DataFrame) -> pd.DataFrame:
        """Give findings on words the one probability of their word and layer."""
        if findings.empty:
            return finding_table()
        layers = self.probabilities.columns.get_indexer(pd.Index(findings["layer"]))
        probability = self.probabilities.to_numpy()[findings["row"].to_numpy(), layers]
        return findings.assign(probability=np.asarray(probability, float))

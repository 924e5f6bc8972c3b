"""From which probability a statistical finding fails, and what excuses a word's value."""

from collections.abc import Collection
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.gate import thresholds
from treebank_qa.gate.coverage import Coverage
from treebank_qa.gate.edits import weighed
from treebank_qa.gate.excusing import Excuses
from treebank_qa.hashing import Floats
from treebank_qa.scoring.analysis import Analysis

CLEARED = "judged correct in review"


class Limits:
    """A value has one probability, so all checks share its limit and its excuse."""

    def __init__(
        self,
        analysis: Analysis,
        coverage: Coverage | None,
        strictness: str,
        excuses: Excuses,
        cleared: Collection[tuple[int, str]],
    ) -> None:
        self.analysis, self._coverage, self._strictness = analysis, coverage, strictness
        self._excuses, self._cleared, self._words = excuses, cleared, len(analysis.probabilities)
        self.of_layer = cache(self._of_layer)

    def _of_layer(self, layer: str) -> Floats:
        """Per word; NaN for a value that is old."""
        limits = np.full(self._words, self._threshold(thresholds.ADDED))
        if self._coverage is None:
            return limits
        change, comparison = self._coverage.change, self._coverage.change.comparison
        if not change.is_empty:
            limits[comparison.unknown(layer)] = self._threshold(thresholds.EDITED)
            edits = self.edits[self.edits["layer"] == layer]
            was_blank = comparison.earlier.blank(layer)[comparison.former_row]
            limits[edits.loc[~was_blank[edits["row"]], "row"]] = np.inf
            worse = edits["worsening"] >= self._threshold(thresholds.WORSENED)
            limits[edits.loc[worse & edits["blamed"], "row"]] = 0
            passes = np.array([*(mass.passes for mass in change.mass_changes), False])
            limits[passes[self._coverage.of_values[layer]] & ~comparison.filled(layer)] = np.inf
        limits[comparison.old(layer)] = np.nan
        return limits

    def _threshold(self, normal: float) -> float:
        return thresholds.adjusted(normal, self._strictness)

    @cached_property
    def edits(self) -> pd.DataFrame:
        """The edits that can be set against what stood there, with their `mass` change or -1."""
        assert self._coverage is not None
        comparison, edits = self._coverage.change.comparison, self.analysis.edits
        mass, comparable = np.full(len(edits), -1), np.zeros(len(edits), bool)
        for layer in edits["layer"].unique():
            on = (edits["layer"] == layer).to_numpy()
            rows = edits["row"].to_numpy()[on]
            mass[on] = self._coverage.of_values[layer][rows]
            comparable[on] = ~(comparison.filled(layer) | comparison.unknown(layer))[rows]
        # A slip must not hide behind a mass change in its sentence, nor be blamed for it.
        parts = comparison.sentence[edits["row"]] * (mass.max(initial=0) + 2) + mass
        return weighed(edits.assign(mass=mass, part=parts)[comparable])

    @cached_property
    def reasons(self) -> dict[str, NDArray[Any]]:
        """By layer and word."""
        reasons = {layer: np.full(self._words, None) for layer in LAYERS}
        for row, layer in self._cleared:
            reasons[layer][row] = CLEARED
        for found in self.analysis.found.values() if self._excuses.excuses else ():
            given = found[["row", "layer"]].assign(reason=self._excuses.reasons(found)).dropna()
            for row, layer, reason in given.to_numpy():
                reasons[layer][row] = reason
        return reasons

"""A list of options for each case, stored flat."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.compiling import compiled


@dataclass(frozen=True, eq=False)
class Candidates:
    """Case `i` chooses among `options[bounds[i]:bounds[i + 1]]`, of which there is one or more."""

    bounds: Ints
    options: Ints

    @classmethod
    def listed(cls, cases: Ints, options: Ints) -> "Candidates":
        """From pairs in the order of their cases."""
        return cls(np.append(0, np.cumsum(np.bincount(cases))), options.astype(np.int32))

    @classmethod
    def ranges(cls, first: Ints, lengths: Ints) -> "Candidates":
        bounds = np.append(0, np.cumsum(lengths))
        options = np.arange(bounds[-1], dtype=np.int32)
        options += np.repeat((first - bounds[:-1]).astype(np.int32), lengths)
        return cls(bounds, options)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.bounds)

    def spread(self, per_case: NDArray[Any]) -> NDArray[Any]:
        """A case's number at each of its candidates."""
        return np.repeat(per_case, self.lengths)

    def cases(self) -> Ints:
        return self.spread(np.arange(len(self.lengths), dtype=np.int32))

    def matching(self, option: Ints) -> Mask:
        return np.asarray(self.options == self.spread(option.astype(np.int32)))

    def place_of(self, option: Ints) -> Ints:
        """Per case, where this option is among the candidates, or -1."""
        places, found = np.flatnonzero(self.matching(option)), np.full(len(option), -1)
        found[np.searchsorted(self.bounds, places, "right") - 1] = places
        return found

    def best(self, scores: Floats | Ints, barred: Ints | None = None) -> Ints:
        """Per case, the place of its highest score; with one place barred, -1 if none is left."""
        found = np.full(len(self.lengths), -1) if barred is None else barred.astype(np.int64)
        _highest(self.bounds, scores.astype(np.float32, copy=False), found)
        return found

    def total(self, scores: Floats) -> Floats:
        return np.asarray(np.add.reduceat(scores, self.bounds[:-1]))

    def normalised(self, weights: Floats) -> Floats:
        """Scaled in place, so that each case's sum to 1."""
        weights /= self.spread(self.total(weights))
        return weights

    def ranks(self, scores: Floats) -> Ints:
        """Each candidate's place in its case, from 0 for the highest score. Scores are >= 0."""
        cases = self.cases()
        # The bits of a positive float sort as the float does.
        keys = (cases.astype(np.int64) << 32) - scores.astype(np.float32).view(np.int32)
        ranks = np.empty(len(cases), np.int32)
        ranks[np.argsort(keys, kind="stable")] = np.arange(len(cases)) - self.bounds[cases]
        return ranks

    def keep(self, kept: Mask) -> "Candidates":
        return Candidates.listed(self.cases()[kept], self.options[kept])


@compiled
def _highest(bounds: Ints, scores: Floats, found: Ints) -> None:
    for case in range(len(found)):
        best = -1
        for place in range(bounds[case], bounds[case + 1]):
            if place != found[case] and (best < 0 or scores[place] > scores[best]):
                best = place
        found[case] = best

"""Which values the like cases have, leaving out a case's own group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.compiling import compiled
from treebank_qa.models.folds import Folds

# Leaving a group out can let a value overtake a few of those that are commoner overall.
_SPARE_VALUES = 3


@dataclass(frozen=True)
class Counts:
    """Per case, over the cases of other groups that have its context."""

    same: Ints
    """How many have its value."""
    others: Ints
    """How many have another."""
    rivals: Ints
    """A row per case: the counts of the commonest other values, descending, then zeros."""
    examples: Ints
    """A case that has each of those values, or -1."""

    def of(self, cases: Ints) -> "Counts":
        return Counts(
            self.same[cases], self.others[cases], self.rivals[cases], self.examples[cases]
        )

    @property
    def rival(self) -> Ints:
        return self.rivals[:, 0]

    @property
    def example(self) -> Ints:
        return self.examples[:, 0]


def count(context: Keys, value: Ints | Mask, folds: Folds, rivals: int = 1) -> Counts:
    """`value` holds small codes; of equally common values the lowest comes first."""
    contexts, distinct = pd.factorize(context)
    pairs, keys = pd.factorize((contexts << 32) + value)
    uses = np.bincount(pairs[folds.teaches], minlength=len(keys))
    totals = np.bincount(contexts[folds.teaches], minlength=len(distinct))
    owners = keys >> 32
    varied = np.flatnonzero((np.bincount(owners)[owners] > 1) & (uses > 0))
    ranked = varied[np.lexsort((keys[varied], -uses[varied], owners[varied]))]
    bounds = np.cumsum(np.bincount(owners[ranked] + 1, minlength=len(distinct) + 1))
    size = len(contexts)
    found = Counts(
        np.zeros(size, np.int32),
        np.zeros(size, np.int32),
        np.zeros((size, rivals), np.int32),
        np.full((size, rivals), -1, np.int32),
    )
    _leave_groups_out(
        *(contexts, pairs, folds.group, folds.teaches, uses, totals, keys, ranked, bounds),
        *(np.full((len(keys), 2), -1), found.same, found.others, found.rivals, found.examples),
    )
    return found


@compiled
def _leave_groups_out(
    contexts: Ints,
    pairs: Ints,
    group: Keys,
    teaches: Mask,
    uses: Ints,
    totals: Ints,
    keys: Ints,
    ranked: Ints,
    bounds: Ints,
    outermost: Ints,
    same: Ints,
    others: Ints,
    rivals: Ints,
    examples: Ints,
) -> None:
    size, width = rivals.shape
    for case in range(size):
        if teaches[case]:
            if outermost[pairs[case], 0] < 0:
                outermost[pairs[case], 0] = case
            outermost[pairs[case], 1] = case
    start = 0
    while start < size:
        end = start
        while end < size and group[end] == group[start]:
            uses[pairs[end]] -= teaches[end]
            totals[contexts[end]] -= teaches[end]
            end += 1
        for case in range(start, end):
            context = contexts[case]
            same[case] = uses[pairs[case]]
            others[case] = totals[context] - same[case]
            first = bounds[context]
            for rank in range(first, min(bounds[context + 1], first + width + _SPARE_VALUES)):
                pair = ranked[rank]
                if pair == pairs[case] or uses[pair] == 0:
                    continue
                # Groups stand together, so a value's first or last case lies outside this one.
                used, example = uses[pair], outermost[pair, int(outermost[pair, 0] >= start)]
                for place in range(width):
                    held = rivals[case, place]
                    if used > held or (
                        used == held and keys[pairs[example]] < keys[pairs[examples[case, place]]]
                    ):
                        rivals[case, place], used = used, held
                        examples[case, place], example = example, examples[case, place]
                    if used == 0:
                        break
        for case in range(start, end):
            uses[pairs[case]] += teaches[case]
            totals[contexts[case]] += teaches[case]
        start = end

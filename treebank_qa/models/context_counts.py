"""Which values the cases with one context have, leaving out a case's own group."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.folds import Folds
from treebank_qa.models.key_index import index_keys
from treebank_qa.models.store import Model, Models

# Leaving a group out can let a value overtake a few of those that are commoner overall.
_SPARE_VALUES = 3


class Observations(NamedTuple):
    context: Keys
    value: Ints | Mask
    """Small codes. Of equally common values, the lowest comes first."""
    folds: Folds


@dataclass(frozen=True)
class Counts:
    """Per case, over the training cases of other groups that have its context."""

    same: Ints
    """How many have its value."""
    others: Ints
    """How many have another."""
    alternatives: Ints
    """A row per case: the counts of the commonest other values, descending, then zeros."""
    examples: Ints
    """A training case that has each of those values, or -1."""
    training_values: Ints | Mask

    def of(self, cases: Ints | Mask) -> "Counts":
        per_case = self.same, self.others, self.alternatives, self.examples
        same, others, alternatives, examples = (array[cases] for array in per_case)
        return Counts(same, others, alternatives, examples, self.training_values)

    @property
    def total(self) -> Ints:
        return self.same + self.others

    @property
    def alternative(self) -> Ints:
        """The count of the commonest other value."""
        return self.alternatives[:, 0]

    @property
    def outnumbered(self) -> Mask:
        return np.asarray(self.alternative > self.same)

    @property
    def example(self) -> Ints:
        return self.examples[:, 0]

    def values_at(self, examples: Ints) -> Ints:
        """The values of some of the examples, or -1."""
        found = np.full(examples.shape, -1)
        found[examples >= 0] = self.training_values[examples[examples >= 0]]
        return found


class _Table(NamedTuple):
    """A pair is a context with a value. The last context and pair stand for all unseen ones."""

    context_uses: Ints
    pair_uses: Ints
    pair_keys: Keys
    outermost: Ints
    """Each pair's first and last training case."""
    training_groups: Keys
    ranked: Ints
    """The pairs of each context, the commonest first."""
    bounds: Ints
    """Of each context's part of `ranked`."""


class _Numbered(NamedTuple):
    context: Ints
    pair: Ints
    group: Keys
    training: Mask


class _Found(NamedTuple):
    same: Ints
    others: Ints
    alternatives: Ints
    pairs: Ints
    examples: Ints


class ContextCounts(Model[Observations, Counts]):
    def __init__(self, alternatives: int = 1) -> None:
        self._alternatives = alternatives

    def fit(self, data: Observations) -> Self:
        self._fit(data)
        return self

    def predict(self, data: Observations) -> Counts:
        contexts = self._contexts.numbers(data.context)
        pairs = self._pairs.numbers(_pair_keys(contexts, data))
        order = np.argsort(data.folds.group, kind="stable")
        return self._count(contexts[order], pairs[order], data.folds.of(order)).of(order.argsort())

    def cross_val_predict(self, data: Observations) -> Counts:
        contexts, pairs = self._fit(data)
        return self._count(contexts, pairs, data.folds)

    def _fit(self, data: Observations) -> tuple[Ints, Ints]:
        self._values = data.value
        self._contexts, contexts = index_keys(data.context)
        self._pairs, pairs = index_keys(_pair_keys(contexts, data))
        keys, cases = self._pairs.keys, np.flatnonzero(data.folds.training).astype(np.int32)
        context_uses, pair_uses = (
            np.bincount(numbers[cases], minlength=len(index.keys) + 1).astype(np.int32)
            for numbers, index in ((contexts, self._contexts), (pairs, self._pairs))
        )
        outermost = np.zeros((2, len(keys)), np.int32)
        outermost[0, pairs[cases[::-1]]], outermost[1, pairs[cases]] = cases[::-1], cases
        owners = (keys >> np.uint64(32)).astype(np.int32)
        used = np.flatnonzero(pair_uses[:-1])
        ranked = used[np.lexsort((keys[used], -pair_uses[used], owners[used]))].astype(np.int32)
        bounds = np.cumsum(np.bincount(owners[ranked] + 1, minlength=len(context_uses) + 1))
        self._table = _Table(
            context_uses,
            pair_uses,
            keys,
            outermost,
            data.folds.group,
            ranked,
            bounds.astype(np.int32),
        )
        return contexts, pairs

    def _count(self, contexts: Ints, pairs: Ints, folds: Folds) -> Counts:
        shape = len(contexts), self._alternatives
        found = _Found(
            same=np.empty(len(contexts), np.int32),
            others=np.empty(len(contexts), np.int32),
            alternatives=np.zeros(shape, np.int32),
            pairs=np.zeros(shape, np.int32),
            examples=np.full(shape, -1, np.int32),
        )
        _leave_groups_out(
            self._table, _Numbered(contexts, pairs, folds.group, folds.training), found
        )
        return Counts(found.same, found.others, found.alternatives, found.examples, self._values)


def count(
    models: Models,
    name: str,
    context: Keys,
    value: Ints | Mask,
    folds: Folds,
    alternatives: int = 1,
) -> Counts:
    return models.predict(name, ContextCounts(alternatives), Observations(context, value, folds))


def _pair_keys(contexts: Ints, data: Observations) -> Keys:
    return ((contexts.astype(np.int64) << 32) + data.value).view(np.uint64)


@compiled
def _leave_groups_out(table: _Table, cases: _Numbered, found: _Found) -> None:
    start = 0
    while start < len(cases.group):
        end = start
        while end < len(cases.group) and cases.group[end] == cases.group[start]:
            table.pair_uses[cases.pair[end]] -= cases.training[end]
            table.context_uses[cases.context[end]] -= cases.training[end]
            end += 1
        for case in range(start, end):
            found.same[case] = table.pair_uses[cases.pair[case]]
            found.others[case] = table.context_uses[cases.context[case]] - found.same[case]
            if found.others[case]:
                _rank_alternatives(table, cases, case, found)
        for case in range(start, end):
            table.pair_uses[cases.pair[case]] += cases.training[case]
            table.context_uses[cases.context[case]] += cases.training[case]
        start = end


@inlined
def _rank_alternatives(table: _Table, cases: _Numbered, case: int, found: _Found) -> None:
    width, context = found.pairs.shape[1], cases.context[case]
    first = table.bounds[context]
    for rank in range(first, min(table.bounds[context + 1], first + width + _SPARE_VALUES)):
        pair = table.ranked[rank]
        uses = 0 if pair == cases.pair[case] else table.pair_uses[pair]
        for place in range(width if uses else 0):
            held, held_pair = found.alternatives[case, place], found.pairs[case, place]
            if uses > held or (uses == held and table.pair_keys[pair] < table.pair_keys[held_pair]):
                found.alternatives[case, place], found.pairs[case, place] = uses, pair
                uses, pair = held, held_pair
    for place in range(width):
        if found.alternatives[case, place]:
            # Groups stand together, so a pair's first or last case lies outside this one.
            pair, own = found.pairs[case, place], cases.group[case]
            earliest, latest = table.outermost[0, pair], table.outermost[1, pair]
            later = table.training_groups[earliest] >= own and table.training_groups[latest] != own
            found.examples[case, place] = latest if later else earliest

"""Numbers for hash keys, and sums by key."""

from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys, Mask
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.store import Model, Models

_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class KeyIndex(NamedTuple):
    """A hash table that numbers keys from 0, in the order of their first use."""

    slots: Ints
    """A key's number plus one, or 0."""
    keys: Keys

    def numbers(self, keys: Keys) -> Ints:
        """-1 for a key that it lacks."""
        numbers = np.empty(len(keys), np.int32)
        _number(self, np.ascontiguousarray(keys, np.uint64), numbers, -1)
        return numbers


def index_keys(keys: Keys) -> tuple[KeyIndex, Ints]:
    """The index of these keys, and each one's number."""
    slots = np.zeros(1 << (len(keys) * 3 // 2 + 1).bit_length(), np.int32)
    distinct, numbers = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int32)
    size = _number(KeyIndex(slots, distinct), np.ascontiguousarray(keys, np.uint64), numbers, 0)
    if 16 * size < len(slots) > 64:  # Few keys are quicker to find in a small table.
        return index_keys(distinct[:size])[0], numbers
    return KeyIndex(slots, distinct[:size].copy()), numbers


@inlined
def find_slot(index: KeyIndex, key: np.uint64) -> int:
    """The key's slot, or the empty one where it belongs."""
    slots, keys = index
    slot = np.int64((key * _SPREAD) >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot  # type: ignore[return-value]


@compiled
def _number(index: KeyIndex, keys: Keys, numbers: Ints, size: int) -> int:
    """Adds the keys that the index lacks, unless `size` is negative. Returns its size."""
    for case in range(len(keys)):
        slot = find_slot(index, keys[case])
        if size >= 0 and not index.slots[slot]:
            index.keys[size] = keys[case]
            size += 1
            index.slots[slot] = size
        numbers[case] = index.slots[slot] - 1
    return size


class Weighted(NamedTuple):
    keys: Keys
    weights: Mask | Ints | Floats
    wanted: Keys


class KeyTotals(Model[Weighted, Floats]):
    """For each wanted key, the sum of the weights that it had in training."""

    def fit(self, data: Weighted) -> Self:
        self._fit(data)
        return self

    def cross_val_predict(self, data: Weighted) -> Floats:
        numbers = self._fit(data)
        return self._totals[numbers] if data.wanted is data.keys else self.predict(data)

    def _fit(self, data: Weighted) -> Ints:
        self._index, numbers = index_keys(data.keys)
        self._totals: Floats = np.append(np.bincount(numbers, data.weights), 0)
        return numbers

    def predict(self, data: Weighted) -> Floats:
        return np.asarray(self._totals[self._index.numbers(data.wanted)])


def total_by_key(
    models: Models, name: str, keys: Keys, weights: Mask | Ints | Floats, wanted: Keys | None = None
) -> Floats:
    """By default, each case wants its own key."""
    return models.predict(
        name, KeyTotals(), Weighted(keys, weights, keys if wanted is None else wanted)
    )

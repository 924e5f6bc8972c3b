"""The shape of dependency trees. A sentence may be without one."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from treebank_qa.features.word_order import NOTHING, WordOrder, keys_at
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.models.compiling import compiled


class _Subtrees(NamedTuple):
    entry: Ints
    """Each word's place in a depth-first walk."""
    size: Ints
    left_edge: Ints
    right_edge: Ints


class Tree:
    def __init__(self, order: WordOrder, head: Ints) -> None:
        self._order, self.head = order, head
        self.governor = np.where(head > 0, order.first + head - 1, -1)
        """Each word's head word, or -1."""
        self.attached = head > 0
        self.governor_or_self = np.where(self.attached, self.governor, order.words)
        self.offset = self.governor_or_self - order.words
        """From each word to its head."""
        self.side = np.sign(self.offset)

    def above(self, keys: Keys) -> Keys:
        return keys_at(keys, self.governor)

    def dependent(self, chosen: Mask, last: bool = False) -> Ints:
        """Each word's first or last dependent among the chosen words, or -1."""
        words, size = np.flatnonzero(chosen & self.attached), len(chosen)
        found = np.full(size, -1 if last else size)
        (np.maximum if last else np.minimum).at(found, self.governor[words], words)
        return np.where(found < size, found, -1)

    def below(self, keys: Keys, chosen: Mask) -> Keys:
        """One key for the set of the chosen dependents' keys."""
        words = np.flatnonzero(self.attached & chosen)
        words = words[~pd.Index(combined_hash(self.governor[words], keys[words])).duplicated()]
        total = np.full(len(keys), NOTHING)
        np.add.at(total, self.governor[words], keys[words])
        return total

    @property
    def subtree_size(self) -> Ints:
        return self._subtrees.size

    @property
    def left_edge(self) -> Ints:
        """The first word of each subtree."""
        return self._subtrees.left_edge

    @property
    def right_edge(self) -> Ints:
        return self._subtrees.right_edge

    def dominates(self, upper: Ints | int, lower: Ints | int) -> Mask:
        distance = self._subtrees.entry[lower] - self._subtrees.entry[upper]
        return np.asarray((distance >= 0) & (distance < self.subtree_size[upper]))

    def head_id(self, word: int, head: int) -> str | None:
        """The ID to suggest for a new head; None for no head, and if it would make a cycle."""
        return None if head < 0 or self.dominates(word, head) else str(self._order.position[head])

    @cached_property
    def _subtrees(self) -> _Subtrees:
        words = self._order.words
        subtrees = _Subtrees(np.zeros_like(words), np.ones_like(words), words.copy(), words.copy())
        # Sorting by depth puts heads before their dependents.
        depth, above = self.attached.astype(int), np.append(self.governor, -1)
        while (above >= 0).any():
            depth, above = depth + np.append(depth, 0)[above[:-1]], above[above]
        downward = np.argsort(depth.astype(np.int16), kind="stable")
        _number_subtrees(downward, self.governor, self._order.first.copy(), subtrees)
        return subtrees


@compiled
def _number_subtrees(downward: Ints, governor: Ints, free: Ints, subtrees: _Subtrees) -> None:
    """`free` starts as each sentence's first place, and becomes the next one below each word."""
    entry, size, left_edge, right_edge = subtrees
    for at in range(len(downward) - 1, -1, -1):
        word = downward[at]
        head = governor[word]
        if head >= 0:
            size[head] += size[word]
            left_edge[head] = min(left_edge[head], left_edge[word])
            right_edge[head] = max(right_edge[head], right_edge[word])
    for word in downward:
        head = governor[word]
        if head >= 0:
            entry[word] = free[head]
            free[head] += size[word]
        else:
            entry[word] = free[word]
        free[word] = entry[word] + 1

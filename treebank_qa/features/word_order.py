"""Words in the order of their sentences."""

import numpy as np

from treebank_qa.hashing import Ints, Keys, Mask

NOTHING = np.uint64(1)
"""The key of a word that is not there: past the sentence's edge, or above its root."""


class WordOrder:
    """All arrays but `bounds` are per word."""

    def __init__(self, bounds: Ints) -> None:
        self.bounds = bounds
        """Where each sentence starts, and where the last one ends."""
        lengths = np.diff(bounds)
        self.words = np.arange(bounds[-1])
        self.sentence = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        self.first, self.last = np.repeat(bounds[:-1], lengths), np.repeat(bounds[1:] - 1, lengths)
        self.position = self.words - self.first + 1

    def near(self, keys: Keys, offset: int) -> Keys:
        """The key of the word so many places to the right."""
        place = self.words + offset
        inside = place >= self.first if offset < 0 else place <= self.last
        return np.where(inside, keys.take(place, mode="clip"), NOTHING)

    def previous(self, chosen: Mask) -> Ints:
        """The nearest chosen word before each word in its sentence, or -1."""
        found = np.append(-1, np.maximum.accumulate(np.where(chosen, self.words, -1))[:-1])
        return np.where(found >= self.first, found, -1)


def keys_at(keys: Keys, words: Ints) -> Keys:
    return np.where(words >= 0, keys[words], NOTHING)

"""Each word's candidate tags: those of its form elsewhere, or a guess from its ending."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.folds import Folds
from treebank_qa.models.store import Model, Models

MOST_CANDIDATES = 8
WELL_KNOWN = 4
"""A form with fewer uses than this probably has tags that it has not shown yet."""
RARE = 10
"""Unknown forms behave like those with at most this many uses."""
_FORM_SMOOTHING, _ENDING_SMOOTHING = 0.3, 4.0
_DICTIONARY_SHARE, _LEAST_GUESS = 0.1, 0.004


class Words(NamedTuple):
    tags: Ints
    folds: Folds
    spellings: Sequence[Keys]
    endings: Sequence[Keys]
    """Both run from the specific to the general."""
    dictionary: tuple[Ints, Ints]
    """Words, each with a tag that a dictionary lists for it."""


@dataclass(frozen=True)
class Entries:
    candidates: Candidates
    probabilities: Floats
    """Of each candidate, given the form alone."""
    known: Mask
    """Per word: its form occurs in other sentences or in the dictionary."""
    uses: Counts


class Lexicon(Model[Words, Entries]):
    def fit(self, data: Words) -> Self:
        self.cross_val_predict(data)
        return self

    def cross_val_predict(self, data: Words) -> Entries:
        self._counts = Models(keep=True)
        self._commonest = np.bincount(data.tags[data.folds.training], minlength=1).argmax()
        entries = self.predict(data)
        self._counts = self._counts.trained()
        return entries

    def predict(self, data: Words) -> Entries:
        tags, folds, size = data.tags, data.folds, len(data.tags)
        listed_words, listed_tags = data.dictionary
        entries = np.bincount(listed_words, minlength=size)
        parts = [(listed_words, listed_tags, _DICTIONARY_SHARE / entries[listed_words])]
        unspent = np.ones(size)

        def draw(counts: Counts, words: Ints, wanted: Mask, smoothing: float) -> None:
            """Shares out each wanted word's unspent probability among the tags of like words."""
            cases = np.flatnonzero(wanted)
            counts, words = counts.of(cases), words[cases]
            uses = np.column_stack([counts.same, counts.alternatives])
            values = np.column_stack([tags[words], counts.values_at(counts.examples)])
            share = unspent[words] / (counts.total + smoothing)
            used, places = np.nonzero(uses)
            parts.append((words[used], values[used, places], uses[used, places] * share[used]))
            unspent[words] = share * smoothing

        by_form = [
            count(self._counts, f"spelling{number}", keys, tags, folds, MOST_CANDIDATES)
            for number, keys in enumerate(data.spellings)
        ]
        for number, counts in enumerate(by_form):
            wanted = (by_form[0].total < WELL_KNOWN) | (number == 0)
            draw(counts, np.arange(size), wanted, _FORM_SMOOTHING)
        attested, seen = sum(len(words) for words, _, _ in parts), by_form[-1].total
        rare = np.flatnonzero(seen <= RARE)
        guessed = ((seen < WELL_KNOWN) & (entries == 0))[rare]
        for number, keys in enumerate(data.endings):
            counts = count(
                self._counts,
                f"ending{number}",
                keys[rare],
                tags[rare],
                folds.of(rare),
                MOST_CANDIDATES,
            )
            draw(counts, rare, guessed, _ENDING_SMOOTHING)
        known = (seen > 0) | (entries > 0)
        # When nothing is like a word, the commonest tag is its guess.
        unknown = np.flatnonzero(~known)
        parts.append((unknown, np.full(len(unknown), self._commonest), unspent[unknown] + 1e-9))

        words, options, weights = map(np.concatenate, zip(*parts, strict=True))
        keys, merged = np.unique((words.astype(np.int64) << 32) + options, return_inverse=True)
        probabilities = np.bincount(merged, weights).astype(float)
        candidates = Candidates.listed(keys >> 32, keys & 0xFFFFFFFF)
        ranks = candidates.ranks(probabilities)
        kept = (probabilities >= _LEAST_GUESS) | (ranks == 0)
        kept[merged[:attested]] = True
        kept &= ranks < candidates.spread(np.maximum(entries, MOST_CANDIDATES))
        return Entries(candidates.keep(kept), probabilities[kept], known, by_form[-1])

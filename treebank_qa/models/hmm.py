"""A trigram hidden Markov tagger, out of fold."""

from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.key_index import KeyIndex, find_slot, index_keys
from treebank_qa.models.lexicon import Entries
from treebank_qa.models.store import Model

_SMOOTHING = 12.0
# One table holds all the counts. The first digit of a key tells what it counts.
_AFTER_ONE, _PAIRS, _AFTER_TWO, _TRIPLES = range(4)


class Tagged(NamedTuple):
    entries: Entries
    tags: Ints
    folds: Folds
    sentence_bounds: Ints


class _Transitions(NamedTuple):
    """Each row has a column per fold. The last tag is the sentence's edge."""

    priors: Floats
    ngrams: KeyIndex
    counts: Ints
    """Row 0 is for the keys that the index lacks."""


class _Lattice(NamedTuple):
    sentence_bounds: Ints
    bounds: Ints
    tags: Ints
    emissions: Floats
    fold: Ints


class HiddenMarkovTagger(Model[Tagged, Ints]):
    """Predicts the likeliest tag sequence of each sentence."""

    def fit(self, data: Tagged) -> Self:
        tags, folds, last_words = data.tags, data.folds, data.sentence_bounds[1:] - 1
        edge = int(max(tags.max(), data.entries.candidates.options.max())) + 1
        base, lengths = edge + 1, np.diff(data.sentence_bounds)
        # Two edge tags before each sentence, and the next sentence's first one after it.
        places = np.arange(len(tags)) + 2 * np.repeat(np.arange(1, len(lengths) + 1), lengths)
        padded = np.full(places[-1] + 2, edge, np.int64)
        padded[places] = tags
        owners = np.append(np.arange(len(tags)), last_words)
        ends = np.append(places, places[last_words] + 1)[folds.training[owners]]
        fold = folds.fold[owners][folds.training[owners]]
        first, second, third = padded[ends - 2], padded[ends - 1], padded[ends]
        ngrams = {
            _AFTER_ONE: second,
            _PAIRS: second * base + third,
            _AFTER_TWO: first * base + second,
            _TRIPLES: (first * base + second) * base + third,
        }
        keys = np.concatenate([kind * base**3 + ngram for kind, ngram in ngrams.items()])
        index, numbers = index_keys(keys.view(np.uint64))
        counts = _outside_fold(numbers + 1, np.tile(fold, len(ngrams)), len(index.keys) + 1)
        unigrams = _outside_fold(third, fold, base) + 0.5
        self._transitions = _Transitions(unigrams / unigrams.sum(axis=0), index, counts)
        return self

    def predict(self, data: Tagged) -> Ints:
        candidates, priors = data.entries.candidates, self._transitions.priors
        # Only a dictionary can offer a tag that training did not meet. It counts as the edge.
        tags = np.minimum(candidates.options, len(priors) - 1)
        # By Bayes' rule, P(word | tag) is proportional to P(tag | word) / P(tag).
        emissions = data.entries.probabilities / priors[tags, candidates.spread(data.folds.fold)]
        lattice = _Lattice(
            data.sentence_bounds, candidates.bounds, tags, emissions, data.folds.fold
        )
        widest, longest = int(candidates.lengths.max()), int(np.diff(data.sentence_bounds).max())
        best, back = (
            np.zeros((2, widest, widest)),
            np.zeros((longest + 1, widest, widest), np.int16),
        )
        places = np.zeros(len(data.tags), np.int64)
        _viterbi(lattice, self._transitions, best, back, places)
        return np.asarray(candidates.options[places])


def _outside_fold(codes: Ints, fold: Ints, size: int) -> Ints:
    inside = np.bincount(codes * FOLDS + fold, minlength=size * FOLDS).reshape(size, FOLDS)
    return np.asarray(inside.sum(axis=1, keepdims=True) - inside)


@inlined
def _count(transitions: _Transitions, key: int, fold: int) -> int:
    row = transitions.ngrams.slots[find_slot(transitions.ngrams, np.uint64(key))]
    return transitions.counts[row, fold]  # type: ignore[no-any-return]


@compiled
def _viterbi(
    lattice: _Lattice, transitions: _Transitions, best: Floats, back: Ints, chosen: Ints
) -> None:
    """`a`, `b` and `c` number the candidates of three words in a row."""
    sentence_bounds, bounds, tags, emissions, folds = lattice
    base = len(transitions.priors)
    edge, kind = base - 1, base * base * base
    for sentence in range(len(sentence_bounds) - 1):
        start, end = sentence_bounds[sentence], sentence_bounds[sentence + 1]
        fold, firsts, seconds, winner = folds[start], 1, 1, 0
        best[start & 1, 0, 0] = scale = 1.0
        for word in range(start, end + 1):
            thirds = bounds[word + 1] - bounds[word] if word < end else 1
            now, then, highest = word & 1, ~word & 1, -1.0
            for b in range(seconds):
                second = tags[bounds[word - 1] + b] if word > start else edge
                after_one = _count(transitions, _AFTER_ONE * kind + second, fold) + _SMOOTHING
                for c in range(thirds):
                    third = tags[bounds[word] + c] if word < end else edge
                    pair = second * base + third
                    pairs = _count(transitions, _PAIRS * kind + pair, fold)
                    bigram = (pairs + _SMOOTHING * transitions.priors[third, fold]) / after_one
                    top = -1.0
                    for a in range(firsts):
                        first = tags[bounds[word - 2] + a] if word > start + 1 else edge
                        after_two = _count(
                            transitions, _AFTER_TWO * kind + first * base + second, fold
                        )
                        triples = 0
                        if after_two and pairs:
                            triples = _count(
                                transitions, _TRIPLES * kind + first * base * base + pair, fold
                            )
                        trigram = (triples + _SMOOTHING * bigram) / (after_two + _SMOOTHING)
                        path = best[now, a, b] * trigram
                        if path > top:
                            top, back[word - start, b, c] = path, a
                    top *= (emissions[bounds[word] + c] if word < end else 1.0) / scale
                    best[then, b, c] = top
                    if top > highest:
                        highest, winner = top, b
            firsts, seconds, scale = seconds, thirds, highest
        following = 0
        for word in range(end - 1, start - 1, -1):
            chosen[word] = bounds[word] + winner
            winner, following = back[word + 1 - start, winner, following], winner

"""An averaged structured perceptron tagger (Collins 2002) with Viterbi decoding, out of fold."""

from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.folds import FOLDS
from treebank_qa.models.hmm import Tagged
from treebank_qa.models.lanes import fill, load, store, weight_table
from treebank_qa.models.log_linear import table_size
from treebank_qa.models.store import Model

_EPOCHS = 2
_LEXICON_WEIGHT = 4
"""The logarithms of the lexicon's probabilities, times this, are the scores before any learning."""
_AFTER_TAG = 0x9E3779B1


class Described(NamedTuple):
    words: Tagged
    features: Ints
    """A row of hashes per word."""


class _Sentences(NamedTuple):
    sentence_bounds: Ints
    bounds: Ints
    tags: Ints
    priors: Floats
    annotated: Ints
    fold: Ints
    features: Ints


class _Trellis(NamedTuple):
    """For one sentence. `best` and `back` have a row per candidate and a column per fold."""

    best: Floats
    back: Ints
    path: Ints


class PerceptronTagger(Model[Described, Ints]):
    def fit(self, data: Described) -> Self:
        words = data.words
        size = table_size(len(words.tags) // 2)
        self._weights, timed_updates = weight_table(size), weight_table(size)
        training = np.flatnonzero(words.folds.training[words.sentence_bounds[:-1]])
        self._decode(data, np.tile(training, _EPOCHS), timed_updates)
        # The average of the weights over all steps, without having added them up at each.
        timed_updates /= _EPOCHS * len(training) + 1
        self._weights -= timed_updates
        return self

    def predict(self, data: Described) -> Ints:
        sentences = np.arange(len(data.words.sentence_bounds) - 1)
        return self._decode(data, sentences, weight_table(0))

    def _decode(self, data: Described, sentences: Ints, timed_updates: Floats) -> Ints:
        words, candidates = data.words, data.words.entries.candidates
        text = _Sentences(
            sentence_bounds=words.sentence_bounds,
            bounds=candidates.bounds,
            tags=candidates.options,
            priors=_LEXICON_WEIGHT * np.log(words.entries.probabilities, dtype=np.float32),
            annotated=candidates.place_of(words.tags),
            fold=words.folds.fold,
            features=data.features,
        )
        room = int(np.diff(candidates.bounds[words.sentence_bounds]).max())
        path = np.zeros(len(words.tags), np.int64)
        work = _Trellis(weight_table(room + 1), np.zeros((room, FOLDS), np.int32), path)
        _decode(text, sentences, self._weights, timed_updates, work)
        return np.asarray(candidates.options[path])


@compiled
def _decode(
    text: _Sentences, sentences: Ints, weights: Floats, timed_updates: Floats, work: _Trellis
) -> None:
    """With `timed_updates`, the other folds' models learn. Without, a sentence's own tags it."""
    sentence_bounds, bounds, tags, priors, annotated, folds, features = text
    best, back, path = work
    mask, width, learning = len(weights) - 1, features.shape[1], len(timed_updates) > 0
    for step in range(len(sentences)):
        start, end = sentence_bounds[sentences[step]], sentence_bounds[sentences[step] + 1]
        offset = bounds[start]
        for word in range(start, end):
            for k in range(bounds[word], bounds[word + 1]):
                row = k - offset
                store(best, row, fill(-np.inf if word > start else 0))
                for before in range(bounds[max(word - 1, start)], bounds[word]):
                    slot = (tags[before] * _AFTER_TAG + tags[k]) & mask
                    for fold in range(FOLDS):
                        score = best[before - offset, fold] + weights[slot, fold]
                        if score > best[row, fold]:
                            best[row, fold], back[row, fold] = score, before
                if bounds[word + 1] - bounds[word] > 1:
                    total = load(best, row) + fill(priors[k])
                    for feature in range(width):
                        total = total + load(weights, (features[word, feature] + tags[k]) & mask)
                    store(best, row, total)
        for fold in range(FOLDS):
            if (fold == folds[start]) == learning:
                continue
            _trace_back(bounds, start, end, fold, work)
            guess_before = right_before = -1
            for word in range(start, end if learning else start):
                guess = path[word]
                right = annotated[word] if annotated[word] >= 0 else guess
                if right != guess or right_before != guess_before:
                    for sign in range(-1, 2, 2):
                        tag = tags[right if sign > 0 else guess]
                        before = tags[right_before if sign > 0 else guess_before]
                        # The feature after the last is the tag before.
                        for j in range(width if right == guess else 0, width + (word > start)):
                            key = features[word, j] if j < width else before * _AFTER_TAG
                            weights[(key + tag) & mask, fold] += sign
                            timed_updates[(key + tag) & mask, fold] += sign * (step + 1)
                guess_before, right_before = guess, right


@inlined
def _trace_back(bounds: Ints, start: int, end: int, fold: int, work: _Trellis) -> None:
    offset, k = bounds[start], bounds[end - 1]
    for other in range(k, bounds[end]):
        if work.best[other - offset, fold] > work.best[k - offset, fold]:
            k = other
    for word in range(end - 1, start - 1, -1):
        work.path[word] = k
        k = work.back[k - offset, fold]

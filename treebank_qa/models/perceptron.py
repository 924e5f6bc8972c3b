"""An averaged structured perceptron tagger (Collins 2002) with Viterbi decoding, out of fold."""

from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.folds import FOLDS
from treebank_qa.models.hmm import Tagged
from treebank_qa.models.lanes import fill, larger, load, store, weight_table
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
    best: Floats
    """For one sentence, a row per candidate: by fold, the score of the best path up to it."""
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
        work = _Trellis(weight_table(room + 1), path)
        _decode(text, sentences, self._weights, timed_updates, work)
        return np.asarray(candidates.options[path])


@compiled
def _decode(
    text: _Sentences, sentences: Ints, weights: Floats, timed_updates: Floats, work: _Trellis
) -> None:
    """With `timed_updates`, the other folds' models learn. Without, a sentence's own tags it."""
    sentence_bounds, bounds, tags, priors, annotated, folds, features = text
    best, path = work
    mask, width, learning = len(weights) - 1, features.shape[1], len(timed_updates) > 0
    for step in range(len(sentences)):
        start, end = sentence_bounds[sentences[step]], sentence_bounds[sentences[step] + 1]
        offset = bounds[start]
        for word in range(start, end):
            for k in range(bounds[word], bounds[word + 1]):
                total = fill(-np.inf if word > start else 0)
                for before in range(bounds[max(word - 1, start)], bounds[word]):
                    transition = load(weights, (tags[before] * _AFTER_TAG + tags[k]) & mask)
                    total = larger(load(best, before - offset) + transition, total)
                if bounds[word + 1] - bounds[word] > 1:
                    total = total + fill(priors[k])
                    for feature in range(width):
                        total = total + load(weights, (features[word, feature] + tags[k]) & mask)
                store(best, k - offset, total)
        for fold in range(FOLDS):
            if (fold == folds[start]) == learning:
                continue
            _trace_back(text, sentences[step], weights, fold, work)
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
def _trace_back(
    text: _Sentences, sentence: int, weights: Floats, fold: int, work: _Trellis
) -> None:
    start, end = text.sentence_bounds[sentence], text.sentence_bounds[sentence + 1]
    offset, mask = text.bounds[start], len(weights) - 1
    for word in range(end - 1, start - 1, -1):
        first, after, highest = text.bounds[word], text.bounds[word + 1], -np.inf
        work.path[word] = first
        for k in range(first, after if after - first > 1 else first):
            score = work.best[k - offset, fold]
            if word < end - 1:
                slot = (text.tags[k] * _AFTER_TAG + text.tags[work.path[word + 1]]) & mask
                score += weights[slot, fold]
            if score > highest:
                work.path[word], highest = k, score

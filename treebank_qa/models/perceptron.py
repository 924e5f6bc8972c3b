"""An averaged structured perceptron tagger (Collins 2002) with Viterbi decoding, out of fold."""

from collections.abc import Iterable

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.compiling import compiled
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.lanes import fill, load, store, weight_table
from treebank_qa.models.log_linear import hash_columns, table_size

_EPOCHS = 2
_AFTER_TAG = 0x9E3779B1


def tag_with_perceptron(
    candidates: Candidates,
    chances: Floats,
    tags: Ints,
    folds: Folds,
    sentence_bounds: Ints,
    features: Iterable[Keys],
) -> Ints:
    """`chances` are the lexicon's; their logarithms are the scores before any learning."""
    size = table_size(len(tags) // 2)
    room = int(np.diff(candidates.bounds[sentence_bounds]).max())
    longest = int(np.diff(sentence_bounds).max())
    weights, timed_updates = weight_table(size), weight_table(size)
    answers = candidates.place_of(tags)
    fixed = (
        *(sentence_bounds, candidates.bounds, candidates.options),
        *(4 * np.log(chances, dtype=np.float32), answers, folds.fold),
        hash_columns(enumerate(features), len(tags)),
        *(weights, timed_updates, weight_table(room + 1), np.zeros((room, FOLDS), np.int32)),
        np.zeros(longest, np.int64),
    )
    chosen = np.zeros(len(tags), np.int32)
    teaching = np.flatnonzero(folds.teaches[sentence_bounds[:-1]])
    _decode(np.tile(teaching, _EPOCHS), True, *fixed, chosen)
    # The average of the weights over all steps, without having added them up at each.
    timed_updates /= _EPOCHS * len(teaching) + 1
    weights -= timed_updates
    _decode(np.arange(len(sentence_bounds) - 1), False, *fixed, chosen)
    return chosen


@compiled
def _decode(
    sentences: Ints,
    learning: bool,
    sentence_bounds: Ints,
    bounds: Ints,
    options: Ints,
    priors: Floats,
    answers: Ints,
    fold: Ints,
    features: Ints,
    weights: Floats,
    timed_updates: Floats,
    best: Floats,
    back: Ints,
    path: Ints,
    chosen: Ints,
) -> None:
    mask, width = len(weights) - 1, features.shape[1]
    for step in range(len(sentences)):
        start, end = sentence_bounds[sentences[step]], sentence_bounds[sentences[step] + 1]
        offset = bounds[start]
        for word in range(start, end):
            for k in range(bounds[word], bounds[word + 1]):
                row = k - offset
                for f in range(FOLDS):
                    best[row, f] = -np.inf if word > start else 0
                for before in range(bounds[max(word - 1, start)], bounds[word]):
                    slot = (options[before] * _AFTER_TAG + options[k]) & mask
                    for f in range(FOLDS):
                        score = best[before - offset, f] + weights[slot, f]
                        if score > best[row, f]:
                            best[row, f], back[row, f] = score, before
                if bounds[word + 1] - bounds[word] > 1:
                    total = load(best, row) + fill(priors[k])
                    for j in range(width):
                        total = total + load(weights, (features[word, j] + options[k]) & mask)
                    store(best, row, total)
        for f in range(FOLDS):
            if (f == fold[start]) == learning:
                continue
            k = bounds[end - 1]
            for other in range(k, bounds[end]):
                if best[other - offset, f] > best[k - offset, f]:
                    k = other
            for word in range(end - 1, start - 1, -1):
                path[word - start], chosen[word] = k, options[k]
                k = back[k - offset, f]
            guess_before = right_before = -1
            for word in range(start, end if learning else start):
                guess = path[word - start]
                right = answers[word] if answers[word] >= 0 else guess
                if right != guess or right_before != guess_before:
                    for sign in range(-1, 2, 2):
                        tag = options[right if sign > 0 else guess]
                        before = options[right_before if sign > 0 else guess_before]
                        # The feature after the last is the tag before.
                        for j in range(width if right == guess else 0, width + (word > start)):
                            key = features[word, j] if j < width else before * _AFTER_TAG
                            weights[(key + tag) & mask, f] += sign
                            timed_updates[(key + tag) & mask, f] += sign * (step + 1)
                guess_before, right_before = guess, right

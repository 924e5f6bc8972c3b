"""The trainer's inner loops: AdaGrad for hashed features, plain gradient steps for vectors."""

from typing import Any, NamedTuple

import numpy as np

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.lanes import any_above, fill, larger, load, root, store

_HOPELESS = 0.003
"""A candidate that is this unlikely by the prior, or in the first epoch, is not scored again."""
_SUSPICION = 0.3
"""After the first epoch an answer that is this unlikely counts half as much: it may be wrong."""
_NEGLIGIBLE_GRADIENT = 0.008
_LOWEST_SCORE = -30
_SPREAD = 0x9E3779B1


class Cases(NamedTuple):
    bounds: Ints
    options: Ints
    annotated: Ints
    fold: Ints
    prior: Floats
    """Per candidate, or empty."""
    probabilities: Floats
    """Per candidate. They start as the prior, or as 1."""
    vectors: Ints
    words: Ints


class Hashes(NamedTuple):
    """A feature's slot in the table is the sum of its three hashes."""

    order: Ints
    """The features as they are scored: those with a pair feature come first."""
    of_case: Ints
    """A row per feature, as they were given."""
    of_option: Ints
    """A row per option, with the features in `order`."""
    of_pair: Ints
    linked: Ints
    """For each of the first features, its column of `of_pair`."""


class Weights(NamedTuple):
    """In training, each row has a lane per fold."""

    hashed: Floats
    dense: Floats
    rate: float


class Training(NamedTuple):
    mask: Mask
    learners: Floats
    """Per fold, 1 in the lanes that learn from it."""
    squares: Floats
    epochs: int
    step: float


class Workspace(NamedTuple):
    """For one case: a row for each candidate that is scored."""

    own: Ints
    """The case's hashes."""
    places: Ints
    slots: Ints
    scores: Floats
    vector: Ints


@compiled
def train(
    cases: Cases, hashes: Hashes, weights: Weights, training: Training, work: Workspace
) -> None:
    size, length = len(cases.annotated), len(work.vector)
    for epoch in range(training.epochs):
        for case in range(size):
            annotated = cases.annotated[case]
            if annotated < 0 or not training.mask[case]:
                continue
            width = _describe(cases, hashes, case, np.uint32(len(weights.hashed) - 1), work)
            _score_in_all_folds(cases, weights, width, work)
            trust = load(training.learners, cases.fold[case])
            for k in range(width):
                if epoch == 0:
                    cases.probabilities[work.places[k]] = work.scores[k, cases.fold[case]]
                elif work.places[k] == annotated:
                    trust = trust * load(work.scores, k) / (load(work.scores, k) + fill(_SUSPICION))
            stride = fill(training.step * (1 - (epoch + case / size) / training.epochs))
            for k in range(width):
                gradient = (fill(work.places[k] == annotated) - load(work.scores, k)) * trust
                square = gradient * gradient
                if not any_above(square, fill(_NEGLIGIBLE_GRADIENT**2)):
                    continue
                for slot in work.slots[k]:
                    seen = load(training.squares, slot) + square
                    store(training.squares, slot, seen)
                    store(weights.hashed, slot, load(weights.hashed, slot) + gradient / root(seen))
                start, step = cases.options[work.places[k]] * length, gradient * stride
                for d in range(length):
                    moved = load(weights.dense, start + d) + step * fill(work.vector[d])
                    store(weights.dense, start + d, moved)


@compiled
def predict(cases: Cases, hashes: Hashes, weights: Weights, chosen: Ints, work: Workspace) -> None:
    """By one fold's model: its `weights` have a single lane, which the processor's caches hold."""
    mask, length, scores = np.uint32(len(weights.hashed) - 1), len(work.vector), work.scores[:, 0]
    for case in chosen:
        width, highest, total = _describe(cases, hashes, case, mask, work), -np.inf, 0.0
        for k in range(width):
            score = np.float32(0)
            for slot in work.slots[k]:
                score += weights.hashed[slot]
            score = score * weights.rate + _head_start(cases, work.places[k])
            start = cases.options[work.places[k]] * length
            for d in range(length if start < len(weights.dense) else 0):  # A new label has none.
                score += weights.dense[start + d] * work.vector[d]
            scores[k], highest = score, max(highest, score)
        for k in range(width):
            scores[k] = np.exp(np.float32(max(scores[k] - highest, _LOWEST_SCORE)))
            total += scores[k]
        for k in range(width):
            cases.probabilities[work.places[k]] = scores[k] / total


@inlined
def _head_start(cases: Cases, place: int) -> Any:
    return np.log(cases.prior[place] + np.float32(1e-9)) if len(cases.prior) else np.float32(0)


@inlined
def _describe(cases: Cases, hashes: Hashes, case: int, mask: np.uint32, work: Workspace) -> int:
    """Fills the workspace for the candidates that are not hopeless. Returns their number."""
    width = 0
    for place in range(cases.bounds[case], cases.bounds[case + 1]):
        work.places[width] = place
        width += cases.probabilities[place] > _HOPELESS or place == cases.annotated[case]
    if width < 2:
        return 0
    part_length = cases.vectors.shape[1]
    for part in range(cases.words.shape[1]):
        for d in range(part_length):
            work.vector[part * part_length + d] = cases.vectors[cases.words[case, part], d]
    own = work.own
    for feature in range(len(own)):
        own[feature] = hashes.of_case[hashes.order[feature], case]
    for k in range(width):
        place, slots = work.places[k], work.slots[k]
        theirs = hashes.of_option[cases.options[place]]
        for feature in range(np.uintp(len(slots))):
            slots[feature] = (own[feature] + theirs[feature]) & mask
        for feature in range(np.uintp(len(hashes.linked))):
            pair = hashes.of_pair[place, hashes.linked[feature]]
            slots[feature] = (slots[feature] + pair * _SPREAD) & mask
    return width


@inlined
def _score_in_all_folds(cases: Cases, weights: Weights, width: int, work: Workspace) -> None:
    """Puts the candidates' probabilities into the workspace."""
    highest = fill(-np.inf)
    for k in range(width):
        place, score = work.places[k], fill(0)
        for slot in work.slots[k]:
            score = score + load(weights.hashed, slot)
        score = score * fill(weights.rate) + fill(_head_start(cases, place))
        if len(work.vector):
            score = score + _dot(
                weights.dense, cases.options[place] * len(work.vector), work.vector
            )
        store(work.scores, k, score)
        highest = larger(highest, score)
    total = fill(0)
    for k in range(width):
        # exp(x) is exp(x / 64) to the power of 64, and a short series gives the first.
        x = larger(load(work.scores, k) - highest, fill(_LOWEST_SCORE)) * fill(1 / 64)
        power = fill(1) + x * (fill(1) + x * (fill(1 / 2) + x * fill(1 / 6)))
        for _ in range(6):
            power = power * power
        store(work.scores, k, power)
        total = total + power
    for k in range(width):
        store(work.scores, k, load(work.scores, k) / total)


@inlined
def _dot(weights: Floats, start: Any, vector: Ints) -> Any:
    """Vectors have an even length; two sums do not wait for each other."""
    even = odd = fill(0)
    for d in range(0, len(vector), 2):
        even = even + load(weights, start + d) * fill(vector[d])
        odd = odd + load(weights, start + d + 1) * fill(vector[d + 1])
    return even + odd

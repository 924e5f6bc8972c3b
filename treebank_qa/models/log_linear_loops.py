"""The trainer's inner loops: AdaGrad for hashed features, plain gradient steps for vectors."""

from typing import Any, NamedTuple

import numpy as np

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.lanes import any_above, fill, larger, load, root, store

_HOPELESS = 0.001
"""A candidate that is this unlikely by the prior, or in the first epoch, is not scored again."""
_SUSPICION = 0.3
"""After the first epoch an answer that is this unlikely counts half as much: it may be wrong."""
_NEGLIGIBLE_GRADIENT = 0.005
_SPREAD = 0x9E3779B1


class Cases(NamedTuple):
    bounds: Ints
    options: Ints
    annotated: Ints
    fold: Ints
    offsets: Floats
    """The logarithms of the prior, or nothing."""
    probabilities: Floats
    """Per candidate. They start as the prior, or as 1."""
    vectors: Ints
    words: Ints


class Hashes(NamedTuple):
    """A feature's slot in the table is the sum of its three hashes."""

    of_case: Ints
    of_option: Ints
    of_pair: Ints
    linked: Ints
    """A row for each feature that has a pair feature: its number, and that column."""


class Weights(NamedTuple):
    """Each row has a lane per fold."""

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
            width = _probabilities(cases, hashes, weights, case, work)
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
                for feature in range(work.slots.shape[1]):
                    slot = work.slots[k, feature]
                    seen = load(training.squares, slot) + square
                    store(training.squares, slot, seen)
                    store(weights.hashed, slot, load(weights.hashed, slot) + gradient / root(seen))
                start, step = cases.options[work.places[k]] * length, gradient * stride
                for d in range(length):
                    moved = load(weights.dense, start + d) + step * fill(work.vector[d])
                    store(weights.dense, start + d, moved)


@compiled
def predict(cases: Cases, hashes: Hashes, weights: Weights, work: Workspace) -> None:
    for case in range(len(cases.annotated)):
        for k in range(_probabilities(cases, hashes, weights, case, work)):
            cases.probabilities[work.places[k]] = work.scores[k, cases.fold[case]]


@inlined
def _probabilities(
    cases: Cases, hashes: Hashes, weights: Weights, case: int, work: Workspace
) -> int:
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
    mask, highest = np.uint32(len(weights.hashed) - 1), fill(-np.inf)
    for k in range(width):
        place = work.places[k]
        option, slots = cases.options[place], work.slots[k]
        for feature in range(len(slots)):
            slots[feature] = hashes.of_case[case, feature] + hashes.of_option[option, feature]
        for row in range(len(hashes.linked)):
            slots[hashes.linked[row, 0]] += hashes.of_pair[place, hashes.linked[row, 1]] * _SPREAD
        score = fill(0)
        for feature in range(len(slots)):
            slots[feature] &= mask
            score = score + load(weights.hashed, slots[feature])
        score = score * fill(weights.rate) + fill(cases.offsets[place] if len(cases.offsets) else 0)
        if option * len(work.vector) < len(weights.dense):  # A new label has no dense weights.
            score = score + _dot(weights.dense, option * len(work.vector), work.vector)
        store(work.scores, k, score)
        highest = larger(highest, score)
    total = fill(0)
    for k in range(width):
        # exp(x) is exp(x / 64) to the power of 64, and a short series gives the first.
        x = larger(load(work.scores, k) - highest, fill(-30)) * fill(1 / 64)
        power = fill(1) + x * (fill(1) + x * (fill(1 / 2) + x * fill(1 / 6)))
        for _ in range(6):
            power = power * power
        store(work.scores, k, power)
        total = total + power
    for k in range(width):
        store(work.scores, k, load(work.scores, k) / total)
    return width


@inlined
def _dot(weights: Floats, start: Any, vector: Ints) -> Any:
    """Vectors have an even length; two sums do not wait for each other."""
    even = odd = fill(0)
    for d in range(0, len(vector), 2):
        even = even + load(weights, start + d) * fill(vector[d])
        odd = odd + load(weights, start + d + 1) * fill(vector[d + 1])
    return even + odd

"""The trainer's inner loop: AdaGrad for hashed features, plain gradient steps for vectors."""

from typing import Any

import numpy as np

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.compiling import compiled
from treebank_qa.models.lanes import any_above, fill, larger, load, root, store

_HOPELESS = 0.001
"""A candidate that is this unlikely in the first epoch is not scored again."""
_SUSPICION = 0.3
"""After the first epoch an answer that is this unlikely teaches half as much: it may be wrong."""
_NEGLIGIBLE_GRADIENT = 0.005


@compiled
def descend(
    bounds: Ints,
    options: Ints,
    answers: Ints,
    offsets: Floats,
    teaches: Mask,
    fold: Ints,
    learners: Floats,
    of_case: Ints,
    of_option: Ints,
    links: Ints,
    linked: Ints,
    epochs: int,
    rate: float,
    weights: Floats,
    squares: Floats,
    table: Ints,
    words: Ints,
    step: float,
    dense: Floats,
    vector: Ints,
    scores: Floats,
    places: Ints,
    slots: Ints,
    chances: Floats,
) -> None:
    mask, features, length = np.uint32(len(weights) - 1), slots.shape[1], len(vector)
    for epoch in range(epochs + 1):
        for case in range(len(answers)):
            learning = epoch < epochs and teaches[case] and answers[case] >= 0
            judging = epoch == 0 or epoch == epochs
            if not (learning or judging):
                continue
            width = 0
            for place in range(bounds[case], bounds[case + 1]):
                places[width] = place
                width += chances[place] > _HOPELESS or place == answers[case]
            if width < 2:
                continue
            for part in range(words.shape[1]):
                for d in range(table.shape[1]):
                    vector[part * table.shape[1] + d] = table[words[case, part], d]

            highest = fill(-np.inf)
            for k in range(width):
                place = places[k]
                option = np.uint32(options[place])
                for j in range(features):
                    slots[k, j] = of_case[case, j] + of_option[option, j]
                for j in range(len(linked)):
                    slots[k, linked[j, 0]] += links[place, linked[j, 1]] * 0x9E3779B1
                score = fill(0)
                for j in range(features):
                    score = score + load(weights, slots[k, j] & mask)
                score = score * fill(rate) + fill(offsets[place] if len(offsets) else 0)
                if length:
                    score = score + _dot(dense, options[place] * length, vector)
                store(scores, k, score)
                highest = larger(highest, score)
            total = right = fill(0)
            for k in range(width):
                # exp(x) is exp(x / 64) to the power of 64, and a short series gives the first.
                x = larger(load(scores, k) - highest, fill(-30)) * fill(1 / 64)
                power = fill(1) + x * (fill(1) + x * (fill(1 / 2) + x * fill(1 / 6)))
                for _ in range(6):
                    power = power * power
                store(scores, k, power)
                total = total + power
                right = power if places[k] == answers[case] else right

            trust = load(learners, fold[case])
            if epoch > 0:
                trust = trust * right / (right + total * fill(_SUSPICION))
            stride = fill(step * (1 - (epoch + case / len(answers)) / epochs))
            for k in range(width):
                place, chance = places[k], load(scores, k) / total
                if judging:
                    store(scores, k, chance)
                    chances[place] = scores[k, fold[case]]
                gradient = (fill(place == answers[case]) - chance) * trust
                square = gradient * gradient
                if not (learning and any_above(square, fill(_NEGLIGIBLE_GRADIENT**2))):
                    continue
                for j in range(features):
                    slot = slots[k, j] & mask
                    seen = load(squares, slot) + square
                    store(squares, slot, seen)
                    store(weights, slot, load(weights, slot) + gradient / root(seen))
                if length:
                    _nudge(dense, options[place] * length, vector, gradient * stride)


@compiled
def _dot(weights: Floats, start: Any, vector: Ints) -> Any:
    """Vectors have an even length; two sums do not wait for each other."""
    even = odd = fill(0)
    for d in range(0, len(vector), 2):
        even = even + load(weights, start + d) * fill(vector[d])
        odd = odd + load(weights, start + d + 1) * fill(vector[d + 1])
    return even + odd


@compiled
def _nudge(weights: Floats, start: Any, vector: Ints, step: Any) -> None:
    for d in range(len(vector)):
        store(weights, start + d, load(weights, start + d) + step * fill(vector[d]))

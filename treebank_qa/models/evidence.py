"""What models and counts tell the ranking."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.log_linear import Problem

Evidence = dict[str, Ints]
"""Named numbers for every word, as `compact` stores them. The ranking weighs them by name."""

_STEPS = 32
LEAST_PROBABILITY = 1e-4
_WORTH_SUGGESTING = 5
"""An alternative is worth suggesting unless the annotated option is this many times likelier."""


@dataclass(frozen=True)
class Prediction:
    """Per case: the probability of the annotated option, and the best other option or -1."""

    probability: Floats
    alternative: Ints
    alternative_probability: Floats

    @classmethod
    def of(cls, problem: Problem, probabilities: Floats) -> "Prediction":
        annotated, best = (
            problem.annotated,
            problem.candidates.best(probabilities, problem.annotated),
        )
        return cls(
            probabilities[annotated] * (annotated >= 0),
            np.where(best >= 0, problem.candidates.options[best], -1),
            probabilities[best] * (best >= 0),
        )

    @property
    def disagrees(self) -> Mask:
        return np.asarray(self.alternative_probability > self.probability)

    @cached_property
    def suggestion(self) -> Ints:
        """The alternative where it is worth suggesting, or else -1."""
        serious = self.alternative_probability > self.probability / _WORTH_SUGGESTING
        return np.where(serious, self.alternative, -1)

    @property
    def loss(self) -> Floats:
        return np.asarray(-np.log(self.probability + np.float32(LEAST_PROBABILITY)))

    def evidence(self, name: str) -> Evidence:
        return compact(
            {
                f"{name}.loss": self.loss,
                f"{name}.doubt": 1 - self.probability,
                f"{name}.alternative": self.alternative_probability,
            }
        )


def count_evidence(name: str, counts: Counts) -> Evidence:
    same, others = counts.same.astype(np.float32), counts.others.astype(np.float32)
    return compact(
        {
            f"{name}.same": np.log1p(same),
            f"{name}.others": np.log1p(others),
            f"{name}.share": others / (same + others + 1),
        }
    )


def label_evidence(
    labels: Iterable[str], annotated: Ints, prediction: Prediction, universal: Sequence[str]
) -> Evidence:
    """Which of UD's universal labels a word has and might have: some get corrected more often."""
    evidence: Evidence = {}
    for label in universal:
        named = np.array([*(name == label for name in labels), False])
        alternative = named[prediction.alternative] * prediction.alternative_probability
        evidence |= compact({f"is.{label}": named[annotated], f"alternative.{label}": alternative})
    return evidence


def compact(numbers: Mapping[str, Floats | Ints | Mask]) -> Evidence:
    """A byte each, since there are hundreds per word. It holds the square root, up to about 16."""
    evidence: Evidence = {}
    for name, values in numbers.items():
        roots = np.sqrt(np.abs(values, dtype=np.float32))
        steps = np.minimum(_STEPS * roots + np.float32(0.5), np.iinfo(np.int8).max)
        evidence[name] = np.copysign(steps, values, dtype=np.float32).astype(np.int8)
    return evidence


def expanded(stored: Ints) -> Floats:
    """The reverse of `compact`."""
    roots = np.multiply(stored, 1 / _STEPS, dtype=np.float32)
    return np.asarray(roots * np.abs(roots))


def geometric_mean(candidates: Candidates, probabilities: Iterable[Floats]) -> Floats:
    """Of several models. Given one by one, they need not all be in memory."""
    product, models = np.ones(len(candidates.options), np.float32), 0
    for factor in probabilities:
        product *= factor
        models += 1
        del factor  # Or it would stay in memory while the next model trains.
    product **= 1 / models
    return candidates.normalised(product)

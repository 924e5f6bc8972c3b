"""What models and counts tell the ranking."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.log_linear import Problem

Evidence = dict[str, Floats]
"""Named numbers for every word. The ranking has a weight for each name that it was fitted on."""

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
                f"{name}.rival": self.alternative_probability,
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
        evidence |= compact({f"is.{label}": named[annotated], f"rival.{label}": alternative})
    return evidence


def compact(evidence: Mapping[str, Floats | Ints | Mask]) -> Evidence:
    return {name: values.astype(np.float16) for name, values in evidence.items()}


def geometric_mean(candidates: Candidates, *probabilities: Floats) -> Floats:
    product = reduce(np.multiply, probabilities)
    return candidates.normalised(product ** np.float32(1 / len(probabilities)))

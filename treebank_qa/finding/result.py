"""What a detector hands back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from treebank_qa.features.column import Texts
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import Counts

Evidence = dict[str, Floats]
"""Named numbers for every word. The ranking has a weight for each name that it was fitted on."""

LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class Explanation:
    """The columns of findings on some words. Words are rows of the study, or -1."""

    message: Sequence[str]
    pattern: Sequence[str]
    query: Sequence[str]
    suggestion: Sequence[str | None] | Texts
    example: Ints
    other: Ints | None = None
    example_other: Ints | None = None

    def of(self, places: Ints) -> "Explanation":
        def some(column: Any) -> Any:
            is_list = isinstance(column, list)
            return [column[at] for at in places.tolist()] if is_list else column[places]

        given = {name: column for name, column in vars(self).items() if column is not None}
        return Explanation(**{name: some(column) for name, column in given.items()})


@dataclass(frozen=True)
class Doubt:
    """One detector's view of one layer."""

    layer: str
    flagged: Mask
    explain: Callable[[Ints], Explanation]
    evidence: Mapping[str, Floats] = field(default_factory=dict)
    fit: Floats | None = None
    """A layer's main detector gives its model's chance of each annotated value, and can explain
    any word. It also reports the words that only the combined evidence suspects."""
    unjudged: Counts | None = None
    """For a kind of error that the corrections do not judge: the counts that it rests on."""

    def settled(self) -> "Doubt":
        """With its messages already written, so that the counts behind them can be freed.

        A main detector has to wait for the ranking to say which words it reports.
        """
        if self.fit is not None:
            return self
        flagged = np.flatnonzero(self.flagged)
        explained = self.explain(flagged) if len(flagged) else _unexplained(flagged)
        return replace(self, explain=lambda words: explained.of(np.searchsorted(flagged, words)))

    def unworded(self) -> "Doubt":
        """For the ranking alone: without the counts behind its messages."""
        return replace(self, explain=_unexplained)


def _unexplained(words: Ints) -> Explanation:
    return Explanation([], [], [], [], words[:0])


Detector = Callable[[Study], Iterable[Doubt]]


@dataclass(frozen=True)
class Opinion:
    """A model's chance of the annotated option, and its best other option with its chance."""

    fit: Floats
    rival: Ints
    rival_chance: Floats

    @classmethod
    def of(cls, candidates: Candidates, chances: Floats, answers: Ints) -> "Opinion":
        annotated = candidates.place_of(answers)
        best = candidates.best(chances, annotated)
        return cls(
            chances[annotated] * (annotated >= 0),
            np.where(best >= 0, candidates.options[best], -1),
            chances[best] * (best >= 0),
        )

    @property
    def disagrees(self) -> Mask:
        return np.asarray(self.rival_chance > self.fit)

    @property
    def serious_rival(self) -> Ints:
        """The rival where it is worth suggesting, or else -1."""
        return np.where(self.rival_chance > self.fit / 5, self.rival, -1)

    @property
    def loss(self) -> Floats:
        return np.asarray(-np.log(self.fit + np.float32(LEAST_CHANCE)))

    def evidence(self, name: str) -> Evidence:
        return compact(
            {
                f"{name}.loss": self.loss,
                f"{name}.doubt": 1 - self.fit,
                f"{name}.rival": self.rival_chance,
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


def compact(evidence: Mapping[str, Floats | Ints | Mask]) -> Evidence:
    return {name: values.astype(np.float16) for name, values in evidence.items()}

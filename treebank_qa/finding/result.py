"""What a detector hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Floats, Keys, Mask
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.evidence import Evidence
from treebank_qa.models.store import Models


class Explanation(NamedTuple):
    """A finding on one word. Words are numbers in their corpus, or -1."""

    message: str
    pattern: str
    query: str
    suggestion: str | None = None
    other: int = -1
    """A second word that the finding is about."""
    example: int = -1
    example_other: int = -1
    """The two training words that answer to them in a counter-example."""


Explain = Callable[[int], Explanation]


@dataclass(frozen=True)
class DetectorResult:
    """What one detector says of one layer."""

    layer: str
    flagged: Mask
    explain: Explain
    evidence: Evidence = field(default_factory=dict)
    probability: Floats | None = None
    """A layer's main detector gives its model's probability of each annotated value, and can
    explain any word. It also reports the words that only the combined evidence suspects."""
    uncalibrated: Counts | None = None
    """For a kind of error that the corrections do not judge: the flagged words' counts."""
    groups: Keys | None = None
    """Per word, a key that it shares with the words that it was compared with, or 0."""

    def explained(self, wanted: Mask) -> "DetectorResult":
        """With the wanted words' messages written, so that the counts behind them can be freed.

        A main detector keeps them, for the words that only the ranking will suspect.
        """
        words = np.flatnonzero(self.flagged & wanted).tolist()
        explain = self.explain
        written = {word: explain(word) for word in words}
        if self.probability is None:
            return replace(self, explain=written.__getitem__)
        return replace(self, explain=lambda word: written.get(word) or explain(word))


Detector = Callable[[IndexedCorpus, Models], Iterable[DetectorResult]]

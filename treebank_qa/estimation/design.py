"""Which words form a stratum, and how many are drawn from each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from treebank_qa.estimation.intervals import share
from treebank_qa.hashing import Floats, Ints

_CUTS = (0.2, 0.02, 0.06, 0.005)
"""Where the ranking is cut, as shares from its top. A small sample uses only the first few."""
_WORDS_PER_STRATUM = 20
_SMALLEST_PART = 0.04
"""Of the sample, for each stratum: enough for a rate of its own."""
_PAPER_PARTS = {"problematic": 2.0, "easy": 1.0, "trivial": 1.0}


@dataclass(frozen=True)
class Design:
    """Per stratum: its name, its members as positions in the population, and how many to draw."""

    names: list[str]
    members: list[Ints]
    sizes: Ints

    def draw(self, generator: np.random.Generator) -> tuple[Ints, Ints]:
        """Shuffled positions, each with its stratum."""
        pairs = zip(self.members, self.sizes, strict=True)
        drawn = np.concatenate(
            [generator.choice(pool, size, replace=False) for pool, size in pairs]
        )
        order = generator.permutation(len(drawn))
        return drawn[order], np.repeat(np.arange(len(self.names)), self.sizes)[order]


def plan_by_score(scores: Floats, size: int) -> Design:
    """The narrowest interval, supposing that the scores are the chances of error."""
    ranking = np.argsort(-scores, kind="stable")
    cuts = [cut for cut in _CUTS[: size // _WORDS_PER_STRATUM] if cut * len(scores) >= 1]
    bounds = list(pairwise([0.0, *sorted(cuts), 1.0]))
    members: list[Ints] = [
        ranking[int(top * len(scores)) : int(end * len(scores))] for top, end in bounds
    ]
    words = np.array([len(pool) for pool in members])
    rates = np.array([scores[pool].mean() for pool in members], float).clip(1e-6, 0.5)
    spread = np.sqrt(rates * (1 - rates))

    def width(sizes: Ints) -> float:
        expected = share(words, sizes, sizes * rates)
        return expected.high - expected.low

    # Neyman's allocation has the least variance, but the upper limit also grows with the largest
    # weight. So try it with every floor under the sampling fraction, up to equal fractions.
    floors = np.geomspace(spread.min(), spread.max(), 25)
    options = [_apportion(size, words * np.maximum(spread, floor), words) for floor in floors]
    names = [f"rank {100 * top:g}-{100 * end:g}%" for top, end in bounds]
    return Design(names, members, min(options, key=width))


def plan_by_part(parts: "np.ndarray[tuple[int], np.dtype[np.object_]]", size: int) -> Design:
    """Spoustová et al.: twice as many problematic words as easy ones; here trivial ones too."""
    names = [name for name in _PAPER_PARTS if (parts == name).any()]
    members: list[Ints] = [np.flatnonzero(parts == name) for name in names]
    claims = np.array([_PAPER_PARTS[name] for name in names])
    return Design(names, members, _apportion(size, claims, np.array([len(m) for m in members])))


def _apportion(size: int, claims: Floats, words: Ints) -> Ints:
    """Whole numbers near the claims' proportions; none is tiny or more than its stratum has."""
    sizes = np.minimum(words, max(1, int(size * _SMALLEST_PART)))
    # Sainte-Laguë: each further word goes to the highest claim per word already given.
    strata = np.repeat(np.arange(len(words)), np.minimum(words - sizes, size))
    given = sizes[strata] + np.arange(len(strata)) - np.searchsorted(strata, strata)
    winners = np.argsort(-claims[strata] / (given + 0.5), kind="stable")[: size - sizes.sum()]
    return np.asarray(sizes + np.bincount(strata[winners], minlength=len(words)))

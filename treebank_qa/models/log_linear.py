"""The one trainer: a log-linear choice among candidates, over hashed features, out of fold.

An option can be a tag, a relation, a feature's value or a head word. All folds are trained in
one pass, and each case gets its probabilities from the model that did not see its fold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import sqrt
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash
from treebank_qa.memory import release_memory
from treebank_qa.models import log_linear_loops as loops
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.lanes import weight_table
from treebank_qa.models.store import Model

VECTOR_SCALE = 16
_MANY_CASES = 100_000
"""From so many, two epochs with longer steps do as well as more."""
_VECTOR_STEP = 2.7
_FIRST_SQUARES = 0.3
_BLOCK = 4096
_MOST_FEATURES = 100
"""Of one model. Room for them is set aside before they are counted."""

Conjunction = Keys | tuple[Ints | Mask, ...]
"""A key for each case or option, or several columns that are to be taken together."""


class Feature(NamedTuple):
    """A conjunction of something about the case, about the option, and about the two together."""

    case: Conjunction | None = None
    option: Conjunction | None = None
    """Per option. Without it, see `Problem.named_options`."""
    pair: str | None = None
    """The name of one of `Problem.pair_features`."""
    family: int | None = None
    """Features of one family share weights, as the members of a bag do."""


Features = Iterable[Feature | Conjunction]
"""A bare conjunction is about the case."""


class Vectors(NamedTuple):
    """Dense features, for a problem whose options are labels."""

    table: Ints
    """A row of bytes per word, of an even length; `VECTOR_SCALE` is their typical size."""
    words: Ints
    """Per case, the words whose rows are put end to end to describe it."""


class PairFeatures(NamedTuple):
    names: Sequence[str]
    values: Ints
    """Small numbers about a case and a candidate: a row per candidate, a column per name."""


_NO_PAIR_FEATURES = PairFeatures((), np.zeros((0, 1), np.uint16))
_NO_VECTORS = Vectors(np.zeros((0, 0), np.int8), np.zeros((0, 0), np.int64))


@dataclass(frozen=True)
class Problem:
    candidates: Candidates
    answers: Ints
    """Per case, the annotated option. A case is not learnt from if that is not a candidate."""
    folds: Folds
    named_options: bool = True
    """Options are labels, which every feature is conjoined with, rather than words."""
    pair_features: PairFeatures = _NO_PAIR_FEATURES

    @cached_property
    def annotated(self) -> Ints:
        """Per case, the place of its answer among the candidates, or -1."""
        return self.candidates.place_of(self.answers)


class Choices:
    """A problem with its features hashed. With a `prior`, a model learns how to correct that."""

    def __init__(
        self,
        problem: Problem,
        features: Features,
        prior: Floats | None = None,
        vectors: Vectors | None = None,
    ) -> None:
        self.problem, self.prior, self.vectors = problem, prior, vectors or _NO_VECTORS
        self.options = int(problem.candidates.options.max(initial=0)) + 1
        # Rows that are never written take no memory, and the table need not be copied together.
        of_case = np.empty((_MOST_FEATURES, len(problem.answers)), np.uint32)
        of_option: list[Ints] = []
        linked = {}
        for number, given in enumerate(features):
            feature = given if isinstance(given, Feature) else Feature(given)
            salt = 2 * number if feature.family is None else 1000 + 2 * feature.family
            of_case[number] = hash_column(feature.case, salt, len(problem.answers))
            if feature.option is None and problem.named_options:
                # A feature's weights for all labels then lie side by side in memory.
                of_option.append(np.arange(self.options, dtype=np.uint32))
            else:
                of_option.append(
                    hash_column(feature.option, salt + 1, self.options)[: self.options]
                )
            if feature.pair:
                linked[number] = problem.pair_features.names.index(feature.pair)
        order = [*linked, *(number for number in range(len(of_option)) if number not in linked)]
        self.hashes = loops.Hashes(
            order=np.array(order, np.uint8),
            of_case=of_case[: len(order)],
            of_option=side_by_side([of_option[number] for number in order]),
            of_pair=problem.pair_features.values,
            linked=np.array(list(linked.values()), np.uint8),
        )


def side_by_side(columns: list[Ints]) -> Ints:
    """As `column_stack`, in blocks that stay in the processor's cache."""
    table = np.empty((len(columns[0]), len(columns)), np.uint32)
    for start in range(0, len(table), _BLOCK):
        block = slice(start, start + _BLOCK)
        table[block] = np.array([column[block] for column in columns]).T
    return table


def hash_column(keys: Conjunction | None, salt: int, size: int) -> Ints:
    """32 bits per key, which differ with the salt."""
    if keys is None:
        keys = np.ones(size, np.uint64)
    elif isinstance(keys, tuple):
        keys = combined_hash(*keys)
    product = keys * _multiplier(salt)
    product >>= np.uint64(32)
    return product.astype(np.uint32)


@cache
def _multiplier(salt: int) -> np.uint64:
    return np.uint64(np.random.PCG64(salt).random_raw() | 1)


def table_size(cases: int) -> int:
    """New features come ever more rarely, and a table that outgrows the cache is slow."""
    return 1 << max(min((cases * 32).bit_length(), 19), (cases * 2).bit_length(), 16)


class LogLinear(Model[Choices, Floats]):
    """Predicts each candidate's probability."""

    def __init__(self, epochs: int = 3, rate: float = 0.07) -> None:
        self._epochs, self._rate = epochs, rate

    def fit(self, data: Choices) -> Self:
        release_memory()
        epochs = self._epochs if len(data.problem.answers) < _MANY_CASES else 2
        rate = self._rate * sqrt(self._epochs / epochs)
        size, length = table_size(len(data.problem.answers)), _vector_length(data)
        weights = loops.Weights(weight_table(size), weight_table(data.options * length), rate)
        squares = weight_table(size)
        squares += _FIRST_SQUARES
        # The step shrinks with the squared length of the vectors, so it suits any number of them.
        step = _VECTOR_STEP / max(length * VECTOR_SCALE**2, 1)
        learners = 1 - np.eye(FOLDS, dtype=np.float32)
        training = loops.Training(data.problem.folds.training, learners, squares, epochs, step)
        loops.train(_cases(data), data.hashes, weights, training, _workspace(data))
        del squares, training
        hashed, dense = (np.ascontiguousarray(table.T) for table in weights[:2])
        self._by_fold = [loops.Weights(hashed[f], dense[f], rate) for f in range(FOLDS)]
        return self

    def predict(self, data: Choices) -> Floats:
        cases, work = _cases(data), _workspace(data)
        for fold, weights in enumerate(self._by_fold):
            loops.predict(cases, data.hashes, weights, np.flatnonzero(cases.fold == fold), work)
        return cases.probabilities


def _vector_length(data: Choices) -> int:
    return int(data.vectors.table.shape[1] * data.vectors.words.shape[1])


def _cases(data: Choices) -> loops.Cases:
    problem, size = data.problem, len(data.problem.candidates.options)
    prior = np.zeros(0, np.float32) if data.prior is None else np.asarray(data.prior, np.float32)
    return loops.Cases(
        bounds=problem.candidates.bounds,
        options=problem.candidates.options,
        annotated=problem.annotated,
        fold=problem.folds.fold,
        prior=prior,
        probabilities=prior.copy() if len(prior) else np.ones(size, np.float32),
        vectors=np.ascontiguousarray(data.vectors.table),
        words=np.ascontiguousarray(data.vectors.words, np.int64),
    )


def _workspace(data: Choices) -> loops.Workspace:
    widest = int(data.problem.candidates.lengths.max(initial=1))
    return loops.Workspace(
        places=np.zeros(widest, np.int64),
        own=np.zeros(len(data.hashes.order), np.uint32),
        slots=np.zeros((widest, len(data.hashes.order)), np.uint32),
        scores=weight_table(widest),
        vector=np.zeros(_vector_length(data), np.int8),
    )

"""The one trainer: a log-linear choice among candidates, over hashed features, out of fold.

An option can be a tag, a relation, a feature's value or a head word. All folds are trained in
one pass, and each case gets its probabilities from the model that did not see its fold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash
from treebank_qa.models import log_linear_loops as loops
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.lanes import weight_table
from treebank_qa.models.store import Model

VECTOR_SCALE = 16
_VECTOR_STEP = 2.7
_FIRST_SQUARES = 0.3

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
        of_case: list[Ints] = []
        of_option: list[Ints] = []
        linked = []
        for number, given in enumerate(features):
            feature = given if isinstance(given, Feature) else Feature(given)
            salt = 2 * number if feature.family is None else 1000 + 2 * feature.family
            of_case.append(hash_column(feature.case, salt, len(problem.answers)))
            if feature.option is None and problem.named_options:
                # A feature's weights for all labels then lie side by side in memory.
                of_option.append(np.arange(self.options, dtype=np.uint32))
            else:
                of_option.append(
                    hash_column(feature.option, salt + 1, self.options)[: self.options]
                )
            if feature.pair:
                linked.append((number, problem.pair_features.names.index(feature.pair)))
        self.hashes = loops.Hashes(
            of_case=np.stack(of_case, axis=1),
            of_option=np.stack(of_option, axis=1),
            of_pair=problem.pair_features.values,
            linked=np.array(linked, np.int64).reshape(-1, 2),
        )


def hash_column(keys: Conjunction | None, salt: int, size: int) -> Ints:
    """32 bits per key, which differ with the salt."""
    if keys is None:
        keys = np.ones(size, np.uint64)
    elif isinstance(keys, tuple):
        keys = combined_hash(*keys)
    return ((keys * _multiplier(salt)) >> np.uint64(32)).astype(np.uint32)


@cache
def _multiplier(salt: int) -> np.uint64:
    return np.uint64(np.random.PCG64(salt).random_raw() | 1)


def table_size(cases: int) -> int:
    """New features come ever more rarely, and a table that outgrows the cache is slow."""
    return 1 << max(min((cases * 32).bit_length(), 20), (cases * 2).bit_length(), 16)


class LogLinear(Model[Choices, Floats]):
    """Predicts each candidate's probability."""

    def __init__(self, epochs: int = 3, rate: float = 0.07) -> None:
        self._epochs, self._rate = epochs, rate

    def fit(self, data: Choices) -> Self:
        size, length = table_size(len(data.problem.answers)), _vector_length(data)
        self._weights = loops.Weights(
            weight_table(size), weight_table(data.options * length), self._rate
        )
        squares = weight_table(size)
        squares += _FIRST_SQUARES
        # The step shrinks with the squared length of the vectors, so it suits any number of them.
        step = _VECTOR_STEP / max(length * VECTOR_SCALE**2, 1)
        learners = 1 - np.eye(FOLDS, dtype=np.float32)
        training = loops.Training(
            data.problem.folds.training, learners, squares, self._epochs, step
        )
        loops.train(_cases(data), data.hashes, self._weights, training, _workspace(data))
        return self

    def predict(self, data: Choices) -> Floats:
        cases = _cases(data)
        loops.predict(cases, data.hashes, self._weights, _workspace(data))
        return cases.probabilities


def _vector_length(data: Choices) -> int:
    return int(data.vectors.table.shape[1] * data.vectors.words.shape[1])


def _cases(data: Choices) -> loops.Cases:
    problem, size = data.problem, len(data.problem.candidates.options)
    start = np.ones(size, np.float32) if data.prior is None else data.prior.astype(np.float32)
    return loops.Cases(
        bounds=problem.candidates.bounds,
        options=problem.candidates.options,
        annotated=problem.annotated,
        fold=problem.folds.fold,
        offsets=start[:0] if data.prior is None else np.log(start + np.float32(1e-9)),
        probabilities=start,
        vectors=np.ascontiguousarray(data.vectors.table),
        words=np.ascontiguousarray(data.vectors.words, np.int64),
    )


def _workspace(data: Choices) -> loops.Workspace:
    widest = int(data.problem.candidates.lengths.max(initial=1))
    return loops.Workspace(
        places=np.zeros(widest, np.int64),
        slots=np.zeros((widest, data.hashes.of_case.shape[1]), np.uint32),
        scores=weight_table(widest),
        vector=np.zeros(_vector_length(data), np.int8),
    )

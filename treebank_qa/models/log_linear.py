"""The one trainer: a log-linear choice among candidates, over hashed features, out of fold.

An option can be a tag, a relation, a feature's value or a head word. All folds are trained in
one pass, and each case gets its probabilities from the model that did not see its fold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.descent import descend
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.lanes import weight_table

VECTOR_SCALE = 16
_VECTOR_STEP = 2.7
_FIRST_SQUARES = 0.3


class Feature(NamedTuple):
    """A conjunction of something about the case, about the option, and about the two together."""

    case: Keys | None = None
    option: Keys | None = None
    """Per option. Without it, see `Problem.named_options`."""
    link: str | None = None
    """A column of `Problem.links`."""
    family: int | None = None
    """Features of one family share weights, as the members of a bag do."""


class Vectors(NamedTuple):
    """Dense features, for a problem whose options are labels."""

    table: Ints
    """A row of bytes per word, of an even length; `VECTOR_SCALE` is their typical size."""
    words: Ints
    """Per case, the words whose rows are put end to end to describe it."""


@dataclass(frozen=True)
class Problem:
    candidates: Candidates
    answers: Ints
    """Per case, the annotated option. A case teaches nothing if that is not a candidate."""
    folds: Folds
    named_options: bool = True
    """Options are labels, which every feature is conjoined with, rather than words."""
    links: Ints | None = None
    """Small numbers: a row per candidate, a column for each of `link_names`."""
    link_names: Sequence[str] = ()


def hash_columns(columns: Iterable[tuple[int, Keys | None]], size: int) -> Ints:
    """A row per key and a column per feature, each hashed with its own salt."""
    hashed = []
    for salt, keys in columns:
        multiplier = np.random.PCG64(salt).random_raw() | 1
        salted = (np.ones(size, np.uint64) if keys is None else keys) * np.uint64(multiplier)
        hashed.append((salted >> np.uint64(32)).astype(np.uint32))
    return np.stack(hashed, axis=1)


def table_size(cases: int) -> int:
    """New features come ever more rarely, and a table that outgrows the cache is slow."""
    return 1 << max(min((cases * 32).bit_length(), 20), (cases * 2).bit_length(), 16)


def choose(
    problem: Problem,
    features: Iterable[Feature | Keys],
    prior: Floats | None = None,
    vectors: Vectors | None = None,
    epochs: int = 3,
    rate: float = 0.07,
) -> Floats:
    """Each candidate's probability. With `prior`, the model learns how to correct those."""
    candidates = problem.candidates
    cases, options = len(problem.answers), int(candidates.options.max()) + 1
    described: list[tuple[int, Keys | None, str | None]] = []

    def case_columns() -> Iterable[tuple[int, Keys | None]]:
        for number, given in enumerate(features):
            feature = given if isinstance(given, Feature) else Feature(given)
            salt = 2 * number if feature.family is None else 1000 + 2 * feature.family
            described.append((salt + 1, feature.option, feature.link))
            yield salt, feature.case

    of_case = hash_columns(case_columns(), cases)
    of_option = hash_columns(
        ((salt, None if keys is None else keys[:options]) for salt, keys, _ in described), options
    )
    if problem.named_options:
        # A feature's weights for all labels then lie side by side in memory.
        unkeyed = [keys is None for _, keys, _ in described]
        of_option[:, unkeyed] = np.arange(options)[:, None]
    links = np.zeros((0, 1), np.uint16) if problem.links is None else problem.links
    linked = [
        (number, problem.link_names.index(link))
        for number, (_, _, link) in enumerate(described)
        if link
    ]
    table, words = vectors or Vectors(np.zeros((0, 0), np.int8), np.zeros((0, 0), int))
    length = table.shape[1] * words.shape[1]
    # The step shrinks with the squared length of the vectors, so it suits any number of them.
    step = _VECTOR_STEP / max(length * VECTOR_SCALE**2, 1)
    size, widest = table_size(cases), int(candidates.lengths.max())
    squares = weight_table(size)
    squares += _FIRST_SQUARES
    chances = np.ones(len(candidates.options), np.float32) if prior is None else prior.astype("f")
    offsets = chances[:0] if prior is None else np.log(chances + np.float32(1e-9))
    descend(
        bounds=candidates.bounds,
        options=candidates.options,
        answers=candidates.place_of(problem.answers),
        offsets=offsets,
        teaches=problem.folds.teaches,
        fold=problem.folds.fold,
        learners=1 - np.eye(FOLDS, dtype=np.float32),
        of_case=of_case,
        of_option=of_option,
        links=links,
        linked=np.array(linked, np.int64).reshape(-1, 2),
        epochs=epochs,
        rate=rate,
        weights=weight_table(size),
        squares=squares,
        table=np.ascontiguousarray(table),
        words=np.ascontiguousarray(words, np.int64),
        step=step,
        dense=weight_table(options * length),
        vector=np.zeros(length, np.int8),
        scores=weight_table(widest),
        places=np.zeros(widest, np.int64),
        slots=np.zeros((widest, len(described)), np.uint32),
        chances=chances,
    )
    return chances

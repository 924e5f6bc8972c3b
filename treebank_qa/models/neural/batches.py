"""Sentences and their problems as tensors, a batch at a time. Needs the extra `thorough`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import Folds
from treebank_qa.models.log_linear import VECTOR_SCALE, Problem
from treebank_qa.models.neural.hardware import device, fastest_precision, padded

BATCH_WORDS = 400


class Task(NamedTuple):
    problem: Problem
    words: Ints
    """Per case, its word, in rising order."""
    partners: Ints | None = None
    """Per case, a second word of the sentence, where the label is about the two."""
    weight: float = 1


class TaskBatch(NamedTuple):
    """One task's cases in a batch, whose rows name the words. Candidates are padded."""

    words: Tensor
    partners: Tensor
    options: Tensor
    listed: Tensor
    answers: Tensor
    """A column of `options`, or -1 if the case is not learnt from."""
    places: Ints


class Batch(NamedTuple):
    vectors: Tensor
    continues: Tensor
    """1 for a word that has another before it in its sentence."""
    cases: list[TaskBatch]


class EncodedText:
    def __init__(
        self, vectors: Ints, sentence_bounds: Ints, folds: Folds, tasks: Sequence[Task]
    ) -> None:
        self.tasks, self._vectors, self._bounds = tasks, vectors, sentence_bounds
        self.folds, self.first_words = folds, sentence_bounds[:-1]
        self.width = vectors.shape[1]
        self._lengths = np.diff(sentence_bounds)
        self._case_bounds = [np.searchsorted(task.words, sentence_bounds) for task in tasks]
        self._answers = [_answer_columns(task.problem) for task in tasks]

    def batches(self, sentences: Ints) -> list[Ints]:
        number = np.cumsum(self._lengths[sentences]) // BATCH_WORDS
        return [b for b in np.split(sentences, np.flatnonzero(np.diff(number)) + 1) if len(b)]

    def batch(self, sentences: Ints) -> Batch:
        words = Candidates.ranges(self._bounds[sentences], self._lengths[sentences])
        to_row = words.bounds[:-1] - self._bounds[sentences]
        continues = np.ones((len(words.options), 1), np.float32)
        continues[words.bounds[:-1]] = 0
        return Batch(
            padded(_tensor(self._vectors[words.options])).to(fastest_precision()) / VECTOR_SCALE,
            padded(_tensor(continues)).to(fastest_precision()),
            [self._cases(number, sentences, to_row) for number in range(len(self.tasks))],
        )

    def _cases(self, number: int, sentences: Ints, to_row: Ints) -> TaskBatch:
        task, bounds = self.tasks[number], self._case_bounds[number]
        chosen = Candidates.ranges(bounds[sentences], bounds[sentences + 1] - bounds[sentences])
        cases, to_row, candidates = chosen.options, chosen.spread(to_row), task.problem.candidates
        columns = np.arange(candidates.lengths[cases].max(initial=1))
        listed = columns < candidates.lengths[cases, None]
        places = candidates.bounds[cases, None] + columns * listed
        options = candidates.options[places] + to_row[:, None] * (not task.problem.named_options)
        partners = task.words if task.partners is None else task.partners
        return TaskBatch(
            words=_tensor(task.words[cases] + to_row),
            partners=_tensor(partners[cases] + to_row),
            options=_tensor(options),
            listed=_tensor(listed),
            answers=_tensor(self._answers[number][cases]),
            places=places[listed],
        )


def _answer_columns(problem: Problem) -> Ints:
    places = problem.annotated
    usable = problem.folds.training & (places >= 0)
    return np.where(usable, places - problem.candidates.bounds[:-1], -1)


def _tensor(array: Ints | Floats | Mask) -> Tensor:
    return torch.from_numpy(array).to(device())

"""Train a network per fold on an encoder's vectors. Needs the extra `thorough`."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.folds import FOLDS, Folds
from treebank_qa.models.neural.batches import BATCH_WORDS, Task, Text
from treebank_qa.models.neural.hardware import device, single_core_threads
from treebank_qa.models.neural.network import Network

_RATE, _DECAY, _WARM_UP = 0.004, 0.1, 20
_ROUND_WORDS = 20_000
"""Progress is shown, and an interrupt is heard, between rounds."""
_LEAST_CHANCE = 1e-12


def read(
    vectors: Ints,
    sentence_bounds: Ints,
    folds: Folds,
    tasks: Mapping[str, Task],
    progress: Callable[[int, int], None],
) -> dict[str, Floats]:
    """Per task, each candidate's probability, from two networks that did not see its fold."""
    text = Text(vectors, sentence_bounds, list(tasks.values()))
    fold, teaches = folds.fold[sentence_bounds[:-1]], folds.teaches[sentence_bounds[:-1]]
    judged = [(fold - number) % FOLDS < 2 for number in range(FOLDS)]
    words = int(folds.teaches.sum())
    epochs = _epochs(max(words, 1))
    learners = [
        _Learner(text, np.flatnonzero(teaches & ~unseen), epochs, seed)
        for seed, unseen in enumerate(judged)
    ]
    rounds = 1 + epochs * words // _ROUND_WORDS
    with single_core_threads() as threads:
        for done in range(rounds):
            progress(done, rounds)
            share = partial(_Learner.learn, start=done / rounds, end=(done + 1) / rounds)
            list(threads.map(share, learners))
        chances = [np.ones(len(task.problem.candidates.options), np.float32) for task in text.tasks]
        for verdicts in threads.map(_Learner.judge, learners, map(np.flatnonzero, judged)):
            for task, places, found in verdicts:
                chances[task][places] *= np.sqrt(found + np.float32(_LEAST_CHANCE))
    return {
        name: task.problem.candidates.normalised(found)
        for (name, task), found in zip(tasks.items(), chances, strict=True)
    }


def _epochs(words: int) -> int:
    """A large treebank needs few passes; a small one needs many, to get enough steps."""
    return round(float(np.clip(max(170 / np.cbrt(words), 36_000 / words), 2, 32)))


class _Learner:
    """A network in training. It has its own random numbers, so threads do not change the result."""

    def __init__(self, text: Text, sentences: Ints, epochs: int, seed: int) -> None:
        self._text, random = text, np.random.default_rng(seed)
        passes = (text.batches(random.permutation(sentences)) for _ in range(epochs))
        self._lessons = list(chain.from_iterable(passes))
        self._network = Network(text, random).to(device())
        self._optimiser = torch.optim.AdamW(
            self._network.parameters(), betas=(0.9, 0.98), weight_decay=_DECAY, fused=True
        )

    def learn(self, start: float, end: float) -> None:
        """The lessons between two shares of them all."""
        steps = len(self._lessons)
        for step in range(int(start * steps), int(end * steps)):
            rate = _RATE * min((step + 1) / _WARM_UP, 1 - step / steps)
            self._optimiser.param_groups[0]["lr"] = rate
            batch = self._text.batch(self._lessons[step])
            losses = [
                functional.cross_entropy(scores, cases.answers, ignore_index=-1, reduction="sum")
                * (task.weight / BATCH_WORDS)
                for task, cases, scores in zip(
                    self._text.tasks, batch.cases, self._network(batch), strict=True
                )
            ]
            self._optimiser.zero_grad()
            torch.autograd.backward(losses)
            self._optimiser.step()

    def judge(self, sentences: Ints) -> list[tuple[int, Ints, Floats]]:
        """A task's number, places among its candidates, and their chances."""
        self._network.eval().requires_grad_(False)
        return [
            (task, cases.places, scores.softmax(1)[cases.listed].cpu().numpy())
            for batch in map(self._text.batch, self._text.batches(sentences))
            for task, (cases, scores) in enumerate(
                zip(batch.cases, self._network(batch), strict=True)
            )
        ]

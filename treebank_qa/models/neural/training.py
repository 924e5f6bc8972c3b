"""Train a network per fold on an encoder's vectors. Needs the extra `thorough`."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
import torch
from torch.nn import functional

from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import FOLDS
from treebank_qa.models.neural.batches import BATCH_WORDS, EncodedText
from treebank_qa.models.neural.hardware import device, single_core_threads
from treebank_qa.models.neural.network import Network
from treebank_qa.models.store import Model

_RATE, _DECAY, _WARM_UP = 0.004, 0.1, 20
_ROUND_WORDS = 20_000
"""Progress is shown, and an interrupt is heard, between rounds."""
_LEAST_PROBABILITY = 1e-12


class Networks(Model[EncodedText, list[Floats]]):
    """Per task, each candidate's probability, from two networks that did not see its fold."""

    def __init__(self, progress: Callable[[int, int], None]) -> None:
        self._progress = progress

    def fit(self, data: EncodedText) -> Self:
        words = int(data.folds.training.sum())
        epochs, training = _epochs(max(words, 1)), data.folds.training[data.first_words]
        learners = [
            _Learner(data, np.flatnonzero(training & ~_judged_by(number, data)), epochs, number)
            for number in range(FOLDS)
        ]
        rounds = 1 + epochs * words // _ROUND_WORDS
        with single_core_threads() as threads:
            for done in range(rounds):
                self._progress(done, rounds)
                share = partial(_Learner.learn, start=done / rounds, end=(done + 1) / rounds)
                list(threads.map(share, learners))
        self._networks = [learner.network.eval().requires_grad_(False) for learner in learners]
        return self

    def predict(self, data: EncodedText) -> list[Floats]:
        candidates = [task.problem.candidates for task in data.tasks]
        products = [np.ones(len(listed.options), np.float32) for listed in candidates]
        judged = [np.flatnonzero(_judged_by(number, data)) for number in range(FOLDS)]
        with single_core_threads() as threads:
            for found in threads.map(partial(_judge, data), self._networks, judged):
                for task, places, probabilities in found:
                    products[task][places] *= np.sqrt(
                        probabilities + np.float32(_LEAST_PROBABILITY)
                    )
        return list(map(Candidates.normalised, candidates, products))


def _judged_by(network: int, text: EncodedText) -> Mask:
    """Per sentence. Each network leaves out two folds."""
    return np.asarray((text.folds.fold[text.first_words] - network) % FOLDS < 2)


def _judge(text: EncodedText, network: Network, sentences: Ints) -> list[tuple[int, Ints, Floats]]:
    """A task's number, places among its candidates, and their probabilities."""
    return [
        (task, cases.places, scores.softmax(1)[cases.listed].cpu().numpy())
        for batch in map(text.batch, text.batches(sentences))
        for task, (cases, scores) in enumerate(zip(batch.cases, network(batch), strict=True))
    ]


def _epochs(words: int) -> int:
    """A large treebank needs few passes; a small one needs many, to get enough steps."""
    return round(float(np.clip(max(170 / np.cbrt(words), 36_000 / words), 2, 32)))


class _Learner:
    """A network in training. It has its own random numbers, so threads do not change the result."""

    def __init__(self, text: EncodedText, sentences: Ints, epochs: int, seed: int) -> None:
        self._text, random = text, np.random.default_rng(seed)
        passes = (text.batches(random.permutation(sentences)) for _ in range(epochs))
        self._lessons = list(chain.from_iterable(passes))
        self.network = Network(text, random).to(device())
        self._optimiser = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.98), weight_decay=_DECAY, fused=True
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
                    self._text.tasks, batch.cases, self.network(batch), strict=True
                )
            ]
            self._optimiser.zero_grad()
            torch.autograd.backward(losses)
            self._optimiser.step()

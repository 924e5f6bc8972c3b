"""A small network that reads several layers from an encoder's vectors. Needs the extra `thorough`.

It is shown no tags, so an error that spans several layers does not mislead it.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from treebank_qa.models.neural.batches import Batch, EncodedText, Task, TaskBatch
from treebank_qa.models.neural.hardware import fastest_precision, padded

_UNITS, _PAIR_UNITS = 256, 128
_DROPOUT, _MASKS = 0.25, 32
_OFFSETS, _BLOCK = 33, 1024


class Network(nn.Module):
    """A layer for the word, one for it and its neighbours, and a scorer for each task."""

    def __init__(self, text: EncodedText, random: np.random.Generator) -> None:
        super().__init__()
        self.word, self.window = nn.Linear(text.width, _UNITS), nn.Linear(3 * _UNITS, _UNITS)
        self.scorers = nn.ModuleList(map(_scorer, text.tasks))
        self._random = random
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                weights = random.uniform(-1, 1, layer.weight.shape) / layer.in_features**0.5
                layer.weight.data = torch.tensor(weights, dtype=torch.float32)
                nn.init.zeros_(layer.bias)

    def forward(self, batch: Batch) -> list[Tensor]:
        with torch.autocast("cpu", torch.bfloat16, enabled=fastest_precision() == torch.bfloat16):
            states = self._dropped(functional.gelu(self.word(self._dropped(batch.vectors))))
            before = states.roll(1, 0) * batch.continues
            after = (states * batch.continues).roll(-1, 0)
            window = self.window(torch.cat([before, states, after], 1))
            states = states + self._dropped(functional.gelu(window))
            return [
                scorer(states, cases).float().masked_fill(~cases.listed, -torch.inf)
                for scorer, cases in zip(self.scorers, batch.cases, strict=True)
            ]

    def _dropped(self, states: Tensor) -> Tensor:
        """Words share a few masks, since drawing one for each takes as long as the rest."""
        if not self.training:
            return states
        kept = self._random.random((_MASKS, states.shape[1]), np.float32) >= _DROPOUT
        masks = torch.from_numpy(kept).to(states) / (1 - _DROPOUT)
        rows = torch.arange(len(states), device=states.device) * _MASKS // len(states)
        return states * masks.index_select(0, rows)


def _scorer(task: Task) -> nn.Module:
    if not task.problem.named_options:
        return _WordScorer()
    labels = int(task.problem.candidates.options.max()) + 1
    return _LabelScorer(labels) if task.partners is None else _PairLabelScorer(labels)


class _LabelScorer(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.labels = nn.Linear(_UNITS, labels)

    def forward(self, states: Tensor, cases: TaskBatch) -> Tensor:
        scores: Tensor = self.labels(states).index_select(0, cases.words)
        # A label that training did not meet is its case's only candidate, so any score will do.
        return scores.gather(1, cases.options.clamp(max=scores.shape[1] - 1))


class _PairLabelScorer(_LabelScorer):
    def __init__(self, labels: int) -> None:
        super().__init__(labels)
        self.ends, self.pair = nn.Linear(_UNITS, 2 * _PAIR_UNITS), nn.Linear(_PAIR_UNITS, labels)
        self.offsets = nn.Parameter(torch.zeros(_OFFSETS, _PAIR_UNITS))

    def forward(self, states: Tensor, cases: TaskBatch) -> Tensor:
        own, other = self.ends(states).chunk(2, 1)
        pairs = own.index_select(0, cases.words) + other.index_select(0, cases.partners)
        pairs = pairs + self.offsets.index_select(0, _offset_class(cases.partners - cases.words))
        scores: Tensor = self.pair(functional.gelu(padded(pairs)))
        return super().forward(states, cases) + scores.gather(1, cases.options)


class _WordScorer(nn.Module):
    """What a word seeks is matched with what each candidate offers, and with where it stands."""

    def __init__(self) -> None:
        super().__init__()
        self.ends, self.offsets = nn.Linear(_UNITS, 2 * _PAIR_UNITS), nn.Linear(_UNITS, _OFFSETS)

    def forward(self, states: Tensor, cases: TaskBatch) -> Tensor:
        sought, offered = self.ends(states).chunk(2, 1)
        sought = sought.index_select(0, cases.words) / _PAIR_UNITS**0.5
        # In blocks, so that the cost does not grow with the square of a long sentence.
        blocks = (torch.split(rows, _BLOCK) for rows in (sought, cases.options))
        matches = torch.cat([_matches(offered, *block) for block in zip(*blocks, strict=True)])
        offsets: Tensor = self.offsets(states).index_select(0, cases.words)
        classes = _offset_class(cases.options - cases.words[:, None])
        return matches + offsets.gather(1, classes)


def _matches(offered: Tensor, sought: Tensor, options: Tensor) -> Tensor:
    words, columns = torch.unique(options, return_inverse=True)
    return (padded(sought) @ padded(offered.index_select(0, words)).T).gather(1, columns)


def _offset_class(offsets: Tensor) -> Tensor:
    distances = offsets.abs()
    classes = distances.minimum((3 + 2 * distances.clamp(min=4).log2()).long())
    return classes.clamp(max=_OFFSETS // 2) * offsets.sign() + _OFFSETS // 2

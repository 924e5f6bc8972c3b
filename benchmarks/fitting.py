"""Fit the ranking's networks and their calibration on later corrections.

The layers' networks share most of their weights, since a model's doubt means much the same on
each. Every treebank has its own intercepts in the fit, as some were revised far more than others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional

from treebank_qa.hashing import Floats
from treebank_qa.models.evidence import Evidence, expanded
from treebank_qa.scoring.ranker import calibration_terms, network_score

SEEDS, UNITS, STEPS, BATCH = 3, 20, 1500, 512
DROPOUT, TREEBANK_NOISE = 0.25, 0.1
SHARED_DECAY, LAYER_DECAY = 1.8, 2.8


@dataclass(frozen=True)
class Cells:
    """A weighted sample of one layer's judged cells, in a treebank or in a part of it."""

    treebank: str
    layer: str
    words: int
    difficulty: float
    whole: bool
    evidence: Evidence
    corrected: Floats
    weights: Floats
    novelty: Floats
    """Below 1 for a correction that was made many times over, which is more of a convention."""


def fit(samples: Sequence[Cells]) -> dict[str, dict]:
    """A calibrated network for each layer, for XPOS, and for bare counts."""
    by_layer: dict[str, list[Cells]] = {}
    for cells in samples:
        by_layer.setdefault(cells.layer, []).append(cells)
    networks = _networks(by_layer)
    # No corrections judge these two, so they learn from UPOS with only the evidence they have.
    of_xpos = {name for cells in by_layer["upos"] for name in cells.evidence if _xpos_has(name)}
    like = {f"form+relation.{part}": f"like.{part}" for part in ("same", "others", "share")}
    for layer, names in (("xpos", dict(zip(of_xpos, of_xpos, strict=True))), ("counts", like)):
        by_layer[layer] = [_restricted(cells, names) for cells in by_layer["upos"]]
        networks |= _networks({layer: by_layer[layer]})
    return {
        layer: network | {"calibration": _calibration(network, by_layer[layer])}
        for layer, network in networks.items()
    }


def _xpos_has(name: str) -> bool:
    return name.startswith(("tagger.", "form", "spelling.", "lemma", "run", "twin.", "word."))


def _restricted(cells: Cells, names: dict[str, str]) -> Cells:
    kept = {new: cells.evidence[old] for old, new in names.items() if old in cells.evidence}
    return replace(cells, evidence=kept)


class _Layer:
    """One layer's training data, standardised, with its own share of the weights."""

    def __init__(self, layer: str, samples: list[Cells]) -> None:
        self.names = sorted({name for cells in samples for name in cells.evidence})
        # The doubts about this same layer also feed weights that all layers share.
        own = [name for name in self.names if name.startswith(f"{layer}@")]
        self.roles = self.names + [name.replace(layer, "own", 1) for name in own]
        self.columns = [self.names.index(name) for name in self.names + own]
        table = np.vstack([self._table(cells) for cells in samples])
        self.mean, self.spread = np.nanmean(table, axis=0), np.nanstd(table, axis=0) + 0.05
        table = np.nan_to_num((table - self.mean) / self.spread)[:, self.columns]
        sizes = [len(cells.corrected) for cells in samples]
        treebank = np.repeat(np.arange(len(samples)), sizes)
        corrected, weights, novelty = (
            np.concatenate([getattr(cells, name) for cells in samples])
            for name in ("corrected", "weights", "novelty")
        )
        novelty = np.where(corrected, novelty / novelty[corrected > 0].mean(), 1)
        errors = np.bincount(treebank, corrected * novelty)
        rates = np.log((errors + 5) / np.bincount(treebank, weights))
        weights = weights * novelty * (errors[treebank] + 60) ** -0.4
        self.drawn = torch.tensor(np.sqrt(weights * (1 + 4 * corrected)))
        self.weights = (torch.tensor(weights) / self.drawn).float()
        self.weights /= self.weights.mean()
        self.table, self.treebank = torch.tensor(table), torch.tensor(treebank)
        self.corrected = torch.tensor(corrected).float()[:, None].expand(-1, SEEDS)
        self.intercepts = torch.tensor(rates).float()[:, None].repeat(1, SEEDS).requires_grad_()
        self.hidden = torch.zeros(len(self.roles), SEEDS * UNITS, requires_grad=True)
        self.output = torch.zeros(SEEDS * UNITS, requires_grad=True)
        self.biases = torch.zeros(SEEDS * UNITS, requires_grad=True)

    def _table(self, cells: Cells) -> Floats:
        absent = np.full(len(cells.corrected), np.nan)
        given = {name: expanded(stored) for name, stored in cells.evidence.items()}
        return np.array([given.get(name, absent) for name in self.names], np.float32).T

    def loss(self, rows: torch.Tensor, *weights: torch.Tensor) -> torch.Tensor:
        hidden, biases, output = weights
        treebank = self.treebank[rows]
        shifts = TREEBANK_NOISE * torch.randn(len(self.intercepts), len(self.roles))
        inputs = functional.dropout(self.table[rows], DROPOUT) + shifts[treebank]
        units = functional.silu(inputs @ hidden + biases) * output
        scores = units.view(-1, SEEDS, UNITS).sum(2) + self.intercepts[treebank]
        return functional.binary_cross_entropy_with_logits(
            scores, self.corrected[rows], self.weights[rows, None]
        )

    def export(self, *weights: torch.Tensor) -> dict:
        by_role, biases, output = (tensor.detach().numpy().astype(float) for tensor in weights)
        hidden = np.zeros((len(self.names), SEEDS * UNITS))
        np.add.at(hidden, self.columns, by_role)
        rows = np.column_stack([self.mean, hidden / self.spread[:, None]]).round(3)
        return {
            "inputs": dict(zip(self.names, rows.tolist(), strict=True)),
            "biases": biases.round(3).tolist(),
            "output": (output / SEEDS).round(4).tolist(),
        }


def _networks(by_layer: dict[str, list[Cells]]) -> dict[str, dict]:
    torch.manual_seed(0)
    layers = {
        name: _Layer(name, [cells for cells in samples if cells.whole])
        for name, samples in by_layer.items()
    }
    roles = sorted({role for layer in layers.values() for role in layer.roles})
    places = {layer: torch.tensor(list(map(roles.index, layer.roles))) for layer in layers.values()}
    hidden = (0.05 * torch.randn(len(roles), SEEDS * UNITS)).requires_grad_()
    output = (0.1 * torch.randn(SEEDS * UNITS)).requires_grad_()
    biases = torch.zeros(SEEDS * UNITS, requires_grad=True)

    def weights(layer: _Layer) -> tuple[torch.Tensor, ...]:
        return hidden[places[layer]] + layer.hidden, biases + layer.biases, output + layer.output

    groups = [
        ([hidden, output], SHARED_DECAY),
        ([p for layer in places for p in (layer.hidden, layer.output)], LAYER_DECAY),
        ([biases, *(p for layer in places for p in (layer.biases, layer.intercepts))], 0),
    ]
    optimiser = torch.optim.AdamW(
        [{"params": params, "weight_decay": decay} for params, decay in groups], 0.01, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, STEPS)
    batches = {
        layer: torch.multinomial(layer.drawn, STEPS * BATCH, True).view(STEPS, -1)
        for layer in places
    }
    for step in range(STEPS):
        optimiser.zero_grad()
        sum(layer.loss(batches[layer][step], *weights(layer)) for layer in places).backward()
        optimiser.step()
        schedule.step()
    return {name: layer.export(*weights(layer)) for name, layer in layers.items()}


def _calibration(network: dict, samples: list[Cells]) -> list[float]:
    """A logistic regression in which the odds can only rise with the score."""
    terms = np.hstack(
        [
            calibration_terms(network_score(network, c.evidence), c.words, c.difficulty)
            for c in samples
        ]
    ).astype(float)
    corrected = np.concatenate([cells.corrected for cells in samples])
    # A large treebank counts for more than a small one, but not in proportion.
    weights = np.concatenate([cells.weights / np.sqrt(cells.words + 500) for cells in samples])
    weights /= (weights * corrected).sum()

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        odds = coefficients @ terms
        surprise = np.logaddexp(0, odds) - corrected * odds
        return surprise @ weights, terms @ ((expit(odds) - corrected) * weights)

    free = (None, None)
    bounds = [free, (0.4, None), (0, None), free, (-0.05, 0.05), (-0.8, 0)]
    return minimize(loss, [-5, 1, 0, 0, 0, 0], jac=True, bounds=bounds).x.round(4).tolist()

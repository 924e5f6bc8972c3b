"""One probability per word and layer, from all the evidence, by the weights that ship here."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import Doubt, Evidence, count_evidence
from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.context_counts import Counts
from treebank_qa.scoring.surroundings import peer_evidence, shared_evidence

Weights = Mapping[str, Any]
"""The content of a file in `weights/`, as `benchmarks/ranking.py` writes it."""

_BATCH = 4096
_SMALL, _SMALLEST = 20_000, 20
_MOST_PRECEDENTS = 8
_EXCUSED_ODDS = dict.fromkeys(LAYERS, 0.2) | {"lemma": 0.02}
"""Set, not fitted: since the releases that the weights come from, UD has changed its rules for
typos and foreign words, so the corrections would teach that such words are often wrong."""


@dataclass(frozen=True)
class Dossier:
    """All that the ranking is given about one layer."""

    evidence: Evidence
    annotated: Mask
    excused: Mask
    words: int
    """How many words the models could learn from."""
    unjudged: list[tuple[Ints, Counts]]
    """Words suspected of a kind of error that the corrections do not judge, and their counts."""

    @property
    def difficulty(self) -> float:
        """The logarithm of how much the layer's main model doubts on average."""
        return float(self.evidence["peers.all"][0]) if "peers.all" in self.evidence else -3.0


def shipped_weights(study: Study) -> Weights:
    return _load("default.json" if study.vectors is None else "thorough.json")


@cache
def _load(name: str) -> Weights:
    weights: Weights = json.loads((files(__package__) / "weights" / name).read_bytes())
    return weights


def gather(study: Study, doubts: Iterable[Doubt]) -> dict[str, Dossier]:
    layers = [layer for layer in LAYERS if study.annotates(layer)]
    taught = {layer: int(study.folds_for(layer).teaches.sum()) for layer in layers}
    # No correction judges where punctuation hangs, and the parser often cannot tell.
    excused = {"head": study.excused | study.upos.among("PUNCT")}
    dossiers = {
        name: Dossier({}, study.has[name], excused.get(name, study.excused), taught[name], [])
        for name in layers
    }
    fits = {}
    for doubt in doubts:
        if dossier := dossiers.get(doubt.layer):
            dossier.evidence.update(doubt.evidence)
            if doubt.fit is not None:
                fits[doubt.layer] = doubt.fit
                dossier.evidence.update(peer_evidence(study, doubt.layer, doubt.fit))
            if doubt.unjudged is not None:
                words = np.flatnonzero(doubt.flagged)
                dossier.unjudged.append((words, doubt.unjudged.of(words)))
    shared = shared_evidence(study, fits)
    for dossier in dossiers.values():
        dossier.evidence.update(shared)
    return dossiers


def network_score(network: Weights, evidence: Evidence) -> Floats:
    """One hidden layer. An input has its mean and then its weights; if absent, it is average."""
    names = [name for name in network["inputs"] if name in evidence]
    rows = np.array([network["inputs"][name] for name in names], np.float32)
    weights, output = rows[:, 1:].T.copy(), np.array(network["output"], np.float32)
    biases = (np.array(network["biases"], np.float32) - weights @ rows[:, 0])[:, None]
    scores = np.empty(len(evidence[names[0]]), np.float32)
    for start in range(0, len(scores), _BATCH):
        batch = np.array([evidence[name][start : start + _BATCH] for name in names], np.float32)
        units = weights @ batch + biases
        scores[start : start + _BATCH] = output @ (units * (1 + np.tanh(units / 2)) / 2)
    return scores


def calibration_terms(score: Floats, words: int, difficulty: float) -> list[Floats]:
    """Log odds are a weighted sum of these. A doubt says less where the models are weak."""
    one, smallness = np.ones_like(score), np.log1p(_SMALL / max(words, _SMALLEST))
    return [one, score, np.arcsinh(score), smallness * one, smallness * score, difficulty * one]


def calibrated_chances(layer: str, dossier: Dossier, weights: Weights) -> Floats:
    """The chance that a cell has an error of a kind that the corrections judge."""
    odds = _odds(weights["layers"][layer], dossier.evidence, dossier)
    return _chances(layer, dossier, odds, slice(None))


def with_unjudged(layer: str, chances: Floats, dossier: Dossier, weights: Weights) -> Floats:
    """Other kinds of error borrow what such counts mean for UPOS, less for each precedent."""
    chances = chances.copy()
    for words, counts in dossier.unjudged:
        odds = _odds(weights["layers"]["counts"], count_evidence("like", counts), dossier)
        odds /= 2 * (1 + np.minimum(counts.same, _MOST_PRECEDENTS))
        chances[words] = np.maximum(chances[words], _chances(layer, dossier, odds, words))
    return chances


def _odds(network: Weights, evidence: Evidence, dossier: Dossier) -> Floats:
    score = network_score(network, evidence).astype(float)
    terms = calibration_terms(score, dossier.words, dossier.difficulty)
    return np.asarray(np.exp(sum(map(np.multiply, network["calibration"], terms))))


def _chances(layer: str, dossier: Dossier, odds: Floats, words: Ints | slice) -> Floats:
    # At most even odds, so that what is meant to look odd is never a confident finding.
    odds = np.where(dossier.excused[words], np.minimum(odds * _EXCUSED_ODDS[layer], 1), odds)
    return np.where(dossier.annotated[words], (odds / (1 + odds)).round(6), np.nan)

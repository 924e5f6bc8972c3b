"""One probability per word and layer, from all the evidence, by the weights that ship here."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.hashing import Floats, Ints
from treebank_qa.memory import release_memory
from treebank_qa.models.evidence import Evidence, count_evidence, expanded
from treebank_qa.scoring.detecting import Detection, thread_count
from treebank_qa.scoring.ranker_features import RankerFeatures

Weights = Mapping[str, Any]
"""The content of a file in `weights/`, as `benchmarks/ranking.py` writes it."""

_BATCH = 2048
_SMALL, _SMALLEST = 20_000, 20
_MOST_PRECEDENTS = 8
_TOLERATED_ODDS = dict.fromkeys(LAYERS, 0.2) | {"lemma": 0.02}
"""Set, not fitted: since the releases that the weights come from, UD has changed its rules for
typos and foreign words, so the corrections would teach that such words are often wrong."""


@cache
def shipped_weights(informed: bool) -> Weights:
    name = "thorough.json" if informed else "default.json"
    weights: Weights = json.loads((files(__package__) / "weights" / name).read_bytes())
    return weights


def network_score(network: Weights, evidence: Evidence) -> Floats:
    """One hidden layer. An input has its mean and then its weights; if absent, it is average."""
    names = [name for name in network["inputs"] if name in evidence]
    rows = np.array([network["inputs"][name] for name in names], np.float32)
    weights, output = rows[:, 1:].T.copy(), np.array(network["output"], np.float32)
    biases = (np.array(network["biases"], np.float32) - weights @ rows[:, 0])[:, None]
    scores = np.empty(len(evidence[names[0]]), np.float32)
    for start in range(0, len(scores), _BATCH):
        batch = expanded(np.array([evidence[name][start : start + _BATCH] for name in names]))
        halves = (weights @ batch + biases) / 2
        scores[start : start + _BATCH] = output @ (halves * (1 + np.tanh(halves)))  # SiLU
    return scores


def calibration_terms(score: Floats, words: int, difficulty: float) -> list[Floats]:
    """Log odds are a weighted sum of these. A doubt says less where the models are weak."""
    one, smallness = np.ones_like(score), np.log1p(_SMALL / max(words, _SMALLEST))
    return [one, score, np.arcsinh(score), smallness * one, smallness * score, difficulty * one]


class ErrorProbabilities(NamedTuple):
    """Per word; NaN where its sentence lacks the layer."""

    calibrated: Floats
    """Of an error of a kind that the corrections judge."""
    overall: Floats


class Scored(NamedTuple):
    detection: Detection
    errors: dict[str, ErrorProbabilities]
    """By layer."""


def scored(detection: Detection) -> Scored:
    """It uses up the detection's evidence, which takes most of a run's memory."""
    release_memory()
    weights = shipped_weights(detection.informed)
    rank = partial(error_probabilities, weights=weights)
    # A matrix product's last digits depend on how many threads share it.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count()) as threads:
        layers = detection.features
        errors = dict(zip(layers, threads.map(rank, layers, layers.values()), strict=True))
    for features in layers.values():
        features.evidence.clear()
    release_memory()
    return Scored(detection, errors)


def error_probabilities(
    layer: str, features: RankerFeatures, weights: Weights
) -> ErrorProbabilities:
    odds = _odds(weights["layers"][layer], features.evidence, features)
    calibrated = _probabilities(layer, features, odds, slice(None))
    overall = calibrated.copy()
    # Other kinds of error borrow what such counts mean for UPOS, less for each precedent.
    for words, counts in features.uncalibrated:
        odds = _odds(weights["layers"]["counts"], count_evidence("like", counts), features)
        odds /= 2 * (1 + np.minimum(counts.same, _MOST_PRECEDENTS))
        overall[words] = np.maximum(overall[words], _probabilities(layer, features, odds, words))
    return ErrorProbabilities(calibrated, overall)


def _odds(network: Weights, evidence: Evidence, features: RankerFeatures) -> Floats:
    score = network_score(network, evidence).astype(float)
    terms = calibration_terms(score, features.words, features.difficulty)
    return np.asarray(np.exp(sum(map(np.multiply, network["calibration"], terms))))


def _probabilities(
    layer: str, features: RankerFeatures, odds: Floats, words: Ints | slice
) -> Floats:
    # At most even odds, so that what is meant to look odd is never a confident finding.
    odds = np.where(features.tolerated[words], np.minimum(odds * _TOLERATED_ODDS[layer], 1), odds)
    return np.where(features.annotated[words], (odds / (1 + odds)).round(6), np.nan)

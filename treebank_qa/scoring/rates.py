"""The model estimates of the error rates."""

from collections.abc import Mapping

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Floats, Mask
from treebank_qa.scoring.analysis import Rate
from treebank_qa.scoring.ranker import Weights

_UNCALIBRATED_LAYER = "xpos"


def is_calibrated(corpus: IndexedCorpus, layer: str) -> Mask:
    """The corrections judge neither XPOS nor the heads of punctuation."""
    if layer == "head":
        return ~corpus.upos.among("PUNCT")
    return np.full(corpus.size, layer != _UNCALIBRATED_LAYER)


def model_rates(
    corpus: IndexedCorpus, probabilities: Mapping[str, Floats], weights: Weights
) -> dict[str, Rate]:
    """By layer, and as `any` for the words with an error on some calibrated layer."""
    reported = corpus.sentences.reported
    calibrated = {
        layer: np.nan_to_num(p * is_calibrated(corpus, layer))[reported]
        for layer, p in probabilities.items()
    }
    errors = {
        layer: np.nansum(p[reported] if layer == _UNCALIBRATED_LAYER else calibrated[layer])
        for layer, p in probabilities.items()
    }
    errors["any"] = np.sum(1 - np.prod([1 - p for p in calibrated.values()], axis=0))
    rates = {}
    for layer, expected in errors.items():
        if words := int((reported & corpus.has.get(layer, True)).sum()):
            low, high = (
                min(float(expected) / words * ratio, 1.0) for ratio in weights["ranges"][layer]
            )
            rates[layer] = Rate(
                layer, words, float(expected), low, high, layer != _UNCALIBRATED_LAYER
            )
    return rates

"""The model estimates of the error rates."""

from collections.abc import Mapping

import numpy as np

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.hashing import Floats, Mask
from treebank_qa.scoring.analysis import Rate
from treebank_qa.scoring.ranker import shipped_weights

_UNJUDGED_LAYER = "xpos"


def is_judged(study: Study, layer: str) -> Mask:
    """The corrections judge neither XPOS nor the heads of punctuation."""
    if layer == "head":
        return ~study.upos.among("PUNCT")
    return np.full(study.size, layer != _UNJUDGED_LAYER)


def model_rates(chances: Mapping[str, Floats], study: Study) -> dict[str, Rate]:
    """By layer, and as `any` for the words with an error on some calibrated layer."""
    judged = {layer: np.nan_to_num(p * is_judged(study, layer)) for layer, p in chances.items()}
    errors = {
        layer: np.nansum((p if layer == _UNJUDGED_LAYER else judged[layer])[study.present])
        for layer, p in chances.items()
    }
    sound = np.prod([1 - p[study.present] for p in judged.values()], axis=0)
    errors["any"] = np.sum(1 - sound)
    rates, ranges = {}, shipped_weights(study)["ranges"]
    for layer, expected in errors.items():
        words = int((study.present & study.has.get(layer, True)).sum())
        low, high = (min(float(expected) / words * ratio, 1.0) for ratio in ranges[layer])
        rates[layer] = Rate(layer, words, float(expected), low, high, layer != _UNJUDGED_LAYER)
    return rates

"""Evidence from other detectors' doubts: on other layers, nearby, and about like words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import LEAST_CHANCE, Evidence, compact
from treebank_qa.hashing import Floats, combined_hash


def shared_evidence(study: Study, fits: Mapping[str, Floats]) -> Evidence:
    """For every layer's ranking: one mistake often shows on several layers and words."""
    lengths = np.diff(study.bounds)[study.sentence]
    evidence = compact(
        {
            "word.uses": np.log1p(study.uses),
            "word.new": study.uses == 0,
            "word.capital": study.form.test(lambda form: form[0].isupper()) & (study.position > 1),
            "word.letters": study.form.test(str.isalpha),
            "word.dependents": np.log(study.forest.size),
            "sentence.length": np.log(lengths),
        }
    )
    attached = study.governor >= 0
    for layer, fit in fits.items():
        loss = np.nan_to_num(-np.log(fit + LEAST_CHANCE)).astype(np.float32) * study.has[layer]
        below = np.zeros(study.size, np.float32)
        np.maximum.at(below, study.governor[attached], loss[attached])
        rest = np.add.reduceat(loss, study.bounds[:-1])[study.sentence] - loss
        before = np.roll(loss, 1) * (study.position > 1)
        after = np.roll(loss, -1) * (study.words < study.forest.last)
        evidence |= compact(
            {
                f"{layer}@word": np.sqrt(loss.clip(0)),
                f"{layer}@head": np.sqrt(loss.clip(0))[study.governor] * attached,
                f"{layer}@dependents": np.sqrt(below),
                f"{layer}@neighbours": np.sqrt(np.maximum(before, after).clip(0)),
                f"{layer}@sentence": np.sqrt(rest.clip(0) / (lengths + 2)),
            }
        )
    return evidence


def peer_evidence(study: Study, layer: str, fit: Floats) -> Evidence:
    """How much is doubted about like words: their annotation may be unsettled, or just hard."""
    value = study.column("deprel" if layer == "head" else layer).keys
    tag, form = study.upos.keys, study.lower.keys
    doubt = np.nan_to_num(1 - fit)
    teaches = study.folds_for(layer).teaches & ~np.isnan(fit)
    overall = doubt[teaches].sum() / max(teaches.sum(), 1)

    evidence: Evidence = {"peers.all": np.full(study.size, np.log(overall + 0.003))}
    for name, keys in (
        ("value", value),
        ("form", form),
        ("form+value", combined_hash(form, value)),
        ("place", combined_hash(tag, study.relation.keys, study.above(tag), study.side)),
    ):
        alike, at_home = (
            pd.factorize(keys)[0],
            pd.factorize(combined_hash(keys, study.folds.group))[0],
        )
        doubts, peers = (
            np.bincount(alike, weights)[alike] - np.bincount(at_home, weights)[at_home]
            for weights in (doubt * teaches, teaches)
        )
        mean = (doubts + overall) / (peers + 1)
        evidence[f"peers.{name}"] = np.log(mean + 0.003)
    return compact(evidence)

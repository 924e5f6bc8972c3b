"""The ranker's inputs: the detectors' evidence, and what they doubt nearby and about like words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult
from treebank_qa.hashing import Floats, Ints, Mask, combined_hash
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.evidence import LEAST_PROBABILITY, Evidence, compact, expanded
from treebank_qa.models.key_index import index_keys, total_by_key
from treebank_qa.models.store import Models

_LEAST_DOUBT = 0.003


@dataclass
class RankerFeatures:
    """All that the ranker is given about one layer."""

    annotated: Mask
    tolerated: Mask
    """Words that may well look odd."""
    words: int
    """How many words the models could learn from."""
    difficulty: float = -3.0
    """The logarithm of how much the layer's main model doubts on average."""
    evidence: Evidence = field(default_factory=dict)
    uncalibrated: list[tuple[Ints, Counts]] = field(default_factory=list)
    """Words suspected of a kind of error that the corrections do not judge, and their counts."""


def ranker_features(
    corpus: IndexedCorpus, models: Models, results: Iterable[DetectorResult]
) -> dict[str, RankerFeatures]:
    by_layer = {}
    for layer in filter(corpus.annotates, LAYERS):
        # No correction judges where punctuation hangs, and the parser often cannot tell.
        tolerated = corpus.marked_odd | corpus.upos.among("PUNCT") & (layer == "head")
        words = models.remember(f"{layer} words", int(corpus.folds(layer).training.sum()))
        by_layer[layer] = RankerFeatures(corpus.has[layer], tolerated, words)
    probabilities = {}
    for result in results:
        if features := by_layer.get(result.layer):
            features.evidence |= result.evidence
            if result.probability is not None:
                probabilities[result.layer] = result.probability
                features.difficulty = float(expanded(result.evidence["peers.all"][:1])[0])
            if result.uncalibrated is not None:
                features.uncalibrated.append((np.flatnonzero(result.flagged), result.uncalibrated))
    shared = _shared_evidence(corpus, models, probabilities)
    for features in by_layer.values():
        features.evidence |= shared
    return by_layer


def _shared_evidence(
    corpus: IndexedCorpus, models: Models, probabilities: Mapping[str, Floats]
) -> Evidence:
    """For every layer's ranking: one mistake often shows on several layers and words."""
    order, tree, uses = corpus.order, corpus.tree, corpus.form_uses(models)
    lengths = order.last - order.first + 1
    evidence = compact(
        {
            "word.uses": np.log1p(uses),
            "word.new": uses == 0,
            "word.capital": corpus.form.test(lambda form: form[0].isupper()) & (order.position > 1),
            "word.letters": corpus.form.test(str.isalpha),
            "word.dependents": np.log(tree.subtree_size),
            "sentence.length": np.log(lengths),
        }
    )
    for layer, probability in probabilities.items():
        loss = (
            np.nan_to_num(-np.log(probability + LEAST_PROBABILITY)).astype(np.float32)
            * corpus.has[layer]
        )
        below = np.zeros(corpus.size, np.float32)
        np.maximum.at(below, tree.governor[tree.attached], loss[tree.attached])
        rest = np.add.reduceat(loss, order.bounds[:-1])[order.sentence] - loss
        before = np.roll(loss, 1) * (order.words > order.first)
        after = np.roll(loss, -1) * (order.words < order.last)
        evidence |= compact(
            {
                f"{layer}@word": np.sqrt(loss.clip(0)),
                f"{layer}@head": np.sqrt(loss.clip(0))[tree.governor] * tree.attached,
                f"{layer}@dependents": np.sqrt(below),
                f"{layer}@neighbours": np.sqrt(np.maximum(before, after).clip(0)),
                f"{layer}@sentence": np.sqrt(rest.clip(0) / (lengths + 2)),
            }
        )
    return evidence


def peer_evidence(
    corpus: IndexedCorpus, models: Models, layer: str, probability: Floats
) -> Evidence:
    """How much is doubted about like words: their annotation may be unsettled, or just hard."""
    value = corpus.column("deprel" if layer == "head" else layer).keys
    tag, form, folds = corpus.upos.keys, corpus.spelling.lower.keys, corpus.folds(layer)
    training = folds.training & ~np.isnan(probability)
    doubt = np.nan_to_num(1 - probability) * training
    overall = models.remember("doubt", doubt[training].sum() / max(training.sum(), 1))
    contexts = {
        "value": value,
        "form": form,
        "form+value": combined_hash(form, value),
        "place": combined_hash(tag, corpus.udeprel.keys, corpus.tree.above(tag), corpus.tree.side),
    }
    evidence = {"peers.all": np.full(corpus.size, np.log(overall + _LEAST_DOUBT))}
    for name, keys in contexts.items():
        _, at_home = index_keys(combined_hash(keys, folds.group))
        doubts, peers = (
            total_by_key(models, f"{kind} by {name}", keys, weights)
            - np.bincount(at_home, weights)[at_home]
            for kind, weights in (("doubt", doubt), ("words", training))
        )
        evidence[f"peers.{name}"] = np.log((doubts + overall) / (peers + 1) + _LEAST_DOUBT)
    return compact(evidence)

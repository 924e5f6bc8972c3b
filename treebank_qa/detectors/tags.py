"""Parts of speech that do not suit the word, its neighbours or its place in the tree."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.corpus.layers import UNIVERSAL_TAGS
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.problems import label_problem
from treebank_qa.features.tag_templates import dependent_features, neighbour_features, text_features
from treebank_qa.finding.result import DetectorResult
from treebank_qa.finding.values import explain_labels
from treebank_qa.hashing import combined_hash
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import label_evidence
from treebank_qa.models.log_linear import Feature, Features
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ContextTemplate, clearest_counts


def upos_in_context(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("upos")
    upos, problem = corpus.upos, label_problem(corpus, models, "upos")
    ensemble = Ensemble(models, problem)
    stacked = ensemble.stack(
        {"surface": _surface(corpus), "syntax": _syntax(corpus)}, _both(corpus)
    )
    ensemble.inform("upos", stacked, ensemble.probe("encoder", [corpus.order.words]))
    prediction = ensemble.latest
    clearest = clearest_counts(
        models, _templates(corpus, "upos"), upos.codes, problem.folds, prediction.alternative
    )
    evidence = ensemble.evidence | clearest.evidence
    evidence |= label_evidence(upos.labels, upos.codes, prediction, UNIVERSAL_TAGS)
    explain = explain_labels(corpus, "upos", clearest, prediction)
    yield DetectorResult("upos", prediction.disagrees, explain, evidence, prediction.probability)


def xpos_in_context(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("xpos")
    clearest = clearest_counts(
        models, _templates(corpus, "xpos"), corpus.xpos.codes, corpus.folds("xpos")
    )
    flagged = clearest.outnumber(least=3, share=0.1) & clearest.lexical
    probability = (clearest.counts.same + 1) / (clearest.counts.total + 1)
    explain = explain_labels(corpus, "xpos", clearest)
    yield DetectorResult("xpos", flagged, explain, clearest.evidence, probability)


def _templates(corpus: IndexedCorpus, layer: str) -> Iterator[ContextTemplate]:
    form, lemma, udeprel = corpus.spelling.lower.keys, corpus.lemma_keys, corpus.udeprel.keys
    tag, near = corpus.column(layer).keys, corpus.order.near
    around = combined_hash(near(tag, -1), near(tag, 1))
    spelling = combined_hash(corpus.form.keys, corpus.order.position == 1)
    place = combined_hash(udeprel, corpus.tree.above(corpus.upos.keys), corpus.dependent_relations)
    yield ContextTemplate(
        "form+relation", "the same form and relation", combined_hash(form, udeprel)
    )
    yield ContextTemplate(
        "form+tags", "the same form between the same tags", combined_hash(form, around)
    )
    yield ContextTemplate("form", "the same form", form)
    yield ContextTemplate("spelling", "the same spelling", spelling)
    yield ContextTemplate("lemma", "the same lemma", lemma)
    yield ContextTemplate(
        "lemma+relation", "the same lemma and relation", combined_hash(lemma, udeprel)
    )
    yield ContextTemplate("feats", "the same features", corpus.feats.keys, lexical=False)
    yield ContextTemplate(
        "place", "the same relation, head tag and dependents", place, lexical=False
    )
    yield ContextTemplate("relation", "the same relation", corpus.deprel.keys, lexical=False)


def _surface(corpus: IndexedCorpus) -> Features:
    yield from text_features(corpus)
    yield from neighbour_features(corpus, corpus.spelling.lower.keys)


def _syntax(corpus: IndexedCorpus) -> Features:
    deprel, tag, tree = corpus.deprel.keys, corpus.upos.keys, corpus.tree
    yield Feature()
    yield deprel
    yield deprel, tree.above(tag), tree.side
    yield corpus.dependent_relations
    yield deprel, corpus.dependent_relations
    yield deprel, tree.above(deprel)
    yield deprel, tree.above(corpus.lemma_keys)
    yield deprel, corpus.marker
    yield deprel, corpus.spelling.shape
    yield deprel, corpus.spelling.suffixes[2]
    yield from dependent_features(corpus, corpus.udeprel.keys, np.ones_like(deprel), family=0)
    yield from dependent_features(corpus, combined_hash(deprel, tag), deprel, family=1)


def _both(corpus: IndexedCorpus) -> Features:
    form, udeprel, suffixes = (
        corpus.spelling.lower.keys,
        corpus.udeprel.keys,
        corpus.spelling.suffixes,
    )
    yield Feature()
    yield form
    yield corpus.deprel.keys
    yield suffixes[2]
    yield form, udeprel
    yield form, udeprel, corpus.tree.above(corpus.upos.keys)
    yield form, corpus.dependent_relations
    yield udeprel, suffixes[3]

"""Lemmas that differ from those of the same form elsewhere."""

from collections.abc import Iterator

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult
from treebank_qa.finding.values import explain_labels
from treebank_qa.hashing import combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.evidence import count_evidence
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ContextTemplate, clearest_counts


def minority(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("form", "lemma")
    form, tag, folds = corpus.spelling.lower.keys, corpus.upos.keys, corpus.folds("form", "lemma")
    lemma = corpus.lemma.map(str.lower).as_in_training(models, "lemmas")
    inflected = combined_hash(form, tag, corpus.feats.keys)
    templates = [
        ContextTemplate("form+feats", "the same form, tag and features", inflected),
        ContextTemplate("form+tag", "the same form and tag", combined_hash(form, tag)),
    ]
    clearest = clearest_counts(models, templates, lemma.codes, folds)
    evidence = clearest.evidence | count_evidence(
        "form", count(models, "form", form, lemma.codes, folds)
    )
    flagged = clearest.counts.outnumbered & corpus.has["form"]
    yield DetectorResult("lemma", flagged, explain_labels(corpus, "lemma", clearest), evidence)

    spelling = combined_hash(corpus.form.keys, tag, lemma.keys, corpus.order.position == 1)
    letter_case = ContextTemplate("case", "the same spelling and tag", spelling)
    clearest = clearest_counts(models, [letter_case], corpus.lemma.codes, folds)
    flagged = clearest.outnumber(least=3, share=0.2) & corpus.has["form"]
    explain = explain_labels(corpus, "lemma", clearest)
    yield DetectorResult("lemma", flagged, explain, uncalibrated=clearest.counts.of(flagged))

"""Layers that contradict each other: XPOS against UPOS and FEATS, DEPS against the basic tree."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.features.feature_cases import feature_cases
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.values import explain_features, explain_labels
from treebank_qa.hashing import combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.key_index import index_keys
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ContextTemplate, clearest_counts
from treebank_qa.query import grew

MIRRORED, RELABELLED, MOVED, EXEMPT = range(4)
_USUAL = 10


def xpos_against_upos(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("xpos", "upos")
    xpos, folds = corpus.xpos.keys, corpus.folds("xpos", "upos")
    both = corpus.has["xpos"] & corpus.has["upos"]
    templates = [
        ContextTemplate(
            "xpos+lemma", "the same XPOS and lemma", combined_hash(xpos, corpus.lemma_keys)
        ),
        ContextTemplate("xpos", "the same XPOS", xpos, lexical=False),
    ]
    clearest = clearest_counts(models, templates, corpus.upos.codes, folds)
    flagged = both & clearest.outnumber(least=5, share=0.02)
    yield DetectorResult(
        "upos", flagged, explain_labels(corpus, "upos", clearest), clearest.evidence
    )

    keys = combined_hash(corpus.upos.keys, corpus.feats.keys)
    templates = [ContextTemplate("upos+feats", "the same UPOS and features", keys, lexical=False)]
    clearest = clearest_counts(models, templates, corpus.xpos.codes, folds)
    flagged = both & clearest.outnumber(least=10, share=0.005)
    explain = explain_labels(corpus, "xpos", clearest)
    yield DetectorResult("xpos", flagged, explain, uncalibrated=clearest.counts.of(flagged))


def xpos_against_feats(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("xpos")
    cases = feature_cases(corpus)
    keys, tagged = (
        combined_hash(cases.name.keys, corpus.xpos.keys[cases.word]),
        corpus.has["xpos"][cases.word],
    )
    templates = [ContextTemplate("xpos", "the same XPOS", keys, lexical=False)]
    clearest = clearest_counts(models, templates, cases.value.codes, cases.folds.where(tagged))
    flagged = tagged & clearest.outnumber(least=5, share=0.02)
    worst = cases.worst(clearest.counts.alternative * flagged.astype(float))
    explain = explain_features(cases, worst, clearest)
    yield DetectorResult("feats", cases.any(flagged), explain, cases.per_word(clearest.evidence))


def enhanced_against_basic(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("deps", "deprel")
    deps, head, udeprel = corpus.sentences.column("deps"), corpus.tree.head, corpus.udeprel

    def compare(word: int) -> tuple[int, str | None]:
        return _compare(deps[word], head.item(word), udeprel[word])

    _, kinds = index_keys(combined_hash(deps.keys, head, udeprel.codes))
    states = [compare(word)[0] for word in np.unique(kinds, return_index=True)[1].tolist()]
    state = np.where(corpus.has["deps"], np.array(states)[kinds], EXEMPT)
    folds = corpus.folds("deprel").where(state != EXEMPT)
    counts = count(models, "mirrored", udeprel.keys, state == MIRRORED, folds)
    usual = counts.others > _USUAL * counts.same

    def explain(word: int) -> Explanation:
        deprel, matching = corpus.deprel[word], counts.others[word]
        return Explanation(
            message=f"“{corpus.spelling.text[word]}” is {head[word]}:{deprel} in the basic tree "
            f"but {deps[word]} in DEPS; the two match for {matching:,} of "
            f"{matching + counts.same[word]:,} other {deprel}",
            pattern=f"{deprel} is not in the enhanced graph",
            query=grew.word_request("deprel", deprel),
            suggestion=compare(word)[1],
            other=corpus.tree.governor[word],
            example=counts.example[word],
        )

    for layer, difference in (("deprel", RELABELLED), ("head", MOVED)):
        flagged = usual & (state == difference)
        yield DetectorResult(layer, flagged, explain, uncalibrated=counts.of(flagged))


def _compare(deps: str, head: int, udeprel: str) -> tuple[int, str | None]:
    """How the basic arc stands in DEPS, and its label there if that is another."""
    arcs = [arc.split(":") for arc in deps.split("|") if ":" in arc]
    labels = [label for source, label, *_ in arcs if source == str(head)]
    if udeprel in labels:
        return MIRRORED, None
    # The enhanced graph rightly replaces the arcs of relative pronouns and around elided words.
    if any("." in source or label == "ref" for source, label, *_ in arcs):
        return EXEMPT, None
    return (RELABELLED, labels[0]) if labels else (MOVED, None)

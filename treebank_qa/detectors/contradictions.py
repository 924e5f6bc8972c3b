"""Layers that contradict each other: XPOS against UPOS and FEATS, DEPS against the basic tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from treebank_qa.features.feature_cases import feature_cells
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.precedents import Likeness, explain_values, survey
from treebank_qa.finding.result import Doubt, Explanation
from treebank_qa.finding.wording import spelled
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.query import grew

MIRRORED, RELABELLED, MOVED, EXEMPT = range(4)


def xpos_against_upos(study: Study) -> Iterator[Doubt]:
    study.require("xpos", "upos")
    xpos, both = study.xpos.keys, study.has["xpos"] & study.has["upos"]
    likenesses = [
        Likeness("xpos+lemma", "the same XPOS and lemma", combined_hash(xpos, study.stem)),
        Likeness("xpos", "the same XPOS", xpos, False),
    ]
    folds = study.folds.where(both)
    precedents = survey(likenesses, study.upos.codes, folds)
    explain = partial(explain_values, study, "upos", study.upos, precedents)
    yield Doubt("upos", both & precedents.outnumber(5, 0.02), explain, precedents.evidence)

    keys = combined_hash(study.upos.keys, study.feats.keys)
    likenesses = [Likeness("upos+feats", "the same UPOS and features", keys, False)]
    precedents = survey(likenesses, study.xpos.codes, folds)
    explain = partial(explain_values, study, "xpos", study.xpos, precedents)
    yield Doubt("xpos", both & precedents.outnumber(10, 0.005), explain, unjudged=precedents.counts)


def xpos_against_feats(study: Study) -> Iterator[Doubt]:
    study.require("xpos")
    cells = study.once(feature_cells)
    keys = combined_hash(cells.name.keys, study.xpos.keys[cells.word])
    tagged = study.has["xpos"][cells.word]
    likenesses = [Likeness("xpos", "the same XPOS", keys, False)]
    precedents = survey(likenesses, cells.value.codes, cells.folds.where(tagged))
    flagged = precedents.outnumber(5, 0.02) & tagged
    worst = cells.worst(precedents.counts.rival * flagged.astype(float))
    explain = partial(cells.explain, precedents, worst)
    yield Doubt("feats", cells.any(flagged), explain, cells.per_word(precedents.evidence))


def enhanced_against_basic(study: Study) -> Iterator[Doubt]:
    study.require("deps", "deprel")
    kinds, _ = pd.factorize(combined_hash(study.deps.codes, study.head, study.relation.codes))
    samples = np.unique(kinds, return_index=True)[1]
    arcs = zip(study.deps[samples], study.head[samples], study.relation[samples], strict=True)
    states, suggestions = zip(*(_compare(*arc) for arc in arcs), strict=True)
    state = np.where(study.has["deps"], np.array(states)[kinds], EXEMPT)
    folds = study.folds_for("deprel").where(state != EXEMPT)
    counts = count(study.relation.keys, state == MIRRORED, folds)
    usual = counts.others > 10 * counts.same

    def explain(words: Ints) -> Explanation:
        same, total = counts.others[words], (counts.same + counts.others)[words]
        relations = study.deprel[words]
        return Explanation(
            [
                f"“{form}” is {head}:{relation} in the basic tree but {deps} in DEPS; "
                f"the two match for {n:,} of {of:,} other {relation}"
                for form, head, relation, deps, n, of in zip(
                    *(spelled(study, words), study.head[words], relations, study.deps[words]),
                    *(same, total),
                    strict=True,
                )
            ],
            [f"{relation} is not in the enhanced graph" for relation in relations],
            [grew.word_request("deprel", relation) for relation in relations],
            [
                suggestions[kind] if state[w] == RELABELLED else None
                for w, kind in zip(words, kinds[words], strict=True)
            ],
            counts.example[words],
            study.governor[words],
        )

    yield Doubt("deprel", usual & (state == RELABELLED), explain, unjudged=counts)
    yield Doubt("head", usual & (state == MOVED), explain, unjudged=counts)


def _compare(deps: str, head: int, relation: str) -> tuple[int, str | None]:
    arcs = [arc.split(":") for arc in deps.split("|") if ":" in arc]
    labels = [label for source, label, *_ in arcs if source == str(head)]
    if relation in labels:
        return MIRRORED, None
    # The enhanced graph rightly replaces the arcs of relative pronouns and around elided words.
    if any("." in source or label == "ref" for source, label, *_ in arcs):
        return EXEMPT, None
    return (RELABELLED, labels[0]) if labels else (MOVED, None)

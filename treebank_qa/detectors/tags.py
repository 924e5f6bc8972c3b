"""Parts of speech that do not suit the word, its neighbours or its place in the tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treebank_qa.corpus.layers import UNIVERSAL_TAGS
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import tag_problem
from treebank_qa.features.tag_templates import (
    Features,
    consult,
    dependent_features,
    label_evidence,
    neighbour_features,
    spelling_features,
    window_features,
)
from treebank_qa.finding.precedents import Likeness, explain_values, survey
from treebank_qa.finding.result import Doubt
from treebank_qa.hashing import combined_hash
from treebank_qa.models.log_linear import Feature


def upos_in_context(study: Study) -> Iterator[Doubt]:
    study.require("upos")
    upos, problem = study.upos, tag_problem(study)
    views = {"surface": _surface(study), "syntax": _syntax(study)}
    opinion, evidence = consult(study, "upos", problem, views, _both(study), study.words)
    evidence |= label_evidence(upos, opinion, UNIVERSAL_TAGS)
    precedents = survey(_likenesses(study, "upos"), upos.codes, problem.folds, opinion.rival)
    explain = partial(explain_values, study, "upos", upos, precedents, opinion=opinion)
    yield Doubt("upos", opinion.disagrees, explain, evidence | precedents.evidence, opinion.fit)


def xpos_in_context(study: Study) -> Iterator[Doubt]:
    study.require("xpos")
    xpos = study.xpos
    precedents = survey(_likenesses(study, "xpos"), xpos.codes, study.folds_for("xpos"))
    counts = precedents.counts
    explain = partial(explain_values, study, "xpos", xpos, precedents)
    flagged = precedents.outnumber(3, 0.1) & precedents.lexical[precedents.likeness]
    fit = (counts.same + 1) / (counts.same + counts.others + 1)
    yield Doubt("xpos", flagged, explain, precedents.evidence, fit)


def _likenesses(study: Study, layer: str) -> Iterator[Likeness]:
    form, relation, tag = study.lower.keys, study.relation.keys, study.column(layer).keys
    around = combined_hash(study.near(tag, -1), study.near(tag, 1))
    yield Likeness("form+relation", "the same form and relation", combined_hash(form, relation))
    yield Likeness("form+tags", "the same form between the same tags", combined_hash(form, around))
    yield Likeness("form", "the same form", form)
    yield Likeness(
        "spelling", "the same spelling", combined_hash(study.form.keys, study.position == 1)
    )
    yield Likeness("lemma", "the same lemma", study.stem)
    yield Likeness(
        "lemma+relation", "the same lemma and relation", combined_hash(study.stem, relation)
    )
    yield Likeness("feats", "the same features", study.feats.keys, False)
    place = combined_hash(relation, study.above(study.upos.keys), study.valency)
    yield Likeness("place", "the same relation, head tag and dependents", place, False)
    yield Likeness("relation", "the same relation", study.deprel.keys, False)


def _surface(study: Study) -> Features:
    yield from spelling_features(study)
    yield from window_features(study)
    yield from neighbour_features(study, study.upos.keys, study.lower.keys)


def _syntax(study: Study) -> Features:
    relation, head_tag = study.deprel.keys, study.above(study.upos.keys)
    yield from (Feature(), relation, combined_hash(relation, head_tag, study.side), study.valency)
    yield from (
        combined_hash(relation, study.valency),
        combined_hash(relation, study.above(relation)),
    )
    yield from (
        combined_hash(relation, study.above(study.stem)),
        combined_hash(relation, study.marker),
    )
    yield from (combined_hash(relation, study.shape), combined_hash(relation, study.suffixes[2]))
    yield from dependent_features(study, study.relation.keys, np.ones_like(relation), 0)
    yield from dependent_features(study, combined_hash(relation, study.upos.keys), relation, 1)


def _both(study: Study) -> Features:
    form, relation = study.lower.keys, study.relation.keys
    yield from (Feature(), form, study.deprel.keys, study.suffixes[2])
    yield from (
        combined_hash(form, relation),
        combined_hash(form, relation, study.above(study.upos.keys)),
    )
    yield from (combined_hash(form, study.valency), combined_hash(relation, study.suffixes[3]))

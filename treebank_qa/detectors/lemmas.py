"""Lemmas that differ from those of the same form elsewhere."""

from collections.abc import Iterator
from functools import partial

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.precedents import Likeness, explain_values, survey
from treebank_qa.finding.result import Doubt, count_evidence
from treebank_qa.hashing import combined_hash
from treebank_qa.models.context_counts import count


def minority(study: Study) -> Iterator[Doubt]:
    study.require("form", "lemma")
    form, tag, folds = study.lower.keys, study.upos.keys, study.folds_for("form", "lemma")
    lemma = study.lemma.map(str.lower)
    likenesses = [
        Likeness(
            "form+feats",
            "the same form, tag and features",
            combined_hash(form, tag, study.feats.keys),
        ),
        Likeness("form+tag", "the same form and tag", combined_hash(form, tag)),
    ]
    precedents = survey(likenesses, lemma.codes, folds)
    counts = precedents.counts
    evidence = precedents.evidence | count_evidence("form", count(form, lemma.codes, folds))
    explain = partial(explain_values, study, "lemma", study.lemma, precedents)
    flagged = (counts.rival > counts.same) & study.has["form"]
    yield Doubt("lemma", flagged, explain, evidence)

    spelling = combined_hash(study.form.keys, tag, lemma.keys, study.position == 1)
    cased = survey(
        [Likeness("case", "the same spelling and tag", spelling)], study.lemma.codes, folds
    )
    explain = partial(explain_values, study, "lemma", study.lemma, cased)
    yield Doubt(
        "lemma", cased.outnumber(3, 0.2) & study.has["form"], explain, unjudged=cased.counts
    )

"""Lemmas that come from their form by an unusual rule.

Each distinct analysis is judged by those of other forms, so a repeated slip is no precedent.
"""

from collections.abc import Iterator
from functools import partial
from operator import itemgetter

import numpy as np
import pandas as pd

from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import tag_problem
from treebank_qa.features.tag_templates import Features, probe
from treebank_qa.finding.precedents import Likeness, Precedents, pattern_name, survey
from treebank_qa.finding.result import (
    Doubt,
    Evidence,
    Explanation,
    Opinion,
    compact,
    count_evidence,
)
from treebank_qa.finding.wording import NO_RIVAL, percent, spelled, times
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import count
from treebank_qa.models.folds import Folds
from treebank_qa.models.inflection import UNCHANGED, apply_rule, commonest_neighbours, rule_between
from treebank_qa.models.log_linear import Feature, Problem, choose
from treebank_qa.query import grew

_SETTLED = 5
"""An irregular word that is lemmatised alike so often is no suspect by its rule alone."""
_RULES_TRIED = 3
_LINKS = ("is-lemma", "is-any-lemma", "is-form", "ending1", "ending2", "ending3")


class Analyses:
    """A case for each distinct form, lemma, tag and features, in lower case."""

    def __init__(self, study: Study, upos: Keys, feats: Keys, xpos: Keys) -> None:
        lemmas, teaches = study.lemma.map(str.lower), study.folds_for("form", "lemma").teaches
        keys = combined_hash(study.lower.keys, lemmas.keys, upos, feats)
        order = np.lexsort((~teaches, study.lower.codes))
        self.word = order[~pd.Index(keys[order]).duplicated()]
        self.of_word = pd.Index(keys[self.word]).get_indexer(pd.Index(keys))
        self.cases = np.arange(len(self.word))
        self.uses = np.bincount(self.of_word, teaches).astype(int)
        self.folds = Folds(study.lower.keys[self.word], teaches[self.word])
        self.form, self.lemma = study.lower.take(self.word), lemmas.take(self.word)
        self.rule = Column.of(
            list(map(rule_between, self.form[self.cases], self.lemma[self.cases]))
        )
        self.inflected = self.form.keys != self.lemma.keys
        self.tag, self.shape = upos[self.word], study.shape[self.word]
        self.tags = combined_hash(self.tag, feats[self.word], xpos[self.word])
        self.ending = {n: keys[self.word] for n, keys in study.suffixes.items()}
        self.beginning = {n: keys[self.word] for n, keys in study.prefixes.items()}

    def per_word(self, evidence: Evidence) -> Evidence:
        return {name: values[self.of_word] for name, values in evidence.items()}

    def having(self, wanted: Keys, keys: Keys, among: Mask | bool = True) -> Ints:
        """How many teaching cases have each wanted key."""
        known = pd.Series(keys[self.folds.teaches & among]).value_counts(sort=False)
        return np.append(known.to_numpy(), 0)[known.index.get_indexer(pd.Index(wanted))]

    def others_having(self, cases: Ints, wanted: Keys, keys: Keys) -> Ints:
        """The same, over the forms that are not a case's own."""
        form = self.form.keys
        own = self.having(combined_hash(wanted, form[cases]), combined_hash(keys, form))
        return self.having(wanted, keys) - own


def odd_rule(study: Study) -> Iterator[Doubt]:
    study.require("form", "lemma")
    analyses = Analyses(study, study.upos.keys, study.feats.keys, study.xpos.keys)
    problem = _rule_problem(analyses)
    chances = choose(problem, _features(analyses), rate=0.12)
    opinion = Opinion.of(problem.candidates, chances, problem.answers)
    precedents = survey(_likenesses(analyses), analyses.rule.codes, analyses.folds, opinion.rival)
    evidence = opinion.evidence("all") | precedents.evidence | _lemma_evidence(study, analyses)
    flagged = (opinion.rival_chance > 0.9) & (analyses.uses < _SETTLED)
    yield Doubt(
        "lemma",
        flagged[analyses.of_word] & study.has["form"],
        partial(_explain, study, analyses, opinion, precedents),
        analyses.per_word(evidence) | _encoder_evidence(study),
        opinion.fit[analyses.of_word],
    )


def _encoder_evidence(study: Study) -> Evidence:
    """The rules again, by the tags that the encoder reads: a wrong lemma suits its wrong tags."""
    if study.vectors is None:
        return {}
    tag = nothing = np.ones_like(study.upos.keys)
    if "upos" in study.readings:
        tags = tag_problem(study).candidates
        tag = study.upos.label_keys[tags.options[tags.best(study.readings["upos"])]]
    analyses = Analyses(study, tag, nothing, nothing)
    problem = _rule_problem(analyses)
    chances = probe(study, problem, analyses.word, cues=_features(analyses))
    opinion = Opinion.of(problem.candidates, chances, problem.answers)
    return analyses.per_word(opinion.evidence("retagged"))


def _likenesses(of: Analyses) -> Iterator[Likeness]:
    for n in (3, 2, 1):
        yield Likeness(
            f"ending{n}+feats", "the same ending and tags", combined_hash(of.ending[n], of.tags)
        )
    for n in (4, 2):
        yield Likeness(f"ending{n}", "the same ending and tag", combined_hash(of.ending[n], of.tag))
    yield Likeness(
        "beginning", "the same beginning and tag", combined_hash(of.beginning[2], of.tag)
    )
    yield Likeness("feats", "the same tags", of.tags)
    yield Likeness("shape", "the same shape and tag", combined_hash(of.shape, of.tag))


def _rule_problem(of: Analyses) -> Problem:
    """A case chooses among the rules of like forms that fit it, by the lemma that each gives."""
    rule = of.rule.codes
    contexts = [
        combined_hash(of.ending[3], of.tag),
        combined_hash(of.beginning[2], of.tag),
        of.tags,
    ]
    contexts += [combined_hash(of.ending[n], of.tags) for n in (1, 2)]
    counts = [count(keys, rule, of.folds, _RULES_TRIED) for keys in contexts]
    # A rule that is a candidate only for being annotated would teach that rare rules win.
    likely = np.logical_or.reduce([c.same >= np.maximum(c.rivals[:, -1], 1) for c in counts])
    unchanged = np.append(np.flatnonzero(~of.inflected), -1)[:1].repeat(len(rule))
    models = np.column_stack([of.cases, unchanged, *(c.examples for c in counts)])
    cases, places = np.nonzero(models >= 0)
    pairs = np.sort(pd.unique(cases << 32 | rule[models[cases, places]]))
    cases, options = pairs >> 32, pairs & 0xFFFFFFFF
    results = Column.of(list(map(apply_rule, of.rule.labels[options], of.form[cases])))
    fits = ~results.among("") | (options == rule[cases])
    cases, options, results = cases[fits], options[fits], results.take(np.flatnonzero(fits))

    tagged, same = combined_hash(results.keys, of.tag[cases]), results.keys == of.form.keys[cases]
    is_inflected = of.having(tagged, combined_hash(of.form.keys, of.tag), of.inflected) > 0
    links = [
        2 * np.minimum(of.others_having(cases, tagged, combined_hash(of.lemma.keys, of.tag)), 3)
        + same,
        2 * np.minimum(of.others_having(cases, results.keys, of.lemma.keys), 2) + same,
        ~same * (is_inflected + 2 * (of.having(results.keys, of.form.keys) > 0)),
        *(_ending(results, n).keys for n in (1, 2, 3)),
    ]
    return Problem(
        *(Candidates.listed(cases, options), rule, of.folds.where(likely | ~of.inflected), True),
        *(np.column_stack([link.astype(np.uint16) for link in links]), _LINKS),
    )


def _ending(texts: Column, length: int) -> Column:
    return texts.map(itemgetter(slice(-length, None)))


def _features(of: Analyses) -> Features:
    any_rule, unchanged = (
        np.ones_like(of.rule.label_keys),
        combined_hash(of.rule.labels == UNCHANGED),
    )
    yield from (Feature(None, any_rule, link) for link in _LINKS[:3])
    yield from (Feature(of.tag, any_rule, link) for link in _LINKS if link != "is-form")
    yield from (
        Feature(),
        of.tag,
        of.tags,
        combined_hash(of.tag, of.shape),
        of.ending[2],
        of.ending[3],
    )
    yield from (
        combined_hash(ending, tags) for ending in of.ending.values() for tags in (of.tag, of.tags)
    )
    yield from (combined_hash(beginning, of.tag) for beginning in of.beginning.values())
    yield Feature(of.tags, unchanged)
    for keys in (of.shape, of.ending[1], of.ending[2]):
        yield Feature(combined_hash(of.tag, keys), unchanged)


def _lemma_evidence(study: Study, of: Analyses) -> Evidence:
    """Whether the lemma looks like the treebank's other lemmas."""
    lemma, form = of.lemma.keys, of.form.keys
    entry, spelling = combined_hash(lemma, of.tag), combined_hash(form, of.tag)
    entries, _ = pd.factorize(entry)
    first, uses = (
        np.unique(entries, return_index=True)[1],
        np.bincount(entries, of.uses).astype(int),
    )
    nearest = commonest_neighbours(of.lemma[first].tolist(), study.upos.codes[of.word[first]], uses)
    slip = (np.log((uses[nearest] + 1) / (uses + 1)) * (nearest >= 0))[entries]
    evidence = count_evidence("unchanged", count(of.tags, of.inflected, of.folds))
    for n in (1, 2, 3):
        ending = _ending(of.lemma, n)
        evidence |= count_evidence(f"lemma-ending{n}", count(of.tag, ending.codes, of.folds))
    return evidence | compact(
        {
            "uninflected": ~of.inflected,
            "blank": of.lemma.among("_"),
            "other-forms": np.log1p(of.others_having(of.cases, entry, entry)),
            "other-forms.any-tag": np.log1p(of.others_having(of.cases, lemma, lemma)),
            "rule.uses": np.log1p(of.others_having(of.cases, of.rule.keys, of.rule.keys)),
            "rule.length": np.log([max(len(rule), 4) for rule in of.rule.labels])[of.rule.codes],
            "lemma.is-form": of.inflected & (of.having(lemma, form) > 0),
            "lemma.is-inflected": of.inflected & (of.having(entry, spelling, of.inflected) > 0),
            "lemma.uses": np.log1p(np.maximum(uses, 1))[entries],
            "lemma.slip": slip,
            "lemma.one-slip": (slip > 0) & (uses[entries] <= 1),
            "form.is-lemma": of.inflected & (of.having(spelling, entry) > 0),
            "form.length": np.log([len(text) + 1 for text in of.form[of.cases]]),
        }
    )


def _explain(
    study: Study, of: Analyses, opinion: Opinion, precedents: Precedents, words: Ints
) -> Explanation:
    cases, counts, rivals = of.of_word[words], precedents.counts, opinion.serious_rival
    examples = np.where(counts.rival[cases] > 0, of.word[counts.example[cases]], -1)
    messages, patterns, queries = [], [], []
    suggestions: list[str | None] = []
    for case, form, lemma, model, model_lemma in zip(
        *(cases.tolist(), spelled(study, words), study.lemma[words]),
        *(spelled(study, examples), study.lemma[examples]),
        strict=True,
    ):
        proposal, reason = None, NO_RIVAL
        if rivals[case] >= 0:
            proposal = apply_rule(of.rule.labels[rivals[case]], form.lower())
            proposal = proposal.capitalize() if lemma.istitle() else proposal
            reason = (
                f"the rules of other words give {proposal} {percent(opinion.rival_chance[case])}"
            )
        if proposal and counts.rival[case]:
            reason += (
                f", as “{model}” → “{model_lemma}” does ({times(counts.rival[case], 'form')} with "
                f"{precedents.wordings[precedents.likeness[case]]}; "
                f"{counts.same[case] or 'none'} like this one)"
            )
        messages.append(f"“{form}” has the lemma {lemma} here; {reason}")
        patterns.append(pattern_name("lemma", lemma, proposal, form.lower()))
        queries.append(grew.word_request("lemma", lemma, form.lower()))
        suggestions.append(proposal)
    return Explanation(messages, patterns, queries, suggestions, examples)

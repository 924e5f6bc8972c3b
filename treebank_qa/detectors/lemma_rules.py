"""Lemmas that come from their form by an unusual rule.

Each distinct analysis is judged by those of other forms, so a repeated slip is no precedent.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from treebank_qa.features.analyses import Analyses, endings
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.wording import NO_ALTERNATIVE, pattern_name, percent, times
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import count
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import Evidence, Prediction, compact, count_evidence
from treebank_qa.models.inflection import UNCHANGED, NearSpellings, Spellings, apply_rule
from treebank_qa.models.key_index import total_by_key
from treebank_qa.models.log_linear import (
    Feature,
    Features,
    LogLinear,
    PairFeatures,
    Problem,
    Vectors,
)
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ClearestCounts, ContextTemplate, clearest_counts
from treebank_qa.query import grew

_SETTLED = 5
"""An irregular word that is lemmatised alike so often is no suspect by its rule alone."""
_CONFIDENT = 0.9
_RULES_TRIED = 3


def odd_rule(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("form", "lemma")
    analyses = Analyses(corpus, models, corpus.upos.keys, corpus.feats.keys, corpus.xpos.keys)
    ensemble = Ensemble(models, _rule_problem(analyses, models))
    ensemble.train("all", _features(analyses), LogLinear(rate=0.12))
    prediction = ensemble.latest
    clearest = clearest_counts(
        models, _templates(analyses), analyses.rule.codes, analyses.folds, prediction.alternative
    )
    evidence = analyses.per_word(
        ensemble.evidence | clearest.evidence | _lemma_evidence(analyses, models)
    )
    evidence |= _encoder_evidence(corpus, models.within("retagged"))
    flagged = (prediction.alternative_probability > _CONFIDENT) & (analyses.uses < _SETTLED)
    explain = partial(_explain, corpus, analyses, prediction, clearest)
    probability = prediction.probability[analyses.of_word]
    yield DetectorResult(
        "lemma", flagged[analyses.of_word] & corpus.has["form"], explain, evidence, probability
    )


def _encoder_evidence(corpus: IndexedCorpus, models: Models) -> Evidence:
    """The rules again, by the tags that the encoder reads: a wrong lemma suits its wrong tags."""
    if models.reading is None:
        return {}
    nothing = np.ones(corpus.size, np.uint64)
    analyses = Analyses(corpus, models, models.reading.tags, nothing, nothing)
    ensemble = Ensemble(models, _rule_problem(analyses, models))
    vectors = Vectors(analyses.vectors, np.arange(len(analyses.vectors))[:, None])
    ensemble.train("retagged", [Feature(), *_features(analyses)], vectors=vectors)
    return analyses.per_word(ensemble.evidence)


def _templates(of: Analyses) -> Iterator[ContextTemplate]:
    for n in (3, 2, 1):
        yield ContextTemplate(
            f"ending{n}+feats", "the same ending and tags", combined_hash(of.ending[n], of.tags)
        )
    for n in (4, 2):
        yield ContextTemplate(
            f"ending{n}", "the same ending and tag", combined_hash(of.ending[n], of.tag)
        )
    yield ContextTemplate(
        "beginning", "the same beginning and tag", combined_hash(of.beginning[2], of.tag)
    )
    yield ContextTemplate("feats", "the same tags", of.tags)
    yield ContextTemplate("shape", "the same shape and tag", combined_hash(of.shape, of.tag))


def _rule_problem(of: Analyses, models: Models) -> Problem:
    """A case chooses among the rules of like forms that fit it, by the lemma that each gives."""
    rule = of.rule.codes
    contexts = [
        combined_hash(of.ending[3], of.tag),
        combined_hash(of.beginning[2], of.tag),
        of.tags,
        combined_hash(of.ending[1], of.tags),
        combined_hash(of.ending[2], of.tags),
    ]
    counts = [
        count(models, f"rules{n}", keys, rule, of.folds, _RULES_TRIED)
        for n, keys in enumerate(contexts)
    ]
    # A rule that is a candidate only for being annotated would teach that rare rules win.
    likely = np.logical_or.reduce([c.same >= np.maximum(c.alternatives[:, -1], 1) for c in counts])
    unchanged = of.rule.codes_of(np.array([UNCHANGED])).repeat(len(rule))
    tried = np.column_stack([rule, unchanged, *(c.values_at(c.examples) for c in counts)])
    cases, places = np.nonzero(tried >= 0)
    pairs = np.sort(pd.unique(cases << 32 | tried[cases, places]))
    cases, options = pairs >> 32, pairs & 0xFFFFFFFF
    lemmas = Column.of(list(map(apply_rule, of.rule.labels[options], of.form.texts(cases))))
    fits = np.flatnonzero(~lemmas.among("") | (options == rule[cases]))
    return Problem(
        candidates=Candidates.listed(cases[fits], options[fits]),
        answers=rule,
        folds=of.folds.where(likely | ~of.inflected),
        pair_features=_describe_lemmas(of, cases[fits], lemmas.take(fits)),
    )


def _describe_lemmas(of: Analyses, cases: Ints, lemmas: Column) -> PairFeatures:
    """Whether the treebank knows what a rule gives as a lemma, or only as an inflected form."""
    tagged, same = combined_hash(lemmas.keys, of.tag[cases]), lemmas.keys == of.form.keys[cases]
    with_tag = of.others_having("entries", combined_hash(of.lemma.keys, of.tag), tagged, cases)
    any_tag = of.others_having("lemmas", of.lemma.keys, lemmas.keys, cases)
    is_inflected = (
        of.having("inflected", combined_hash(of.form.keys, of.tag), tagged, of.inflected) > 0
    )
    is_form = of.having("forms", of.form.keys, lemmas.keys) > 0
    columns = {
        "is-lemma": 2 * np.minimum(with_tag, 3) + same,
        "is-any-lemma": 2 * np.minimum(any_tag, 2) + same,
        "is-form": ~same * (is_inflected + 2 * is_form),
        **{f"ending{n}": endings(lemmas, n).keys for n in (1, 2, 3)},
    }
    return PairFeatures(
        list(columns), np.column_stack([c.astype(np.uint16) for c in columns.values()])
    )


def _features(of: Analyses) -> Features:
    any_rule, is_unchanged = (
        np.ones_like(of.rule.label_keys),
        combined_hash(of.rule.labels == UNCHANGED),
    )
    for pair in ("is-lemma", "is-any-lemma", "is-form"):
        yield Feature(None, any_rule, pair)
    for pair in ("is-lemma", "is-any-lemma", "ending1", "ending2", "ending3"):
        yield Feature(of.tag, any_rule, pair)
    yield Feature()
    yield of.tag
    yield of.tags
    yield of.tag, of.shape
    yield of.ending[2]
    yield of.ending[3]
    for ending in of.ending.values():
        yield ending, of.tag
        yield ending, of.tags
    for beginning in of.beginning.values():
        yield beginning, of.tag
    yield Feature(of.tags, is_unchanged)
    for keys in (of.shape, of.ending[1], of.ending[2]):
        yield Feature((of.tag, keys), is_unchanged)


def _lemma_evidence(of: Analyses, models: Models) -> Evidence:
    """Whether the lemma looks like the treebank's other lemmas."""
    lemma, form = of.lemma.keys, of.form.keys
    entry, spelling = combined_hash(lemma, of.tag), combined_hash(form, of.tag)
    uses = total_by_key(models, "uses of entries", entry, of.uses).astype(int)
    _, first, numbers = np.unique(entry, return_index=True, return_inverse=True)
    spellings = Spellings(of.lemma.texts(first).tolist(), of.upos[first], uses[first])
    uses_of_neighbour = models.predict("slips", NearSpellings(), spellings)[numbers]
    slip = np.log((np.maximum(uses_of_neighbour, uses) + 1) / (uses + 1))
    evidence = count_evidence(
        "unchanged", count(models, "unchanged", of.tags, of.inflected, of.folds)
    )
    for n in (1, 2, 3):
        name, ending = (
            f"lemma-ending{n}",
            endings(of.lemma, n).as_in_training(models, f"endings{n}"),
        )
        evidence |= count_evidence(name, count(models, name, of.tag, ending.codes, of.folds))
    return evidence | compact(
        {
            "uninflected": ~of.inflected,
            "blank": of.lemma.among("_"),
            "other-forms": np.log1p(of.others_having("own entry", entry, entry)),
            "other-forms.any-tag": np.log1p(of.others_having("own lemma", lemma, lemma)),
            "rule.uses": np.log1p(of.others_having("own rule", of.rule.keys, of.rule.keys)),
            "rule.length": np.log([max(len(rule), 4) for rule in of.rule.texts()]),
            "lemma.is-form": of.inflected & (of.having("as form", form, lemma) > 0),
            "lemma.is-inflected": of.inflected
            & (of.having("as inflected", spelling, entry, of.inflected) > 0),
            "lemma.uses": np.log1p(np.maximum(uses, 1)),
            "lemma.slip": slip,
            "lemma.one-slip": (slip > 0) & (uses <= 1),
            "form.is-lemma": of.inflected & (of.having("as lemma", entry, spelling) > 0),
            "form.length": np.log([len(text) + 1 for text in of.form.texts()]),
        }
    )


def _explain(
    corpus: IndexedCorpus, of: Analyses, prediction: Prediction, clearest: ClearestCounts, word: int
) -> Explanation:
    case, counts, training = of.of_word[word], clearest.counts, corpus.training
    form, lemma, rule = corpus.spelling.text[word], corpus.lemma[word], prediction.suggestion[case]
    example = of.training_words[counts.example[case]] if counts.alternative[case] else -1
    proposal, reason = None, NO_ALTERNATIVE
    if rule >= 0:
        proposal = apply_rule(of.rule.labels[rule], form.lower())
        proposal = proposal.capitalize() if lemma.istitle() else proposal
        share = percent(prediction.alternative_probability[case])
        reason = f"the rules of other words give {proposal} {share}"
    if proposal and example >= 0:
        reason += (
            f", as “{training.spelling.text[example]}” → “{training.lemma[example]}” does "
            f"({times(counts.alternative[case], 'form')} with {clearest.wording(case)}; "
            f"{counts.same[case] or 'none'} like this one)"
        )
    return Explanation(
        message=f"“{form}” has the lemma {lemma} here; {reason}",
        pattern=pattern_name("lemma", lemma, proposal, form.lower()),
        query=grew.word_request("lemma", lemma, form.lower()),
        suggestion=proposal,
        example=example,
    )

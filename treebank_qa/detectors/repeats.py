"""Sentences and runs of words that recur with another annotation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.precedents import Likeness, Precedents, explain_values, survey
from treebank_qa.finding.result import Doubt, Explanation
from treebank_qa.finding.wording import like_cases, quotes, spelled
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.models.folds import Folds
from treebank_qa.query import grew

Window = tuple[int, int]
"""How many words before a word, and how many after it, are part of a run."""


def sentences(study: Study) -> Iterator[Doubt]:
    study.require("form")
    keys = combined_hash(study.folds.group, study.position)
    twins = Likeness("twin", "the same sentence", keys)
    folds = Folds(study.slot, study.present & study.has["form"])
    everything = (study.size, study.size)
    for doubt, precedents in _compare(study, twins, everything, folds):
        yield replace(doubt, flagged=precedents.counts.rival > precedents.counts.same)


def sequences(study: Study) -> Iterator[Doubt]:
    study.require("form")
    for window, least in (((2, 2), 1), ((1, 1), 3), ((2, 0), 3), ((0, 2), 3)):
        wording = f"the same {sum(window) + 1}-word sequence"
        likeness = Likeness("run{}-{}".format(*window), wording, _run(study, window))
        for doubt, precedents in _compare(study, likeness, window, study.folds_for("form")):
            yield replace(doubt, flagged=precedents.outnumber(least, 0.2))


def fixed_expressions(study: Study) -> Iterator[Doubt]:
    """Two words that are `fixed` somewhere are compared wherever they stand together."""
    study.require("form", "deprel")
    pairs = _run(study, (1, 0))
    bound = study.relation.among("fixed") & (study.offset == -1) & study.folds.teaches
    second = pd.Index(pairs).isin(pairs[bound])
    for window, chosen in (((1, 0), second), ((0, 1), np.roll(second, -1))):
        likeness = Likeness(
            "run{}-{}".format(*window), "the same 2-word sequence", _run(study, window)
        )
        for doubt, precedents in _compare(study, likeness, window, study.folds_for("form")):
            counts = precedents.counts
            yield replace(doubt, flagged=chosen & (counts.rival > counts.same))


def _run(study: Study, window: Window) -> Keys:
    offsets = range(-window[0], window[1] + 1)
    return combined_hash(*(study.near(study.lower.keys, offset) for offset in offsets))


def _compare(
    study: Study, likeness: Likeness, window: Window, folds: Folds
) -> Iterator[tuple[Doubt, Precedents]]:
    inside = (study.offset != 0) & (-window[0] <= study.offset) & (study.offset <= window[1])
    unflagged = np.zeros(study.size, bool)
    for layer in LAYERS:
        if not study.has[layer].any():
            continue
        known = folds.where(study.has[layer])
        if layer == "head":
            # Heads outside the run are all one.
            reach = study.offset * inside
            precedents = survey([likeness], reach - reach.min(), known)
            explain = partial(_explain_heads, study, precedents, inside)
        else:
            values, alike = study.column(layer), likeness
            if layer == "deprel":
                # Only an arc that lies within the run has the same two words at its ends.
                alike = likeness._replace(keys=combined_hash(likeness.keys, study.offset))
                alike.keys[~inside] = study.words[~inside]
            precedents = survey([alike], values.codes, known)
            explain = partial(explain_values, study, layer, values, precedents)
        yield Doubt(layer, unflagged, explain, precedents.evidence), precedents


def _explain_heads(study: Study, precedents: Precedents, inside: Mask, words: Ints) -> Explanation:
    counts = precedents.counts
    examples, heads = counts.example[words], study.governor[words]
    rivals = np.where(inside[examples], words + study.offset[examples], -1)
    messages, patterns, queries = [], [], []
    for word, example, form, head, rival, quote in zip(
        *(words, examples),
        *(spelled(study, words), spelled(study, heads), spelled(study, rivals)),
        quotes(study, examples, study.governor[examples]),
        strict=True,
    ):
        here = f"under “{head}”" if study.head[word] else "the root"
        there = f"under “{rival}”" if inside[example] else "under a word outside the sequence"
        there = there if study.head[example] else "the root"
        wording = precedents.wordings[0]
        usage = like_cases("as here", counts.same[word], there, counts.rival[word], wording, quote)
        messages.append(f"“{form}” is {here} here; {usage}")
        patterns.append(f"HEAD of “{form.lower()}” in a repeated sequence")
        queries.append(grew.request(grew.node("X", form=form)))
    return Explanation(
        *(messages, patterns, queries, study.head_suggestions(words, rivals)),
        *(examples, heads, study.governor[examples]),
    )

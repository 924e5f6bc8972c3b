"""Variation nuclei: one pair of words in one context, joined in more than one way."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.nuclei import arc_keys, pair_name, pair_request
from treebank_qa.finding.result import Doubt, Explanation, count_evidence
from treebank_qa.finding.wording import quotes, spelled, times
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.folds import Folds

KEY_COLUMNS = {"form": ("form",), "lemma": ("lemma",), "delex": ("upos", "feats")}
_LABELS_NAMED = 4


def labelled(study: Study, key: str) -> Iterator[Doubt]:
    columns = KEY_COLUMNS[key]
    study.require(columns[0], "deprel")
    word = combined_hash(*(study.column(column).keys for column in columns))
    arcs = arc_keys(word, study.stem, study.deprel.keys, study.governor, study.position == 1)
    group = study.words.astype(np.uint64)
    group[arcs.rows] = combined_hash(arcs.pair, arcs.context)
    label = 2 * study.deprel.codes + (study.offset < 0)
    usable = study.has[columns[0]] & study.has["deprel"] & (study.has["lemma"] | study.has["form"])
    evidence = count_evidence(f"nuclei-{key}", count(group, label, study.folds.where(usable)))
    if study.inputs.dependency_context:
        group = combined_hash(group, study.above(study.deprel.keys))
    # The published definition counts every arc, in copies and in the same sentence too.
    counts = count(group, label, _each_alone(study.present & usable), _LABELS_NAMED)
    flagged = usable & (counts.rival > counts.same)
    turned = study.side != study.side[counts.example]
    explain = partial(_explain_labels, study, columns, counts)
    yield Doubt("deprel", flagged & ~turned, explain, evidence)
    yield Doubt("head", flagged & turned, explain, evidence)


def _each_alone(teaches: Mask) -> Folds:
    return Folds(np.arange(len(teaches), dtype=np.uint64), teaches)


def _patterns(
    study: Study, columns: tuple[str, ...], heads: Ints, words: Ints
) -> tuple[list[str], list[str]]:
    @cache
    def describe(*cells: str) -> tuple[str, str]:
        ends = sorted([cells[: len(columns)], cells[len(columns) :]])
        one, other = (dict(zip(columns, end, strict=True)) for end in ends)
        return pair_name(*map(" ".join, ends)), pair_request(one, other)

    cells = (study.column(column)[rows] for rows in (heads, words) for column in columns)
    described = list(map(describe, *cells))
    return [name for name, _ in described], [request for _, request in described]


def _explain_labels(
    study: Study, columns: tuple[str, ...], counts: Counts, words: Ints
) -> Explanation:
    heads, examples = study.governor[words], counts.example[words]
    rivals = counts.examples[words]
    labels = np.where(study.side[rivals] == study.side[words, None], "", "reversed ").astype(object)
    messages = []
    for form, head, own, same, others, names, uses, quote in zip(
        *(spelled(study, words), spelled(study, heads), study.deprel[words]),
        *((counts.same[words] + 1).tolist(), counts.others[words].tolist()),
        *((labels + study.deprel[rivals]).tolist(), counts.rivals[words].tolist()),
        quotes(study, examples, study.governor[examples]),
        strict=True,
    ):
        first, *rest = [f"{x} {times(n, 'time')}" for x, n in zip(names, uses, strict=True) if n]
        if unnamed := others - sum(uses):
            rest.append(f"something else {times(unnamed, 'time')}")
        messages.append(
            f"“{form}” is {own} of “{head}” here; between the same neighbours the pair is "
            f"{first}, as in “{quote}”, {''.join([f'{x}, ' for x in rest])}"
            f"and {own} {times(same, 'time')}"
        )
    alike = study.side[words] == study.side[examples]
    return Explanation(
        messages,
        *_patterns(study, columns, heads, words),
        [
            relation if ok else None
            for relation, ok in zip(study.deprel[examples], alike, strict=True)
        ],
        *(examples, heads, study.governor[examples]),
    )


def unlinked(study: Study) -> Iterator[Doubt]:
    """NIL pairs: linked here and not there, though all the lemmas between and around are alike."""
    study.require("lemma", "head")
    partner, example, same, others = np.zeros((4, study.size), int)
    for left, span, keys in _repeated_spans(study):
        right = left + span
        down, up = study.governor[right] == left, study.governor[left] == right
        counts = count(keys, down | up, _each_alone(np.ones(len(left), bool)))
        cases = np.flatnonzero(counts.rival > counts.same)
        # The finding is on the word that is the dependent where the two are linked.
        on_right = down[cases] | down[counts.example[cases]]
        words = left[cases] + span * on_right
        clearer = counts.others[cases] > others[words]
        cases, words, on_right = cases[clearer], words[clearer], on_right[clearer]
        partner[words] = left[cases] + span * ~on_right
        example[words] = left[counts.example[cases]] + span * on_right
        same[words], others[words] = counts.same[cases] + 1, counts.others[cases]

    def explain(words: Ints) -> Explanation:
        partners, examples = partner[words], example[words]
        example_partners = examples + partners - words
        linked = study.governor[words] == partners
        messages = []
        for word, is_linked, form, other, quote in zip(
            *(words, linked, spelled(study, words), spelled(study, partners)),
            quotes(study, examples, example_partners),
            strict=True,
        ):
            here, there = ("linked", "unlinked") if is_linked else ("unlinked", "linked")
            messages.append(
                f"“{form}” and “{other}” are {here} here; among the same words they are {there} "
                f"{times(others[word], 'time')}, such as “{quote}”, "
                f"and {here} {times(same[word], 'time')}"
            )
        theirs = words + study.offset[examples]
        within = (theirs - words) * (theirs - partners) <= 0
        heads = np.where(within & (theirs != study.governor[words]), theirs, -1)
        patterns, queries = _patterns(study, ("lemma",), partners, words)
        suggestions = study.head_suggestions(words, heads)
        return Explanation(
            messages, patterns, queries, suggestions, examples, partners, example_partners
        )

    yield Doubt("head", others > 0, explain)


def _repeated_spans(study: Study) -> Iterator[tuple[Ints, int, Keys]]:
    """For each length, where the spans start that recur with the lemma on either side."""
    lemma = study.lemma.keys
    after = study.near(lemma, 1)
    left = np.flatnonzero(study.present & study.has["lemma"] & study.has["head"])
    keys = combined_hash(study.near(lemma, -1), lemma, after)[left]
    span = 0
    while True:
        span += 1
        fits = pd.Index(keys).duplicated(keep=False) & (left + span <= study.forest.last[left])
        left = left[fits]
        if not len(left):
            return
        keys = combined_hash(keys[fits], after[left + span])
        if span > 1:
            yield left, span, keys

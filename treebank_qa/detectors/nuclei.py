"""Variation nuclei: one pair of words in one context, joined in more than one way."""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.nuclei import KEY_COLUMNS, arc_keys, pair_name, pair_request
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.wording import times
from treebank_qa.hashing import Ints, Keys, combined_hash
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.evidence import count_evidence
from treebank_qa.models.folds import Folds
from treebank_qa.models.key_index import total_by_key
from treebank_qa.models.store import Models

_LABELS_NAMED = 4


def labelled(corpus: IndexedCorpus, models: Models, key: str) -> Iterator[DetectorResult]:
    columns, sentences, tree, has = KEY_COLUMNS[key], corpus.sentences, corpus.tree, corpus.has
    corpus.require(columns[0], "deprel")
    word = combined_hash(*(corpus.column(column).keys for column in columns))
    arcs = arc_keys(
        word, corpus.lemma_keys, corpus.deprel.keys, tree.governor, corpus.order.position == 1
    )
    nucleus = sentences.place  # A root is like no other word.
    nucleus[arcs.rows] = combined_hash(arcs.pair, arcs.context)
    label = 2 * corpus.deprel.codes + (tree.offset < 0)
    usable = has[columns[0]] & has["deprel"] & (has["lemma"] | has["form"])
    elsewhere = count(models, "in other sentences", nucleus, label, sentences.folds.where(usable))
    evidence = count_evidence(f"nuclei-{key}", elsewhere)
    if corpus.inputs.dependency_context:
        nucleus = combined_hash(nucleus, tree.above(corpus.deprel.keys))
    # The published definition counts every arc, in copies and in the same sentence too.
    each_alone = Folds(sentences.place, sentences.seen & usable)
    counts = count(models, "everywhere", nucleus, label, each_alone, _LABELS_NAMED)
    flagged = usable & counts.outnumbered
    turned = tree.side != corpus.training.tree.side[counts.example]
    explain = partial(_explain_labels, corpus, columns, counts)
    groups = np.where(tree.attached, nucleus, 0)
    yield DetectorResult("deprel", flagged & ~turned, explain, evidence, groups=groups)
    yield DetectorResult("head", flagged & turned, explain, evidence)


def _explain_labels(
    corpus: IndexedCorpus, columns: tuple[str, ...], counts: Counts, word: int
) -> Explanation:
    text, training, own = corpus.spelling.text, corpus.training, corpus.deprel[word]
    head, example = corpus.tree.governor.item(word), counts.examples.item(word, 0)
    example_head = training.tree.governor.item(example)

    def turned(other: int) -> bool:
        return bool(training.tree.side.item(other) != corpus.tree.side.item(word))

    uses = counts.alternatives[word].tolist()
    first, *rest = [
        f"{'reversed ' * turned(other)}{training.deprel[other]} {times(number, 'time')}"
        for other, number in zip(counts.examples[word].tolist(), uses, strict=True)
        if number
    ]
    if unnamed := counts.others.item(word) - sum(uses):
        rest.append(f"something else {times(unnamed, 'time')}")
    pattern, query = _describe_pair(corpus, columns, head, word)
    return Explanation(
        message=f"“{text[word]}” is {own} of “{text[head]}” here; between the same neighbours the "
        f"pair is {first}, as in “{training.spelling.quote(example, example_head)}”, "
        f"{''.join([f'{x}, ' for x in rest])}and {own} {times(counts.same.item(word) + 1, 'time')}",
        pattern=pattern,
        query=query,
        suggestion=None if turned(example) else training.deprel[example],
        other=head,
        example=example,
        example_other=example_head,
    )


def _describe_pair(corpus: IndexedCorpus, columns: tuple[str, ...], *words: int) -> tuple[str, str]:
    """Its pattern and its request."""
    ends = sorted(tuple(corpus.column(column)[word] for column in columns) for word in words)
    return _describe_ends(columns, *ends)


@lru_cache(maxsize=4096)
def _describe_ends(columns: tuple[str, ...], *ends: tuple[str, ...]) -> tuple[str, str]:
    one, other = (dict(zip(columns, end, strict=True)) for end in ends)
    return pair_name(*map(" ".join, ends)), pair_request(one, other)


def unlinked(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    """NIL pairs: linked here and not there, though all the lemmas between and around are alike."""
    corpus.require("lemma", "head")
    tree, training, text = corpus.tree, corpus.training, corpus.spelling.text
    each_alone = Folds(corpus.sentences.place, corpus.sentences.seen)
    partner, example, same, others = np.zeros((4, corpus.size), np.int32)
    for left, span, keys in _repeated_spans(corpus, models):
        down, up = tree.governor[left + span] == left, tree.governor[left] == left + span
        counts = count(models, f"linked across {span}", keys, down | up, each_alone.of(left))
        cases = np.flatnonzero(counts.outnumbered)
        left_there = models.remember(f"starts of {span}", left)[counts.example[cases]]
        # The finding is on the word that is the dependent where the two are linked.
        on_right = down[cases] | (training.tree.governor[left_there + span] == left_there)
        words = left[cases] + span * on_right
        clearer = counts.others[cases] > others[words]
        cases, words, on_right = cases[clearer], words[clearer], on_right[clearer]
        partner[words] = left[cases] + span * ~on_right
        example[words] = left_there[clearer] + span * on_right
        same[words], others[words] = counts.same[cases] + 1, counts.others[cases]

    def explain(word: int) -> Explanation:
        other, there = partner.item(word), example.item(word)
        other_there, head = there + other - word, word + training.tree.offset.item(there)
        ours, theirs = (
            ("linked", "unlinked") if tree.governor[word] == other else ("unlinked", "linked")
        )
        is_new_head = min(word, other) <= head <= max(word, other) and head != tree.governor[word]
        pattern, query = _describe_pair(corpus, ("lemma",), other, word)
        return Explanation(
            message=f"“{text[word]}” and “{text[other]}” are {ours} here; among the same words "
            f"they are {theirs} {times(others[word], 'time')}, such as "
            f"“{training.spelling.quote(there, other_there)}”, "
            f"and {ours} {times(same[word], 'time')}",
            pattern=pattern,
            query=query,
            suggestion=tree.head_id(word, head) if is_new_head else None,
            other=other,
            example=there,
            example_other=other_there,
        )

    yield DetectorResult("head", others > 0, explain)


def _repeated_spans(corpus: IndexedCorpus, models: Models) -> Iterator[tuple[Ints, int, Keys]]:
    """For each length, where the spans start that recur with the lemma on either side."""
    lemma, order = corpus.lemma.keys, corpus.order
    after = order.near(lemma, 1)
    left = np.flatnonzero(corpus.has["lemma"] & corpus.has["head"])
    keys = combined_hash(order.near(lemma, -1), lemma, after)[left]
    span = 0
    while True:
        span += 1
        recurs = total_by_key(models, f"spans of {span}", keys, corpus.sentences.seen[left]) > 1
        grows = recurs & (left + span <= order.last[left])
        if not grows.any():
            return
        left = left[grows]
        keys = combined_hash(keys[grows], after[left + span])
        if span > 1:
            yield left, span, keys

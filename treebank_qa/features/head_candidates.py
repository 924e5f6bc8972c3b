"""The words that each word might hang from, and small numbers that describe each such arc."""

from typing import NamedTuple

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.compiling import compiled, inlined
from treebank_qa.models.log_linear import PairFeatures

_CLOSE, _NEAR, _FAR = 2, 12, 120
"""Any close word may be the head, most near ones, and a few content words further off."""
_MOST_FAR = 6
_SELDOM = 0.03
_NEAREST_BETWEEN = 40
_VERB, _PUNCTUATION, _CONJUNCTION = 1, 2, 3
SIDES = 3
"""Every pair feature is the side (0 for the root, 1 left, 2 right) plus this times a number."""


class _Trees(NamedTuple):
    governor: Ints
    first: Ints
    last: Ints
    left_edge: Ints
    right_edge: Ints
    relations: Ints
    markers: Keys


def head_candidates(corpus: IndexedCorpus) -> tuple[Candidates, Mask]:
    """And the words whose annotated head had to be added. A root has itself as its head."""
    reach = np.full(corpus.size, _NEAR)
    reach[corpus.upos.among("VERB", "NOUN", "PROPN", "ADJ", "_")] = _FAR
    reach[corpus.upos.among(*corpus.training.once(_tags_that_seldom_govern))] = _CLOSE
    bounds, added = np.zeros(corpus.size + 1, int), np.zeros(corpus.size, bool)
    options = np.empty(corpus.size * 2 * (_NEAR + _MOST_FAR + 1), np.int32)
    _list_heads(_trees(corpus), reach, bounds, options, added)
    return Candidates(bounds, options[: bounds[-1]].copy()), added


def _tags_that_seldom_govern(corpus: IndexedCorpus) -> list[str]:
    """Beyond the close words. In UD these are the function words; in SUD, few tags are."""
    tag, tree = corpus.upos, corpus.tree
    heads = np.unique(tree.governor[tree.attached & (np.abs(tree.offset) > _CLOSE)])
    governing, uses = (
        np.bincount(codes, minlength=len(tag.labels))
        for codes in (tag.codes[heads], tag.codes[corpus.has["head"]])
    )
    return list(tag.labels[governing + 1 < _SELDOM * uses])


def surface_pairs(corpus: IndexedCorpus, heads: Candidates) -> PairFeatures:
    """What stands between a word and a candidate. `nth` counts the words tagged like the latter."""
    names, tag = ("side", "distance", "nth", "barriers", "like_me_between"), corpus.upos
    kinds = np.select(
        [tag.among("VERB", "AUX"), tag.among("PUNCT"), tag.among("CCONJ")],
        [_VERB, _PUNCTUATION, _CONJUNCTION],
    )
    values = np.zeros((len(heads.options), len(names)), np.uint16)
    _describe_surface(heads.bounds, heads.options, tag.codes, kinds, values)
    return PairFeatures(names, values)


def tree_pairs(corpus: IndexedCorpus, heads: Candidates) -> PairFeatures:
    """How the arc would lie in the tree, if the word were detached from its present head."""
    names = ("crossing", "gap", "inner", "outer", "twin", "passed", "same_marker")
    values = np.zeros((len(heads.options), len(names)), np.uint16)
    _describe_tree(heads.bounds, heads.options, _trees(corpus), values)
    return PairFeatures(names, values)


def _trees(corpus: IndexedCorpus) -> _Trees:
    order, tree = corpus.order, corpus.tree
    return _Trees(
        governor=tree.governor,
        first=order.first,
        last=order.last,
        left_edge=tree.left_edge,
        right_edge=tree.right_edge,
        relations=corpus.udeprel.codes,
        markers=corpus.marker,
    )


@compiled
def _list_heads(trees: _Trees, reach: Ints, bounds: Ints, options: Ints, added: Mask) -> None:
    used = 0
    for word in range(len(reach)):
        options[used] = word
        used += 1
        wanted = trees.governor[word]
        for step in range(-1, 2, 2):
            head, far = word + step, 0
            while trees.first[word] <= head <= trees.last[word] and far < _MOST_FAR:
                if abs(head - word) <= reach[head]:
                    far += abs(head - word) > _NEAR
                    options[used] = head
                    used += 1
                    wanted = -1 if head == wanted else wanted
                head += step
                if abs(head - word) > _FAR:
                    break
        if wanted >= 0:
            options[used], added[word] = wanted, True
            used += 1
        bounds[word + 1] = used


@inlined
def _bucket(distance: int) -> int:
    return distance if distance < 6 else 6 + (distance > 7) + (distance > 10) + (distance > 15)


@compiled
def _describe_surface(bounds: Ints, options: Ints, tags: Ints, kinds: Ints, values: Ints) -> None:
    for word in range(len(bounds) - 1):
        for k in range(bounds[word], bounds[word + 1]):
            head = options[k]
            if head == word:
                continue
            side, step = 1 + (head > word), 1 if head > word else -1
            like_head = like_me = verbs = marks = conjunctions = 0
            for n in range(1, min(abs(head - word), _NEAREST_BETWEEN)):
                between = word + n * step
                like_head += tags[between] == tags[head]
                like_me += tags[between] == tags[word]
                verbs += kinds[between] == _VERB
                marks += kinds[between] == _PUNCTUATION
                conjunctions += kinds[between] == _CONJUNCTION
            barriers = min(verbs, 2) + 3 * min(marks, 2) + 9 * min(conjunctions, 1)
            values[k, 0] = side
            values[k, 1] = side + SIDES * _bucket(abs(head - word))
            values[k, 2] = side + SIDES * min(like_head, 3)
            values[k, 3] = side + SIDES * barriers
            values[k, 4] = side + SIDES * (min(like_me, 2) + 3 * min(like_head, 1))


@compiled
def _describe_tree(bounds: Ints, options: Ints, trees: _Trees, values: Ints) -> None:
    """`inner` and `outer` are the relations of the siblings on either side of the word."""
    governor, relations, markers = trees.governor, trees.relations, trees.markers
    for word in range(len(bounds) - 1):
        start = max(trees.first[word], word - 2 * _NEAREST_BETWEEN)
        end = min(trees.last[word], word + 2 * _NEAREST_BETWEEN) + 1
        for k in range(bounds[word], bounds[word + 1]):
            head = options[k]
            if head == word:
                continue
            side, step = 1 + (head > word), 1 if head > word else -1
            low, high = min(head, word), max(head, word)
            crossing = inner = outer = twin = passed = same_marker = 0
            inner_distance = outer_distance = 1 << 30
            for other in range(start, end):
                above = governor[other]
                if other == word or other == head:  # noqa: SIM109 - numba has no `in` for mixed types.
                    continue
                inside = low < other < high
                if above == head:
                    twin |= relations[other] == relations[word]
                    same_marker |= markers[other] == markers[word]
                    distance = abs(other - word)
                    if inside and distance < inner_distance:
                        inner, inner_distance = relations[other] + 1, distance
                    if (word - other) * step > 0 and distance < outer_distance:
                        outer, outer_distance = relations[other] + 1, distance
                elif above != word:
                    crossing += inside != (low < above < high)
            # The nearer words that it could hang from without crossing an arc.
            edge = trees.right_edge[word] if step > 0 else trees.left_edge[word]
            below = edge + step
            while low < below < high and passed < 4:
                below, passed = governor[below], passed + 1
            values[k, 0] = side + SIDES * min(crossing, 2)
            values[k, 1] = side + SIDES * _bucket(max((head - edge) * step, 0))
            values[k, 2] = side + SIDES * inner
            values[k, 3] = side + SIDES * outer
            values[k, 4] = side + SIDES * twin
            values[k, 5] = side + SIDES * (passed if below == head else 5)
            values[k, 6] = side + SIDES * (same_marker + 2 * (markers[head] == markers[word]))

"""What the models and counts of a word's relation see."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.tag_templates import dependent_features, neighbour_features
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.log_linear import Feature, Features
from treebank_qa.models.templates import ContextTemplate

_FAR = 4
_CORE_SLOTS = (("nsubj", "csubj", "expl"), ("obj", "ccomp", "xcomp"), ("cop",), ("aux",))


def contexts(corpus: IndexedCorpus) -> Iterator[ContextTemplate]:
    lemma, tag, marker, tree = corpus.lemma_keys, corpus.upos.keys, corpus.marker, corpus.tree
    head_tag, side = tree.above(tag), tree.side
    keys = combined_hash(lemma, tag, marker, head_tag, side)
    yield ContextTemplate("lemma+head-tag", "the same lemma, marker and head tag", keys)
    keys = combined_hash(tree.above(lemma), tag, marker, side)
    yield ContextTemplate("head+tag", "the same head, tag and marker", keys, lexical=False)
    yield ContextTemplate("form", "the same form", corpus.spelling.lower.keys)
    yield ContextTemplate("lemma+tag", "the same lemma and tag", combined_hash(lemma, tag))
    keys = combined_hash(tag, corpus.feats.keys, marker, head_tag, side)
    wording = "the same tag, features, marker and head tag"
    yield ContextTemplate("feats+head-tag", wording, keys, lexical=False)
    keys = combined_hash(tag, corpus.dependent_relations, head_tag, side)
    yield ContextTemplate("dependents", "the same two tags and dependents", keys, lexical=False)
    keys = combined_hash(tag, tree.above(corpus.udeprel.keys))
    wording = "the same tag under a head with the same relation"
    yield ContextTemplate("head-relation", wording, keys, lexical=False)


def words(corpus: IndexedCorpus) -> Features:
    """Leaves out the word's own tags, which a wrong relation often goes with."""
    form, spelling, tree = corpus.spelling.lower.keys, corpus.spelling, corpus.tree
    head_tag, head_lemma = tree.above(corpus.upos.keys), tree.above(corpus.lemma_keys)
    head = combined_hash(head_tag, tree.side)
    yield (tree.side,)
    yield form
    yield form, head
    yield corpus.lemma_keys, head_lemma
    yield head_lemma, tree.side
    yield spelling.suffixes[2], head
    yield spelling.suffixes[3], head
    yield spelling.shape, head
    yield corpus.marker, head
    yield corpus.marker, head_lemma
    yield corpus.dependent_relations, head
    yield head_tag, _distance(corpus)
    yield tree.above(corpus.udeprel.keys), head
    yield corpus.order.near(form, -1), tree.side
    yield corpus.order.near(form, 1), tree.side


def headless(corpus: IndexedCorpus) -> Features:
    """Leaves out the head, which a wrong relation often goes with too."""
    tag, lemma, marker, near = corpus.upos.keys, corpus.lemma_keys, corpus.marker, corpus.order.near
    yield Feature()
    yield tag
    yield lemma, tag
    yield tag, corpus.feats.keys
    yield corpus.xpos.keys
    yield tag, marker
    yield lemma, marker
    yield tag, corpus.dependent_relations
    yield from neighbour_features(corpus, tag)
    for edge, outward in ((corpus.tree.left_edge, -1), (corpus.tree.right_edge, 1)):
        yield tag, near(tag, outward)[edge]
        yield tag, marker, near(tag, outward)[edge]
        yield tag, near(lemma, outward)[edge]
        yield tag, lemma[edge]
    yield from dependent_features(corpus, corpus.udeprel.keys, tag, family=0)


def both(corpus: IndexedCorpus) -> Features:
    tag, lemma, marker, tree = corpus.upos.keys, corpus.lemma_keys, corpus.marker, corpus.tree
    feats, tags = corpus.feats.keys, combined_hash(tag, tree.above(tag), tree.side)
    yield Feature()
    yield lemma, tags
    yield tags
    yield tags, feats
    yield tags, tree.above(feats)
    yield tags, marker
    yield tags, _distance(corpus)
    yield tags, corpus.dependent_relations
    yield tag, tree.side, tree.above(lemma)
    yield tag, marker, tree.side, tree.above(lemma)
    yield tags, tree.above(corpus.udeprel.keys)
    yield tags, feats == tree.above(feats)
    yield corpus.xpos.keys, tree.above(corpus.xpos.keys), tree.side
    cased = tree.dependent(corpus.udeprel.among("case")) >= 0
    for relations in _CORE_SLOTS:
        fills = corpus.udeprel.among(*relations) & tree.attached
        fillers = np.bincount(tree.governor[fills], minlength=corpus.size)
        filled_by_another = fillers[tree.governor] - fills > 0
        yield tags, filled_by_another, cased


def beside_the_encoder(corpus: IndexedCorpus) -> Features:
    yield (corpus.tree.side,)
    yield (_distance(corpus),)
    yield corpus.marker
    yield corpus.dependent_relations


def _distance(corpus: IndexedCorpus) -> Ints:
    return np.asarray(corpus.tree.offset.clip(-_FAR, _FAR))

"""What each of the parsers sees of a word and a candidate for its head.

`Feature(word, head, pair)` conjoins something about the word, something about the candidate, and
one of the pair features of `head_candidates.py`.
"""

from functools import partial

import numpy as np

from treebank_qa.corpus.feats import feature_values
from treebank_qa.corpus.layers import BLANK
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.word_order import keys_at
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.models.log_linear import Feature, Features

_RARE = 5
_GRAMMATICAL = ("ADP", "SCONJ", "CCONJ", "PUNCT", "PART", "AUX")
_INFLECTIONS = {"Case": "nth", "VerbForm": "nth", "Number": "side", "Gender": "side"}


def surface(corpus: IndexedCorpus) -> Features:
    """Words, tags and features, but nothing of the tree."""
    tag, lemma, near = corpus.upos.keys, corpus.lemma_keys, corpus.order.near
    fine, word = combined_hash(tag, corpus.feats.keys, corpus.xpos.keys), combined_hash(lemma, tag)
    for pair in ("distance", "nth", "barriers", "like_me_between"):
        yield Feature(tag, tag, pair)
    yield Feature(word, tag, "nth")
    yield Feature(tag, word, "nth")
    yield Feature(word, word, "side")
    yield Feature(word, None, "distance")
    yield Feature(None, word, "distance")
    yield Feature(fine, tag, "nth")
    yield Feature(tag, fine, "nth")
    yield Feature(fine, fine, "side")
    left, right = combined_hash(tag, near(tag, -1)), combined_hash(tag, near(tag, 1))
    for bigram in (left, right):
        yield Feature(bigram, left, "side")
        yield Feature(bigram, right, "side")
        yield Feature(bigram, tag, "distance")
        yield Feature(tag, bigram, "distance")
    yield Feature((left, near(tag, -2)), tag, "nth")
    yield Feature((tag, near(lemma, -1)), tag, "nth")
    yield Feature(tag, (tag, near(lemma, -1)), "side")
    yield Feature((tag, near(lemma, 1)), tag, "side")
    yield Feature((tag, corpus.spelling.shape), (tag, corpus.spelling.shape), "distance")

    relative = corpus.feats.test(lambda label: "PronType=Rel" in label)
    phrase = _opened_by(corpus, corpus.upos.among(*_GRAMMATICAL, "VERB", "NOUN", "PRON"))
    clause = _opened_by(
        corpus, corpus.upos.among("VERB", "AUX", "SCONJ", "CCONJ", "PUNCT") | relative
    )
    for opened in (phrase, clause):
        yield Feature(opened, tag, "nth")
        yield Feature(opened, opened, "side")
    yield Feature(phrase, word, "side")
    yield Feature(tag, phrase, "nth")
    yield Feature(phrase, tag, "barriers")
    yield Feature(tag, clause, "barriers")
    for name, pair in _INFLECTIONS.items():
        inflected = combined_hash(tag, corpus.feats.map(partial(_feature_named, name)).keys)
        yield Feature(inflected, inflected, pair)
    verbs: Ints = np.cumsum(corpus.upos.among("VERB"))
    before, after = verbs - verbs[corpus.order.first], verbs[corpus.order.last] - verbs
    among_verbs = combined_hash(tag, np.minimum(before, 2), np.minimum(after, 2))
    yield Feature(among_verbs, tag, "side")
    yield Feature(tag, among_verbs, "side")


def _opened_by(corpus: IndexedCorpus, openers: Mask) -> Keys:
    """A word's tag, and the word that probably opens its phrase or clause."""
    tag = corpus.upos.keys
    opener = np.where(corpus.upos.among(*_GRAMMATICAL), corpus.lemma_keys, tag)
    return combined_hash(tag, keys_at(opener, corpus.order.previous(openers)))


def _feature_named(name: str, feats: str) -> str:
    value = feature_values(feats).get(name)
    return BLANK if value is None else f"{name}={value}"


def words(corpus: IndexedCorpus, uses: Ints) -> Features:
    """Forms and coarse tags only, since a wrong head often goes with wrong features."""
    coarse = np.where(corpus.upos.among("NOUN", "PROPN", "NUM", "X", "SYM"), 0, corpus.upos.keys)
    form = np.where(
        uses < _RARE, combined_hash(coarse, corpus.spelling.shape), corpus.spelling.lower.keys
    )
    yield Feature(None, None, "distance")
    yield Feature(coarse, coarse, "distance")
    yield Feature(coarse, coarse, "barriers")
    yield Feature(form, form, "side")
    yield Feature(form, coarse, "distance")
    yield Feature(coarse, form, "distance")
    yield Feature(form, coarse, "nth")
    yield Feature(form, None, "distance")
    yield Feature(corpus.order.near(form, -1), coarse, "distance")
    yield Feature(coarse, corpus.order.near(form, -1), "side")


def in_tree(corpus: IndexedCorpus) -> Features:
    """Leaves out the word's own relation, which was chosen to suit its present head."""
    tag, feats, udeprel = corpus.upos.keys, corpus.feats.keys, corpus.udeprel.keys
    tree, near, spelling = corpus.tree, corpus.order.near, corpus.spelling
    word, role = combined_hash(corpus.lemma_keys, tag), combined_hash(tag, udeprel)
    marked = combined_hash(tag, corpus.marker)
    # The tag, and the function words that introduce the phrase.
    phrase = combined_hash(
        tag, tree.below(udeprel, corpus.udeprel.among("case", "mark", "cc", "cop"))
    )
    yield Feature(None, None, "crossing")
    yield Feature(phrase, None, "crossing")
    for pair in ("gap", "inner", "outer", "passed", "barriers", "nth", "same_marker"):
        yield Feature(phrase, tag, pair)
    yield Feature(phrase, role, "side")
    yield Feature(phrase, udeprel, "passed")
    yield Feature(marked, tag, "passed")
    yield Feature(marked, word, "side")
    yield Feature(marked, role, "side")
    yield Feature(marked, marked, "side")
    yield Feature(word, role, "side")
    yield Feature(word, tag, "gap")
    yield Feature(word, word, "side")
    yield Feature(phrase, word, "side")
    yield Feature(phrase, (tag, feats), "side")
    yield Feature((phrase, feats), (tag, feats), "side")
    yield Feature((phrase, feats), tag, "passed")
    yield Feature(phrase, phrase, "side")
    yield Feature((tag, corpus.dependent_relations), tag, "side")
    yield Feature(word, None, "inner")
    for edge, outward in ((tree.left_edge, -1), (tree.right_edge, 1)):
        yield Feature((phrase, tag[edge], near(tag, outward)[edge]), tag, "passed")
    yield Feature((phrase, spelling.shape), (tag, spelling.shape), "gap")
    yield Feature((phrase, spelling.suffixes[2]), spelling.suffixes[2], "side")


def labelled(corpus: IndexedCorpus) -> Features:
    """The word's own relation and the rest of the tree."""
    tag, lemma, feats, deprel = (
        corpus.upos.keys,
        corpus.lemma_keys,
        corpus.feats.keys,
        corpus.deprel.keys,
    )
    role, word = combined_hash(tag, deprel), combined_hash(lemma, tag)
    for pair in ("crossing", "twin", "gap", "inner", "outer", "passed", "same_marker"):
        yield Feature(deprel, None, pair)
    yield Feature(role, tag, "nth")
    yield Feature(deprel, role, "side")
    yield Feature(deprel, word, "side")
    yield Feature(deprel, tag, "barriers")
    yield Feature(deprel, deprel, "side")
    yield Feature((deprel, corpus.marker), word)
    yield Feature((deprel, lemma), tag, "gap")
    yield Feature((deprel, feats), feats)
    yield Feature(deprel, (tag, feats), "side")
    yield Feature((deprel, lemma), lemma)

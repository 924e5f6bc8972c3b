"""Features that several of the models of a word's label share."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.word_order import keys_at
from treebank_qa.hashing import Keys
from treebank_qa.models.log_linear import Conjunction, Feature, Features


def spelling_features(corpus: IndexedCorpus) -> Iterator[Conjunction]:
    spelling = corpus.spelling
    yield spelling.lower.keys
    yield corpus.form.keys
    yield from spelling.suffixes.values()
    yield from spelling.prefixes.values()
    yield spelling.shape, corpus.order.position == 1


def window_features(corpus: IndexedCorpus) -> Iterator[Conjunction]:
    form, spelling, near = corpus.spelling.lower.keys, corpus.spelling, corpus.order.near
    for offset in (-2, -1, 1, 2):
        yield near(form, offset)
    for offset in (-1, 1):
        yield form, near(form, offset)
        yield near(spelling.suffixes[2], offset)
        yield spelling.shape, near(spelling.shape, offset)


def text_features(corpus: IndexedCorpus) -> Features:
    """All that can be seen without annotation."""
    yield from spelling_features(corpus)
    yield Feature()
    yield from window_features(corpus)


def neighbour_features(corpus: IndexedCorpus, own: Keys) -> Features:
    """The tags around a word, alone and together with `own`."""
    tag, near = corpus.upos.keys, corpus.order.near
    before, after = near(tag, -1), near(tag, 1)
    yield before
    yield after
    yield before, after
    yield before, near(tag, -2)
    yield after, near(tag, 2)
    yield own, before
    yield own, after


def dependent_features(corpus: IndexedCorpus, keys: Keys, own: Keys, family: int) -> Features:
    """A bag of the outermost and the innermost dependent on each side."""
    tree, spoken = corpus.tree, ~corpus.udeprel.among("punct")
    for side in (-1, 1):
        chosen = spoken & (tree.side == side)
        first, last = tree.dependent(chosen), tree.dependent(chosen, last=True)
        for words in (first, np.where(last == first, -1, last)):
            yield Feature((own, keys_at(keys, words)), family=2 * family + (side > 0))

"""What the models and counts of a feature's value see."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.features.feature_cases import FeatureCases
from treebank_qa.features.word_order import keys_at
from treebank_qa.hashing import Keys, combined_hash
from treebank_qa.models.log_linear import Feature, Features
from treebank_qa.models.templates import ContextTemplate

_AGREEING = (("det",), ("amod", "nummod"), ("nsubj",), ("aux", "cop"), ("conj", "appos", "flat"))


def contexts(cases: FeatureCases) -> Iterator[ContextTemplate]:
    corpus = cases.corpus
    form, tag, deprel = corpus.spelling.lower.keys, corpus.upos.keys, corpus.deprel.keys

    def alike(*columns: Keys) -> Keys:
        return combined_hash(cases.name.keys, combined_hash(*columns)[cases.word])

    yield ContextTemplate(
        "form+relation", "the same form and relation", alike(form, deprel, corpus.marker)
    )
    yield ContextTemplate("form", "the same form and tag", alike(form, tag))
    yield ContextTemplate("lemma", "the same lemma and tag", alike(corpus.lemma_keys, tag))
    keys = alike(corpus.spelling.suffixes[3], tag)
    yield ContextTemplate("ending", "the same ending and tag", keys, lexical=False)
    keys = alike(tag, deprel, corpus.marker)
    yield ContextTemplate("place", "the same tag, relation and marker", keys, lexical=False)
    all_features = np.zeros(corpus.size, np.uint64)
    np.add.at(all_features, cases.word, cases.value.keys)
    keys = combined_hash(alike(tag), all_features[cases.word] - cases.value.keys)
    yield ContextTemplate("rest", "the same tag and other features", keys, lexical=False)


def of_word(cases: FeatureCases) -> Features:
    corpus, word, spelling = cases.corpus, cases.word, cases.corpus.spelling
    tag, form = corpus.upos.keys, spelling.lower.keys
    for keys in (
        form,
        corpus.lemma_keys,
        *spelling.suffixes.values(),
        spelling.prefixes[2],
        spelling.shape,
    ):
        yield combined_hash(tag, keys)[word]
    yield tag[word]
    yield form[word]
    yield Feature()
    uninflected = form == corpus.lemma.map(str.lower).keys
    yield combined_hash(tag, uninflected, spelling.suffixes[1])[word]
    lemma_ending = corpus.lemma.map(lambda lemma: lemma[-2:]).keys
    yield combined_hash(tag, lemma_ending, spelling.suffixes[2])[word]


def of_context(cases: FeatureCases) -> Features:
    corpus, word, tree, order = cases.corpus, cases.word, cases.corpus.tree, cases.corpus.order
    tag, deprel, form = corpus.upos.keys, corpus.deprel.keys, corpus.spelling.lower.keys
    role = combined_hash(tag, deprel)
    yield Feature()
    yield tag[word]
    yield role[word]
    yield combined_hash(tag, corpus.marker)[word]
    yield combined_hash(role, corpus.marker)[word]
    yield combined_hash(role, tree.above(corpus.lemma_keys))[word]
    yield combined_hash(role, corpus.dependent_relations)[word]
    yield combined_hash(role, tree.above(corpus.marker))[word]
    yield combined_hash(role, tree.above(deprel))[word]
    on_head = cases.key_on(tree.governor[word])
    yield role[word], on_head
    yield deprel[word], on_head
    for offset, inside in ((-1, order.words > order.first), (1, order.words < order.last)):
        neighbour = np.where(inside, order.words + offset, -1)
        yield combined_hash(tag, keys_at(tag, neighbour))[word], cases.key_on(neighbour[word])
        yield combined_hash(tag, order.near(form, offset))[word]
    for relations in _AGREEING:
        dependent = tree.dependent(corpus.udeprel.among(*relations))
        yield tag[word], cases.key_on(dependent[word])
        yield combined_hash(tag, keys_at(form, dependent))[word]
    subject_of_head = tree.dependent(corpus.udeprel.among("nsubj"))[tree.governor]
    subject_of_head[~tree.attached | (subject_of_head == order.words)] = -1
    yield role[word], cases.key_on(subject_of_head[word])


def of_both(cases: FeatureCases) -> Features:
    corpus = cases.corpus
    for keys in (
        corpus.spelling.lower.keys,
        combined_hash(corpus.upos.keys, corpus.spelling.suffixes[2]),
    ):
        yield combined_hash(keys, corpus.udeprel.keys)[cases.word]
        yield combined_hash(keys, corpus.marker)[cases.word]

"""The ways of asking whether two treebanks treat the same thing alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from treebank_qa.corpus.feats import feature_values
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.sisters.inventory import Inventory

_NONE, _APART, _FIXED = "none", "not linked", "a fixed expression"
_WORD_KINDS = ("NumType", "Polarity", "Poss", "PronType", "Reflex", "VerbForm")
"""Universal features that say what kind of word this is, in any language."""


class Marked(NamedTuple):
    """All keys that are marked in one treebank only are one disagreement, whatever their labels."""

    words: Mask
    way: str
    otherwise: str = ""
    """By default, the labels are listed."""


@dataclass(frozen=True)
class View:
    """Words with one `key` are the same thing, and should have one `label`. Arrays are per word."""

    layer: str
    topic: str
    chosen: Mask
    key: Keys
    label: Column
    name: Callable[[int], str]
    """The same thing, in words."""
    partner: Ints | None = None
    """The second word of a construction."""
    marked: Marked | None = None
    family: Column | None = None
    """Keeps disagreements apart that would otherwise be one."""
    given: str | None = None
    """The word's own layer, if any, that is part of the key."""


def views(corpus: IndexedCorpus, inventory: Inventory, lexical: bool) -> Iterator[View]:
    """Both treebanks get the same views in the same order."""
    relation = corpus.deprel.map(inventory.shared_relation)
    if lexical:
        yield from _words(corpus, inventory)
        yield from _neighbours(corpus, relation)
        yield from _attached_words(corpus, relation)
    yield from _constructions(corpus, relation, lexical)
    if not lexical:
        yield from _kinds_of_words(corpus, inventory, relation)


def _having(corpus: IndexedCorpus, *columns: str) -> Mask:
    present: Mask = np.logical_and.reduce([corpus.has[column] for column in columns])
    return present & ~corpus.marked_odd


def _words(corpus: IndexedCorpus, inventory: Inventory) -> Iterator[View]:
    form, upos = corpus.spelling.lower, corpus.upos
    # A capital tells a name from a common word, except at the start of a sentence.
    capital = corpus.form.test(lambda text: text != text.lower()) & (corpus.order.position > 1)
    spelt, tagged = combined_hash(form.keys, capital), combined_hash(form.keys, upos.keys)

    def name(word: int) -> str:
        return str((corpus.form if capital[word] else form)[word])

    def tagged_name(word: int) -> str:
        return f"{form[word]} ({upos[word]})"

    # Dependents tell most true homographs apart, whose share is only a matter of genre.
    nominal = corpus.tree.dependent(corpus.udeprel.among("det", "case", "amod")) >= 0
    yield View(
        "upos", "UPOS", _having(corpus, "form", "upos"), combined_hash(spelt, nominal), upos, name
    )
    if inventory.same_xpos:
        chosen = _having(corpus, "form", "xpos")
        yield View("xpos", "XPOS", chosen, tagged, corpus.xpos, name, family=upos, given="upos")
    chosen, key = _having(corpus, "form", "lemma"), combined_hash(spelt, upos.keys)
    unchanged = Marked(corpus.lemma.map(str.lower).keys == form.keys, "the form itself")
    yield View(
        "lemma",
        "lemma",
        chosen,
        key,
        corpus.lemma,
        name,
        marked=unchanged,
        family=upos,
        given="upos",
    )
    for title, tags in inventory.shared_features.items():
        chosen = _having(corpus, "form", "feats") & upos.among(*tags)
        value = corpus.feats.map(partial(_value, title))
        absent = Marked(value.among(_NONE), _NONE)
        yield View("feats", title, chosen, tagged, value, tagged_name, marked=absent, given="upos")


def _value(name: str, feats: str) -> str:
    return feature_values(feats).get(name, _NONE)


def _neighbours(corpus: IndexedCorpus, relation: Column) -> Iterator[View]:
    """Two words side by side: fixed expressions, names and the like."""
    following = np.minimum(corpus.order.words + 1, corpus.size - 1)
    plain = _having(corpus, "form", "deprel") & ~corpus.udeprel.among("punct")
    chosen = plain & plain[following] & (corpus.order.words < corpus.order.last)
    count = len(relation.labels)
    labels = [f"{r} of the {head}" for head in ("second", "first") for r in relation.labels]
    heads, continues = corpus.tree.governor, corpus.udeprel.among("fixed")
    fixed = continues[following] & (
        heads[following] == np.where(continues, heads, corpus.order.words)
    )
    codes = np.select(
        [fixed, heads == following, heads[following] == corpus.order.words],
        [2 * count + 1, relation.codes, relation.codes[following] + count],
        2 * count,
    )
    yield View(
        "head",
        "structure",
        chosen,
        combined_hash(corpus.spelling.lower.keys, corpus.spelling.lower.keys[following]),
        Column.of([*labels, _APART, _FIXED]).take(codes),
        lambda word: f"{corpus.spelling.lower[word]} {corpus.spelling.lower[word + 1]}",
        following,
        Marked(fixed, _FIXED, "not fixed"),
    )


def _attached_words(corpus: IndexedCorpus, relation: Column) -> Iterator[View]:
    form, upos, heads = corpus.spelling.lower, corpus.upos, corpus.tree.governor
    attached = _having(corpus, "form", "deprel") & (heads >= 0)
    governed = corpus.tree.dependent(corpus.udeprel.among("case")) >= 0
    yield View(
        "deprel",
        "relation",
        # What a content word does depends on its sentence, not on the guidelines.
        attached & ~upos.among("NOUN", "PROPN", "VERB", "ADJ", "NUM"),
        combined_hash(form.keys, corpus.tree.above(upos.keys), corpus.tree.side, governed),
        relation,
        lambda word: f"{form[word]} {_side(corpus, word)} {upos[heads[word]]}",
        heads,
    )
    yield View(
        "deprel",
        "relation",
        attached & ~corpus.udeprel.among("punct"),
        combined_hash(
            corpus.tree.above(corpus.lemma_keys), upos.keys, corpus.tree.side, corpus.marker
        ),
        relation,
        lambda word: f"{_phrase(corpus, word)} {_side(corpus, word)} {_lemma(corpus, heads[word])}",
        heads,
        given="upos",
    )


def _constructions(corpus: IndexedCorpus, relation: Column, lexical: bool) -> Iterator[View]:
    """Parts of speech in a configuration. Across languages, word order and words are left out."""
    upos, heads = corpus.upos, corpus.tree.governor
    attached = _having(corpus, "upos", "deprel") & (heads >= 0)
    marker = corpus.tree.dependent(corpus.udeprel.among("case", "mark"))

    def name(word: int) -> str:
        if lexical:
            return f"{_phrase(corpus, word)} {_side(corpus, word)} {upos[heads[word]]}"
        return f"{upos[word]}{' with a marker' * bool(marker[word] >= 0)} under {upos[heads[word]]}"

    setting = (corpus.tree.side, corpus.marker) if lexical else (marker >= 0,)
    key = combined_hash(upos.keys, corpus.tree.above(upos.keys), *setting)
    yield View("deprel", "relation", attached, key, relation, name, heads, given="upos")
    yield View(
        "upos",
        "UPOS",
        attached & _is_free(corpus),
        combined_hash(relation.keys, corpus.tree.above(upos.keys)),
        upos,
        lambda word: f"{relation[word]} of {upos[heads[word]]}",
        heads,
        given="deprel",
    )
    sides = Column.of(["on the left", "nowhere", "on the right"]).take(corpus.tree.side + 1)
    chosen, form = attached & upos.among("PUNCT") & corpus.has["form"], corpus.spelling.lower
    yield View("head", "head of punctuation", chosen, form.keys, sides, _named(form), heads)


def _kinds_of_words(
    corpus: IndexedCorpus, inventory: Inventory, relation: Column
) -> Iterator[View]:
    """Across languages, features stand in for words: possessives, ordinals, negation."""
    upos, heads = corpus.upos, corpus.tree.governor
    attached = _having(corpus, "upos", "deprel") & (heads >= 0) & _is_free(corpus)
    for title in _WORD_KINDS:
        if title in inventory.feature_names:
            value = corpus.feats.map(partial(_value, title))
            chosen = attached & ~value.among(_NONE)
            key = combined_hash(value.keys, corpus.tree.above(upos.keys))

            def name(word: int, title: str = title, value: Column = value) -> str:
                return f"{title}={value[word]} under {upos[heads[word]]}"

            yield View("upos", "UPOS", chosen, key, upos, name, heads)
            yield View("deprel", "relation", chosen, key, relation, name, heads)


def _is_free(corpus: IndexedCorpus) -> Mask:
    """Which words a fixed expression or a name is made of says nothing of the guidelines."""
    return ~corpus.udeprel.among("fixed", "flat")


def _named(column: Column) -> Callable[[int], str]:
    return lambda word: str(column[word])


def _side(corpus: IndexedCorpus, word: int) -> str:
    return "before" if corpus.tree.side[word] > 0 else "after"


def _lemma(corpus: IndexedCorpus, word: int) -> str:
    return str((corpus.lemma if corpus.has["lemma"][word] else corpus.spelling.lower)[word])


def _phrase(corpus: IndexedCorpus, word: int) -> str:
    """A word's tag, with its adposition or subordinator."""
    sentence = np.arange(corpus.order.first[word], corpus.order.last[word] + 1)
    dependents = sentence[corpus.tree.governor[sentence] == word]
    markers = dependents[np.isin(corpus.udeprel.texts(dependents), ("case", "mark"))]
    return " + ".join([*(_lemma(corpus, marker) for marker in markers[:1]), str(corpus.upos[word])])

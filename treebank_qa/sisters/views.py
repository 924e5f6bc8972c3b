"""The ways of asking whether two treebanks treat the same thing alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from treebank_qa.corpus.layers import feature_values
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import Study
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


def views(study: Study, inventory: Inventory, lexical: bool) -> Iterator[View]:
    """Both treebanks get the same views in the same order."""
    relation = study.deprel.map(inventory.shared_relation)
    if lexical:
        yield from _words(study, inventory)
        yield from _neighbours(study, relation)
        yield from _attached_words(study, relation)
    yield from _constructions(study, relation, lexical)
    if not lexical:
        yield from _kinds_of_words(study, inventory, relation)


def _having(study: Study, *columns: str) -> Mask:
    present: Mask = np.logical_and.reduce([study.has[column] for column in columns])
    return present & ~study.excused


def _words(study: Study, inventory: Inventory) -> Iterator[View]:
    form, upos = study.lower, study.upos
    # A capital tells a name from a common word, except at the start of a sentence.
    capital = study.form.test(lambda text: text != text.lower()) & (study.position > 1)
    spelt, tagged = combined_hash(form.keys, capital), combined_hash(form.keys, upos.keys)

    def name(word: int) -> str:
        return str((study.form if capital[word] else form)[word])

    def tagged_name(word: int) -> str:
        return f"{form[word]} ({upos[word]})"

    # Dependents tell most true homographs apart, whose share is only a matter of genre.
    nominal = study.dependent(study.relation.among("det", "case", "amod")) >= 0
    yield View(
        "upos", "UPOS", _having(study, "form", "upos"), combined_hash(spelt, nominal), upos, name
    )
    if inventory.same_xpos:
        chosen = _having(study, "form", "xpos")
        yield View("xpos", "XPOS", chosen, tagged, study.xpos, name, family=upos, given="upos")
    chosen, key = _having(study, "form", "lemma"), combined_hash(spelt, upos.keys)
    unchanged = Marked(study.lemma.map(str.lower).keys == form.keys, "the form itself")
    yield View(
        "lemma",
        "lemma",
        chosen,
        key,
        study.lemma,
        name,
        marked=unchanged,
        family=upos,
        given="upos",
    )
    for title, tags in inventory.shared_features.items():
        chosen = _having(study, "form", "feats") & upos.among(*tags)
        value = study.feats.map(partial(_value, title))
        absent = Marked(value.among(_NONE), _NONE)
        yield View("feats", title, chosen, tagged, value, tagged_name, marked=absent, given="upos")


def _value(name: str, feats: str) -> str:
    return feature_values(feats).get(name, _NONE)


def _neighbours(study: Study, relation: Column) -> Iterator[View]:
    """Two words side by side: fixed expressions, names and the like."""
    following = np.minimum(study.words + 1, study.size - 1)
    plain = _having(study, "form", "deprel") & ~study.relation.among("punct")
    chosen = plain & plain[following] & (study.words < study.forest.last)
    count = len(relation.labels)
    labels = [f"{r} of the {head}" for head in ("second", "first") for r in relation.labels]
    heads, continues = study.governor, study.relation.among("fixed")
    fixed = continues[following] & (heads[following] == np.where(continues, heads, study.words))
    codes = np.select(
        [fixed, heads == following, heads[following] == study.words],
        [2 * count + 1, relation.codes, relation.codes[following] + count],
        2 * count,
    )
    yield View(
        "head",
        "structure",
        chosen,
        combined_hash(study.lower.keys, study.lower.keys[following]),
        Column.of([*labels, _APART, _FIXED]).take(codes),
        lambda word: f"{study.lower[word]} {study.lower[word + 1]}",
        following,
        Marked(fixed, _FIXED, "not fixed"),
    )


def _attached_words(study: Study, relation: Column) -> Iterator[View]:
    form, upos, heads = study.lower, study.upos, study.governor
    attached = _having(study, "form", "deprel") & (heads >= 0)
    governed = study.dependent(study.relation.among("case")) >= 0
    yield View(
        "deprel",
        "relation",
        # What a content word does depends on its sentence, not on the guidelines.
        attached & ~upos.among("NOUN", "PROPN", "VERB", "ADJ", "NUM"),
        combined_hash(form.keys, study.above(upos.keys), study.side, governed),
        relation,
        lambda word: f"{form[word]} {_side(study, word)} {upos[heads[word]]}",
        heads,
    )
    yield View(
        "deprel",
        "relation",
        attached & ~study.relation.among("punct"),
        combined_hash(study.above(study.stem), upos.keys, study.side, study.marker),
        relation,
        lambda word: f"{_phrase(study, word)} {_side(study, word)} {_lemma(study, heads[word])}",
        heads,
        given="upos",
    )


def _constructions(study: Study, relation: Column, lexical: bool) -> Iterator[View]:
    """Parts of speech in a configuration. Across languages, word order and words are left out."""
    upos, heads = study.upos, study.governor
    attached = _having(study, "upos", "deprel") & (heads >= 0)
    marker = study.dependent(study.relation.among("case", "mark"))

    def name(word: int) -> str:
        if lexical:
            return f"{_phrase(study, word)} {_side(study, word)} {upos[heads[word]]}"
        return f"{upos[word]}{' with a marker' * bool(marker[word] >= 0)} under {upos[heads[word]]}"

    setting = (study.side, study.marker) if lexical else (marker >= 0,)
    key = combined_hash(upos.keys, study.above(upos.keys), *setting)
    yield View("deprel", "relation", attached, key, relation, name, heads, given="upos")
    yield View(
        "upos",
        "UPOS",
        attached & _is_free(study),
        combined_hash(relation.keys, study.above(upos.keys)),
        upos,
        lambda word: f"{relation[word]} of {upos[heads[word]]}",
        heads,
        given="deprel",
    )
    sides = Column.of(["on the left", "nowhere", "on the right"]).take(study.side + 1)
    chosen, form = attached & upos.among("PUNCT") & study.has["form"], study.lower
    yield View("head", "head of punctuation", chosen, form.keys, sides, _named(form), heads)


def _kinds_of_words(study: Study, inventory: Inventory, relation: Column) -> Iterator[View]:
    """Across languages, features stand in for words: possessives, ordinals, negation."""
    upos, heads = study.upos, study.governor
    attached = _having(study, "upos", "deprel") & (heads >= 0) & _is_free(study)
    for title in _WORD_KINDS:
        if title in inventory.feature_names:
            value = study.feats.map(partial(_value, title))
            chosen = attached & ~value.among(_NONE)
            key = combined_hash(value.keys, study.above(upos.keys))

            def name(word: int, title: str = title, value: Column = value) -> str:
                return f"{title}={value[word]} under {upos[heads[word]]}"

            yield View("upos", "UPOS", chosen, key, upos, name, heads)
            yield View("deprel", "relation", chosen, key, relation, name, heads)


def _is_free(study: Study) -> Mask:
    """Which words a fixed expression or a name is made of says nothing of the guidelines."""
    return ~study.relation.among("fixed", "flat")


def _named(column: Column) -> Callable[[int], str]:
    return lambda word: str(column[word])


def _side(study: Study, word: int) -> str:
    return "before" if study.side[word] > 0 else "after"


def _lemma(study: Study, word: int) -> str:
    return str((study.lemma if study.has["lemma"][word] else study.lower)[word])


def _phrase(study: Study, word: int) -> str:
    """A word's tag, with its adposition or subordinator."""
    sentence = np.arange(study.forest.first[word], study.forest.last[word] + 1)
    dependents = sentence[study.governor[sentence] == word]
    markers = dependents[np.isin(study.relation[dependents], ("case", "mark"))]
    return " + ".join([*(_lemma(study, marker) for marker in markers[:1]), str(study.upos[word])])

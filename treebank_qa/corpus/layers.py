"""CoNLL-U's columns, and the one description of each layer that is judged."""

from collections.abc import Callable
from typing import NamedTuple

from treebank_qa.corpus.feats import BLANK as BLANK
from treebank_qa.corpus.feats import features_of, joined

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
FORMAT = "format"
"""The check that reports what is not CoNLL-U."""


class Layer(NamedTuple):
    """How the column of its name is read, compared, worded and written back."""

    is_number: bool = False
    """It is read as integers, not as text."""
    needs: str | None = None
    """A sentence has it only together with this layer."""
    blank_beside: str | None = None
    """In a sentence that has that layer, `_` is a value and not a gap."""
    has_tagset: bool = False
    """Its values are made of labels from a small set."""
    is_tagged: bool = False
    """The taggers and a dictionary predict it."""
    on_arc: bool = False
    """It is about a word and its head."""
    labels: Callable[[str], list[str]] = lambda value: [value]
    """The parts of a value that are compared one by one."""
    written: Callable[[str], str] = str
    """A typed value, as it goes into the file."""
    phrase: str = "is {}"
    """What follows the word in a message."""


LAYERS = {
    "upos": Layer(has_tagset=True, is_tagged=True),
    "xpos": Layer(has_tagset=True, is_tagged=True),
    "feats": Layer(
        blank_beside="upos",  # A sentence can rightly have no features: "Yes , please !"
        has_tagset=True,
        is_tagged=True,
        labels=features_of,
        written=lambda typed: joined(map(str.strip, features_of(typed))),
    ),
    "lemma": Layer(phrase="has the lemma {}"),
    "head": Layer(is_number=True, on_arc=True),
    "deprel": Layer(needs="head", has_tagset=True, on_arc=True),
}
TAG_LAYERS = tuple(name for name, layer in LAYERS.items() if layer.is_tagged)
TAGSET_LAYERS = tuple(name for name, layer in LAYERS.items() if layer.has_tagset)
ARC_LAYERS = tuple(name for name, layer in LAYERS.items() if layer.on_arc)

STORED_LAYERS = ("upos", "xpos", "feats", "lemma", "head", "deprel")
"""What digests, baselines and verdicts are made of, in this order. It must never change."""

# The labels of UD v2 that are common enough for the ranking to have a weight for each.
UNIVERSAL_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
UNIVERSAL_RELATIONS = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "compound", "conj",
    "cop", "csubj", "dep", "det", "discourse", "expl", "fixed", "flat", "iobj", "mark", "nmod",
    "nsubj", "nummod", "obj", "obl", "parataxis", "xcomp",
)  # fmt: skip

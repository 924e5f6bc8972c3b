"""What makes arcs comparable as variation nuclei (Boyd et al. 2008; de Marneffe et al. 2017)."""

from typing import NamedTuple

import numpy as np

from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.query import grew

KEY_COLUMNS = {"form": ("form",), "lemma": ("lemma",), "delex": ("upos", "feats")}
_EDGE = np.uint64(1)


class Arcs(NamedTuple):
    """Every basic arc but the roots'."""

    rows: Ints
    """The dependents."""
    pair: Keys
    """The two words' keys, unordered."""
    context: Keys
    """The lemma before the left word and the lemma after the right one."""
    label: Keys
    """The side that the head is on, and the whole DEPREL."""
    head_left: Mask


def arc_keys(word: Keys, lemma: Keys, deprel: Keys, governors: Ints, first: Mask) -> Arcs:
    """From any hashes of the cells. `governors` are rows or -1; `first` marks sentences' starts."""
    rows = np.flatnonzero(governors >= 0)
    heads = governors[rows]
    before = np.where(first, _EDGE, np.roll(lemma, 1))
    after = np.where(np.roll(first, -1), _EDGE, np.roll(lemma, -1))
    return Arcs(
        rows,
        combined_hash(np.minimum(word[rows], word[heads]), np.maximum(word[rows], word[heads])),
        combined_hash(before[np.minimum(rows, heads)], after[np.maximum(rows, heads)]),
        combined_hash(heads < rows, deprel[rows]),
        heads < rows,
    )


def pair_name(one: str, other: str) -> str:
    return " ~ ".join(sorted([one, other]))


def label_name(deprel: str, head_left: bool) -> str:
    return f"{deprel} (head on the {'left' if head_left else 'right'})"


def pair_request(one: dict[str, str], other: dict[str, str]) -> str:
    """The arcs, either way and however labelled, between words that are given by some columns."""
    return grew.request(*(grew.either_node(name, one, other) for name in "HX"), "e: H -> X")

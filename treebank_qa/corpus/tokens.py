"""Faults that leave a sentence's words usable: in its ranges, empty nodes and DEPS."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.structure import Fault, integers
from treebank_qa.hashing import Ints

_NUMBER = "(?:0|[1-9][0-9]{0,7})"
_EXTRA_ID = re.compile(rf"({_NUMBER})([-.])({_NUMBER})")
_ENHANCED_ARC = re.compile(rf"({_NUMBER}(?:\.{_NUMBER})?):[^\s:|][^\s|]*")
_BLANK_IN_A_RANGE = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
_BLANK_IN_AN_EMPTY_NODE = ("head", "deprel")


def faults(tokens: pd.DataFrame) -> Iterator[Fault]:
    """Of sentences whose words are numbered in order."""
    ids, sentence = integers(tokens["id"]), tokens["sentence"].to_numpy()
    lengths = np.bincount(sentence, ids >= 0).astype(int)
    words_before = np.cumsum(ids >= 0) - (np.cumsum(lengths) - lengths)[sentence]
    extras = np.flatnonzero(ids < 0)
    yield from _leading_zeros(tokens)
    yield from _misplaced(tokens, extras, words_before, lengths[sentence])
    yield from _annotated(tokens, extras)
    yield from _enhanced(tokens, extras, lengths[sentence])


def _leading_zeros(tokens: pd.DataFrame) -> Iterator[Fault]:
    for column in ("id", "head"):
        padded = [c for c in tokens[column].cat.categories if re.search("(?<![0-9])0[0-9]", c)]
        for row in np.flatnonzero(tokens[column].isin(padded)).tolist():
            yield row, column, f"{column.upper()} {tokens[column].iat[row]} has a leading zero"


def _misplaced(
    tokens: pd.DataFrame, extras: Ints, words_before: Ints, lengths: Ints
) -> Iterator[Fault]:
    sentences = tokens["sentence"].to_numpy()
    covered: dict[int, int] = {}
    empty_nodes: dict[tuple[int, int], int] = {}
    for row, name in zip(extras.tolist(), tokens["id"].iloc[extras].tolist(), strict=True):
        if not (parts := _EXTRA_ID.fullmatch(name)):
            yield row, "id", f"ID {name} is no number, range or empty node"
            continue
        first, last = int(parts[1]), int(parts[3])
        sentence, word = int(sentences[row]), int(words_before[row])
        if parts[2] == ".":
            nth = empty_nodes[sentence, word] = empty_nodes.get((sentence, word), 0) + 1
            if (first, last) != (word, nth):
                yield row, "empty-node", f"empty node {name} where {word}.{nth} should follow"
        elif last <= first:
            yield row, "range", f"the range {name} must run from a word to a later one"
        elif last > lengths[row]:
            yield row, "range", f"the range {name} in a sentence of {lengths[row]} words"
        elif first <= covered.get(sentence, 0):
            yield row, "range", f"the range {name} overlaps the one before it"
        elif first != word + 1 or words_before[min(row + 1, len(tokens) - 1)] != first:
            yield row, "range", f"the range {name} must stand directly before word {first}"
        else:
            covered[sentence] = last


def _annotated(tokens: pd.DataFrame, extras: Ints) -> Iterator[Fault]:
    is_range = np.array(["-" in name for name in tokens["id"].iloc[extras].tolist()], bool)
    for rows, kind, noun, columns in (
        (extras[is_range], "range", "a multiword token", _BLANK_IN_A_RANGE),
        (extras[~is_range], "empty-node", "an empty node", _BLANK_IN_AN_EMPTY_NODE),
    ):
        for column in columns:
            allowed = [BLANK, "Typo=Yes"] if column == "feats" else [BLANK]
            for row in rows[~tokens[column].iloc[rows].isin(allowed).to_numpy()].tolist():
                cell = tokens[column].iat[row]
                yield row, kind, f"{column.upper()} of {noun} must be _, not {cell}"


def _enhanced(tokens: pd.DataFrame, extras: Ints, lengths: Ints) -> Iterator[Fault]:
    cells, codes = tokens["deps"].cat.categories.tolist(), tokens["deps"].cat.codes.to_numpy()
    heads = [_enhanced_heads(cell) for cell in cells]
    # Few cells can be at fault: the malformed, those past the last word, those on empty nodes.
    reach = np.array([np.inf if h is None else max(map(_reach, h), default=0) for h in heads])
    sentences = tokens["sentence"].to_numpy()
    nodes = set(zip(sentences[extras].tolist(), tokens["id"].iloc[extras].tolist(), strict=True))
    for row in np.flatnonzero(reach[codes] > lengths).tolist():
        if (named := heads[codes[row]]) is None:
            yield row, "deps", f"DEPS {cells[codes[row]]} is not a list like 2:nsubj|4:obj"
            continue
        for head in named:
            if _reach(head) > lengths[row] and (sentences[row], head) not in nodes:
                yield row, "deps", f"DEPS names the head {head}, which the sentence lacks"


def _enhanced_heads(deps: str) -> list[str] | None:
    arcs = [_ENHANCED_ARC.fullmatch(arc) for arc in deps.split("|") if deps != BLANK]
    return [arc[1] for arc in arcs if arc] if all(arcs) else None


def _reach(head: str) -> float:
    return np.inf if "." in head else int(head)

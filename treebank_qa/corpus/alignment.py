"""Which earlier word each word is, also where the text was corrected, split or joined."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
import pandas as pd

from treebank_qa.hashing import Ints, combined_hash

_MOST_BIGRAM_USES = 8
"""A commoner bigram says nothing about which sentence is which."""
_LEAST_SHARED = 0.4


@dataclass(frozen=True)
class Text:
    """A treebank's words as numbers that are equal where the forms are."""

    forms: Ints
    lengths: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    @cached_property
    def sentence(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def rows(self, sentence: int) -> Ints:
        return np.arange(self.starts[sentence], self.starts[sentence] + self.lengths[sentence])


def align_words(before: Text, now: Text, former: Ints) -> Ints:
    """Per present word, its earlier row or -1. `former` pairs the sentences that are known."""
    in_step = (former >= 0) & (before.lengths[former] == now.lengths)
    shift = (before.starts[former] - now.starts)[now.sentence]
    former_row = np.where(in_step[now.sentence], np.arange(len(now.forms)) + shift, -1)
    retokenised = [(int(former[n]), int(n)) for n in np.flatnonzero((former >= 0) & ~in_step)]
    unpaired = np.setdiff1d(np.arange(len(before.lengths)), former), np.flatnonzero(former < 0)
    taken = np.zeros(len(before.forms), bool)
    for old, new in (*retokenised, *_overlapping(before, now, *unpaired)):
        old_rows, rows = before.rows(old), now.rows(new)
        old_rows, rows = old_rows[~taken[old_rows]], rows[former_row[rows] < 0]
        matcher = SequenceMatcher(None, before.forms[old_rows].tolist(), now.forms[rows].tolist())
        for _, old_start, old_end, start, end in matcher.get_opcodes():
            if old_end - old_start == end - start:
                former_row[rows[start:end]] = old_rows[old_start:old_end]
                taken[old_rows[old_start:old_end]] = True
    return former_row


def _overlapping(before: Text, now: Text, old: Ints, new: Ints) -> list[tuple[int, int]]:
    """Pairs of these sentences of which one is largely in the other, the closest first."""
    if not (len(old) and len(new)):
        return []
    sides = _rare_bigrams(before, old), _rare_bigrams(now, new)
    shared = sides[0].merge(sides[1], on="bigram", suffixes=("_old", "_new"))
    pairs = shared.groupby(["sentence_old", "sentence_new"]).agg(
        shared=("bigram", "size"), old=("size_old", "first"), new=("size_new", "first")
    )
    least = np.maximum(2, _LEAST_SHARED * pairs[["old", "new"]].min(axis=1))
    close = pairs[pairs["shared"] >= least].sort_values("shared", ascending=False, kind="stable")
    return list(close.index)


def _rare_bigrams(text: Text, sentences: Ints) -> pd.DataFrame:
    rows = np.flatnonzero(np.isin(text.sentence, sentences))
    sentence, forms = text.sentence[rows], text.forms[rows]
    previous = np.where(rows == text.starts[sentence], 0, np.roll(forms, 1))
    table = pd.DataFrame(
        {"sentence": sentence, "bigram": combined_hash(previous, forms)}
    ).drop_duplicates()
    table = table[table.groupby("bigram")["sentence"].transform("size") <= _MOST_BIGRAM_USES]
    return table.assign(size=table.groupby("sentence")["bigram"].transform("size"))

"""How the sentences of a treebank relate to those of an earlier state."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import STORED_LAYERS
from treebank_qa.hashing import Ints, combined_hash

Key = tuple[str, ...]

SAME_WORDS: list[Key] = [
    ("annotation",),
    # Of a sentence's copies, those go together that differ least.
    *(("text", *(other for other in STORED_LAYERS if other != layer)) for layer in STORED_LAYERS),
    ("text", "head", "deprel"),
    ("text", "upos", "feats"),
    ("text",),
]


def pair_sentences(before: pd.DataFrame, now: pd.DataFrame, keys: Sequence[Key]) -> Ints:
    """Per present sentence, its earlier version, or -1.

    Both tables have a row of digests per sentence. Sentences are paired by the first of the
    `keys` that they share, so files and their order do not matter.
    """
    former = np.full(len(now), -1)
    before, now = (table.sort_values("annotation", kind="stable") for table in (before, now))
    for key in keys:
        if before.empty or now.empty:
            break
        found = _numbered(before, key).get_indexer(_numbered(now, key))
        former[now.index[found >= 0]] = before.index[found[found >= 0]]
        before, now = before.drop(before.index[found[found >= 0]]), now[found < 0]
    return former


def edited_sentences(before: pd.DataFrame, now: pd.DataFrame) -> Ints:
    """Per present sentence: the earlier one with its words and other annotation, or -1."""
    former = pair_sentences(before, now, SAME_WORDS)
    return np.where(before["annotation"].to_numpy()[former] != now["annotation"], former, -1)


def _numbered(table: pd.DataFrame, key: Key) -> pd.Index:
    """The key as one number, which tells its first use from its second."""
    joined = combined_hash(*(table[name].to_numpy() for name in key))
    return pd.Index(combined_hash(joined, pd.Series(joined).groupby(joined).cumcount().to_numpy()))

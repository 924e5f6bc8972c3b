"""Which changed values are one change: those that changed alike, and what moved with them."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.gate import thresholds
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.precedents import respelling
from treebank_qa.hashing import Ints

_LEAST_OF_THE_CHANGE = 0.25
"""Fewer like words than this share of a change are alike by chance, unless they are many."""
_OF_THE_SMALLER, _OF_THE_LARGER = 0.5, 0.3


def is_large(words: int, comparison: Comparison) -> bool:
    share = thresholds.LARGE_SHARE * len(comparison.earlier.words)
    return words >= max(thresholds.LIKE_WORDS, min(thresholds.LARGE_WORDS, share))


def like_changes(
    comparison: Comparison, values: pd.DataFrame, gone: set[str]
) -> list[pd.DataFrame]:
    """Groups of `values`, each led by its largest part. `gone` names the features that vanished."""
    kind = _kinds(comparison, values)
    size = kind.map(kind.value_counts())
    large = size.isin([n for n in size.unique() if is_large(n, comparison)])
    large |= values["feature"].isin(gone)
    others = values.loc[~values["row"].isin(values.loc[large, "row"]), "row"].nunique()
    chosen = large | (size >= max(thresholds.LIKE_WORDS, _LEAST_OF_THE_CHANGE * others))
    parts = [part for _, part in values[chosen].groupby(kind[chosen])]
    groups: list[list[pd.DataFrame]] = []
    reaches: list[int] = []
    owner = np.full(len(comparison.former_row), -1)
    for part in sorted(parts, key=len, reverse=True):
        words = _reach(comparison, part)
        owners = np.bincount(owner[words] + 1, minlength=len(groups) + 2)[1:]
        best = int(owners.argmax())
        # A new form brings a new lemma, and a word that gets its annotation gets all of it.
        implied = groups and (
            groups[best][0]["column"].iat[0] == "form"
            or (part["adds"].all() and groups[best][0]["adds"].all())
        )
        least = 0 if implied or not groups else _OF_THE_LARGER * reaches[best]
        if owners[best] >= max(_OF_THE_SMALLER * len(words), least):
            groups[best].append(part)
        else:
            owner[words[owner[words] < 0]] = len(groups)
            groups.append([part])
            reaches.append(len(words))
    rest = values[~chosen]
    joined = []
    for group in map(pd.concat, groups):
        along = _moved_along(comparison, group, rest)
        joined.append(pd.concat([group, rest[along]]))
        rest = rest[~along]
    return joined


def _kinds(comparison: Comparison, values: pd.DataFrame) -> "pd.Series[int]":
    """A number that is equal for values that changed alike."""
    column, rows = values["column"].to_numpy(), values["row"].to_numpy()
    old, new = values["old"].to_numpy().copy(), values["new"].to_numpy().copy()
    old[new == BLANK] = ""
    new[(old == BLANK) & (column != "head")] = ""
    heads, forms, lemmas = (column == name for name in ("head", "form", "lemma"))
    moved = heads & (old != BLANK) & (new != BLANK)
    old[moved], new[moved] = (
        comparison.earlier.texts("deprel", values["former_row"].to_numpy()[moved]),
        "",
    )
    new[heads & (old == BLANK)] = ""
    old[forms] = new[forms] = ""
    copied = lemmas & (new == comparison.treebank.texts("form", rows))
    respelt = lemmas & (old != "") & (new != "")
    old[respelt], new[respelt] = list(map(respelling, old[respelt], new[respelt])), ""
    old[copied], new[copied] = "", "the form"
    kinds = values[["column", "feature"]].assign(old=old, new=new)
    return kinds.groupby(list(kinds)).ngroup()


def _reach(comparison: Comparison, values: pd.DataFrame) -> Ints:
    """The words, and the new heads of those that moved."""
    rows = values["row"].to_numpy()
    heads = comparison.treebank.governors[rows[values["column"] == "head"]]
    return np.union1d(rows, heads[heads >= 0])


def _moved_along(
    comparison: Comparison, group: pd.DataFrame, rest: pd.DataFrame
) -> "pd.Series[bool]":
    """The other values that changed on many of the group's words, as FEATS does with UPOS."""
    near = rest["row"].isin(group["row"])
    if (group["column"] == "head").any():
        reach = _reach(comparison, group)
        rehung = np.isin(comparison.treebank.governors[rest["row"]], group["row"])
        near |= rest["column"].isin(["head", "deprel"]) & (rest["row"].isin(reach) | rehung)
    words = rest["row"].where(near).groupby(rest["column"]).transform("nunique")
    return near & (words >= _OF_THE_LARGER * group["row"].nunique())

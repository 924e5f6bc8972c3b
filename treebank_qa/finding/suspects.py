"""From findings to the suspects that reports list: their order, and each word once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.finding.table import RULE
from treebank_qa.hashing import Ints

Suspect = dict[str, Any]
"""A row of the findings, with the `_KEPT` columns."""

_KEPT = (
    "check", "kind", "status", "file", "line", "sent_id", "layer",
    "probability", "pattern", "message", "row", "content", "key",
)  # fmt: skip


def gravest(findings: pd.DataFrame, statuses: Sequence[str]) -> Ints:
    """Positions, status by status: every rule finding, and each word's likeliest other one."""
    status, rank = findings["status"].to_numpy(), np.full(len(findings), -1)
    for number, name in enumerate(statuses):
        rank[status == name] = number
    chosen = np.flatnonzero(rank >= 0)
    kind, rows, probability, former, example = (
        findings[name].to_numpy()[chosen]
        for name in ("kind", "row", "probability", "former", "example")
    )
    rule, rank = kind == RULE, rank[chosen]
    # An edit's own finding shows the old value, and one with a counter-example its evidence.
    order = np.lexsort((example < 0, -probability, pd.isna(former) | (rank > 0), ~rule, rank))
    word = np.where(rule | (rows < 0), -1 - chosen, rows)[order]
    return chosen[order[np.sort(np.unique(word, return_index=True)[1])]]


def varied(findings: pd.DataFrame, positions: Ints) -> Ints:
    """The first of each kind, then the second of each, so that none fills a short list."""
    kind, check, pattern = (findings[n].to_numpy()[positions] for n in ("kind", "check", "pattern"))
    kinds = pd.factorize(np.where(kind == RULE, check, pattern))[0]
    return positions[np.argsort(pd.Series(kinds).groupby(kinds).cumcount(), kind="stable")]


def pattern_numbers(findings: pd.DataFrame) -> Ints:
    """A number from 0 for each pair of a check and a pattern."""
    checks, names = pd.factorize(findings["check"])
    patterns = pd.factorize(findings["pattern"], use_na_sentinel=False)[0]
    return pd.factorize(patterns * len(names) + checks)[0]


def weightiest_first(findings: pd.DataFrame, patterns: Ints) -> Ints:
    """The likeliest findings first; of a cell's, the one that tells a reader most."""
    probability = findings["probability"].to_numpy()
    # Words that are wrong in one way then gather under a pattern that is both large and sure.
    promise = (np.bincount(patterns, probability**2) / np.sqrt(np.bincount(patterns)))[patterns]
    bare = findings["example"].to_numpy() < 0, findings["suggestion"].isna().to_numpy()
    return np.lexsort((-promise, *bare, -probability))


def listed(findings: pd.DataFrame, positions: Ints) -> list[Suspect]:
    columns = (findings[name].to_numpy()[positions].tolist() for name in _KEPT)
    # Pandas spells a missing text as NaN, the one value that differs from itself.
    return [
        {name: cell if cell == cell else None for name, cell in zip(_KEPT, row, strict=True)}
        for row in zip(*columns, strict=True)
    ]

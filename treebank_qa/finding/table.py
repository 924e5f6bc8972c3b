"""The table that every check reports in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import COLUMNS, FORMAT
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.hashing import Ints

RULE, STATISTICAL = "rule", "statistical"

FINDING_COLUMNS: dict[str, tuple[str | type, object]] = {
    "check": (object, None),
    "kind": (object, STATISTICAL),
    "file": (object, None),
    "line": ("int64", 1),
    "sent_id": (object, None),
    "word": ("Int64", None),
    "form": (object, None),
    "layer": (object, None),
    "value": (object, None),
    "suggestion": (object, None),
    "probability": ("float64", 1.0),
    # False where no corrections judge this kind of finding, so that the weights are borrowed.
    "calibrated": (bool, True),
    "pattern": (object, None),
    "message": (object, None),
    # A Grew request that finds the pattern's cases.
    "query": (object, None),
    # For an edit: the earlier value.
    "former": (object, None),
    # Rows of `Treebank.words`, or -1: the word, a second word that the finding is about, and
    # the two words that answer to them in a counter-example.
    "row": ("int64", -1),
    "other": ("int64", -1),
    "example": ("int64", -1),
    "example_other": ("int64", -1),
    # A counter-example in another treebank.
    "elsewhere": (object, None),
    # For a rule finding: what identifies it across states, free of file names and lines.
    "content": (object, None),
    # What else identifies it, if `content` or `pattern` holds a name that may be changed.
    "identity": (object, None),
}
"""Each column's type and default."""


@dataclass(frozen=True)
class Finding:
    """What a rule check reports. The sentence and word are looked up from the line."""

    file: str
    line: int
    message: str
    layer: str | None = None
    suggestion: str | None = None
    pattern: str | None = None
    probability: float = 1.0
    content: str | None = None
    identity: str | None = None


def finding_table(length: int = 0, **columns: object) -> pd.DataFrame:
    table: dict[str, Any] = {}
    for name, (dtype, default) in FINDING_COLUMNS.items():
        table[name] = np.empty(length, object if dtype == "Int64" else dtype)
        table[name][:] = default if columns.get(name) is None else columns[name]
    table["word"] = pd.array(table["word"], "Int64")
    # Stated, or pandas would take text for its string type, in which None is not None.
    series = {
        name: pd.Series(cells, dtype=cells.dtype, copy=False) for name, cells in table.items()
    }
    return pd.DataFrame(series, copy=False)


NO_FINDINGS = finding_table()


def word_findings(
    treebank: Treebank, check: str, layer: str, rows: Ints, **columns: object
) -> pd.DataFrame:
    """Findings on one layer of some words, with their places and values filled in."""
    sentences = treebank.numbers("sentence")[rows]
    return finding_table(
        len(rows),
        check=check,
        file=treebank.texts("file", rows),
        line=treebank.numbers("line")[rows],
        sent_id=treebank.sentences["sent_id"].to_numpy()[sentences],
        word=treebank.numbers("id")[rows],
        form=treebank.texts("form", rows),
        layer=layer,
        value=treebank.texts(layer, rows),
        row=rows,
        **columns,
    )


def rule_findings(treebank: Treebank, check: str, found: Iterable[Finding]) -> pd.DataFrame:
    if not (listed := list(found)):
        return NO_FINDINGS.copy(deep=False)
    given = {name: [getattr(f, name) for f in listed] for name in Finding.__dataclass_fields__}
    given["pattern"] = [finding.pattern or check for finding in listed]
    table = finding_table(len(listed), check=check, kind=RULE, **given)
    table["row"] = rows_of(treebank, table)
    on_word = table["row"] >= 0
    rows = table["row"].to_numpy()
    table.loc[on_word, "word"] = treebank.numbers("id")[rows[on_word]]
    table.loc[on_word, "form"] = treebank.texts("form", rows[on_word])
    for layer in set(COLUMNS).intersection(table["layer"]):
        chosen = on_word & (table["layer"] == layer)
        table.loc[chosen, "value"] = treebank.texts(layer, rows[chosen])
    sent_ids = np.append(treebank.sentences["sent_id"].to_numpy(), np.array([None]))
    table["sent_id"] = pd.Series(sent_ids[sentences_of(treebank, table)], dtype=object)
    return table


def damage_findings(treebank: Treebank) -> pd.DataFrame:
    damage = treebank.damage
    found = (
        Finding(d.file, d.line, d.cause, pattern=d.kind, content=d.content, identity=d.identity)
        for d in damage
    )
    sent_ids = pd.Series([d.sent_id for d in damage], dtype=object)
    return rule_findings(treebank, FORMAT, found).assign(sent_id=sent_ids)


def rows_of(treebank: Treebank, findings: pd.DataFrame) -> Ints:
    """The word on each finding's line, or -1."""
    if findings.empty:
        return np.zeros(0, np.int64)
    places = pd.Index(_positions(treebank, treebank.words))
    return places.get_indexer(pd.Index(_positions(treebank, findings)))


def sentences_of(treebank: Treebank, findings: pd.DataFrame) -> Ints:
    """The sentence that holds each finding's line; -1 outside the sound sentences."""
    if findings.empty:
        return np.zeros(0, np.int64)
    sentences, extras = treebank.sentences, treebank.extras
    first, here = _positions(treebank, sentences), _positions(treebank, findings)
    last_word = treebank.starts + sentences["length"].to_numpy() - 1
    last = first - sentences["line"].to_numpy() + treebank.numbers("line")[last_word]
    np.maximum.at(last, extras["sentence"].to_numpy(), _positions(treebank, extras))
    order = np.argsort(first)
    found = order[np.maximum(np.searchsorted(first[order], here, "right") - 1, 0)]
    return np.where((first[found] <= here) & (here <= last[found]), found, -1)


def _positions(treebank: Treebank, table: pd.DataFrame) -> Ints:
    """Each row's file and line as one number."""
    codes, names = pd.factorize(table["file"].array, use_na_sentinel=False)
    numbers = {file: number for number, file in enumerate(treebank.source.files)}
    files = np.array([numbers.get(name, -1) for name in names], np.int64)[codes]
    return np.asarray((files << 32) + table["line"].to_numpy(np.int64))


def pool(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Findings of several checks in one table, the likeliest errors first."""
    if not (filled := [table for table in tables if len(table)]):
        return (tables[0] if tables else NO_FINDINGS).copy(deep=False)
    pooled = pd.concat(filled) if len(filled) > 1 else filled[0]
    layer, check, file = (
        pd.factorize(pooled[name].to_numpy(), sort=True)[0].astype(np.uint32)  # None comes last.
        for name in ("layer", "check", "file")
    )
    line, probability = pooled["line"].to_numpy(), pooled["probability"].to_numpy()
    order = np.lexsort((layer, check, line, file, -probability))
    return pooled.take(order).reset_index(drop=True)

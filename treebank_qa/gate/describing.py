"""Changed values in a line: how many, of which words, from what to what."""

import pandas as pd

from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.mass_change import listing
from treebank_qa.gate.reference import UNKNOWN

_NEARLY_ALL = 0.9


def describe(comparison: Comparison, values: pd.DataFrame) -> str:
    by_column = dict(list(values.groupby("column", sort=False)))
    main, *others = sorted(by_column, key=lambda name: -by_column[name]["row"].nunique())
    leading = by_column[main]
    words = leading["row"].nunique()
    along = f", with {listing((str(name).upper() for name in others), 6)}" if others else ""
    what = f"{str(main).upper()}{_whose(comparison, leading)}{_how(comparison, leading)}"
    return f"{words:,} × {what}{along}"


def describe_scattered(values: pd.DataFrame) -> str:
    words = values.groupby("column")["row"].nunique().sort_values(ascending=False, kind="stable")
    if len(words) == 1:
        new = _common(values["new"]) if words.index[0] not in ("head", "feats") else ""
        return f"{words.iat[0]:,} × {str(words.index[0]).upper()}: " + (
            f"… → {spell('', new)}" if new else "in various ways"
        )
    columns = ", ".join(f"{count:,} × {str(name).upper()}" for name, count in words.items())
    return f"{values['row'].nunique():,} words changed in various ways ({columns})"


def spell(feature: str, value: str) -> str:
    if value.startswith(UNKNOWN):
        return "?"
    return f"{feature}={value}" if feature and value != "_" else value


def _whose(comparison: Comparison, values: pd.DataFrame) -> str:
    column, rows = values["column"].iat[0], values["row"].to_numpy()
    if column == "form":
        return ""
    if form := _common(pd.Series(comparison.treebank.texts("form", rows)).str.lower()):
        return f" of “{form}”"
    kind = {"head": "deprel", "upos": None, "deprel": None}.get(column, "upos")
    label = kind and _common(pd.Series(comparison.treebank.texts(kind, rows)))
    return f" of {label}" if label else ""


def _how(comparison: Comparison, values: pd.DataFrame) -> str:
    column, forms = (
        values["column"].iat[0],
        comparison.treebank.texts("form", values["row"].to_numpy()),
    )
    if column == "head":
        return ""
    if column == "lemma" and not _common(values["new"]) and (values["new"] == forms).all():
        return ": … → the form"
    ways = []
    for feature, changed in values.groupby("feature", sort=False):
        old, new = _common(changed["old"]), _common(changed["new"])
        if feature and "_" in (old, new):
            name = spell(str(feature), new if old == "_" else old) if old and new else str(feature)
            ways.append(f"{name} {'added' if old == '_' else 'removed'}")
        elif old or new:
            ways.append(" → ".join(spell(str(feature), value or "…") for value in (old, new)))
        else:
            old, new = (spell(str(feature), changed[side].iat[0]) for side in ("old", "new"))
            ways.append(f"{old} → {new} and others")
    return f": {listing(ways)}"


def _common(labels: "pd.Series[str]") -> str:
    counts = labels.value_counts()
    return str(counts.index[0]) if counts.iloc[0] >= _NEARLY_ALL * len(labels) else ""

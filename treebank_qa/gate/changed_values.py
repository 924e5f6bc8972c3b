"""The table of the values that a change replaced, a feature at a time."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.feats import feature_values
from treebank_qa.corpus.layers import BLANK, LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.comparison import Comparison
from treebank_qa.hashing import Ints
from treebank_qa.state.keys import content_keys, hashed

JUDGED_COLUMNS = ("form", *LAYERS)


def changed_values(comparison: Comparison, columns: tuple[str, ...]) -> pd.DataFrame:
    """Each has its `row`, `former_row`, `column`, `feature` (or ""), `old`, `new` and `key`."""
    tables = []
    for column in columns:
        rows = np.flatnonzero(comparison.changed(column))
        former_rows = comparison.former_row[rows]
        texts = {
            "column": column,
            "feature": "",
            "old": comparison.earlier.texts(column, former_rows),
            "new": comparison.treebank.texts(column, rows),
        }
        table = pd.DataFrame(texts, dtype=object).assign(row=rows, former_row=former_rows)
        tables.append(_by_feature(table) if column == "feats" else table)
    values = pd.concat(tables, ignore_index=True)
    return values.assign(key=value_keys(comparison.treebank, values))


def value_keys(treebank: Treebank, values: pd.DataFrame) -> Ints:
    """Names "this word of this sentence has this value", wherever the sentence moves."""
    rows = values["row"].to_numpy()
    return content_keys(
        treebank.digests["text"].to_numpy()[treebank.numbers("sentence")[rows]],
        treebank.numbers("id")[rows],
        *(hashed(values[name]) for name in ("column", "feature", "new")),
    )


def _by_feature(bundles: pd.DataFrame) -> pd.DataFrame:
    differences = []
    for old, new in bundles[["old", "new"]].drop_duplicates().to_numpy():
        then, now = feature_values(old), feature_values(new)
        for name in sorted(then.keys() | now.keys()):
            if then.get(name) != now.get(name):
                differences.append((old, new, name, then.get(name, BLANK), now.get(name, BLANK)))
    table = pd.DataFrame(differences, columns=["old", "new", "feature", "was", "is"], dtype=object)
    table = bundles.drop(columns="feature").merge(table).drop(columns=["old", "new"])
    return table.rename(columns={"was": "old", "is": "new"})

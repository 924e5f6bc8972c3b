"""What words carry besides their layers, by name, so that its loss can be seen."""

import re

import numpy as np
import pandas as pd

from treebank_qa.corpus.feats import features_of
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.hashing import Ints

MISC_PREFIX = "MISC "

_BEYOND_A_TREE = re.compile(r"\||^\d+\.|:ref$")
_STANDARD_COMMENT = re.compile(
    r"^#\s*(sent_id|text(?:_\w+)?|translit|parallel_id|newdoc|newpar)\b", re.MULTILINE
)


def contents(treebank: Treebank) -> pd.DataFrame:
    """A `row` and a `name` for each thing. What a token or a sentence has is on its first word."""
    tokens, extras = treebank.multiword_tokens, treebank.extras
    empty_nodes = extras.loc[extras.index.difference(tokens.index), "sentence"].to_numpy(int)
    rows_by_name = {
        "multiword tokens": tokens["first"].to_numpy(),
        "empty nodes": treebank.starts[empty_nodes],
        "enhanced relations": _enhanced(treebank),
    }
    for column in treebank.words.columns.difference(["sentence", "file", "line", *COLUMNS]):
        rows_by_name[f"column {column.upper()}"] = np.flatnonzero(~treebank.blank(column))
    tables = [pd.DataFrame({"row": rows, "name": name}) for name, rows in rows_by_name.items()]
    rows = np.flatnonzero(~treebank.blank("misc"))
    misc = pd.Series([*treebank.texts("misc", rows), *tokens["misc"]], [*rows, *tokens["first"]])
    names = {cell: _misc_names(cell) for cell in misc.unique()}
    comments = [_comment_names(text) for text in treebank.sentences["comments"].tolist()]
    for listed in (misc.map(names), pd.Series(comments, treebank.starts)):
        named = listed.explode().dropna()
        tables.append(pd.DataFrame({"row": named.index.to_numpy(int), "name": named.to_numpy()}))
    return pd.concat(tables).astype({"name": object}).drop_duplicates(ignore_index=True)


def _misc_names(misc: str) -> list[str]:
    items = [item.partition("=") for item in features_of(misc)]
    return [MISC_PREFIX + name if sign else "MISC" for name, sign, _ in items]


def _comment_names(comments: str) -> list[str]:
    return [f"# {name}" for name in _STANDARD_COMMENT.findall(comments)]


def _enhanced(treebank: Treebank) -> Ints:
    """The words whose DEPS has what no basic tree can."""
    cells = treebank.words["deps"].cat.categories.tolist()
    enhanced = np.array([bool(_BEYOND_A_TREE.search(deps)) for deps in cells])
    return np.flatnonzero(enhanced[treebank.numbers("deps")])

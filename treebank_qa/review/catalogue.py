"""The findings as reviewers meet them: patterns, and each pattern's trees by label."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.suspects import pattern_numbers, weightiest_first
from treebank_qa.hashing import Ints, Keys, combined_hash, hash_texts
from treebank_qa.state.words import Word, unchanged_rows

TREES_DRAWN_PER_LABEL = 10  # As de Marneffe et al. limit them.
ORDERS = {
    "probability": ("probability", False),
    "size": ("size", False),
    "name": ("name", True),
    "random": ("lot", True),
}
"""The column to sort patterns by, and whether it ascends."""

_KEPT = ["check", "pattern", "query", "layer", "value", "suggestion", "probability", "message"]
_KEPT += ["row", "other", "example", "example_other", "elsewhere"]


@dataclass(frozen=True)
class Pattern:
    key: str
    check: str
    name: str
    query: str | None
    trees: pd.DataFrame
    """A row per word, the most suspect label first: `row`, `other`, `layer`, `label`, `flagged`,
    `probability`, and whether it is `drawn` for measuring precision."""


class Catalogue:
    def __init__(
        self, treebank: Treebank, findings: pd.DataFrame, nuclei: Mapping[str, Keys], seed: int
    ) -> None:
        """`nuclei` are as in `Analysis`."""
        self.treebank, self.seed = treebank, seed
        on_words = findings.loc[findings["row"] >= 0, _KEPT]
        on_words = on_words.assign(pattern=on_words["pattern"].fillna(on_words["check"]))
        numbers = pattern_numbers(on_words)
        order = weightiest_first(on_words, numbers)
        self.findings = on_words.assign(number=numbers).iloc[order].reset_index(drop=True)
        self._identities = combined_hash(
            treebank.digests["text"].to_numpy()[treebank.numbers("sentence")],
            treebank.numbers("id"),
            *map(treebank.keys, STORED_LAYERS),
        )
        # Copies of a sentence are judged once, at the first of them.
        _, firsts, copy_of = np.unique(self._identities, return_index=True, return_inverse=True)
        self._originals = firsts[copy_of]
        self.patterns = _pattern_table(self.findings, seed)
        self._keys = self.patterns.index.to_numpy()[self.findings["number"].to_numpy()]
        self._members = self.findings.groupby(self._keys).indices
        is_first = ~pd.Index(self._originals[self.findings["row"]]).duplicated()
        self.suspects = self.findings.loc[is_first, ["row", "other", "layer", "probability"]]
        """Each word once, the likeliest error first."""
        self.patterns["leads"] = self.patterns.index.isin(self._keys[is_first])
        self._orders = {
            order: self.patterns.sort_values(column, ascending=ascending, kind="stable")
            for order, (column, ascending) in ORDERS.items()
        }
        self._nuclei = nuclei
        self._rows: dict[Word, list[int]] = {}
        self.pattern = cache(self._pattern)

    def listed(self, order: str, check: str = "", search: str = "") -> pd.DataFrame:
        """Of all checks together, it leaves out patterns whose words all show better in others."""
        patterns = self._orders[order]
        if check:
            patterns = patterns[patterns["check"] == check]
        elif not search:
            patterns = patterns[patterns["leads"]]
        if search:
            patterns = patterns[patterns["name"].str.contains(search.casefold(), regex=False)]
        return patterns

    def findings_on(self, rows: Ints) -> pd.DataFrame:
        """Every finding on some words, whatever its pattern, with the pattern's `key`."""
        chosen = np.isin(self.findings["row"].to_numpy(), rows)
        return self.findings[chosen].assign(key=self._keys[chosen])

    def rows_of(self, words: Collection[Word]) -> dict[Word, int]:
        """Where each word first stands; one whose annotation has changed is left out."""
        if unseen := [word for word in words if word not in self._rows]:
            self._rows |= unchanged_rows(self.treebank, unseen)
        return {word: self._rows[word][0] for word in words if self._rows[word]}

    def count_among(self, keys: Iterable[str], rows: Iterable[int]) -> list[int]:
        """For each pattern, how many of its flagged words are these or copies of them."""
        chosen = np.zeros(len(self._originals), bool)
        chosen[list(rows)] = True
        flagged = self.findings["row"].to_numpy()
        members = (np.unique(flagged[self._members[key]]) for key in keys)
        return [int(chosen[self._originals[own]].sum()) for own in members]

    def copies(self, rows: Ints) -> list[Ints]:
        """For each word, the rows that one verdict on it speaks for."""
        wanted = self._originals[rows]
        alike = np.flatnonzero(np.isin(self._originals, wanted))
        return [alike[self._originals[alike] == original] for original in wanted]

    def _pattern(self, key: str) -> Pattern:
        found = self.findings.iloc[self._members[key]]
        first = found.iloc[0]
        suspects = found[["row", "other", "layer", "probability"]].assign(flagged=True)
        peers = self._peers(found).assign(probability=0.0, flagged=False)
        trees = pd.concat([suspects, peers], ignore_index=True)
        trees = trees[~pd.Index(self._originals[trees["row"]]).duplicated()]
        identities = self._identities[trees["row"]]
        lots = combined_hash(identities, hash_texts([str(self.seed)]).repeat(len(trees)))
        trees = trees.assign(label=_labels(self.treebank, trees), lot=lots).sort_values("lot")
        by_label = trees.groupby("label")
        trees = trees.assign(
            drawn=by_label.cumcount() < TREES_DRAWN_PER_LABEL,
            highest=by_label["probability"].transform("max"),
        ).sort_values(["highest", "label", "probability"], ascending=[False, True, False])
        query = next(iter(found["query"].dropna()), None)
        return Pattern(key, first["check"], first["pattern"], query, trees.reset_index(drop=True))

    def _peers(self, found: pd.DataFrame) -> pd.DataFrame:
        """The words that a pattern's suspects were compared with."""
        if (nuclei := self._nuclei.get(found["check"].iat[0])) is not None:
            rows = np.flatnonzero(np.isin(nuclei, nuclei[found["row"]]) & (nuclei > 0))
            heads = self.treebank.governors[rows]
            return pd.DataFrame({"row": rows, "other": heads, "layer": found["layer"].iat[0]})
        examples = found[(found["example"] >= 0) & found["elsewhere"].isna()]
        return examples[["layer"]].assign(row=examples["example"], other=examples["example_other"])


def _pattern_table(findings: pd.DataFrame, seed: int) -> pd.DataFrame:
    """By `number`, indexed by a key that stays the same from one start to the next."""
    patterns = (
        findings.drop_duplicates(["number", "row"])
        .groupby("number")
        .agg(
            check=("check", "first"),
            pattern=("pattern", "first"),
            probability=("probability", "max"),
            errors=("probability", "sum"),
            size=("row", "size"),
        )
    )
    names = [f"{check}\t{name}" for check, name in patterns[["check", "pattern"]].to_numpy()]
    return patterns.assign(
        name=[name.casefold() for name in patterns["pattern"]],
        lot=hash_texts(f"{seed}\t{name}" for name in names),
    ).set_axis([f"{key:016x}" for key in hash_texts(names).tolist()])


def _labels(treebank: Treebank, trees: pd.DataFrame) -> NDArray[Any]:
    """What each tree says on the layer in question. An arc's label includes its direction."""
    rows = trees["row"].to_numpy()
    governors = treebank.governors[rows]
    side = np.where(governors < rows, "before", "after").astype(object)
    labels = np.full(len(rows), "", object)
    layers = set(trees["layer"])
    for layer in layers:
        values = treebank.texts(layer, rows)
        if layer == "head" or (layer == "deprel" and "head" in layers):
            attached = treebank.texts("deprel", rows) + " of " + treebank.texts("upos", governors)
            values = np.where(governors < 0, "root", attached + " " + side + " it")
        elif layer == "deprel":
            values = np.where(governors < 0, values, values + ", governor " + side + " it")
        labels = np.where(trees["layer"] == layer, values, labels)
    return labels

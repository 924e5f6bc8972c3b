"""The status of each finding: new, known, excused or minor."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.detectors.analysis import Analysis
from treebank_qa.detectors.findings import RULE, sentences_of
from treebank_qa.gate import thresholds
from treebank_qa.gate.comparison import EDITS, Comparison, SinceEarlier
from treebank_qa.gate.excusing import Excuses
from treebank_qa.gate.keys import finding_keys
from treebank_qa.hashing import Ints, Mask
from treebank_qa.layers import ARC_LAYERS, LAYERS
from treebank_qa.state.settings import Settings

NEW, KNOWN, EXCUSED, MINOR = "new", "known", "excused", "minor"

HIDING = (UNREADABLE, "merge-conflict")
"""Kinds of damage that hide sentences from every check."""


def never_accepted(findings: pd.DataFrame) -> Mask:
    found = np.array(findings["check"].to_numpy() == "format")
    found[found] = [kind in HIDING for kind in findings["pattern"].to_numpy()[found]]
    return found


class Gate:
    def __init__(
        self,
        treebank: Treebank,
        comparison: Comparison | None,
        settings: Settings,
        excuses: Excuses,
        cleared: Collection[tuple[int, str]],
        analysis: Callable[[], Analysis],
        accepting: bool,
    ) -> None:
        self.treebank, self.comparison, self.excuses = treebank, comparison, excuses
        self._settings, self._cleared, self._analysis = settings, cleared, analysis
        self._accepting = accepting
        # Many checks ask about the same cells.
        self._old = cache(comparison.old) if comparison else None
        self._conventional = cache(comparison.conventional) if comparison else None
        self._cell_reasons: dict[str, NDArray[Any]] | None = None

    def judge(self, findings: pd.DataFrame, before: Ints | None, by_models: bool) -> pd.DataFrame:
        """One check's findings with their `status`, `reason`, and the `key` that a baseline keeps.

        Only findings sure enough to fail have a key; the others have -1.
        `before` has the keys of the check's findings on the reference; None if they are unknown.
        A check `by_models` may find other things after any edit, even if they are called rules.
        """
        findings = findings.reset_index(drop=True)
        kind, layers, rows, chance = (
            findings[name].to_numpy() for name in ("kind", "layer", "row", "probability")
        )
        rule = kind == RULE
        fails, old = rule & (chance >= thresholds.RULE), np.zeros(len(findings), bool)
        reason = self.excuses.reasons(findings)
        for layer in set(layers[~rule]):
            on = ~rule & (layers == layer)
            fails[on], old[on] = self._judge_cells(layer, rows[on], chance[on])
            reason[on] = np.where(pd.isna(reason[on]), self._reasons(layer)[rows[on]], reason[on])
        key = np.full(len(findings), -1)
        if fails.any():
            failing = findings[fails]
            key[fails] = finding_keys(self.treebank, failing)
            old[fails] = self._given_before(failing, key[fails], before, by_models)
        status = np.full(len(findings), MINOR, object)
        status[fails] = NEW
        for layer in set(LAYERS).difference(self._settings.layers):
            status[~rule & (layers == layer)] = MINOR
        notable = fails | (~rule & (chance >= thresholds.NOTABLE))
        status[(old | self._accepting) & notable] = KNOWN
        status[pd.notna(reason)] = EXCUSED
        hiding = never_accepted(findings)
        status[hiding], reason[hiding] = NEW, None
        return findings.assign(
            status=pd.Series(status, dtype=object), reason=pd.Series(reason, dtype=object), key=key
        )

    def _judge_cells(self, layer: str, rows: Ints, chance: NDArray[Any]) -> tuple[Mask, Mask]:
        """Which of these cells fail, and which were there before."""
        fails = chance >= self._threshold(thresholds.ADDED)
        if not (self.comparison and self._old and self._conventional):
            return fails, np.zeros_like(fails)
        old, edited = self._old(layer)[rows], self.comparison.edited[rows]
        if isinstance(self.comparison, SinceEarlier):
            fails[edited] = np.isin(rows[edited], self._blamed(layer))
        else:
            fails[edited] = chance[edited] >= self._threshold(thresholds.EDITED)
        fails &= ~old
        # An arc that moves often changes its relation too.
        for related in ARC_LAYERS if layer in ARC_LAYERS else (layer,):
            if fails.any():
                fails &= ~self._conventional(related)[rows]
        return fails, old

    def _threshold(self, normal: float) -> float:
        return thresholds.adjusted(normal, self._settings.strictness)

    def _blamed(self, layer: str) -> Ints:
        if (edits := self._analysis().found.get(EDITS)) is None:
            return np.zeros(0, np.int64)
        worse = edits["worsening"] >= self._threshold(thresholds.WORSENED)
        return edits.loc[worse & (edits["layer"] == layer), "row"].to_numpy()

    def _reasons(self, layer: str) -> NDArray[Any]:
        """Per word. A cell has one probability, so what excuses it in one check does in all."""
        if self._cell_reasons is None:
            reasons = {name: np.full(len(self.treebank.words), None) for name in LAYERS}
            for row, name in self._cleared:
                reasons[name][row] = "judged correct in review"
            for found in self._analysis().found.values() if self.excuses.excuses else ():
                given = found[["row", "layer"]].assign(reason=self.excuses.reasons(found)).dropna()
                for row, name, reason in given.to_numpy():
                    reasons[name][row] = reason
            self._cell_reasons = reasons
        return self._cell_reasons[layer]

    def _given_before(
        self, findings: pd.DataFrame, keys: Ints, before: Ints | None, by_models: bool
    ) -> Mask:
        if self.comparison is None:
            return np.zeros(len(findings), bool)
        changes = self.comparison.changes
        novelty = np.append(changes.edited + 2 * changes.added, 3)
        novelty = novelty[sentences_of(self.treebank, findings)]
        if before is None:
            # A check that the reference never saw must not fail sentences that nobody touched.
            return np.asarray(novelty == 0)
        # Of findings that look alike, those beyond the earlier number are new: the newest ones.
        order = np.argsort(novelty, kind="stable")
        nth = pd.Series(keys[order], order).groupby(keys[order]).cumcount().sort_index()
        allowed = pd.Series(before).value_counts().reindex(keys, fill_value=0)
        return np.asarray((nth.to_numpy() < allowed.to_numpy()) | (by_models & (novelty == 0)))

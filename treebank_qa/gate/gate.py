"""The status of each finding: new, known, excused or minor."""

from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.finding.table import RULE, sentences_of
from treebank_qa.gate import known, thresholds
from treebank_qa.gate.change import Change
from treebank_qa.gate.changed_values import value_keys
from treebank_qa.gate.coverage import Coverage
from treebank_qa.gate.edits import weighed
from treebank_qa.gate.excusing import Excuses
from treebank_qa.hashing import Ints, Mask
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.excused_changes import ExcusedKeys
from treebank_qa.state.keys import content_keys, finding_keys, hashed
from treebank_qa.state.settings import Settings

NEW, KNOWN, EXCUSED, MINOR = "new", "known", "excused", "minor"
IN_A_MASS_CHANGE = "part of a mass change"

HIDING = (UNREADABLE, "merge-conflict")
"""Kinds of damage that hide sentences from every check."""


def never_accepted(findings: pd.DataFrame) -> Mask:
    found = np.array(findings["check"].to_numpy() == "format")
    found[found] = [kind in HIDING for kind in findings["pattern"].to_numpy()[found]]
    return found


def excuse_keys(treebank: Treebank, findings: pd.DataFrame) -> Ints:
    """What an excused change stores of a finding: it is this one, in this sentence."""
    keys = np.zeros(len(findings), np.int64)
    rule = findings["kind"].to_numpy() == RULE
    rules, values = findings[rule], findings[~rule]
    texts = np.append(treebank.digests["text"], np.uint64(0))[sentences_of(treebank, rules)]
    texts[rules["content"].notna().to_numpy()] = 0
    keys[rule] = content_keys(finding_keys(treebank, rules), hashed(rules["check"]), texts)
    cells = values[["row"]].assign(column=values["layer"], feature="", new=values["value"])
    keys[~rule] = value_keys(treebank, cells)
    return keys


class Gate:
    def __init__(
        self,
        treebank: Treebank,
        change: Change | None,
        settings: Settings,
        excuses: Excuses,
        excused: ExcusedKeys,
        cleared: Collection[tuple[int, str]],
        analysis: Callable[[], Analysis],
        accepting: bool,
    ) -> None:
        self.treebank, self.change, self.excuses = treebank, change, excuses
        self._settings, self._cleared, self._analysis = settings, cleared, analysis
        self._excused, self._accepting = excused, accepting
        self.fixed_rules = 0
        # Many checks ask about the same cells.
        self._limits = cache(self._limits_of)
        self._cell_reasons: dict[str, NDArray[Any]] | None = None

    def judge(
        self,
        findings: pd.DataFrame,
        before: pd.DataFrame | None,
        by_models: bool,
        counts_fixes: bool,
    ) -> pd.DataFrame:
        """One check's findings with their `status`, `reason`, and the `key` that a baseline keeps.

        Only findings sure enough to fail have a key; the others have -1.
        `before` is `known.named` of its findings on the reference; None if they are unknown.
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
            limits = self._limits(layer)[rows[on]]
            fails[on], old[on] = chance[on] >= limits, np.isnan(limits)
            reason[on] = np.where(pd.isna(reason[on]), self._reasons(layer)[rows[on]], reason[on])
        key = np.full(len(findings), -1)
        key[fails] = finding_keys(self.treebank, findings[fails])
        old[fails] = self._given_before(findings[fails], before, by_models, counts_fixes)
        status = np.full(len(findings), MINOR, object)
        status[fails] = NEW
        for layer in set(LAYERS).difference(self._settings.layers):
            status[~rule & (layers == layer)] = MINOR
        notable = fails | (~rule & (chance >= thresholds.NOTABLE))
        status[(old | self._accepting) & notable] = KNOWN
        status[pd.notna(reason)] = EXCUSED
        if (new := status == NEW).any():
            reason[new] = self._excused.reasons(excuse_keys(self.treebank, findings[new]))
            status[pd.notna(reason)] = EXCUSED
        if self.change and (new := status == NEW).any():
            status[new], reason[new] = self._within_change(self.change, findings[new])
        hiding = never_accepted(findings)
        status[hiding], reason[hiding] = NEW, None
        return findings.assign(
            status=pd.Series(status, dtype=object), reason=pd.Series(reason, dtype=object), key=key
        )

    def _limits_of(self, layer: str) -> NDArray[Any]:
        """Per word, the probability from which a finding fails; NaN for a value that is old."""
        limits = np.full(len(self.treebank.words), self._threshold(thresholds.ADDED))
        if self.change is None:
            return limits
        comparison = self.change.comparison
        if not self.change.is_empty:
            limits[comparison.unknown(layer)] = self._threshold(thresholds.EDITED)
            edits = self.edits[self.edits["layer"] == layer]
            was_blank = comparison.earlier.blank(layer)[comparison.former_row]
            limits[edits.loc[~was_blank[edits["row"]], "row"]] = np.inf
            worse = edits["worsening"] >= self._threshold(thresholds.WORSENED)
            limits[edits.loc[worse & edits["blamed"], "row"]] = 0
            passes = np.array([*(mass.passes for mass in self.change.mass_changes), False])
            limits[passes[self.coverage.of_values[layer]] & ~comparison.filled(layer)] = np.inf
        limits[comparison.old(layer)] = np.nan
        return limits

    @cached_property
    def coverage(self) -> Coverage:
        assert self.change is not None
        return Coverage(self.change)

    @cached_property
    def edits(self) -> pd.DataFrame:
        """The edits that can be set against what stood there, with their `mass` change or -1."""
        assert self.change is not None
        comparison, edits = self.change.comparison, self._analysis().edits
        mass, comparable = np.full(len(edits), -1), np.zeros(len(edits), bool)
        for layer in edits["layer"].unique():
            on = (edits["layer"] == layer).to_numpy()
            rows = edits["row"].to_numpy()[on]
            mass[on] = self.coverage.of_values[layer][rows]
            comparable[on] = ~(comparison.filled(layer) | comparison.unknown(layer))[rows]
        # A slip must not hide behind a mass change in its sentence, nor be blamed for it.
        parts = comparison.sentence[edits["row"]] * (mass.max(initial=0) + 2) + mass
        return weighed(edits.assign(mass=mass, part=parts)[comparable])

    def _threshold(self, normal: float) -> float:
        return thresholds.adjusted(normal, self._settings.strictness)

    def _within_change(
        self, change: Change, findings: pd.DataFrame
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The status and reason of findings that are new, given mass changes and their excuses."""
        comparison, masses = change.comparison, change.mass_changes
        check, rows = findings["check"].iat[0], findings["row"].to_numpy()
        rule, layers = findings["kind"].to_numpy() == RULE, findings["layer"].to_numpy()
        reason, mass = np.full(len(findings), None), np.full(len(findings), -1)
        by_content = {found.content: found.reason for found in masses}
        reason[:] = [by_content.get(content) for content in findings["content"]]
        single = rule & ~findings["content"].isin(by_content).to_numpy()
        if masses and single.any() and check != "format":
            mass[single] = self.coverage.of_rules(findings[single])
        for layer in set(layers[~rule]):
            on = ~rule & (layers == layer)
            mass[on] = self.coverage.of_values[layer][rows[on]]
            reason[on] = change.value_reasons(layer)[rows[on]]
        mass[np.array([*(found.passes for found in masses), False])[mass]] = -1
        reason = _first(reason, np.array([*(found.reason for found in masses), None], object)[mass])
        annotation = comparison.now["annotation"].to_numpy()[comparison.sentence[rows]]
        reason = _first(reason, change.excused.reasons(np.where(rule, -1, annotation)))
        status = np.select([pd.notna(reason), mass >= 0], [EXCUSED, MINOR], NEW).astype(object)
        return status, np.where(status == MINOR, IN_A_MASS_CHANGE, reason)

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
        self,
        findings: pd.DataFrame,
        before: pd.DataFrame | None,
        by_models: bool,
        counts_fixes: bool,
    ) -> Mask:
        if self.change is None:
            return (
                np.zeros(len(findings), bool)
                if before is None
                else known.recorded(self.treebank, findings, before)
            )
        comparison = self.change.comparison
        sentences, rows = sentences_of(self.treebank, findings), findings["row"].to_numpy()
        touched = (
            comparison.edited_sentences | comparison.added_sentences & ~comparison.copied_sentences
        )
        untouched = np.append(~touched, False)[sentences]
        repaired = np.append(comparison.repaired_sentences, False)[sentences]
        repaired &= ((rows < 0) | comparison.repaired[rows]) & (
            findings["check"].to_numpy() != "format"
        )
        if before is None:
            # A check that the reference never saw must not fail sentences that nobody touched.
            return np.asarray(untouched | repaired)
        given, gone = known.match(comparison, findings, before)
        if counts_fixes and gone.any():
            self.fixed_rules += known.count_fixed(comparison, before[gone], sentences[~given])
        # `format` may have gained rules since a baseline was written.
        as_written = np.append(~comparison.rewritten_sentences, False)[sentences]
        as_written &= (findings["check"].to_numpy() == "format") & (
            findings["pattern"].to_numpy() != "sent-id"
        )
        newer_rule = as_written & comparison.reference.has_digests_only
        return np.asarray(given | repaired | newer_rule | (by_models & untouched))


def _first(reasons: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    return np.where(pd.isna(reasons), others, reasons)

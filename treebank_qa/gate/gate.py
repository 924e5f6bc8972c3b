"""The status of each finding: new, known, excused or minor."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import FORMAT, LAYERS
from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.finding.table import RULE, sentences_of
from treebank_qa.gate import known, thresholds
from treebank_qa.gate.change import Change
from treebank_qa.gate.changed_values import value_keys
from treebank_qa.gate.coverage import Coverage
from treebank_qa.gate.excusing import Excuses
from treebank_qa.gate.limits import Limits
from treebank_qa.hashing import Ints, Mask
from treebank_qa.state.excused_changes import ExcusedKeys
from treebank_qa.state.keys import content_keys, finding_keys, hashed
from treebank_qa.state.settings import Settings

NEW, KNOWN, EXCUSED, MINOR = "new", "known", "excused", "minor"
IN_A_MASS_CHANGE = "part of a mass change"

HIDING = (UNREADABLE, "merge-conflict")
"""Kinds of damage that hide sentences from every check."""


def never_accepted(findings: pd.DataFrame) -> Mask:
    found = np.array(findings["check"].to_numpy() == FORMAT)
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
        excused_keys: ExcusedKeys,
        accepting: bool,
    ) -> None:
        self.treebank, self.change, self.excuses = treebank, change, excuses
        self._settings, self._excused_keys, self._accepting = settings, excused_keys, accepting
        self.fixed_rules = 0

    @cached_property
    def coverage(self) -> Coverage | None:
        return Coverage(self.change) if self.change else None

    def judge(
        self,
        findings: pd.DataFrame,
        before: pd.DataFrame | None,
        by_models: bool,
        counts_fixes: bool,
        limits: Limits | None,
    ) -> pd.DataFrame:
        """One check's findings with their `status`, `reason`, and the `key` that a baseline keeps.

        Only findings sure enough to fail have a key; the others have -1.
        `before` is `known.named` of its findings on the reference; None if they are unknown.
        A check `by_models` may find other things after any edit, even if they are called rules.
        Only statistical findings need `limits`.
        """
        findings = findings.reset_index(drop=True)
        kind, layers, rows, probability = (
            findings[name].to_numpy() for name in ("kind", "layer", "row", "probability")
        )
        rule = kind == RULE
        fails, old = rule & (probability >= thresholds.RULE), np.zeros(len(findings), bool)
        reason = self.excuses.reasons(findings)
        for layer in set(layers[~rule]):
            on = ~rule & (layers == layer)
            assert limits is not None
            limit = limits.of_layer(layer)[rows[on]]
            fails[on], old[on] = probability[on] >= limit, np.isnan(limit)
            reason[on] = _first(reason[on], limits.reasons[layer][rows[on]])
        key = np.full(len(findings), -1)
        if fails.any() or (counts_fixes and before is not None and len(before)):
            failing = findings[fails]
            key[fails] = finding_keys(self.treebank, failing)
            old[fails] = self._given_before(failing, before, by_models, counts_fixes)
        status = np.full(len(findings), MINOR, object)
        status[fails] = NEW
        for layer in set(LAYERS).difference(self._settings.layers):
            status[~rule & (layers == layer)] = MINOR
        notable = fails | (~rule & (probability >= thresholds.NOTABLE))
        status[(old | self._accepting) & notable] = KNOWN
        status[pd.notna(reason)] = EXCUSED
        if (new := status == NEW).any():
            reason[new] = self._excused_keys.reasons(excuse_keys(self.treebank, findings[new]))
            status[pd.notna(reason)] = EXCUSED
        if (new := status == NEW).any() and self.coverage:
            status[new], reason[new] = _within_change(self.coverage, findings[new])
        hiding = never_accepted(findings)
        status[hiding], reason[hiding] = NEW, None
        return findings.assign(
            status=pd.Series(status, dtype=object), reason=pd.Series(reason, dtype=object), key=key
        )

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
            findings["check"].to_numpy() != FORMAT
        )
        if before is None:
            # A check that the reference never saw must not fail sentences that nobody touched.
            return np.asarray(untouched | repaired)
        given, gone = known.match(comparison, findings, before)
        if counts_fixes and gone.any():
            self.fixed_rules += known.count_fixed(comparison, before[gone], sentences[~given])
        # `format` may have gained rules since a baseline was written.
        as_written = np.append(~comparison.rewritten_sentences, False)[sentences]
        as_written &= (findings["check"].to_numpy() == FORMAT) & (
            findings["pattern"].to_numpy() != "sent-id"
        )
        newer_rule = as_written & comparison.reference.has_digests_only
        return np.asarray(given | repaired | newer_rule | (by_models & untouched))


def _within_change(coverage: Coverage, findings: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
    """The status and reason of findings that are new, given mass changes and their excuses."""
    change = coverage.change
    comparison, masses = change.comparison, change.mass_changes
    check, rows = findings["check"].iat[0], findings["row"].to_numpy()
    rule, layers = findings["kind"].to_numpy() == RULE, findings["layer"].to_numpy()
    reason, mass = np.full(len(findings), None), np.full(len(findings), -1)
    by_content = {found.content: found.reason for found in masses}
    reason[:] = [by_content.get(content) for content in findings["content"]]
    single = rule & ~findings["content"].isin(by_content).to_numpy()
    if masses and single.any() and check != FORMAT:
        mass[single] = coverage.of_rules(findings[single])
    for layer in set(layers[~rule]):
        on = ~rule & (layers == layer)
        mass[on] = coverage.of_values[layer][rows[on]]
        reason[on] = change.value_reasons(layer)[rows[on]]
    mass[np.array([*(found.passes for found in masses), False])[mass]] = -1
    reason = _first(reason, np.array([*(found.reason for found in masses), None], object)[mass])
    annotation = comparison.now["annotation"].to_numpy()[comparison.sentence[rows]]
    reason = _first(reason, change.excused_keys.reasons(np.where(rule, -1, annotation)))
    status = np.select([pd.notna(reason), mass >= 0], [EXCUSED, MINOR], NEW).astype(object)
    return status, np.where(status == MINOR, IN_A_MASS_CHANGE, reason)


def _first(reasons: NDArray[Any], others: NDArray[Any]) -> NDArray[Any]:
    return np.where(pd.isna(reasons), others, reasons)

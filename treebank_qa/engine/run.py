"""One treebank's way through the gate, from reading it to its outcome."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from treebank_qa.cluster import Workers
from treebank_qa.corpus.layers import FORMAT
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.engine.checks import Subject
from treebank_qa.engine.outcome import CheckResult, FindingCounts, Outcome
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.site import Site
from treebank_qa.engine.states import Analysed, State, analysis_of, compared, earlier_of, since_of
from treebank_qa.errors import InputError
from treebank_qa.estimation.reviewed import reviewed_estimates
from treebank_qa.finding.suspects import gravest
from treebank_qa.finding.table import NO_FINDINGS, RULE, pool
from treebank_qa.gate import known, thresholds
from treebank_qa.gate.accepting import accept
from treebank_qa.gate.change import Change
from treebank_qa.gate.edits import EDITS
from treebank_qa.gate.excusing import Excuses
from treebank_qa.gate.gate import EXCUSED, HIDING, IN_A_MASS_CHANGE, KNOWN, NEW, Gate
from treebank_qa.gate.history import other_references
from treebank_qa.gate.limits import Limits
from treebank_qa.gate.mass_change import ERASED, MASS_CHANGES
from treebank_qa.gate.pending import Pending, pending
from treebank_qa.gate.rulings import rulings
from treebank_qa.gate.spelling import SPELLING
from treebank_qa.gate.violations import VALIDATOR
from treebank_qa.printing import counted
from treebank_qa.progress import ShowProgress
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.baseline import load_baseline, within
from treebank_qa.state.exceptions import Entry, load_exceptions
from treebank_qa.state.excused_changes import ExcusedChange, ExcusedKeys
from treebank_qa.state.home import state_folder, usual_state_folder
from treebank_qa.state.readme import automatic_layers
from treebank_qa.state.verdicts import cleared_cells


class Handed(NamedTuple):
    """What one check found."""

    found: pd.DataFrame
    found_earlier: pd.DataFrame | None
    """In the earlier state, if it ran there."""
    by_models: bool


class Run:
    def __init__(
        self,
        plan: Plan,
        target: Target,
        lifetime: ExitStack,
        progress: ShowProgress,
        workers: Callable[[], Workers],
        from_cluster: Callable[[], Analysed] | None = None,
    ) -> None:
        self.plan, self.target, self._progress, self._workers = plan, target, progress, workers
        self.site = Site(target.source, plan.started_in)
        self.notes: list[str] = list(target.notes)
        self._judged: dict[str, pd.DataFrame] = {}
        source, settings = target.source, target.settings
        # The small files first, so that a slip in one is refused at once.
        exceptions, excused_changes = load_exceptions(source)
        self._excused = ExcusedKeys(source, excused_changes)
        self._baseline = load_baseline(source) if plan.compares and not plan.since else None
        earlier = lifetime.enter_context(earlier_of(target, since_of(plan)))
        treebank, analysis = from_cluster() if from_cluster else (read_treebank(source), None)
        self.comparison = compared(treebank, settings, plan.since, earlier, self._baseline)
        self.change = Change(self.comparison, settings, self._excused) if self.comparison else None
        reference = self.comparison.earlier if self.comparison else None
        self.present = State(treebank, lambda: analysis or self._analyse(treebank, reference))
        self.earlier = State(earlier, lambda: self._analyse(earlier, None)) if earlier else None
        self._excuses = Excuses(treebank, exceptions)
        self._estimates = {}
        try:
            self._estimates = reviewed_estimates(treebank)
        except InputError as error:  # The gate does not rest on them.
            self.notes.append(f"The reviewed estimates are left out: {error}")
        self._gate = Gate(
            treebank, self.change, settings, self._excuses, self._excused, plan.accept
        )
        self._cleared = cleared_cells(treebank)
        self._hiding = [damage for damage in treebank.damage if damage.kind in HIDING]
        self._note_the_setting()

    def _note_the_setting(self) -> None:
        target, since = self.target, self.plan.since
        if since and not self.comparison:
            self.notes.append(f"{since} has no sentence of it, so all count as added.")
        if target.own_checks and not target.trusted:
            self.notes.append(
                "The treebank's own checks were left out, since they are code. To run them, "
                "start pytest in its folder or add --treebank-own-checks."
            )
        used, usual = state_folder(target.source), usual_state_folder(target.source)
        if used != usual and usual.parent != target.source.folder:
            self.notes.append(
                f"UD's release check rejects {self.site.shown(used)}; "
                f"move it to {self.site.shown(usual)}."
            )

    def _analyse(self, treebank: Treebank, earlier: Treebank | None) -> Analysis:
        with self._progress() as update:
            update(f"{self.target.label}: loading the models", 0, 0)

            def named(what: str, done: int, total: int) -> None:
                update(f"{self.target.label}: {what}", done, total)

            return analysis_of(treebank, self.target.settings.inputs, earlier, named)

    def is_about_the_change(self, check: str) -> bool:
        """Such a check finds only what the reference lacks, and is not run on it."""
        on_all_sentences = check == VALIDATOR and self.target.settings.validator
        return check in (MASS_CHANGES, ERASED, SPELLING, VALIDATOR) and not on_all_sentences

    def subject(self, state: State) -> Subject:
        change, notes = (self.change, self.notes) if state is self.present else (None, [])
        return Subject(
            state, self.target.settings, change, notes.append, self._progress, self._workers
        )

    def earlier_for(self, check: str, by_models: bool) -> State | None:
        """The state on which a check also runs, to learn what is not new."""
        return None if by_models or self.is_about_the_change(check) else self.earlier

    @cached_property
    def _limits(self) -> Limits:
        analysis, strictness = self.present.analysis(), self.target.settings.strictness
        return Limits(analysis, self._gate.coverage, strictness, self._excuses, self._cleared)

    def judge(self, check: str, handed: Handed) -> pd.DataFrame:
        before = self._findings_before(check, handed.found_earlier)
        counts_fixes = not (handed.by_models or self.is_about_the_change(check))
        limits = self._limits if (handed.found["kind"] != RULE).any() else None
        judged = self._gate.judge(handed.found, before, handed.by_models, counts_fixes, limits)
        rule = judged["kind"].to_numpy() == RULE
        old = int((judged["status"].to_numpy()[rule] == KNOWN).sum())
        if old and before is None and self._baseline and not self.plan.accept:
            self.notes.append(
                f"The check {check} is newer than the baseline, so what it finds in "
                f"untouched sentences counts as known: {counted(old, 'finding')}."
            )
        self._judged[check] = judged
        return judged

    def _recorded_as(self, check: str) -> str:
        return (
            f"{check} of changes"
            if check == VALIDATOR and self.is_about_the_change(check)
            else check
        )

    def _findings_before(self, check: str, found: pd.DataFrame | None) -> pd.DataFrame | None:
        if self.earlier and found is not None:
            return known.named(
                self.earlier.treebank, found[found["probability"] >= thresholds.RULE]
            )
        name = self._recorded_as(check)
        if self._baseline and name in self._baseline.checks:
            recorded = self._baseline.findings
            return recorded[(recorded["check"] == name) & within(self.target.source, recorded)]
        return (
            known.named(self.present.treebank, NO_FINDINGS)
            if self.is_about_the_change(check)
            else None
        )

    def outcome(self, results: Collection[CheckResult], partial: str | None) -> Outcome:
        treebank, analysis = self.present.treebank, self.present.analysed
        nothing = NO_FINDINGS.assign(status=None, reason=None, key=-1)
        findings = pool([nothing, *self._judged.values()])
        statuses = Counter(findings["status"].to_numpy()[gravest(findings, (NEW, KNOWN, EXCUSED))])
        counts = FindingCounts(statuses[NEW], statuses[KNOWN], statuses[EXCUSED])
        outcome = Outcome(
            treebank,
            analysis,
            (*self._left_out_but_failing(findings), *results),
            findings,
            self.comparison.name if self.comparison else None,
            counts,
            partial,
            (*self.notes, *(analysis.notes if analysis else ())),
            automatic_layers(treebank.source),
            self._estimates,
        )
        if self.change is None:
            return outcome
        comparison = self.change.comparison
        said = rulings(self.change, findings, self._limits if analysis else None)
        counts = replace(
            counts,
            # After an accident, what no check finds any more is likelier lost than fixed.
            fixed=0 if self.change.has_accident else self._gate.fixed_rules + said.fixed_words,
            edited_sentences=int(comparison.edited_sentences.sum()),
            added_sentences=int(comparison.added_sentences.sum()),
            removed_sentences=int(comparison.removed_sentences.sum()),
        )
        touched = comparison.edited | comparison.added
        return replace(outcome, counts=counts, rulings=said, touched=touched)

    def _left_out_but_failing(self, findings: pd.DataFrame) -> list[CheckResult]:
        """What hides findings from the selected checks fails, however the checks are selected."""
        results = {}
        if self._hiding and FORMAT not in self._judged:
            first = self._hiding[0]
            results[FORMAT] = f"{first.file}:{first.line}: {first.cause}"
        if self.change and (findings["reason"] == IN_A_MASS_CHANGE).any():
            for mass in self.change.mass_changes:
                if mass.fails and mass.check not in self._judged:
                    results.setdefault(mass.check, f"{mass.what}; {mass.why}")
        return [CheckResult(check, "", "failed", cause) for check, cause in results.items()]

    def pending(self, outcome: Outcome) -> Pending:
        return pending(self.present.treebank, self.change, outcome.findings)

    def stale_exceptions(
        self, outcome: Outcome, existing: Collection[str] | None
    ) -> list[Entry] | None:
        """`existing` names every check there is, if that is known."""
        crashed = any(check.state == "error" for check in outcome.checks)
        accident = self.change and self.change.has_accident
        if (
            self._hiding
            or crashed
            or accident
            or outcome.partial
            or not self.target.source.whole_folder
        ):
            return None
        ran = {check.name for check in outcome.checks if check.state != "skipped"}
        named = {name for excuse in self._excuses.excuses if (name := excuse.get("check"))}
        gone = named.difference(named if existing is None else existing)
        # An exception for a kind of edit is for later edits too.
        judged = {
            check for check in ran | gone if check != EDITS and not self.is_about_the_change(check)
        }
        since = since_of(self.plan)
        history = [
            change
            for change in self.unused_changes()
            if not other_references(self.target.source, change, since)
        ]
        return [*self._excuses.stale(outcome.findings, judged), *history]

    def unused_changes(self) -> list[ExcusedChange]:
        """The excused changes of which nothing is new since this run's reference."""
        if self.change is None:
            return []
        if self._excused.changes and not self.change.is_empty:
            self._excused.reasons(self.change.all_keys())
        return [change for change in self._excused.changes if change not in self._excused.used]

    def accept(self, outcome: Outcome) -> bool:
        """Says whether the sentences were recorded: by a whole run, or if none were yet."""
        treebank, kept = self.present.treebank, {}
        with_sentences = outcome.partial is None or self.comparison is None
        skipped = {check.name for check in outcome.checks if check.state == "skipped"}
        for check, judged in self._judged.items():
            # Accepted sentences are the reference, so nothing in them is a change any more.
            of_the_change = (judged["kind"] != RULE).to_numpy() | self.is_about_the_change(check)
            recorded = judged[(judged["key"] >= 0) & ~(of_the_change & with_sentences)]
            if check not in skipped:
                kept[self._recorded_as(check)] = known.named(treebank, recorded)
        accept(treebank, kept, with_sentences)
        return with_sentences

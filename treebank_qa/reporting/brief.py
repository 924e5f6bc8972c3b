"""What the terminal and CI need of a treebank after its tables are gone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from treebank_qa.engine.outcome import CheckResult, Outcome, Summary
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.run import Run
from treebank_qa.engine.site import Site
from treebank_qa.finding.suspects import Suspect, gravest, listed, varied
from treebank_qa.gate import thresholds
from treebank_qa.gate.gate import KNOWN, MINOR, NEW, never_accepted
from treebank_qa.gate.pending import Pending, lost_treebank
from treebank_qa.gate.rulings import Rulings
from treebank_qa.reporting.failure import excuse_commands
from treebank_qa.state.exceptions import Entry
from treebank_qa.state.excused_changes import ExcusedChange

if TYPE_CHECKING:
    from treebank_qa.estimation.estimate import Estimate

_MOST_KEPT = 50


@dataclass(frozen=True)
class Brief:
    label: str
    site: Site
    summary: Summary
    checks: tuple[CheckResult, ...] = ()
    reference: str | None = None
    notes: tuple[str, ...] = ()
    estimates: Mapping[str, "Estimate"] = field(default_factory=dict)
    suspects: Sequence[Suspect] = ()
    """The worst new ones, or else the likeliest: in the changed sentences, if there are any."""
    excuses: Sequence[tuple[str, str]] = ()
    """What would excuse the first new one, and the command for it."""
    stale: Sequence[Entry] | None = None
    """None unless the run saw all that an exception could be for."""
    acceptable: bool = False
    rulings: Rulings = field(default_factory=Rulings)
    pending: Pending = field(default_factory=Pending)
    unused_changes: Sequence[ExcusedChange] = ()
    accepted: Path | None = None
    """The baseline, if this run wrote it."""
    only_findings: bool = False
    """It accepted the findings of some checks, and left the baseline's sentences as they were."""
    refused: bool = False
    """The call or a file was wrong, not the annotation."""

    @property
    def has_failed(self) -> bool:
        troubled = any(check.state in ("failed", "error") for check in self.checks)
        return troubled or self.summary.state == "broken"


def brief_of(
    run: Run, outcome: Outcome, existing: Collection[str] | None, link: str | None = None
) -> Brief:
    found = outcome.findings
    new = gravest(found, (NEW,))
    shown = new if len(new) else gravest(found, (KNOWN,) if outcome.counts.known else (MINOR,))
    if not len(new) and outcome.touched is not None and outcome.counts.changed_sentences:
        shown = gravest(found, (KNOWN, MINOR))
        rows, probability = (found[name].to_numpy()[shown] for name in ("row", "probability"))
        shown = shown[(rows >= 0) & outcome.touched[rows] & (probability >= thresholds.NOTABLE)]
    return Brief(
        label=run.target.label,
        site=run.site,
        summary=outcome.summary(link),
        checks=outcome.checks,
        reference=outcome.reference,
        notes=outcome.notes,
        estimates=outcome.estimates,
        suspects=listed(found, varied(found, shown)[:_MOST_KEPT]),
        excuses=excuse_commands(run.site, found, new),
        stale=run.stale_exceptions(outcome, existing),
        acceptable=not never_accepted(found).any(),
        rulings=outcome.rulings,
        pending=run.pending(outcome),
        unused_changes=run.unused_changes(),
    )


def unchecked_brief(plan: Plan, target: Target, reason: str, broken: bool = True) -> Brief:
    summary = Summary(target.source.name, "broken" if broken else "unchecked", reason)
    brief = Brief(target.label, Site(target.source, plan.started_in), summary)
    if target.lost:
        return replace(brief, pending=Pending(lost_treebank(target.source.name)), acceptable=True)
    return brief

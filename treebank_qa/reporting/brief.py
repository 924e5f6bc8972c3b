"""What the terminal and CI need of a treebank after its tables are gone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from treebank_qa.engine.outcome import CheckResult, Outcome, Summary
from treebank_qa.gate import thresholds
from treebank_qa.gate.gate import KNOWN, MINOR, NEW, never_accepted
from treebank_qa.gate.pending import Pending
from treebank_qa.gate.rulings import Rulings
from treebank_qa.reporting.failure import excuse_commands
from treebank_qa.reporting.site import Site
from treebank_qa.reporting.suspects import Suspect, gravest, listed, varied
from treebank_qa.state.exceptions import Entry
from treebank_qa.state.excused_changes import ExcusedChange

if TYPE_CHECKING:
    from treebank_qa.estimation.estimate import Estimate

MOST_SUSPECTS = 50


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
    existing: Collection[str] | None = None
    """The name of every check, if all were loaded."""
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
    outcome: Outcome,
    site: Site,
    label: str,
    link: str,
    stale: Sequence[Entry] | None,
    pending: Pending,
) -> Brief:
    found = outcome.findings
    new = gravest(found, (NEW,))
    shown = new if len(new) else gravest(found, (KNOWN,) if outcome.counts.known else (MINOR,))
    if not len(new) and outcome.touched is not None and outcome.counts.changed_sentences:
        shown = gravest(found, (KNOWN, MINOR))
        rows, chance = (found[name].to_numpy()[shown] for name in ("row", "probability"))
        shown = shown[(rows >= 0) & outcome.touched[rows] & (chance >= thresholds.NOTABLE)]
    return Brief(
        label,
        site,
        outcome.summary(link),
        outcome.checks,
        outcome.reference,
        outcome.notes,
        outcome.estimates,
        listed(found, varied(found, shown)[:MOST_SUSPECTS]),
        excuse_commands(site, found, new),
        stale,
        not never_accepted(found).any(),
        outcome.rulings,
        pending,
    )

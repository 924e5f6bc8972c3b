"""All that a report needs to know of one treebank's run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.rulings import Rulings
from treebank_qa.hashing import Mask
from treebank_qa.scoring.analysis import Analysis, Rate

if TYPE_CHECKING:
    from treebank_qa.estimation.estimate import Estimate

CheckState = Literal["passed", "failed", "skipped", "error"]


@dataclass(frozen=True)
class CheckResult:
    name: str
    doc: str
    state: CheckState
    reason: str = ""
    """Why it was skipped, how it crashed, or why it failed if not by its findings."""
    seconds: float = 0.0


@dataclass(frozen=True)
class FindingCounts:
    """One word's findings count once, under their gravest status."""

    new: int = 0
    known: int = 0
    excused: int = 0
    fixed: int = 0
    edited_sentences: int = 0
    added_sentences: int = 0
    removed_sentences: int = 0

    @property
    def changed_sentences(self) -> int:
        return self.edited_sentences + self.added_sentences + self.removed_sentences


@dataclass(frozen=True)
class Summary:
    """What is kept of a treebank once its report is written."""

    name: str
    state: Literal["passed", "failed", "broken", "unchecked"]
    reason: str = ""
    """Why a broken or unchecked treebank has no figures."""
    link: str | None = None
    """The URL of its report, relative to the overview."""
    words: int = 0
    sentences: int = 0
    counts: FindingCounts = FindingCounts()
    overall: Rate | None = None
    rates: Mapping[str, Rate] = field(default_factory=dict)
    partial: str | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    treebank: Treebank
    analysis: Analysis | None
    """None if no statistical check ran."""
    checks: tuple[CheckResult, ...]
    findings: pd.DataFrame
    """The likeliest first: `FINDING_COLUMNS`, `status`, and the `reason` of an excused one."""
    reference: str | None = None
    """What it was compared with, to follow "since": `the baseline`, `master`."""
    counts: FindingCounts = FindingCounts()
    partial: str | None = None
    """If some checks did not run, a sentence that says so."""
    notes: tuple[str, ...] = ()
    automatic: frozenset[str] = frozenset()
    """The layers that the treebank's README declares automatic."""
    estimates: Mapping[str, "Estimate"] = field(default_factory=dict)
    """Reviewed estimates by layer, which go before the model's."""
    rulings: Rulings = field(default_factory=Rulings)
    touched: Mask | None = None
    """The words of edited and added sentences, if there is a reference."""

    @property
    def passed(self) -> bool:
        states = {check.state for check in self.checks}
        return "passed" in states and not states & {"failed", "error"}

    def summary(self, link: str | None = None) -> Summary:
        return Summary(
            name=self.treebank.name,
            state="passed" if self.passed else "failed",
            link=link,
            words=len(self.treebank.words),
            sentences=len(self.treebank.sentences),
            counts=self.counts,
            overall=self.analysis.overall if self.analysis else None,
            rates=self.analysis.rates if self.analysis else {},
            partial=self.partial,
        )

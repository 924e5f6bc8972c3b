"""The built-in checks, without pytest. The folder `checks/` has a pytest function for each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pandas as pd

from treebank_qa.cluster import Workers
from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.layers import FORMAT
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.engine.states import State
from treebank_qa.errors import NotApplicable, Unmet
from treebank_qa.finding.handed import Found
from treebank_qa.finding.table import NO_FINDINGS, damage_findings, pool
from treebank_qa.gate.change import Change, required
from treebank_qa.gate.edits import EDITS
from treebank_qa.gate.mass_change import ERASED, MASS_CHANGES
from treebank_qa.gate.spelling import SPELLING
from treebank_qa.gate.violations import VALIDATOR
from treebank_qa.progress import ShowProgress
from treebank_qa.rules.splits import drifting_tags, shared_sentences
from treebank_qa.rules.validator import validator_findings
from treebank_qa.state.settings import Settings, load_settings


@dataclass(frozen=True)
class Subject:
    """What a check is given: the treebank as it is, or as it was, and then with no `change`."""

    state: State
    settings: Settings
    change: Change | None
    note: Callable[[str], None]
    progress: ShowProgress
    workers: Callable[[], Workers]


class Check(NamedTuple):
    name: str
    find: Callable[[Subject], Found]
    statistical: bool = False
    needs: str | None = None
    """It exists only when this setting or option is given."""


def built_in_checks() -> Iterator[Check]:
    from treebank_qa.detectors.registry import DETECTORS  # Loads numba.

    yield Check(FORMAT, lambda subject: damage_findings(subject.state.treebank))
    yield Check(ERASED, erased)
    yield Check(MASS_CHANGES, mass_changes)
    yield Check(SPELLING, spelling)
    yield Check(VALIDATOR, validator)
    yield Check("splits-overlap", splits_overlap)
    yield Check("splits-drift", lambda subject: drifting_tags(subject.state.treebank))
    for name in (EDITS, *DETECTORS):
        yield Check(name, partial(_detected, name), statistical=True)
    yield Check("ceiling", ceiling, statistical=True, needs="ceiling")
    yield Check("parsebank", parsebank, statistical=True, needs="parsebank")
    yield Check("sisters", sisters, statistical=True, needs="sisters")


def _detected(check: str, subject: Subject) -> pd.DataFrame:
    return subject.state.analysis().findings(check)


def erased(subject: Subject) -> pd.DataFrame:
    return required(subject.change).findings(ERASED)


def mass_changes(subject: Subject) -> pd.DataFrame:
    return required(subject.change).findings(MASS_CHANGES)


def spelling(subject: Subject) -> Found:
    return required(subject.change).misspellings()


def validator(subject: Subject) -> Found:
    if subject.settings.validator:
        return validator_findings(subject.state.treebank, subject.settings.language)
    return required(subject.change).violations.new()


def splits_overlap(subject: Subject) -> Found:
    arrived = subject.change.comparison.arrived if subject.change else None
    return shared_sentences(subject.state.treebank, arrived)


def ceiling(subject: Subject) -> pd.DataFrame:
    rate, most = subject.state.analysis().overall.rate, subject.settings.ceiling
    if most is not None and not rate <= most:
        raise Unmet(f"the model estimate, {rate:.2%} of words, is over the ceiling of {most:.2%}")
    return NO_FINDINGS


def parsebank(subject: Subject) -> pd.DataFrame:
    from treebank_qa.parsebank.findings import Parsebank  # Loads numba.

    analysis, settings = subject.state.analysis(), subject.settings
    with subject.progress() as update:
        counted = Parsebank(subject.state.treebank, settings.parsebank, subject.workers(), update)
    found = counted.findings(
        analysis, settings.parsebank_threshold, settings.parsebank_dependency_context
    )
    for line in counted.notes(found, analysis):
        subject.note(line)
    return found


def sisters(subject: Subject) -> pd.DataFrame:
    from treebank_qa.sisters.disagreements import compare  # Loads numba.
    from treebank_qa.sisters.findings import sister_findings, sister_notes

    treebank, tables = subject.state.treebank, []
    for source in map(find_source, subject.settings.sisters):
        # Several treebanks in one run are given the same sisters, and may be among them.
        if (source := load_settings(source).narrow(source)) != treebank.source:
            comparison = compare(treebank, read_treebank(source))
            for line in sister_notes(comparison):
                subject.note(line)
            tables.append(subject.state.analysis().rank(sister_findings(comparison)))
    if not tables:
        raise NotApplicable("the treebank is its own only sister")
    return pool(tables)

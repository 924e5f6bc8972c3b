"""A treebank from its files to its outcome, gate included, without pytest."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import pandas as pd

from treebank_qa.cluster import Workers, connect
from treebank_qa.engine.checks import Check, built_in_checks
from treebank_qa.engine.crashes import describe_crash
from treebank_qa.engine.outcome import CheckResult, Outcome
from treebank_qa.engine.own_checks import run_own_checks
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.run import Handed, Run
from treebank_qa.engine.states import State
from treebank_qa.errors import InputError, NotApplicable, Unmet
from treebank_qa.finding.handed import ExpectNone
from treebank_qa.finding.table import NO_FINDINGS
from treebank_qa.gate.gate import NEW
from treebank_qa.progress import ShowProgress, no_progress
from treebank_qa.state.settings import require_known_checks

SWITCHED_OFF = "switched off in settings.toml"


class Checked(NamedTuple):
    run: Run
    outcome: Outcome
    existing: Collection[str] | None
    """The name of every check, also of those not asked for. None if some are not loaded."""


@contextmanager
def checked(
    plan: Plan,
    target: Target,
    only: Callable[[Check], bool] | None = None,
    progress: ShowProgress = no_progress,
) -> Iterator[Checked]:
    """The earlier state is at hand until the context ends. `only` leaves out the own checks too."""
    if target.problem:
        raise InputError(target.problem)
    settings, checks = target.settings, list(built_in_checks())
    with ExitStack() as lifetime:

        @cache
        def workers() -> Workers:
            return lifetime.enter_context(connect(plan.options.scheduler))

        run = Run(plan, target, lifetime, progress, workers)
        own = (
            run_own_checks(plan, target)
            if target.own_checks and target.trusted and not only
            else None
        )
        existing = (
            own.existing if own else None if target.own_checks else {check.name for check in checks}
        )
        require_known_checks(target.source, settings, existing)
        wanted = [
            check
            for check in filter(only, checks)
            if not check.needs or getattr(settings, check.needs)
        ]
        results = [_result(run, check) for check in wanted]
        if own:
            run.notes += [note for note in own.notes if note not in run.notes]
            results += [_judged(run, result, own.handed.get(result.name)) for result in own.results]
        yield Checked(
            run, run.outcome(results, "Only some checks ran." if only else None), existing
        )


def _result(run: Run, check: Check) -> CheckResult:
    if check.name in run.target.settings.skip_checks:
        return CheckResult(check.name, "", "skipped", SWITCHED_OFF)
    try:
        found = Handed(
            _found(run, check, run.present), _found_earlier(run, check), check.statistical
        )
    except NotApplicable as reason:
        run.judge(check.name, Handed(NO_FINDINGS, None, check.statistical))
        return CheckResult(check.name, "", "skipped", str(reason))
    except Unmet as reason:
        return CheckResult(check.name, "", "failed", str(reason))
    except Exception as error:  # The other checks still run, and the outcome is not green.
        return CheckResult(
            check.name,
            "",
            "error",
            str(error) if isinstance(error, InputError) else describe_crash(error),
        )
    return _judged(run, CheckResult(check.name, "", "passed"), found)


def _found(run: Run, check: Check, state: State) -> pd.DataFrame:
    handed = ExpectNone(state.treebank, check.name, "")
    handed(check.find(run.subject(state)))
    return handed.table()


def _found_earlier(run: Run, check: Check) -> pd.DataFrame | None:
    if not (earlier := run.earlier_for(check.name, check.statistical)):
        return None
    try:
        return _found(run, check, earlier)
    except (NotApplicable, InputError):
        return None


def _judged(run: Run, result: CheckResult, handed: Handed | None) -> CheckResult:
    if handed is not None and (run.judge(result.name, handed)["status"] == NEW).any():
        return replace(result, state="failed")
    return result

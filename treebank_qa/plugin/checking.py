"""The hooks around each check, in the process that runs it."""

import gc
import pickle
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from _pytest.runner import runtestprotocol

from treebank_qa.cluster import Ahead, Workers, connect
from treebank_qa.engine.checks import Subject
from treebank_qa.engine.crashes import describe_crash
from treebank_qa.engine.outcome import CheckResult, CheckState
from treebank_qa.engine.own_checks import OwnResults
from treebank_qa.engine.plan import Plan
from treebank_qa.engine.run import Handed, Run
from treebank_qa.engine.states import Analysed, State, read_and_analyse, since_of
from treebank_qa.errors import InputError, NotApplicable, Unmet
from treebank_qa.finding.handed import ExpectNone
from treebank_qa.finding.table import NO_FINDINGS
from treebank_qa.gate.gate import NEW
from treebank_qa.plugin import handover
from treebank_qa.plugin.collection import TreebankNode, check_doc, check_name, treebank_of
from treebank_qa.plugin.progress import progress_for
from treebank_qa.plugin.publishing import publish, publish_unchecked
from treebank_qa.printing import plain_lines
from treebank_qa.reporting.brief import Brief
from treebank_qa.reporting.check_rates import tally
from treebank_qa.reporting.failure import failure_text
from treebank_qa.reporting.junit import rate_properties
from treebank_qa.state.settings import require_known_checks

CHECKING = pytest.StashKey["Checking"]()
BRIEFS = pytest.StashKey[dict[str, Brief]]()
"""By label, what is kept of the treebanks that are done."""


@dataclass
class Turn:
    """One call of a check: on the treebank, or on its earlier state to learn what is not new."""

    run: Run
    subject: Subject
    handed: ExpectNone
    found_earlier: pd.DataFrame | None = None

    @property
    def on_earlier(self) -> bool:
        return self.subject.state is not self.run.present


@dataclass
class _Open:
    """The treebank in progress."""

    node: TreebankNode
    lifetime: ExitStack = field(default_factory=ExitStack)
    run: Run | None = None
    problem: str = "the run stopped before it was read"
    results: dict[str, CheckResult] = field(default_factory=dict)
    handed: dict[str, Handed] = field(default_factory=dict)
    refused: bool = False

    @contextmanager
    def keeping_problems(self) -> Iterator[None]:
        """One treebank's trouble does not stop the others."""
        try:
            yield
        except InputError as error:
            self.problem, self.refused = str(error), True
        except Exception as error:
            self.problem = describe_crash(error)


class Checking:
    def __init__(self, plan: Plan, config: pytest.Config, answer: Path | None) -> None:
        """With `answer`, what the own checks found goes there, for `run_own_checks`."""
        self._plan, self._config, self._answer = plan, config, answer
        self.progress = progress_for(config)
        self.turn: Turn | None = None
        self._open: _Open | None = None
        self._workers: Workers | None = None
        private = getattr(config, "workerinput", {}).get(handover.KEY)
        self._handover = handover.Handover(Path(private)) if private else None
        self._modelled: dict[TreebankNode, None] = {}
        self._ahead: Ahead[str, Analysed] | None = None
        config.stash[CHECKING], config.stash[BRIEFS] = self, {}

    def workers(self) -> Workers:
        if self._workers is None:
            self._workers = connect(self._plan.options.scheduler)
            self._config.add_cleanup(self._workers.close)
        return self._workers

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._modelled = dict.fromkeys(
            node
            for item in session.items
            if (node := treebank_of(item)) and _needs_models(item)
            if not node.target.problem and not item.get_closest_marker("skip")
        )
        if self._plan.options.scheduler and not self._config.option.collectonly:
            try:
                workers = self.workers()
            except InputError as error:
                raise pytest.UsageError(str(error)) from error
            if self._plan.several:
                job = partial(read_and_analyse, since=since_of(self._plan))
                self._ahead = workers.ahead(
                    {n.name: partial(job, n.target) for n in self._modelled}
                )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        if (node := treebank_of(item)) is None:
            return (yield)
        opened = self._open or self._begin(node)
        if opened.run:
            found_earlier = self._find_in_earlier(item, opened.run)
            self._take_turn(item, opened.run, opened.run.present).found_earlier = found_earlier
        result = yield
        self.turn = None
        if treebank_of(nextitem) is not node:
            del opened
            self._finish()
        return result

    def _begin(self, node: TreebankNode) -> _Open:
        opened = self._open = _Open(node)
        modelled = node in self._modelled
        fetch = partial(self._ahead.result, node.name) if self._ahead and modelled else None
        with opened.keeping_problems():
            if self._handover and not self._handover.claim(node.name):
                raise InputError(handover.DIED)
            if node.target.problem:
                raise InputError(node.target.problem)
            require_known_checks(node.target.source, node.target.settings, node.existing)
            opened.run = Run(
                self._plan, node.target, opened.lifetime, self.progress, self.workers, fetch
            )
        if opened.run and modelled:
            # Now, so that the bar does not break the line of dots. The checks report a failure.
            with suppress(Exception):
                opened.run.present.analysis()
        return opened

    def _take_turn(self, item: pytest.Item, run: Run, state: State) -> Turn:
        self.turn = Turn(
            run, run.subject(state), ExpectNone(state.treebank, check_name(item), check_doc(item))
        )
        return self.turn

    def _find_in_earlier(self, item: pytest.Item, run: Run) -> pd.DataFrame | None:
        """The whole item runs, so that a maintainer's fixtures see the earlier state too."""
        if not (earlier := run.earlier_for(check_name(item), _by_models(item))):
            return None
        turn = self._take_turn(item, run, earlier)
        # Pytest has no public way to run an item without reporting it.
        reports = runtestprotocol(item, log=False, nextitem=item.parent)  # type: ignore[arg-type]
        return (
            None
            if any(report.failed or report.skipped for report in reports)
            else turn.handed.table()
        )

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        if self._open and not self._open.run:
            if self._open.results:
                pytest.skip("the treebank cannot be checked")
            pytest.fail(plain_lines(self._open.problem), pytrace=False)
        yield from self._telling(item)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        yield from self._telling(item)
        if (turn := self.turn) is None or turn.on_earlier:
            return
        run, name = turn.run, check_name(item)
        judged = self._judge(item, turn.handed.table(), turn.found_earlier)
        rates = run.present.analysed.rates if run.present.analysed else {}
        own = tally(name, judged, rates, len(turn.subject.state.treebank.words))
        item.user_properties += rate_properties(own)
        if (judged["status"] == NEW).any():
            self._record(item, "failed")
            pytest.fail(failure_text(run.site, judged), pytrace=False)

    def _judge(
        self, item: pytest.Item, found: pd.DataFrame, earlier: pd.DataFrame | None
    ) -> pd.DataFrame:
        assert self._open is not None and self._open.run is not None  # noqa: PT018
        handed = Handed(found, earlier, _by_models(item))
        if self._answer:
            self._open.handed[check_name(item)] = handed
        return self._open.run.judge(check_name(item), handed)

    def _telling(self, item: pytest.Item) -> Generator[None]:
        """Turns the exceptions that are no crash into pytest's outcomes."""
        try:
            yield
        except Unmet as error:
            raise pytest.fail.Exception(plain_lines(str(error)), pytrace=False) from None
        except (NotApplicable, InputError) as error:
            if self.turn is None or self._open is None:
                raise
            counts = not self.turn.on_earlier
            if isinstance(error, NotApplicable):
                if counts:
                    self._judge(item, NO_FINDINGS, None)
                pytest.skip(plain_lines(str(error)))
            if counts:
                self._open.refused = True
                self._record(item, "error", str(error))
            raise pytest.fail.Exception(plain_lines(str(error)), pytrace=False) from None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self._open is None or (self.turn and self.turn.on_earlier):
            return report
        results, name = self._open.results, check_name(item)
        error = call.excinfo.value if call.excinfo else None
        if report.failed and (name not in results or call.when == "teardown"):
            if error is None or isinstance(error, pytest.fail.Exception):
                self._record(item, "failed", str(error or report.longrepr))
            else:
                own = item.path if item.get_closest_marker("own") else None
                state: CheckState = (
                    "failed" if own and isinstance(error, AssertionError) else "error"
                )
                self._record(item, state, describe_crash(error, own))
        elif report.skipped:
            self._record(item, "skipped", getattr(report, "wasxfail", None) or str(error))
        elif report.passed and call.when == "call":
            self._record(item, "passed")
        if name in results:
            results[name] = replace(results[name], seconds=results[name].seconds + call.duration)
        return report

    def _record(self, item: pytest.Item, state: CheckState, reason: str = "") -> None:
        assert self._open is not None
        name = check_name(item)
        self._open.results[name] = CheckResult(name, check_doc(item), state, reason)

    def _finish(self, stopped: bool = False) -> None:
        assert self._open is not None
        opened, self._open, self.turn = self._open, None, None
        target, brief = opened.node.target, None
        with opened.lifetime, opened.keeping_problems():
            if opened.run and self._answer and not stopped:
                own = OwnResults(
                    list(opened.results.values()),
                    opened.handed,
                    opened.run.notes,
                    opened.node.existing,
                )
                self._answer.write_bytes(pickle.dumps(own))
            elif opened.run:
                brief = publish(opened.run, list(opened.results.values()), opened.node, stopped)
        brief = brief or publish_unchecked(self._plan, target, opened.problem)
        brief = self._config.stash[BRIEFS][target.label] = replace(
            brief, refused=opened.refused and not target.lost
        )
        if self._handover:
            self._handover.put(brief)
        if self._plan.several:
            del opened
            for name in ("last_exc", "last_value", "last_traceback"):  # Of a check that skipped.
                vars(sys).pop(name, None)
            gc.collect()  # A treebank's tables hang in cycles, and the next needs the room.

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._open:
            self._finish(stopped=True)


def _needs_models(item: pytest.Item) -> bool:
    is_built_in = item.get_closest_marker("own") is None
    return "analysis" in getattr(item, "fixturenames", ()) or (is_built_in and _by_models(item))


def _by_models(item: pytest.Item) -> bool:
    return item.get_closest_marker("statistical") is not None

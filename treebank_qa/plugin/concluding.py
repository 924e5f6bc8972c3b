"""The end of the whole run, in the process that the user started."""

import os
import sys
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest

from treebank_qa.engine.plan import Plan, Target
from treebank_qa.errors import InputError
from treebank_qa.plugin import handover
from treebank_qa.plugin.checking import BRIEFS
from treebank_qa.plugin.publishing import publish_unchecked
from treebank_qa.reporting import folder, github, terminal
from treebank_qa.reporting.brief import Brief
from treebank_qa.reporting.one_step import change_commands

_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class Concluding:
    def __init__(self, plan: Plan, config: pytest.Config) -> None:
        self._plan, self._config = plan, config
        self._briefs: list[Brief] = []
        self._faults: list[str] = []
        self._handover: handover.Handover | None = None
        self._repeat = plan.options.to_repeat()
        # With no tests but the checks, one screen says all that pytest's sections would.
        self._alone = not config.args and getattr(config.option, "verbose", 0) <= 0
        if self._alone:
            config.option.no_header = True

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._handover is None:
            private = TemporaryDirectory(prefix="treebank-qa-")
            self._config.add_cleanup(private.cleanup)
            self._handover = handover.Handover(Path(private.name))
        node.workerinput[handover.KEY] = str(self._handover.folder)

    def _brief(self, target: Target, stopped: bool) -> Brief:
        done = self._config.stash[BRIEFS].get(target.label)
        if self._handover and self._handover.was_claimed(target.label):
            done = self._handover.get(target.label)
            return done or publish_unchecked(self._plan, target, handover.DIED)
        cause = "the run stopped before it" if stopped else "none of its checks was selected"
        return done or publish_unchecked(self._plan, target, cause, broken=False)

    @pytest.hookimpl(trylast=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_conclude(self, session: pytest.Session) -> None:
        plan = self._plan
        if session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            return
        stopped = session.exitstatus not in _FINISHED or bool(session.shouldfail)
        self._briefs = [self._brief(target, stopped) for target in plan.targets]
        try:
            if plan.several:
                folder.write_overview(plan.out, self._briefs)
            if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
                github.append_summary(summary, self._briefs, self._one_step())
        except InputError as error:
            self._faults.append(str(error))
        if session.exitstatus in _FINISHED:
            session.exitstatus = self._status() or session.exitstatus

    def _one_step(self) -> list[tuple[str, str]]:
        return change_commands(
            self._briefs, self._plan.options.paths, self._plan.since, self._repeat
        )

    def _status(self) -> pytest.ExitCode:
        briefs = [brief for brief in self._briefs if brief.summary.state != "unchecked"]
        if self._faults or (briefs and all(brief.refused for brief in briefs)):
            return pytest.ExitCode.USAGE_ERROR
        if any(brief.has_failed for brief in briefs):
            return pytest.ExitCode.TESTS_FAILED
        if not any(brief.summary.state == "passed" for brief in briefs):
            return pytest.ExitCode.NO_TESTS_COLLECTED
        return pytest.ExitCode.OK

    @pytest.hookimpl(wrapper=True, tryfirst=True, optionalhook=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None]:
        options = self._config.option
        if self._alone and options.tbstyle == "auto" and options.reportchars == "fE":
            options.tbstyle, terminalreporter.reportchars = "no", ""
        yield
        if not self._briefs:
            return
        if os.environ.get("GITHUB_ACTIONS") == "true":
            for command in github.annotations(self._briefs):
                terminalreporter.write_line(command)
        # A log keeps each finding on one line, to be searched.
        width = self._config.get_terminal_writer().fullwidth if sys.stdout.isatty() else None
        self._show(
            terminal.screen(
                self._briefs, self._plan.out, self._faults, self._repeat, self._one_step(), width
            )
        )

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_sessionfinish")
    def pytest_sessionfinish_advise(self) -> Generator[None]:
        yield  # Pytest writes its own last line.
        if self._plan.accept and self._briefs:
            self._show([terminal.acceptance(self._briefs)])
        elif not self._plan.since:
            paths = [f"--treebank={path}" for path in self._plan.options.paths]
            self._show(terminal.how_to_accept(self._briefs, [*paths, *self._repeat]))

    def _show(self, lines: list[terminal.Line]) -> None:
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            for line in lines:
                reporter.write_line(line.text, **dict.fromkeys(line.styles, True))

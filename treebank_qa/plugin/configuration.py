"""Fitting pytest to a run on treebanks."""

import os
import sys
from pathlib import Path

import pytest

from treebank_qa.engine.options import Options
from treebank_qa.engine.plan import Plan, make_plan
from treebank_qa.errors import InputError
from treebank_qa.printing import use_utf_8
from treebank_qa.reporting.folder import clear_reports, prepare_folder

_MARKERS = (
    "rule: a check of something that must always hold",
    "statistical: a check by models and counts, which can fail only in changed sentences",
    "own: a check from the treebank's own checks/ folder",
    "needs(setting): a check that exists only when this setting or option is given",
)


def configure(config: pytest.Config, parser: pytest.Parser | None) -> None:
    is_worker = hasattr(config, "workerinput")
    try:
        plan = _plan(config, prepare=not (is_worker or config.option.collectonly))
    except InputError as error:
        raise pytest.UsageError(str(error)) from error
    use_utf_8(sys.stdout)
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    if config.args_source != config.ArgsSource.ARGS:
        config.args = []  # Only the checks, and not whatever tests lie below this folder.
    if parser:
        # UD's release check rejects it in a repository's root.
        parser.addini("cache_dir", "Cache directory path", default=str(plan.out / ".pytest_cache"))
    if getattr(config.option, "dist", "no") != "no":
        config.option.dist = "loadfile"  # To xdist, a treebank is a file.

    from treebank_qa.engine.own_checks import ASKED
    from treebank_qa.plugin import checking, collection, concluding, fixtures

    config.pluginmanager.register(fixtures)
    answer = Path(os.environ[ASKED]) if ASKED in os.environ else None
    config.pluginmanager.register(collection.Collecting(plan, answer.name if answer else None))
    config.pluginmanager.register(checking.Checking(plan, config, answer))
    if not (is_worker or config.option.collectonly):
        config.pluginmanager.register(concluding.Concluding(plan, config))


def _plan(config: pytest.Config, prepare: bool) -> Plan:
    options, started_in = Options.of(config.option), config.invocation_params.dir
    if prepare and options.out:
        clear_reports(started_in / options.out)  # Even if the call proves wrong.
    if options.scheduler and getattr(config.option, "dist", "no") != "no":
        raise InputError("--treebank-scheduler and -n both share out the treebanks; drop one")
    plan = make_plan(options, started_in)
    if prepare:
        prepare_folder(plan.out, hide_from_git=plan.out_is_default)
        for target in plan.targets:
            clear_reports(plan.folder_of(target))
    return plan

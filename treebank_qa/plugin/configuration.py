"""Fitting pytest to a run on treebanks."""

import sys

import pytest

from treebank_qa.engine.plan import Plan, make_plan
from treebank_qa.errors import InputError
from treebank_qa.reporting.folder import clear_reports, prepare_folder
from treebank_qa.reporting.text import use_utf_8

_MARKERS = (
    "rule: a check of something that must always hold",
    "statistical: a check by models and counts, which can fail only in changed sentences",
    "own: a check from the treebank's own checks/ folder",
    "needs(setting): a check that exists only when this setting or option is given",
)


def configure(config: pytest.Config) -> None:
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
    if (
        config.pluginmanager.has_plugin("cacheprovider")
        and config.getini("cache_dir") == ".pytest_cache"
    ):
        # UD's release check rejects it in a repository's root. Pytest has no public setter.
        config._inicache["cache_dir"] = str(plan.out / ".pytest_cache")
    if getattr(config.option, "dist", "no") != "no":
        config.option.dist = "loadfile"  # To xdist, a treebank is a file.

    from treebank_qa.plugin import checking, collection, concluding, fixtures

    config.pluginmanager.register(fixtures)
    config.pluginmanager.register(collection.Collecting(plan))
    config.pluginmanager.register(checking.Checking(plan, config))
    if not (is_worker or config.option.collectonly):
        config.pluginmanager.register(concluding.Concluding(plan, config))


def _plan(config: pytest.Config, prepare: bool) -> Plan:
    options, started_in = config.option, config.invocation_params.dir
    if prepare and options.treebank_out:
        clear_reports(started_in / options.treebank_out)  # Even if the call proves wrong.
    if options.treebank_scheduler and getattr(options, "dist", "no") != "no":
        raise InputError("--treebank-scheduler and -n both share out the treebanks; drop one")
    plan = make_plan(options, started_in)
    if prepare:
        prepare_folder(plan.out, hide_from_git=plan.out_is_default)
        for target in plan.targets:
            clear_reports(plan.folder_of(target))
    return plan

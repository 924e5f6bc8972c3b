"""The checks, a maintainer's own included, for a command that needs their result."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from treebank_qa.errors import InputError
from treebank_qa.plugin.checking import BRIEFS
from treebank_qa.plugin.options import ISOLATED
from treebank_qa.reporting.brief import Brief


def run_silently(paths: Sequence[Path], options: Sequence[str]) -> list[Brief]:
    briefs: list[Brief] = []

    class Keeping:
        def pytest_unconfigure(self, config: pytest.Config) -> None:
            briefs.extend(config.stash.get(BRIEFS, {}).values())

    with TemporaryDirectory(prefix="treebank-qa-") as out:
        arguments = [*(f"--treebank={path}" for path in paths), f"--treebank-out={out}", *options]
        status = pytest.main(["-p", "no:terminal", *ISOLATED, *arguments], plugins=[Keeping()])
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if not briefs:
        raise InputError("the checks did not run")
    return briefs

"""The progress bar, past pytest's capture of output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import pytest

from treebank_qa.progress import Progress, ShowProgress, no_progress, progress_bar


def progress_for(config: pytest.Config) -> ShowProgress:
    if not sys.stderr.isatty() or hasattr(config, "workerinput"):
        return no_progress
    return lambda: _bar(config)


@contextmanager
def _bar(config: pytest.Config) -> Iterator[Progress]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        if terminal := config.pluginmanager.get_plugin("terminalreporter"):
            terminal.ensure_newline()
        with progress_bar() as progress:
            yield progress

"""The progress bar, past pytest's capture of output."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import pytest

from treebank_qa.progress import Progress, progress_bar, unwatched

ShowProgress = Callable[[], AbstractContextManager[Progress]]


def progress_for(config: pytest.Config) -> ShowProgress:
    if not sys.stderr.isatty() or hasattr(config, "workerinput"):
        return lambda: nullcontext(unwatched)
    return lambda: _bar(config)


@contextmanager
def _bar(config: pytest.Config) -> Iterator[Progress]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        if terminal := config.pluginmanager.get_plugin("terminalreporter"):
            terminal.ensure_newline()
        with progress_bar() as progress:
            yield progress

"""How long steps tell how far they are."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Progress = Callable[[str, int, int], None]
"""Takes what is being done, how much of it is done, and the total, or 0 if that is unknown."""
ShowProgress = Callable[[], AbstractContextManager[Progress]]


def unwatched(what: str, done: int, total: int) -> None:
    pass


def no_progress() -> AbstractContextManager[Progress]:
    return nullcontext(unwatched)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On standard error, if that is a terminal. It is gone when the context ends."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = label, progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda what, done, total: bar.update(
            task, description=what, completed=done, total=total or None
        )

"""When an excused change is history: when all that it may be compared with has it too."""

import os
from pathlib import Path

from treebank_qa.corpus.discovery import Source
from treebank_qa.gate import git
from treebank_qa.gate.earlier import Since
from treebank_qa.state.excused_changes import ExcusedChange

_DEFAULT_BRANCH = "origin/HEAD"


def recorded_name(source: Source, since: Since) -> str:
    """As the exceptions keep it. A folder is named from the treebank's, with a slash."""
    if not since.is_path:
        return since.name
    try:
        return f"{Path(os.path.relpath(since.path, source.folder)).as_posix()}/"
    except ValueError:  # On another drive of Windows.
        return f"{since.path.as_posix()}/"


def references(source: Source, change: ExcusedChange) -> list[str | None]:
    """What the gate may yet compare with, as values of `--treebank-since`. None is the baseline."""
    if change.since is None:
        return [None]
    if change.since.endswith("/"):
        folder = Path(os.path.normpath(source.folder / change.since))
        return [str(folder)] if folder.exists() else []
    own = change.since if git.is_branch(source.folder, change.since) else "HEAD"
    commits = [git.find_commit(source.folder, name) for name in (own, _DEFAULT_BRANCH)]
    return list(dict.fromkeys(filter(None, commits)))


def other_references(source: Source, change: ExcusedChange, since: Since | None) -> bool:
    """Whether the change may be needed against anything but `since`."""
    present = since and (
        str(since.path) if since.is_path else git.find_commit(source.folder, since.name)
    )
    return any(reference != present for reference in references(source, change))

"""Where a treebank's committed state lives."""

import os
from pathlib import Path

from treebank_qa.corpus.discovery import STATE_FOLDER, UNRELEASED, Source, is_ud_file
from treebank_qa.errors import InputError

_STATE = ("settings.toml", "baseline.txt", "exceptions.toml", "checks", "verdicts", "samples")


def is_ud_release(source: Source) -> bool:
    return any(map(is_ud_file, source.files))


def usual_state_folder(source: Source) -> Path:
    """UD's release check rejects any extra file in a repository's root."""
    return source.folder / (UNRELEASED if is_ud_release(source) else "") / STATE_FOLDER


def state_folder(source: Source) -> Path:
    """The usual one, unless the state was made when the files had other names."""
    usual, used = usual_state_folder(source), _used_state_folders(source)
    return used[0] if len(used) == 1 else usual


def require_one_state_folder(source: Source) -> None:
    if source.whole_folder and len(used := _used_state_folders(source)) > 1:
        cure = f"move what you need into {usual_state_folder(source)}, and delete the other"
        raise InputError(f"both {used[0]} and {used[1]} hold this treebank's state; {cure}")


def _used_state_folders(source: Source) -> list[Path]:
    return [
        folder
        for folder in (source.folder / STATE_FOLDER, source.folder / UNRELEASED / STATE_FOLDER)
        if any(os.path.lexists(folder / name) for name in _STATE)
        and not os.path.lexists(folder / "pyproject.toml")  # A clone of this program.
    ]


def repository_of(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None)

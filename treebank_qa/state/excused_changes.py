"""Whole changes that a maintainer has excused. The keys of what each covers are in a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.discovery import Source
from treebank_qa.errors import InputError
from treebank_qa.hashing import Ints
from treebank_qa.state.home import state_folder
from treebank_qa.state.keys import FINDING_BITS, spelled
from treebank_qa.state.storage import write_text
from treebank_qa.state.versioned import check_version, read_merged

VERSION = 1
FILE_PATTERN = re.compile(r"excused/[0-9a-f]{8}\.txt")

_COMMENT = "# The words and sentences of a change that exceptions.toml excuses, as digests."
_KEYS_IN_A_LINE = 8
_CONTENT = re.compile(rf"(?:#.*\n)*version (\d+)\s((?:[0-9a-f]{{{FINDING_BITS // 4}}}|\s)*+)")


@dataclass(frozen=True)
class ExcusedChange:
    covers: str
    """The file of its keys, from the state folder."""
    what: str = field(compare=False)
    since: str | None = field(compare=False)
    """A revision, or a folder from the treebank's. None for the baseline."""
    reason: str = field(compare=False)

    def __str__(self) -> str:
        return f"the change {self.what!r}"


def keys_file_name(keys: Ints) -> str:
    digest = blake2b(np.unique(keys).astype("<i8").tobytes(), digest_size=4)
    return f"excused/{digest.hexdigest()}.txt"


def write_keys(source: Source, keys: Ints) -> None:
    names = [spelled(key, FINDING_BITS) for key in np.unique(keys).tolist()]
    lines = [
        " ".join(names[at : at + _KEYS_IN_A_LINE]) for at in range(0, len(names), _KEYS_IN_A_LINE)
    ]
    text = "".join(f"{line}\n" for line in (_COMMENT, f"version {VERSION}", *lines))
    write_text(state_folder(source) / keys_file_name(keys), text)


def _read_keys(path: Path) -> Ints:
    if not path.exists():
        cure = "commit it with exceptions.toml, or delete that entry"
        raise InputError(f"{path}: exceptions.toml names this file, but it is missing; {cure}")
    text = read_merged(path)
    if version := re.search(r"^version (\d{1,9})$", text, re.MULTILINE):
        check_version(path, int(version[1]), VERSION)
    if not (content := _CONTENT.fullmatch(text)):
        raise InputError(f"{path}: the file is damaged; restore it, or excuse the change again")
    return np.array([int(key[:12], 16) for key in content[2].split()], np.int64)


class ExcusedKeys:
    """Tells which excuse covers a key, and remembers the excuses that have covered any."""

    def __init__(self, source: Source, changes: Sequence[ExcusedChange]) -> None:
        self.changes = changes
        self.used: set[ExcusedChange] = set()
        lists = [_read_keys(state_folder(source) / change.covers) for change in changes]
        owners = np.repeat(np.arange(len(lists)), [len(keys) for keys in lists])
        owner = pd.Series(owners, np.concatenate([np.zeros(0, np.int64), *lists]))
        self._owner = owner[~owner.index.duplicated()]

    def reasons(self, keys: Ints) -> NDArray[Any]:
        """Per key, the reason of the excuse that covers it, or None."""
        owners = self._owner.reindex(keys, fill_value=-1).to_numpy()
        self.used.update(self.changes[owner] for owner in np.unique(owners[owners >= 0]))
        return np.array([*(change.reason for change in self.changes), None], object)[owners]

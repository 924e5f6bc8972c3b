"""Which files a path stands for."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from treebank_qa.errors import InputError

SUFFIXES = (".conllu", ".conllup", ".conll")
STATE_FOLDER = "treebank-qa"
UNRELEASED = "not-to-release"
MEMBER_PREFIX = "UD_"

_UD_LANGUAGE = re.compile(r"([a-z]{2,3})_\w+-ud-")
_UD_FILE = re.compile(r".+-ud-(train|dev|test)\b")


@dataclass(frozen=True)
class Source:
    """The files of one treebank, named relative to its folder."""

    name: str
    folder: Path
    files: tuple[str, ...]
    whole_folder: bool = True

    @property
    def languages(self) -> set[str]:
        """The codes in those of the files' names that follow UD's scheme."""
        names = (PurePosixPath(file).name for file in self.files)
        return {named[1] for named in map(_UD_LANGUAGE.match, names) if named}


def is_conllu(name: str) -> bool:
    # Hidden files are editors' locks and macOS's resource forks.
    return not name.startswith(".") and name.lower().removesuffix(".gz").endswith(SUFFIXES)


def is_ud_file(file: str) -> bool:
    return bool(_UD_FILE.match(PurePosixPath(file).name))


def pooled(files: Iterable[str]) -> tuple[str, ...]:
    """Of the CoNLL-U files in and below a folder, those that are its treebank."""
    paths = [PurePosixPath(file) for file in files]
    paths = [p for p in paths if not any(n.startswith(".") or n == STATE_FOLDER for n in p.parts)]
    own = [path for path in paths if len(path.parts) == 1]
    if not any(is_ud_file(path.name) for path in own):  # Else the subfolders hold its sources.
        paths = [p for p in paths if len(p.parts) == 1 or not p.parts[0].startswith(MEMBER_PREFIX)]
        own = [path for path in paths if UNRELEASED not in path.parts] or paths
    return tuple(sorted(map(str, own)))


def find_sources(path: Path) -> list[Source]:
    """A file; or a folder's treebank, and each `UD_*` subfolder if the folder is a release."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name and folder
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [Source(path.name, path.parent, (path.name,), whole_folder=False)]
    own, members = _folder_source(path), sorted(filter(Path.is_dir, path.glob(f"{MEMBER_PREFIX}*")))
    at_the_top = [file for file in own.files if "/" not in file]
    if members and not any(map(is_ud_file, at_the_top)):
        return [*[own] * bool(at_the_top), *map(_folder_source, members)]
    if not own.files:
        raise InputError(f"{path}: no CoNLL-U file ({', '.join(SUFFIXES)}) in or below this folder")
    return [own]


def find_source(path: Path) -> Source:
    """For calls that work on exactly one treebank."""
    first, *others = find_sources(path)
    if others and not first.folder.samefile(path):
        raise InputError(f"{path} holds {len(others) + 1} treebanks; name one, like {first.folder}")
    return first


def _folder_source(folder: Path) -> Source:
    return Source(folder.name, folder, pooled(files_below(folder)))


def files_below(folder: Path) -> list[str]:
    """Every CoNLL-U file, also behind links, but none that is hidden or in a Python environment."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}") from error

    found: list[str] = []
    seen: set[Path] = set()
    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        real = Path(parent).resolve()
        if real in seen or ("pyvenv.cfg" in names and seen):
            subfolders.clear()
            continue
        seen.add(real)
        # Links come last, so that a folder that has two names goes by its own.
        subfolders[:] = sorted(
            (name for name in subfolders if not name.startswith(".")),
            key=lambda name: (Path(parent, name).is_symlink(), name),
        )
        found += [Path(parent, n).relative_to(folder).as_posix() for n in names if is_conllu(n)]
    return found

"""The files of an earlier state, in git or in a folder, and where a treebank was among them."""

import os
import posixpath
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from treebank_qa.corpus.discovery import MEMBER_PREFIX, Source, files_below, pooled
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.gate.git import Commit
from treebank_qa.state.storage import writing

_LEAST_SHARED = 0.2


@dataclass(frozen=True)
class Copy:
    """A folder, with the interface of `git.Commit`."""

    folder: Path
    submodules: Sequence[str] = ()

    def files_below(self, folder: str) -> list[str]:
        return files_below(self.folder / folder) if (self.folder / folder).is_dir() else []

    def has(self, path: str) -> bool:
        return (self.folder / path).is_file()

    def export(self, path: str, target: Path) -> None:
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / path, target)


@dataclass(frozen=True)
class Snapshot:
    files: Commit | Copy
    root: Path
    """The present folder that answers to its top."""

    def path_of(self, present: Path) -> str:
        return Path(os.path.relpath(present, self.root)).as_posix()

    def export(self, source: Source, folder: str, files: Sequence[str], target: Path) -> Source:
        for file in files:
            self.files.export(posixpath.normpath(f"{folder}/{file}"), target / file)
        return replace(source, folder=target, files=tuple(files))

    def members(self, folder: str) -> list[str]:
        """The `UD_*` treebanks that a folder had."""
        inside = [p for p in self.files.submodules if (posixpath.dirname(p) or ".") == folder]
        names = {file.partition("/")[0] for file in self.files.files_below(folder) if "/" in file}
        return sorted(
            n for n in names.union(map(posixpath.basename, inside)) if n.startswith(MEMBER_PREFIX)
        )

    def renamed_from(self, source: Source) -> str | None:
        """The folder that is gone, or has lost its files, and had this treebank's sentences."""
        gone = [file for file in self.files.files_below(".") if not (self.root / file).exists()]
        tails = {posixpath.dirname(file) for file in source.files}
        folders = {
            str(PurePosixPath(posixpath.dirname(file).removesuffix(tail)))
            for file in gone
            for tail in tails
        }
        if not (folders and (present := readable(source))):
            return None
        likeness = {}
        for folder in sorted(folders):
            files = [
                f
                for f in pooled(self.files.files_below(folder))
                if posixpath.normpath(f"{folder}/{f}") in gone
            ]
            with TemporaryDirectory(prefix="treebank-qa-") as temporary:
                earlier = readable(self.export(source, folder, files, Path(temporary)))
            shared = _shared(earlier, present) if earlier else 0
            if shared >= _LEAST_SHARED:
                likeness[folder] = shared, len(set(files) & set(source.files))
        return max(likeness, key=likeness.__getitem__, default=None)


def readable(source: Source) -> Treebank | None:
    try:
        return read_treebank(source)
    except InputError:
        return None


def _shared(earlier: Treebank, present: Treebank) -> float:
    """The share of the present sentences that were there, by their words or else their lemmas."""
    same = present.digests["text"].isin(earlier.digests["text"])
    lemmatised = present.annotated("lemma")[present.starts]
    return float(
        (same | lemmatised & present.digests["lemma"].isin(earlier.digests["lemma"])).mean()
    )

"""The earlier state that `--treebank-since` names. Where it cannot be found, the run is refused."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from treebank_qa.corpus.blocks import NO_SENTENCE
from treebank_qa.corpus.discovery import Source, find_sources, is_ud_file, pooled
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.errors import InputError
from treebank_qa.gate import git
from treebank_qa.gate.snapshots import Copy, Snapshot
from treebank_qa.state.home import repository_of
from treebank_qa.state.settings import Settings


@dataclass(frozen=True)
class Since:
    name: str
    """A revision, a folder or a file, as it was typed."""
    started_in: Path
    several: bool = False
    """The run has several treebanks, so a folder must hold each under its name."""

    @property
    def path(self) -> Path:
        return Path(os.path.abspath(self.started_in / self.name))  # noqa: PTH100 - as in discovery

    @property
    def is_path(self) -> bool:
        return os.path.exists(self.path)  # noqa: PTH110 - false, not an error, for a name too long

    def refusal(self, cause: str) -> InputError:
        return InputError(f"--treebank-since {self.name}: {cause}")


@contextmanager
def earlier_treebank(source: Source, settings: Settings, since: Since) -> Iterator[Treebank | None]:
    """None for a first commit, or a release's new treebank. Its files end with the context."""
    if snapshot := _revision(source.folder, since):
        with TemporaryDirectory(prefix="treebank-qa-") as temporary:
            yield _read(
                _in_revision(source, settings, since, snapshot, Path(temporary)), source, since
            )
    elif since.is_path:
        yield _read(_in_folder(source, settings, since), source, since)
    elif since.name == "HEAD" and repository_of(source.folder.resolve()):
        yield None  # The first commit is being made.
    else:
        raise since.refusal(git.why_unknown(source.folder, since.name))


def lost_members(release: Path, sources: Sequence[Source], since: Since) -> list[str]:
    """The `UD_*` treebanks that a release had, and has under no name now."""
    if any(is_ud_file(file) for s in sources if s.folder == release for file in s.files):
        return []
    if snapshot := _revision(release, since):
        folder = snapshot.path_of(release.resolve())
    elif since.path.is_dir() and any(source.folder != release for source in sources):
        snapshot, folder = Snapshot(Copy(since.path), release), "."
    else:
        return []
    earlier = snapshot.members(folder)
    lost = [name for name in earlier if not (release / name).exists()]
    arrived = [source for source in sources if lost and source.name not in earlier and source.files]
    renamed = {posixpath.basename(snapshot.renamed_from(source) or "") for source in arrived}
    return [name for name in lost if name not in renamed]


def _revision(folder: Path, since: Since) -> Snapshot | None:
    repository = repository_of(folder.resolve())
    if repository is None or Path(since.name).is_absolute():
        return None
    repositories = [repository]
    # Seen from its parent, a submodule was at the commit that the parent recorded.
    if repository_of(since.started_in.resolve()) != repository and (
        parent := git.superproject(repository)
    ):
        own_first = since.several and not since.name.startswith(("HEAD", "@"))
        if since.started_in.resolve().is_relative_to(parent.resolve()):
            repositories.insert(own_first, parent.resolve())
    for root in repositories:
        if commit := git.find_commit(root, since.name):
            if since.is_path:
                cure = f"write {since.name}~0 for the revision or ./{since.name} for the folder"
                raise since.refusal(f"this is both a git revision and a folder; {cure}")
            return Snapshot(git.Commit(root, commit), root)
    return None


def _in_revision(
    source: Source, settings: Settings, since: Since, snapshot: Snapshot, target: Path
) -> Source | None:
    folder = snapshot.path_of(source.folder.resolve())
    files = _counterparts(source, settings, snapshot, folder)
    linked = {}
    for file in set(source.files).difference(files):
        path = snapshot.path_of((source.folder / file).resolve())
        if snapshot.files.has(path):
            linked[file] = path
        elif path.startswith("../") or _is_unversioned(snapshot.root / path, snapshot):
            cause = f"this repository does not keep {source.folder / file}"
            raise since.refusal(
                f"{cause}; commit it, exclude it in the settings, or use a baseline"
            )
    if not (files or linked) and (renamed := snapshot.renamed_from(source)):
        folder, files = renamed, _counterparts(source, settings, snapshot, renamed)
    if not (files or linked):
        if since.several:
            return None
        cure = "if it is new, run once without this option"
        raise since.refusal(f"that revision has no file of {source.name}, under any name; {cure}")
    files = tuple(f for f in files if posixpath.normpath(f"{folder}/{f}") not in linked.values())
    for file, path in linked.items():
        snapshot.files.export(path, target / file)
    return replace(snapshot.export(source, folder, files, target), files=(*files, *sorted(linked)))


def _is_unversioned(path: Path, snapshot: Snapshot) -> bool:
    """Git ignores it, or it is in a repository of its own that is no submodule."""
    repository = repository_of(path.parent) or snapshot.root
    if repository != snapshot.root and not git.superproject(repository):
        return True
    return bool(git.ignored(path.parent, [path.name]))


def _counterparts(
    source: Source, settings: Settings, snapshot: Snapshot, folder: str
) -> tuple[str, ...]:
    files = pooled(snapshot.files.files_below(folder))
    if source.whole_folder:
        return settings.included(source.folder, files)
    # A single file answers to its namesake, or else to files that it may be renamed from.
    if snapshot.files.has(posixpath.normpath(f"{folder}/{source.files[0]}")):
        return source.files
    return tuple(file for file in files if "/" not in file and not (source.folder / file).exists())


def _in_folder(source: Source, settings: Settings, since: Since) -> Source | None:
    path = since.path
    if not path.is_dir():
        if since.several:
            raise since.refusal("name a folder that holds each treebank under its name")
        earlier = find_sources(path)[0]
    else:
        snapshot = Snapshot(Copy(path), source.folder.parent)
        is_release = bool(snapshot.members(".")) and not any(map(is_ud_file, os.listdir(path)))  # noqa: PTH208
        folder: str | None = "."
        if (since.several or is_release) and (path / source.folder.name).is_dir():
            folder = source.folder.name
        elif is_release and not (source.folder / snapshot.members(".")[0]).is_dir():
            folder = snapshot.renamed_from(source)
        elif since.several and source.whole_folder and not is_release and path.name != source.name:
            raise since.refusal(f"it holds no folder {source.name}")
        files = _counterparts(source, settings, snapshot, folder) if folder else ()
        if not files and since.several:
            return None
        if not (files and folder):
            raise since.refusal(f"it has no file of {source.name}, under any name")
        earlier = replace(source, folder=path / folder, files=files)
    if earlier.folder.samefile(source.folder) and earlier.files == source.files:
        raise since.refusal("this is the treebank itself; name an old copy")
    return earlier


def _read(earlier: Source | None, source: Source, since: Since) -> Treebank | None:
    if earlier is None:
        return None
    cure = "name an earlier state in which it can be"
    try:
        treebank = read_treebank(earlier)
    except InputError as error:
        cause = str(error).rpartition("\n")[2].removeprefix(f"{earlier.folder}{os.sep}")
        raise since.refusal(f"the treebank cannot be read there ({cause}); {cure}") from error
    for damage in treebank.damage:
        if (
            damage.kind == UNREADABLE
            and damage.cause != NO_SENTENCE
            and damage.file in source.files
        ):
            raise since.refusal(f"{damage.file} cannot be read there ({damage.cause}); {cure}")
    return treebank

"""A treebank's files at a git revision, read without touching the working tree."""

import os
import posixpath
import subprocess
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from treebank_qa.corpus.discovery import is_conllu
from treebank_qa.errors import InputError
from treebank_qa.state.home import repository_of

_LINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 20
# Git sets these for its hooks, relative to the root of the repository that it runs in.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def find_commit(folder: Path, revision: str) -> str | None:
    """`REV...` is where the present branch left REV, as in `git diff`."""
    if repository_of(folder.resolve()) is None:
        return None
    name = revision.removesuffix("...") + "^{commit}"
    commit = _git(folder, "rev-parse", "--quiet", "--verify", "--end-of-options", name).strip()
    if commit and revision.endswith("..."):
        commit = _git(folder, "merge-base", commit, "HEAD").strip()
    return commit or None


def why_unknown(folder: Path, revision: str) -> str:
    if repository_of(folder.resolve()) is None:
        return f"there is no such folder, and {folder} is not in a git repository"
    if find_commit(folder, f"origin/{revision}"):
        return f"there is no such local branch; use origin/{revision}"
    if _git(folder, "rev-parse", "--is-shallow-repository").strip() == "true":
        return (
            "this clone is shallow and lacks it; run `git fetch --unshallow origin "
            '"+refs/heads/*:refs/remotes/origin/*"`, or in CI set fetch-depth: 0 (GitHub) '
            "or GIT_DEPTH: 0 (GitLab)"
        )
    return "there is no such folder or git revision; check the spelling, or run `git fetch`"


def superproject(repository: Path) -> Path | None:
    """The repository that has this one as a submodule."""
    found = _git(repository, "rev-parse", "--show-superproject-working-tree").rstrip("\n")
    return Path(found) if found else None


def is_branch(folder: Path, revision: str) -> bool:
    """So that it moves, and will have one day what is committed today."""
    name = revision.removesuffix("...")
    patterns = f"refs/heads/{name}", f"refs/remotes/{name}"
    return bool(repository_of(folder.resolve()) and _git(folder, "show-ref", *patterns))


def ignored(folder: Path, files: Collection[str]) -> list[str]:
    """Those of these files that git is told to leave alone."""
    options = "--others", "--ignored", "--exclude-standard", "-z"
    listed = _git(folder, "--literal-pathspecs", "ls-files", *options, "--", *files).split("\0")
    return [file for file in files if file in listed]


def in_index(folder: Path) -> set[str]:
    """The files in and below a folder that the next commit will have."""
    return set(_git(folder, "ls-files", "--recurse-submodules", "-z", as_hook=True).split("\0"))


def staged(folder: Path) -> list[str]:
    """The files in and below a folder that the next commit adds, changes or deletes."""
    options = "--cached", "--name-only", "--no-renames", "--relative", "-z"
    return _git(folder, "diff", *options, as_hook=True).split("\0")


class Commit:
    """The files of a commit, and of its submodules, by their paths in the repository."""

    def __init__(self, repository: Path, commit: str) -> None:
        self.repository, self._commit = repository, commit
        listed = _git(repository, "ls-tree", "-r", "-z", commit).split("\0")
        entries = (entry.partition("\t") for entry in listed if entry)
        self._entries = {path: about.split() for about, _, path in entries}
        self.submodules = [path for path, about in self._entries.items() if about[0] == _SUBMODULE]
        self._trees: dict[str, Commit] = {}

    def files_below(self, folder: str) -> list[str]:
        """The CoNLL-U files in and below a folder, named from there."""
        tree, folder = self._resolve(folder)
        prefix = "" if folder == "." else f"{folder}/"
        found = []
        for path, (mode, *_) in tree._entries.items():
            if not path.startswith(prefix) or "/." in f"/{path}"[len(prefix) :].replace("\\", "/"):
                continue
            name = path.removeprefix(prefix)
            if mode != _SUBMODULE and is_conllu(posixpath.basename(path)):
                found.append(name)
            elif mode in (_SUBMODULE, _LINK) and tree._leads_on(path):
                found += [f"{name}/{file}" for file in tree.files_below(path)]
        return found

    def has(self, path: str) -> bool:
        tree, path = self._resolve(path)
        return path in tree._entries

    def export(self, path: str, target: Path) -> None:
        tree, inner = self._resolve(path)
        if inner not in tree._entries:
            raise InputError(
                f"{self.repository / path} was a link to a file that git does not have"
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as stream:
            # With filters, a file kept in Git LFS gives its content and not its pointer.
            _git(tree.repository, "cat-file", "--filters", f"{tree._commit}:{inner}", output=stream)

    def _leads_on(self, path: str) -> bool:
        """A submodule that is checked out, or a link to a folder that is not in this one's way."""
        if path in self.submodules:
            return (self.repository / path / ".git").exists()
        target = self._target(path)
        inside = any(other.startswith(f"{target}/") for other in self._entries)
        return (
            inside
            and not PurePosixPath(target).is_relative_to(posixpath.dirname(path) or ".")
            and not path.startswith(target)
        )

    def _target(self, link: str) -> str:
        written = _git(self.repository, "cat-file", "blob", self._entries[link][2])
        return posixpath.normpath(posixpath.join(posixpath.dirname(link), written))

    def _resolve(self, path: str, links: int = 0) -> tuple["Commit", str]:
        """Through links, and into submodules."""
        whole = PurePosixPath(path)
        for part in (*reversed(whole.parents), whole):
            mode, *_, name = self._entries.get(str(part), ["", ""])
            rest = str(whole.relative_to(part))
            if mode == _LINK and links < _MOST_LINKS:
                return self._resolve(
                    posixpath.normpath(f"{self._target(str(part))}/{rest}"), links + 1
                )
            if mode == _SUBMODULE:
                return self._submodule(str(part), name)._resolve(rest)
        return self, str(whole)

    def _submodule(self, path: str, commit: str) -> "Commit":
        if path not in self._trees:
            folder = self.repository / path
            if not ((folder / ".git").exists() and find_commit(folder, commit)):
                raise InputError(
                    f"{folder}: this submodule lacks its earlier commit {commit}; fetch it"
                )
            self._trees[path] = Commit(folder, commit)
        return self._trees[path]


def _git(
    folder: Path, *arguments: str, output: BinaryIO | None = None, as_hook: bool = False
) -> str:
    """Status 1 is git's "no such thing", and gives no text."""
    env = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    # `git commit -a` gives its hooks an index of its own.
    if (
        as_hook
        and (index := os.environ.get("GIT_INDEX_FILE"))
        and repository_of(folder.resolve()) == repository_of(Path.cwd())
    ):
        env["GIT_INDEX_FILE"] = str(Path(index).absolute())
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError as error:
        raise InputError("git is not installed; install it, or compare with a folder") from error
    if done.returncode not in (0, 1):
        raise InputError(f"{folder}: git: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout or b"")

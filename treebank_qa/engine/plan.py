"""From the options to the treebanks of a run, each with its settings and report folder."""

import os
import re
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treebank_qa.corpus.discovery import Source, find_sources
from treebank_qa.errors import InputError
from treebank_qa.state.home import is_ud_release, repository_of, state_folder, usual_state_folder
from treebank_qa.state.inputs import DEFAULT_ENCODER
from treebank_qa.state.settings import Settings, load_settings

_SUBFOLDERS = "The baseline is of version 1, so files in subfolders are left out until you accept."


@dataclass(frozen=True)
class Target:
    label: str
    """Unique in the run, and fit for a test's ID and a folder's name."""
    source: Source
    settings: Settings
    trusted: bool
    """Its own checks may run."""
    problem: str | None = None
    """Why it cannot be checked, if that is plain before it is read."""
    lost: bool = False
    """The release no longer has it. Its `source` has the release's folder, and no files."""
    notes: tuple[str, ...] = ()

    @property
    def own_checks(self) -> list[Path]:
        return sorted((state_folder(self.source) / "checks").glob("[!._]*.py"))


@dataclass(frozen=True)
class Plan:
    targets: tuple[Target, ...]
    started_in: Path
    out: Path
    out_is_default: bool
    since: str | None
    accept: bool
    in_release: bool
    """It was given several treebanks, even if all but one are gone."""

    @property
    def several(self) -> bool:
        return len(self.targets) > 1

    def folder_of(self, target: Target) -> Path:
        return self.out / target.label if self.several else self.out


def make_plan(options: Namespace, started_in: Path) -> Plan:
    for other in ("since", "ceiling"):
        if options.treebank_accept and getattr(options, f"treebank_{other}"):
            raise InputError(
                f"--treebank-accept records the present state; drop --treebank-{other}"
            )
    paths = [_path(started_in, typed) for typed in options.treebank]
    by_path = {path: find_sources(path) for path in paths}
    # A wrong path is refused before pandas is loaded.
    from treebank_qa.engine import selecting
    from treebank_qa.gate.earlier import Since

    overrides = _overrides(options, started_in)
    lost: dict[Source, bool] = {}
    if options.treebank_since:
        since = Since(options.treebank_since, started_in)
        overrides["elsewhere"] = (since.path,)
        for path in filter(Path.is_dir, by_path):
            lost |= selecting.lost_treebanks(path, by_path[path], since)
    found = dict.fromkeys(source for sources in by_path.values() for source in sources)
    targets: dict[str, Target] = {}
    for source in [*found, *(source for source, excused in lost.items() if not excused)]:
        label = _label(source.name, set(targets))
        trusted = options.treebank_own_checks or _is_home(source, started_in)
        try:
            if source in lost:
                raise InputError(f"{options.treebank_since} has this treebank, but it is gone")
            settings = replace(load_settings(source), **overrides)
            whole = chosen = settings.narrow(
                selecting.tracked(source) if options.treebank_tracked else source
            )
            if not (options.treebank_since or options.treebank_accept):
                chosen = selecting.as_in_version_1(whole)
            target = Target(
                label, chosen, settings, trusted, notes=(_SUBFOLDERS,) * (chosen != whole)
            )
        except InputError as error:
            target = Target(
                label, source, Settings(**overrides), trusted, str(error), source in lost
            )
        targets[label.casefold()] = target
    listed = tuple(targets.values())
    given = options.treebank_out
    out = _path(started_in, given) if given else _default_out(listed, started_in)
    return Plan(
        listed,
        started_in,
        out,
        not given,
        options.treebank_since,
        options.treebank_accept,
        len({*found, *lost}) > 1,
    )


def _path(started_in: Path, typed: str) -> Path:
    # After `=` the shell leaves `~` alone.
    return Path(os.path.abspath(started_in / os.path.expanduser(typed)))  # noqa: PTH100, PTH111


def _overrides(options: Namespace, started_in: Path) -> dict[str, Any]:
    encoder = options.treebank_encoder
    if encoder and _path(started_in, encoder).is_dir():
        encoder = str(_path(started_in, encoder))
    given = {
        "ceiling": options.treebank_ceiling,
        "validator": options.treebank_validator,
        "encoder": encoder or (options.treebank_thorough and DEFAULT_ENCODER),
        "parsebank": tuple(_path(started_in, p) for p in options.treebank_parsebank or ()),
        "sisters": tuple(_path(started_in, p) for p in options.treebank_sister or ()),
        "scheduler": options.treebank_scheduler,
    }
    return {name: value for name, value in given.items() if value}


def _label(name: str, taken: set[str]) -> str:
    label = stem = re.sub(r"[^\w.+-]+", "_", name).strip(".") or "treebank"
    number = 1
    while label.casefold() in taken:
        number += 1
        label = f"{stem}-{number}"
    return label


def _is_home(source: Source, started_in: Path) -> bool:
    folder = source.folder.resolve()
    return started_in.resolve().is_relative_to(repository_of(folder) or folder)


def _default_out(targets: tuple[Target, ...], started_in: Path) -> Path:
    for target in targets:
        source = target.source
        if len(targets) == 1 or source.folder.resolve() == started_in.resolve():
            own = usual_state_folder(source) / "reports" if is_ud_release(source) else None
            if (chosen := target.settings.reports or own) and _is_writable(chosen):
                return chosen
    return started_in / "reports"


def _is_writable(folder: Path) -> bool:
    nearest = next(filter(os.path.lexists, (folder, *folder.parents)))
    return nearest.is_dir() and os.access(nearest, os.W_OK)

"""From the options to the treebanks of a run, each with its settings and report folder."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treebank_qa.corpus.discovery import Source, find_sources
from treebank_qa.engine.options import Options
from treebank_qa.errors import InputError
from treebank_qa.features.inputs import DEFAULT_ENCODER
from treebank_qa.state.home import is_ud_release, repository_of, state_folder, usual_state_folder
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
    options: Options
    targets: tuple[Target, ...]
    started_in: Path
    out: Path
    out_is_default: bool
    in_release: bool
    """It was given several treebanks, even if all but one are gone."""
    compares: bool = True
    """False for a look at the treebank alone, with no reference."""

    @property
    def since(self) -> str | None:
        return self.options.since

    @property
    def accept(self) -> bool:
        return self.options.accept

    @property
    def several(self) -> bool:
        return len(self.targets) > 1

    def folder_of(self, target: Target) -> Path:
        return self.out / target.label if self.several else self.out


def make_plan(options: Options, started_in: Path, compares: bool = True) -> Plan:
    for other in ("since", "ceiling"):
        if options.accept and getattr(options, other):
            raise InputError(
                f"--treebank-accept records the present state; drop --treebank-{other}"
            )
    paths = [_path(started_in, typed) for typed in options.paths]
    by_path = {path: find_sources(path) for path in paths}
    # A wrong path is refused before pandas is loaded.
    from treebank_qa.engine import selecting
    from treebank_qa.gate.earlier import Since

    overrides = _overrides(options, started_in)
    lost: dict[Source, bool] = {}
    if options.since:
        since = Since(options.since, started_in)
        overrides["elsewhere"] = (since.path,)
        for path in filter(Path.is_dir, by_path):
            lost |= selecting.lost_treebanks(path, by_path[path], since)
    found = dict.fromkeys(source for sources in by_path.values() for source in sources)
    targets: dict[str, Target] = {}
    for source in [*found, *(source for source, excused in lost.items() if not excused)]:
        label = _label(source.name, set(targets))
        trusted = options.own_checks or _is_home(source, started_in)
        try:
            if source in lost:
                raise InputError(f"{options.since} has this treebank, but it is gone")
            settings = replace(load_settings(source), **overrides)
            whole = chosen = settings.narrow(
                selecting.tracked(source) if options.tracked else source
            )
            if compares and not (options.since or options.accept):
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
    given = options.out
    out = _path(started_in, given) if given else _default_out(listed, started_in)
    return Plan(options, listed, started_in, out, not given, len({*found, *lost}) > 1, compares)


def _path(started_in: Path, typed: str) -> Path:
    # After `=` the shell leaves `~` alone.
    return Path(os.path.abspath(started_in / os.path.expanduser(typed)))  # noqa: PTH100, PTH111


def _overrides(options: Options, started_in: Path) -> dict[str, Any]:
    encoder = options.encoder
    if encoder and _path(started_in, encoder).is_dir():
        encoder = str(_path(started_in, encoder))
    given = {
        "ceiling": options.ceiling,
        "validator": options.validator,
        "encoder": encoder or (options.thorough and DEFAULT_ENCODER),
        "parsebank": tuple(_path(started_in, p) for p in options.parsebank),
        "sisters": tuple(_path(started_in, p) for p in options.sister),
    }
    return {name: value for name, value in given.items() if value}


def _label(name: str, taken: set[str]) -> str:
    label = base = re.sub(r"[^\w.+-]+", "_", name).strip(".") or "treebank"
    number = 1
    while label.casefold() in taken:
        number += 1
        label = f"{base}-{number}"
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

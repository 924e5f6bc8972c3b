"""A treebank's `settings.toml`. Settings never run anything and never name a host."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import FORMAT, LAYERS
from treebank_qa.errors import InputError
from treebank_qa.features.inputs import Inputs
from treebank_qa.state.home import require_one_state_folder, state_folder
from treebank_qa.state.versioned import place_of, read_toml, require_known, unknown

VERSION = 1
STRICTNESS = ("lenient", "normal", "strict")


@dataclass(frozen=True)
class Settings:
    """Each field is a key of the file, with `-` for `_`. Paths are absolute."""

    strictness: str = "normal"
    layers: tuple[str, ...] = tuple(LAYERS)
    skip_checks: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    reports: Path | None = None
    dictionary: Path | None = None
    votes: tuple[Path, ...] = ()
    dependency_context: bool = False
    validator: bool = False
    language: str | None = None
    parsebank: tuple[Path, ...] = ()
    parsebank_threshold: int = 5
    parsebank_dependency_context: bool = False
    sisters: tuple[Path, ...] = ()

    # Only options set these.
    ceiling: float | None = None
    encoder: str | None = None
    elsewhere: tuple[Path, ...] = ()
    """Subfolders that are no part of the treebank, like the copy that it is compared with."""

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.dictionary, self.votes, self.dependency_context, self.encoder)

    def included(self, folder: Path, files: Iterable[str]) -> tuple[str, ...]:
        """Less the excluded files, and those in subfolders that are other inputs of the run."""
        inputs = [*self.votes, *self.parsebank, *self.sisters, *self.elsewhere]
        below = [Path(os.path.normpath(path)) for path in inputs]
        below = [path for path in below if folder in path.parents]
        return tuple(
            file
            for file in files
            if not any(fnmatchcase(file, glob) for glob in self.exclude)
            if "/" not in file or not any((folder / file).is_relative_to(path) for path in below)
        )

    def narrow(self, source: Source) -> Source:
        """A folder's `included` files. A file that was asked for by name stays."""
        if not (source.whole_folder and source.files):
            return source
        narrowed = replace(source, files=self.included(source.folder, source.files))
        if not narrowed.files:
            raise InputError(f"{settings_file(source)}: 'exclude' leaves out the whole treebank")
        return narrowed


def settings_file(source: Source) -> Path:
    return state_folder(source) / "settings.toml"


def require_known_checks(
    source: Source, settings: Settings, existing: Collection[str] | None
) -> None:
    for name in settings.skip_checks if existing else ():
        require_known(settings_file(source), "check", name, existing or ())


def load_settings(source: Source) -> Settings:
    require_one_state_folder(source)
    path = settings_file(source)
    if not path.exists():
        return Settings()
    readers = _readers(source.folder)
    values = {}
    for key, value in read_toml(path, VERSION).items():
        require_known(path, "setting", key, readers)
        try:
            values[key.replace("-", "_")] = readers[key](value)
        except ValueError as error:
            raise InputError(f"{place_of(path, key)}: {key}: {error}") from error
    return Settings(**values)


_Reader = Callable[[Any], Any]


def _readers(folder: Path) -> dict[str, _Reader]:
    def path(value: object) -> Path:
        # The file is shared between systems, so either slash separates folders.
        return folder / _text(value).replace("\\", "/")

    def inside(value: object) -> Path:
        # Runs overwrite files there, and the settings may be a stranger's.
        if folder.resolve() not in path(value).resolve().parents:
            raise ValueError("expected a folder inside the treebank's; or use --treebank-out")
        return path(value)

    return {
        "strictness": _one_of("strictness", STRICTNESS),
        "layers": _list_of(_one_of("layer", LAYERS)),
        "skip-checks": _list_of(_optional_check),
        "exclude": _list_of(_text),
        "reports": inside,
        "dictionary": path,
        "votes": _list_of(path),
        "dependency-context": _switch,
        "validator": _switch,
        "language": _text,
        "parsebank": _list_of(path),
        "parsebank-threshold": _count,
        "parsebank-dependency-context": _switch,
        "sisters": _list_of(path),
    }


def _text(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"expected text in quotation marks, not {value!r}")
    if not value.isprintable():
        raise ValueError(f"{value!r} holds a control character; in a path, write / for \\")
    return value


def _optional_check(value: object) -> str:
    if (name := _text(value)) == FORMAT:
        raise ValueError("format always runs, since no other check sees a damaged sentence")
    return name


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false without quotation marks, not {value!r}")
    return value


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"expected a whole number from 1, not {value!r}")
    return value


def _one_of(what: str, choices: Collection[str]) -> _Reader:
    def read(value: object) -> str:
        if (word := _text(value).lower()) not in choices:
            raise ValueError(unknown(what, word, choices))
        return word

    return read


def _list_of(read: _Reader) -> _Reader:
    return lambda value: tuple(map(read, value if isinstance(value, list) else [value]))

"""`exceptions.toml`: findings and changes that a maintainer has excused, each with a reason."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.errors import InputError
from treebank_qa.hashing import Ints
from treebank_qa.state.excused_changes import (
    FILE_PATTERN,
    ExcusedChange,
    keys_file_name,
    write_keys,
)
from treebank_qa.state.home import state_folder
from treebank_qa.state.locking import editing
from treebank_qa.state.storage import write_text
from treebank_qa.state.versioned import read_merged, read_toml, require_known

VERSION = 2
"""Version 1 has no `[[change]]`."""
FIELDS = ("check", "pattern", "text", "sent_id", "word", "form", "layer", "value", "key")

_EXCEPTION, _CHANGE = "exception", "change"
_KEYS = {_EXCEPTION: (*FIELDS, "reason"), _CHANGE: ("what", "since", "covers", "reason")}
_HEADER = "# Findings that treebank-qa does not fail on.\nversion = 1\n"
# An entry starts with the comments directly above it.
_ENTRY = re.compile(r"(?:(?<=\n)[ \t]*#.*\n)*^[ \t]*\[\[", re.MULTILINE)
_LOOSE_COMMENTS = re.compile(r"\n[ \t]*\n((?:[ \t]*(?:#.*)?\n)*)\Z")


@dataclass(frozen=True)
class Excuse:
    """It covers the findings that agree with it on every field that it gives."""

    fields: tuple[tuple[str, str], ...]
    reason: str = field(compare=False)

    @classmethod
    def of(cls, entry: Mapping[str, object]) -> "Excuse":
        texts = {name: unicodedata.normalize("NFC", str(value)) for name, value in entry.items()}
        return cls(tuple((name, texts[name]) for name in FIELDS if name in texts), texts["reason"])

    def get(self, name: str) -> str | None:
        return dict(self.fields).get(name)

    def __str__(self) -> str:
        return ", ".join(f"{name} {value!r}" for name, value in self.fields)


Entry = Excuse | ExcusedChange


def exceptions_file(source: Source) -> Path:
    return state_folder(source) / "exceptions.toml"


def load_exceptions(source: Source) -> tuple[list[Excuse], list[ExcusedChange]]:
    path = exceptions_file(source)
    content = read_toml(path, VERSION) if path.exists() else {}
    for table, entries in content.items():
        require_known(path, "key", table, _KEYS)
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InputError(f"{path}: start each {table} with a line [[{table}]]")
        for number, entry in enumerate(entries):
            for key in entry:
                require_known(path, "key", key, _KEYS[table])
            if fault := _fault(table, entry):
                raise InputError(f"{_place(path, table, number)}: {fault}")
            require_known(path, "layer", entry.get("layer", "upos"), COLUMNS)
    return [*map(Excuse.of, content.get(_EXCEPTION, []))], [*map(_change, content.get(_CHANGE, []))]


def _change(entry: Mapping[str, Any]) -> ExcusedChange:
    since = str(entry["since"]) if "since" in entry else None
    return ExcusedChange(entry["covers"], str(entry.get("what", "")), since, str(entry["reason"]))


def _fault(table: str, entry: Mapping[str, object]) -> str | None:
    for key, value in entry.items():
        if type(value) not in (str, int) or (key in ("layer", "key") and type(value) is int):
            return f"{key} needs text in quotation marks, not {value!r}"
    if not str(entry.get("reason", "")).strip():
        return 'an exception needs its reason: reason = "..."'
    if table == _CHANGE:
        if not FILE_PATTERN.fullmatch(str(entry.get("covers"))):
            return "a change needs the `covers` that `treebank-qa excuse --since` gave it"
    elif not entry.keys() & {"check", "pattern", "text", "sent_id", "form", "value"}:
        return "an exception needs a sent_id, text, form, value, pattern or check to match"
    return None


def _place(path: Path, table: str, number: int) -> str:
    lines = read_merged(path).split("\n")
    starts = [n for n, line in enumerate(lines, 1) if re.match(rf"\s*\[\[\s*{table}", line)]
    return f"{path}:{starts[number]}" if number < len(starts) else str(path)


def excuse_change(source: Source, keys: Ints, what: str, since: str | None, reason: str) -> None:
    change = ExcusedChange(keys_file_name(keys), what, since, reason)
    _written(change)  # A faulty entry is refused before anything is written.
    write_keys(source, keys)
    change_exceptions(source, add=[change])


def change_exceptions(
    source: Source, add: Iterable[Entry] = (), remove: Collection[Entry] = ()
) -> None:
    """Comments stay with their entries, which are sorted so that two additions seldom collide."""
    path = exceptions_file(source)
    added = {entry: _written(entry) for entry in add}
    with editing(path.parent):
        load_exceptions(source)
        head, written = _split(read_merged(path) if path.exists() else _HEADER)
        for entry in written.keys() & {*remove, *added}:
            loose = _LOOSE_COMMENTS.search(written.pop(entry))
            head = f"{head.rstrip()}\n\n{loose[1]}" if loose and loose[1].strip() else head
        written |= added
        if any(isinstance(entry, ExcusedChange) for entry in written):
            document = tomlkit.parse(head)
            document["version"] = VERSION
            head = tomlkit.dumps(document)
        entries = sorted(
            written, key=lambda e: (0, e.fields) if isinstance(e, Excuse) else (1, e.covers)
        )
        parts = [part.strip() for part in (head, *map(written.__getitem__, entries))]
        write_text(path, "\n\n".join(parts).lstrip() + "\n")
        for entry in remove:
            if isinstance(entry, ExcusedChange):
                (path.parent / entry.covers).unlink(missing_ok=True)


def _written(entry: Entry) -> str:
    fields: dict[str, object]
    if isinstance(entry, Excuse):
        table, fields = (
            _EXCEPTION,
            {name: int(v) if name == "word" else v for name, v in entry.fields},
        )
    else:
        table, fields = _CHANGE, {"what": entry.what, "since": entry.since, "covers": entry.covers}
    fields = {name: value for name, value in fields.items() if value is not None} | {
        "reason": entry.reason
    }
    if fault := _fault(table, fields):
        raise InputError(fault)
    return f"[[{table}]]\n{tomlkit.dumps(fields)}"


def _split(text: str) -> tuple[str, dict[Entry, str]]:
    """What stands before the entries, and the text of each."""
    parts, start = [], 0
    for end in [*(found.start() for found in _ENTRY.finditer(text)), len(text)]:
        try:
            parts.append((text[start:end] + "\n", tomllib.loads(text[start:end])))
        except tomllib.TOMLDecodeError:  # The brackets were inside a text of several lines.
            continue
        start = end
    (head, inline), *tables = parts
    written: dict[Entry, str] = {}
    if inline.keys() & _KEYS:
        document = tomlkit.parse(head)
        for table in inline.keys() & _KEYS:
            del document[table]
        head = tomlkit.dumps(document)
    for part, content in (("", inline), *tables):
        entries: list[Entry] = [*map(Excuse.of, content.get(_EXCEPTION, []))]
        entries += map(_change, content.get(_CHANGE, []))
        written |= {entry: part or _written(entry) for entry in entries}
    return head, written

"""Changing cells in CoNLL-U files while every other byte stays as it was."""

import gzip
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.lines import columns_of
from treebank_qa.corpus.text import BYTE_ORDER_MARK, read_text
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.printing import shortened
from treebank_qa.review.corrections import Cells, CorrectionPlan
from treebank_qa.review.enhanced import follow_arc
from treebank_qa.state.storage import replacing

_HEADING_CHARACTERS = 200

# What the reader strips from around a line's cells.
_PADDED = re.compile(rf"({BYTE_ORDER_MARK}?[ \t]*)(.*[^ \t\r\n])?([ \t\r\n]*)", re.DOTALL)


class ChangedLine(NamedTuple):
    number: int
    sentence: str
    old: str
    new: str


@dataclass(frozen=True)
class Rewrite:
    path: Path
    stored: bytes
    """The file as it was found."""
    text: bytes
    """Its new text, not yet compressed."""
    lines: tuple[ChangedLine, ...]


def prepare(plan: CorrectionPlan) -> list[Rewrite]:
    """Each affected file's new content. Nothing is written."""
    rows = sorted(plan.changes)
    by_file: dict[str, dict[int, Cells]] = {}
    for row, file in zip(rows, plan.treebank.texts("file", np.array(rows, int)), strict=True):
        by_file.setdefault(file, {})[row] = plan.changes[row]
    folder = plan.treebank.source.folder
    return [_rewrite(plan.treebank, folder / file, changes) for file, changes in by_file.items()]


def _rewrite(treebank: Treebank, path: Path, changes: dict[int, Cells]) -> Rewrite:
    columns = columns_of(read_text(path))
    stored = path.read_bytes()
    # Bytes split where universal newlines do; text would split at more characters.
    lines = (gzip.decompress(stored) if _is_gzip(stored) else stored).splitlines(keepends=True)
    rows = np.array(list(changes))
    known = {name: treebank.texts(name, rows) for name in ("form", *LAYERS) if name in columns}
    numbers = treebank.numbers("line")[rows].tolist()
    about = treebank.sentences[["sent_id", "text"]].to_numpy()[treebank.numbers("sentence")[rows]]
    changed = []
    for index, (number, new) in enumerate(zip(numbers, changes.values(), strict=True)):
        old_line = b"".join(lines[number - 1 : number]).decode()
        padded = _PADDED.fullmatch(old_line)
        assert padded  # The pattern takes any text.
        before, body, after = padded.groups("")
        cells = dict(zip(columns, body.split("\t"), strict=False))
        old = {name: unicodedata.normalize("NFC", cell) for name, cell in cells.items()}
        if any(old.get(name) != values[index] for name, values in known.items()):
            raise _changed_meanwhile(path)
        if lacking := new.keys() - cells.keys():
            raise InputError(f"{path}:{number}: the file has no {min(lacking).upper()} column")
        cells |= new
        if {"head", "deprel"} & new.keys() and {"head", "deprel", "deps"} <= cells.keys():
            arcs = [(state["head"], state["deprel"]) for state in (old, cells)]
            cells["deps"] = follow_arc(cells["deps"], *arcs)
        new_line = before + "\t".join(cells.values()) + after
        lines[number - 1] = new_line.encode()
        shown = (line.rstrip("\r\n") for line in (old_line, new_line))
        heading = shortened(": ".join(filter(None, about[index])), _HEADING_CHARACTERS)
        changed.append(ChangedLine(number, heading, *shown))
    return Rewrite(path, stored, b"".join(lines), tuple(changed))


def apply(rewrites: Sequence[Rewrite]) -> None:
    """No file is replaced until all are written out, so a full disk changes none."""
    with ExitStack() as drafts:
        for rewrite in rewrites:
            if not os.access(rewrite.path, os.W_OK):
                raise InputError(f"{rewrite.path}: the file is read-only; nothing was changed")
            stream = drafts.enter_context(replacing(rewrite.path))
            packed = _is_gzip(rewrite.stored)
            stream.write(gzip.compress(rewrite.text, mtime=0) if packed else rewrite.text)
            stream.flush()
            os.fsync(stream.fileno())
        for rewrite in rewrites:
            if rewrite.path.read_bytes() != rewrite.stored:
                raise _changed_meanwhile(rewrite.path)


def _is_gzip(stored: bytes) -> bool:
    return stored.startswith(b"\x1f\x8b")


def _changed_meanwhile(path: Path) -> InputError:
    return InputError(f"{path} changed while it was being fixed; nothing was written, so try again")

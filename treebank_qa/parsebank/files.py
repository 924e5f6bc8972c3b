"""A parsebank's files, cut into pieces that can be read apart and in bounded memory."""

import gzip
import lzma
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from treebank_qa.corpus.discovery import SUFFIXES, Source, is_conllu
from treebank_qa.corpus.lines import columns_of
from treebank_qa.errors import InputError

CHUNK_BYTES = 2 * 2**20
MOST_SENTENCE_BYTES = 8 * 2**20
ARCHIVE_ERRORS = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error)

_GAP = re.compile(rb"\n[ \t\r]*\n")
_THROUGH_LAST_GAP = re.compile(rb".*" + _GAP.pattern, re.DOTALL)
_PACKED = (".gz", ".xz")
_USUAL_PACKING = 6
_SMALLEST_JOB, _LARGEST_JOB = 4 * 2**20, 2**30
_JOBS_PER_SLOT = 8
_HEADER_BYTES = 4096


class Piece(NamedTuple):
    """Whole sentences of one file. An archive cannot be cut, and has no `end`."""

    path: Path
    start: int = 0
    end: int | None = None


def parsebank_files(paths: Sequence[Path], treebank: Source) -> list[Path]:
    """Each file once. The treebank's own are left out: they are no evidence about it."""
    found: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not (files := list(_files_below(path)) if path.is_dir() else [path]):
            kinds = f"{', '.join(SUFFIXES)}, also with {' or '.join(_PACKED)}"
            raise InputError(f"{path}: no CoNLL-U file ({kinds}) in or below this folder")
        found.update(file.parent.resolve() / file.name for file in files)
    own = {(treebank.folder / file).resolve() for file in treebank.files}
    distinct = {file.resolve(): file for file in sorted(found)}
    if not (files := [file for target, file in distinct.items() if target not in own]):
        raise InputError(f"{paths[0]} is the treebank itself; a parsebank is other, parsed text")
    for file in files:
        if not file.is_file():
            raise InputError(f"{file}: not a regular file; a parsebank is read in pieces")
    return files


def _files_below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}")

    for parent, subfolders, names in os.walk(folder, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(parent, n) for n in names if is_conllu(n.lower().removesuffix(".xz")))


def plan_jobs(files: Sequence[Path], slots: int) -> list[list[Piece]]:
    """Jobs of about equal size: large files are cut, and small ones go together."""
    sizes = {f: f.stat().st_size * (_USUAL_PACKING if _is_packed(f) else 1) for f in files}
    target = min(max(sum(sizes.values()) // (slots * _JOBS_PER_SLOT), _SMALLEST_JOB), _LARGEST_JOB)
    jobs: list[list[Piece]] = []
    load = target
    for file in sorted(files, key=sizes.__getitem__, reverse=True):
        for piece in [Piece(file)] if _is_packed(file) else _cut(file, sizes[file], target):
            if load >= target:
                jobs.append([])
                load = 0
            jobs[-1].append(piece)
            load += sizes[file] if piece.end is None else piece.end - piece.start
    return jobs


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() in _PACKED


def _cut(path: Path, size: int, target: int) -> Iterator[Piece]:
    start = 0
    with open_file(path) as stream:
        for place in range(target, size, target):
            stream.seek(place)
            if gap := _GAP.search(stream.read(2**16)):
                yield Piece(path, start, place + gap.end())
                start = place + gap.end()
    yield Piece(path, start, size)


def open_file(path: Path) -> IO[bytes]:
    opener = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower(), open)
    try:
        stream: IO[bytes] = opener(path, "rb")  # type: ignore[operator]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error
    return stream


def declared_columns(stream: IO[bytes]) -> tuple[str, ...]:
    return columns_of(stream.read(_HEADER_BYTES).decode("utf-8-sig", "replace"))


def chunks(stream: IO[bytes], piece: Piece) -> Iterator[bytes]:
    """Runs of whole sentences. One past the limit comes as a stub, which counts as damaged."""
    stream.seek(piece.start)
    rest = b""
    while block := stream.read(
        CHUNK_BYTES if piece.end is None else min(CHUNK_BYTES, piece.end - stream.tell())
    ):
        rest += block
        if whole := _THROUGH_LAST_GAP.match(rest):
            yield rest[: whole.end()]
            rest = rest[whole.end() :]
        elif len(rest) > MOST_SENTENCE_BYTES:
            rest = b"\0\n\0" + rest[-100:]
    yield rest

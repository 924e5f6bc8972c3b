"""The few columns that counting needs, straight from a parsebank's bytes.

The treebank's reader explains each fault and keeps every cell, at a tenth of this speed.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.blocks import MOST_SENTENCE_LINES
from treebank_qa.corpus.layers import BLANK
from treebank_qa.features.column import Column
from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.compiling import compiled

NEEDED_COLUMNS = ("id", "lemma", "head", "deprel")

_Bytes = NDArray[np.uint8]
_TAB, _NEWLINE, _SPACE, _HASH, _DASH, _DOT, _ZERO, _NINE = b"\t\n #-.09"
_BLANK = ord(BLANK)
_EXTRA, _NO_NUMBER = -1, -2
_MARK = "\ufeff".encode()
_UNDECODED = re.compile("[\udc80-\udcff]")


class Scanned(NamedTuple):
    """The words of the sound sentences."""

    lemma: Column
    deprel: Column
    governors: Ints
    first: Mask
    damaged: int


def scan(text: bytes, columns: tuple[str, ...]) -> Scanned:
    """`text` holds whole sentences. One without lemmas or a tree counts as damaged."""
    if not text.isascii():
        try:
            text.decode()
        except UnicodeDecodeError:
            text = _UNDECODED.sub("\0", text.decode(errors="surrogateescape")).encode()
    data = np.frombuffer(text + b"\n\n", np.uint8)
    most = len(data) // (2 * len(columns)) + 1
    spans, heads = np.empty((2, most, 2), np.int32), np.empty(most, np.int32)
    hashes, first = np.empty((2, most), np.uint64), np.empty(most, np.bool_)
    wanted = np.array([columns.index(name) for name in NEEDED_COLUMNS])
    words, damaged = _scan(data, len(columns), wanted, spans, hashes, heads, first)
    lemma, deprel = (_column(data, hashes[n, :words], spans[n, :words]) for n in (0, 1))
    return Scanned(lemma, deprel, heads[:words], first[:words], damaged)


def _column(data: _Bytes, hashes: Keys, spans: Ints) -> Column:
    codes, distinct = pd.factorize(hashes)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = np.arange(len(codes))
    joined = np.empty(len(data), np.uint8)
    text = joined[: _gather(data, spans[examples], joined)].tobytes().decode()
    return Column(codes, np.array(unicodedata.normalize("NFC", text).split("\n")[:-1], object))


@compiled
def _gather(data: _Bytes, spans: Ints, joined: _Bytes) -> int:
    size = 0
    for cell in range(len(spans)):
        for at in range(spans[cell, 0], spans[cell, 1]):
            joined[size] = data[at]
            size += 1
        joined[size] = _NEWLINE
        size += 1
    return size


@compiled
def _scan(
    data: _Bytes, width: int, wanted: Ints, spans: Ints, hashes: Keys, heads: Ints, first: Mask
) -> tuple[int, int]:
    """Fills the last four arrays. Returns the numbers of sound words and of damaged sentences."""
    edges = np.empty(width + 1, np.int64)  # Where each cell of a line starts.
    visits = np.empty(MOST_SENTENCE_LINES, np.int32)
    kept = words = damaged = at = 0
    sound, filled, has_lemma = True, False, False
    while at < len(data):
        # Files joined with `cat` carry a byte order mark at the start of each part.
        if data[at] == _MARK[0] and data[at + 1] == _MARK[1] and data[at + 2] == _MARK[2]:
            at += len(_MARK)
        while data[at] == _SPACE or data[at] == _TAB:
            at += 1
        edges[0], cells, clean = at, 1, True
        while data[at] != _NEWLINE:
            if data[at] <= _TAB:
                clean &= data[at] != 0
                if data[at] == _TAB and cells <= width:
                    edges[cells] = at + 1
                    cells += 1
            at += 1
        end = at
        at += 1
        while end > edges[0] and data[end - 1] <= _SPACE and data[end - 1] >= _TAB:
            end -= 1
        if end == edges[0]:
            if sound and has_lemma and _link_tree(heads[kept:words], kept, visits):
                kept = words
            elif filled:
                damaged += 1
            words, sound, filled, has_lemma = kept, True, False, False
        elif data[edges[0]] != _HASH:
            filled = True
            sound &= clean and cells >= width and edges[width - 1] < end
            sound &= cells == width or edges[width] > end
            if not sound:
                continue
            edges[width] = end + 1
            for cell in range(width):
                sound &= edges[cell + 1] - edges[cell] > 1
            number = _number(data, edges[wanted[0]], edges[wanted[0] + 1] - 1)
            if number == _EXTRA:
                continue
            sound &= number == words - kept + 1 and number <= MOST_SENTENCE_LINES
            if sound:
                heads[words] = _number(data, edges[wanted[2]], edges[wanted[2] + 1] - 1)
                first[words] = number == 1
                for column in range(2):
                    cell = wanted[2 * column + 1]
                    start, stop = edges[cell], edges[cell + 1] - 1
                    spans[column, words, 0], spans[column, words, 1] = start, stop
                    hashes[column, words] = _hash(data, start, stop)
                lemma = edges[wanted[1]]
                has_lemma |= data[lemma] != _BLANK or edges[wanted[1] + 1] > lemma + 2
                words += 1
    return kept, damaged


@compiled
def _number(data: _Bytes, start: int, end: int) -> int:
    """`_EXTRA` for the ID of a multiword token or an empty node."""
    number, marks = 0, 0
    for at in range(start, end):
        if _ZERO <= data[at] <= _NINE:
            number = min(10 * number + data[at] - _ZERO, 2 * MOST_SENTENCE_LINES)
        elif (data[at] == _DASH or data[at] == _DOT) and start < at < end - 1 and not marks:
            marks += 1
        else:
            return _NO_NUMBER
    return _EXTRA if marks else number


@compiled
def _hash(data: _Bytes, start: int, end: int) -> np.uint64:
    """FNV-1a."""
    value = np.uint64(0xCBF29CE484222325)
    for at in range(start, end):
        value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
    return value


@compiled
def _link_tree(heads: Ints, offset: int, visits: Ints) -> bool:
    """Whether the heads form one tree. If so, they become rows, and the root's -1."""
    roots = 0
    for word in range(len(heads)):
        if not 0 <= heads[word] <= len(heads):
            return False
        roots += heads[word] == 0
        visits[word] = -1
    for word in range(len(heads)):
        at = word
        while at >= 0 and visits[at] < 0:
            visits[at] = word
            at = heads[at] - 1
        if at >= 0 and visits[at] == word:
            return False
    for word in range(len(heads)):
        heads[word] = heads[word] + offset - 1 if heads[word] else -1
    return roots == 1

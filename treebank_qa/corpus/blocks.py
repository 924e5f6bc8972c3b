"""Files to their sentences, setting aside those whose lines are not CoNLL-U."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.lines import MOST_SENTENCE_LINES, Lines
from treebank_qa.corpus.text import CONFLICT_MARKER
from treebank_qa.corpus.treebank import UNREADABLE, ParseError
from treebank_qa.hashing import Ints

MOST_LINE_CHARACTERS = 1_000_000
NO_SENTENCE = "the file holds no sentence"

_SENT_ID = re.compile(r"^#\s*sent_id\s*=[^\S\n]*(.+)", re.MULTILINE)
_TEXT = re.compile(r"^#\s*text\s*=[^\S\n]*(.+)", re.MULTILINE)


class Block(NamedTuple):
    file: str
    line: int
    sent_id: str | None
    text: str | None
    comments: str
    late_comment: int | None
    """The line of a comment that stands after the first token."""
    lines: Lines
    place: range
    """Among those lines."""

    @property
    def tokens(self) -> list[str]:
        return [self.lines.text(n) for n in self.place if self.lines.is_token[n]]

    def text_at(self, line: int) -> str:
        return self.lines.text(self.place[line - self.line])


class Split(NamedTuple):
    blocks: list[Block]
    tokens: pd.DataFrame
    """Each one's `sentence` among the blocks, `file`, `line`, and the columns as categories."""
    damage: list[ParseError]


def split_files(texts: Mapping[str, bytes], columns: tuple[str, ...]) -> Split:
    """Files with the same columns are parsed as one text, since a treebank may have thousands."""
    lines = Lines(b"\n\n".join(texts.values()), columns)
    file_starts = np.cumsum([0, *(text.count(b"\n") + 2 for text in texts.values())])
    in_file = np.searchsorted(file_starts, lines.block_starts, "right") - 1
    files, first_lines = (
        np.array(list(texts), object)[in_file],
        lines.block_starts - file_starts[in_file] + 1,
    )
    tokens, faults, comments = (
        lines.per_block(kind).tolist()
        for kind in (lines.is_token, lines.is_faulty, lines.is_comment)
    )
    heading = lines.is_comment & ~np.roll(lines.is_token | lines.is_faulty, 1)
    orderly = (lines.per_block(heading) == comments).tolist()
    places = map(range, lines.block_starts.tolist(), lines.block_ends.tolist())
    too_large = _past_the_limits(lines, files, first_lines)
    blocks: list[Block] = []
    damage, numbers = list(too_large.values()), np.full(len(files), -1, np.int32)
    for n, (file, line, place) in enumerate(
        zip(files.tolist(), first_lines.tolist(), places, strict=True)
    ):
        if file in too_large:
            continue
        header, late = (
            lines.text(place.start, place.start + comments[n]) if comments[n] else "",
            None,
        )
        if not orderly[n]:
            header = "\n".join(lines.text(at) for at in place if lines.is_comment[at])
            late = next(
                (line + at - place.start for at in place if lines.is_comment[at] > heading[at]),
                None,
            )
        sent_id, text = _SENT_ID.search(header), _TEXT.search(header)
        block = Block(
            file, line, sent_id and sent_id[1], text and text[1], header, late, lines, place
        )
        if faults[n]:
            damage.append(_faulty_line(block, len(columns)))
        elif tokens[n]:
            numbers[n] = len(blocks)
            blocks.append(block)
        elif block.sent_id:
            cause = "a sentence with no words"
            damage.append(
                ParseError(file, line, block.sent_id, "no-words", cause, block.sent_id, "no words")
            )
    empty = texts.keys() - {block.file for block in blocks} - {found.file for found in damage}
    damage += [ParseError(file, 1, None, UNREADABLE, NO_SENTENCE, file) for file in sorted(empty)]
    rows = np.flatnonzero(lines.is_token)
    rows = rows[numbers[lines.block[rows]] >= 0]
    owners = lines.block[rows]
    table = lines.tokens(rows, columns).assign(
        sentence=numbers[owners],
        # Not as categories: pandas encodes those to compare them, and a name need not be UTF-8.
        file=pd.Series(files[owners], dtype=object),
        line=(rows - file_starts[in_file[owners]] + 1).astype(np.int32),
    )
    return Split(blocks, table, damage)


def _past_the_limits(lines: Lines, files: NDArray[Any], first_lines: Ints) -> dict[str, ParseError]:
    """By file, its first sentence or line that is too long."""
    long_sentences = lines.block_starts[lines.block_ends - lines.block_starts > MOST_SENTENCE_LINES]
    cause = f"a sentence of more than {MOST_SENTENCE_LINES:,} lines; are blank lines missing?"
    causes = dict.fromkeys(long_sentences.tolist(), cause)
    for at in np.flatnonzero(lines.sizes > MOST_LINE_CHARACTERS).tolist():
        if len(lines.text(at)) > MOST_LINE_CHARACTERS:
            causes.setdefault(at, f"a line of more than {MOST_LINE_CHARACTERS:,} characters")
    found: dict[str, ParseError] = {}
    for at, cause in sorted(causes.items()):
        block = lines.block[at]
        file, line = files[block], int(first_lines[block] + at - lines.block_starts[block])
        found.setdefault(file, ParseError(file, line, None, UNREADABLE, cause, file))
    return found


def _faulty_line(block: Block, width: int) -> ParseError:
    numbered = enumerate(block.place, block.line)
    faults = [(line, block.lines.text(at)) for line, at in numbered if block.lines.is_faulty[at]]
    line, text = next((fault for fault in faults if CONFLICT_MARKER.match(fault[1])), faults[0])
    hidden = (*block.tokens, *(faulty for _, faulty in faults))
    return ParseError(
        block.file, line, block.sent_id, *_fault(text, width), content=text, lines=hidden
    )


def _fault(line: str, width: int) -> tuple[str, str]:
    if CONFLICT_MARKER.match(line):
        return "merge-conflict", "a merge-conflict marker; finish the merge"
    if "\0" in line:
        return "null-character", "a null character; save the file as UTF-8, not UTF-16"
    found = line.count("\t") + 1
    cause = f"{found} tab-separated column{'s' * (found > 1)} instead of {width}"
    if line.startswith('"#'):
        cause = "a comment in quotation marks, as spreadsheets write them; remove the marks"
    elif found < width <= len(line.split()) and line[0].isdigit():
        cause += "; are there spaces where tabs should be?"
    return "columns", cause

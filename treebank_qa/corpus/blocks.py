"""Text to sentences' lines, setting aside the sentences whose lines are not CoNLL-U."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.corpus.text import CONFLICT_MARKER, Unreadable
from treebank_qa.corpus.treebank import ParseError

MOST_LINE_CHARACTERS = 1_000_000
MOST_SENTENCE_LINES = 10_000

_GAP = re.compile(r"\n[\n \t]*\n")
_COLUMNS = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
_SENT_ID = re.compile(r"^#\s*sent_id\s*=[^\S\n]*(.+)", re.MULTILINE)
_TEXT = re.compile(r"^#\s*text\s*=[^\S\n]*(.+)", re.MULTILINE)


class Block(NamedTuple):
    file: str
    line: int
    sent_id: str | None
    text: str | None
    comments: str
    tokens: list[str]
    token_lines: list[int]
    late_comment: int | None
    """The line of a comment that stands after the first token."""


def columns_of(text: str) -> tuple[str, ...]:
    """The columns that a CoNLL-U Plus file declares, or else the usual ten."""
    declared = _COLUMNS.match(text)
    return tuple(declared[1].lower().split()) if declared else COLUMNS


def split_blocks(file: str, text: str, width: int) -> Iterator[Block | ParseError]:
    position, line = 0, 1
    for gap in _GAP.finditer(text + "\n\n"):
        if found := _block(file, line, text[position : gap.start()], width):
            yield found
        line += text.count("\n", position, gap.end())
        position = gap.end()


def _block(file: str, first_line: int, text: str, width: int) -> Block | ParseError | None:
    lines = text.split("\n", MOST_SENTENCE_LINES)
    if len(lines) > MOST_SENTENCE_LINES:
        cause = f"a sentence of more than {MOST_SENTENCE_LINES:,} lines; are blank lines missing?"
        raise Unreadable(file, first_line, cause)
    tokens: list[str] = []
    comments, numbers, faults = [], [], []
    late_comment = None
    for number, padded in enumerate(lines, first_line):
        if len(padded) > MOST_LINE_CHARACTERS:
            cause = f"a line of more than {MOST_LINE_CHARACTERS:,} characters"
            raise Unreadable(file, number, cause)
        if not (line := padded.strip(" \t")):
            continue
        if line[0] == "#":
            comments.append(line)
            if tokens and late_comment is None:
                late_comment = number
        elif line.count("\t") == width - 1 and "\0" not in line:
            tokens.append(line)
            numbers.append(number)
        else:
            faults.append((number, line))
    header = "\n".join(comments)
    sent_id = found[1] if (found := _SENT_ID.search(header)) else None
    if faults:
        number, line = next((f for f in faults if CONFLICT_MARKER.match(f[1])), faults[0])
        hidden = (*tokens, *(faulty for _, faulty in faults))
        return ParseError(file, number, sent_id, *_fault(line, width), content=line, lines=hidden)
    if not tokens:
        cause = "a sentence with no words"
        damage = ParseError(file, first_line, sent_id, "no-words", cause, sent_id or "", "no words")
        return damage if sent_id else None
    wording = found[1] if (found := _TEXT.search(header)) else None
    return Block(file, first_line, sent_id, wording, header, tokens, numbers, late_comment)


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

"""CoNLL-U and CoNLL-U Plus files to a `Treebank`."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from treebank_qa.corpus import structure
from treebank_qa.corpus import tokens as token_rules
from treebank_qa.corpus.blocks import Block, columns_of, split_blocks
from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import BLANK, COLUMNS
from treebank_qa.corpus.text import Unreadable, read_text
from treebank_qa.corpus.treebank import UNREADABLE, ParseError, Treebank
from treebank_qa.errors import InputError

NO_SENTENCE = "the file holds no sentence"
_PLACE = ["sentence", "file", "line"]
_CAUSES_SHOWN = 10


def read_treebank(source: Source) -> Treebank:
    """Raises `InputError` only when no sentence at all can be read."""
    damage: list[ParseError] = []
    blocks: list[Block] = []
    layouts: dict[tuple[str, ...], list[int]] = {}
    for file in source.files:
        try:
            columns, found = _read_file(source, file)
        except Unreadable as error:
            damage.append(ParseError(file, error.line, None, UNREADABLE, error.cause, file))
            continue
        for block in found:
            if isinstance(block, ParseError):
                damage.append(block)
            else:
                layouts.setdefault(columns, []).append(len(blocks))
                blocks.append(block)
    if not blocks:
        raise _nothing_to_read(source, damage)
    tokens = _token_table(blocks, layouts)
    sound = np.ones(len(blocks), bool)
    sentence, line = tokens["sentence"].to_numpy(), tokens["line"].to_numpy()
    for row, kind, cause in structure.faults(tokens):
        if sound[sentence[row]]:
            sound[sentence[row]] = False
            block = blocks[sentence[row]]
            fault = _damage(block, int(line[row]), kind, cause)
            damage.append(replace(fault, lines=tuple(block.tokens)))
    if not sound.any():
        raise _nothing_to_read(source, damage)
    damage += _repeated_sent_ids(blocks)
    tokens = tokens[sound[sentence]].assign(
        sentence=(np.cumsum(sound, dtype=np.int32) - 1)[sentence[sound[sentence]]]
    )
    kept = [block for block, is_sound in zip(blocks, sound, strict=True) if is_sound]
    damage += _lesser_damage(tokens, kept)
    return _assemble(source, tokens, kept, sorted(damage, key=lambda d: (d.file, d.line)))


def _damage(block: Block, line: int, kind: str, cause: str) -> ParseError:
    content = block.tokens[block.token_lines.index(line)]
    return ParseError(block.file, line, block.sent_id, kind, cause, content)


def _lesser_damage(tokens: pd.DataFrame, blocks: Sequence[Block]) -> Iterator[ParseError]:
    """Each sentence's first fault of each kind that leaves its words usable."""
    found: dict[tuple[int, str], ParseError] = {}
    sentence, line = tokens["sentence"].to_numpy(), tokens["line"].to_numpy()
    for row, kind, cause in token_rules.faults(tokens):
        fault = _damage(blocks[sentence[row]], int(line[row]), kind, cause)
        # The rest of the line may be edited while this fault stays.
        found.setdefault((sentence[row], kind), replace(fault, identity=cause))
    yield from found.values()
    for block in blocks:
        if block.late_comment:
            cause = "a comment after the sentence's first word; move it up, or add a blank line"
            yield ParseError(block.file, block.late_comment, block.sent_id, "comment", cause)


def _read_file(source: Source, file: str) -> tuple[tuple[str, ...], list[Block | ParseError]]:
    text = read_text(source.folder / file)
    columns = columns_of(text)
    if not columns or len({*columns, *_PLACE}) < len(columns) + len(_PLACE):
        raise Unreadable(file, 1, "global.columns must give each column a name of its own")
    if not (found := list(split_blocks(file, text, len(columns)))):
        raise Unreadable(file, 1, NO_SENTENCE)
    return columns, found


def _token_table(
    blocks: Sequence[Block], layouts: dict[tuple[str, ...], list[int]]
) -> pd.DataFrame:
    tables = [_parse(blocks, numbers, columns) for columns, numbers in layouts.items()]
    if len(tables) == 1:
        return tables[0]
    pooled = pd.concat(tables).sort_values(["sentence", "line"], ignore_index=True)
    for column in pooled.columns.difference(_PLACE):
        pooled[column] = pooled[column].astype(object).fillna(BLANK).astype("category")
    return pooled


def _parse(blocks: Sequence[Block], numbers: list[int], columns: tuple[str, ...]) -> pd.DataFrame:
    chosen = [blocks[number] for number in numbers]
    table = pd.read_csv(
        io.BytesIO(b"\n".join(["\n".join(block.tokens).encode() for block in chosen])),
        sep="\t",
        names=list(columns),
        dtype=object,  # As categories, "007" would be read as a number.
        quoting=csv.QUOTE_NONE,
        na_filter=False,
        lineterminator="\n",
    )
    for column in columns:
        table[column] = pd.Categorical.from_codes(*pd.factorize(table[column]), validate=False)
    lengths = [len(block.tokens) for block in chosen]
    table["sentence"] = np.repeat(np.array(numbers, np.int32), lengths)
    # Not as categories: pandas encodes those to compare them, and a file's name need not be UTF-8.
    files = np.array([block.file for block in chosen], object)
    table["file"] = pd.Series(files.repeat(lengths), dtype=object)
    table["line"] = np.fromiter(chain.from_iterable(b.token_lines for b in chosen), np.int32)
    if "id" not in columns:
        table["id"] = (table.groupby("sentence").cumcount() + 1).astype(str).astype("category")
    for column in set(COLUMNS).difference(table.columns):
        table[column] = pd.Series(BLANK, table.index, "category")
    return table[list(dict.fromkeys([*_PLACE, *COLUMNS, *columns]))]


def _repeated_sent_ids(blocks: Sequence[Block]) -> Iterator[ParseError]:
    first_use: dict[str, Block] = {}
    for block in blocks:
        if block.sent_id and (first := first_use.setdefault(block.sent_id, block)) is not block:
            cause = f"sent_id {block.sent_id} is already used at {first.file}:{first.line}"
            name, both = block.sent_id, "\n".join(sorted([*first.tokens, *block.tokens]))
            yield ParseError(block.file, block.line, name, "sent-id", cause, name, identity=both)


def _assemble(
    source: Source, tokens: pd.DataFrame, blocks: Sequence[Block], damage: Sequence[ParseError]
) -> Treebank:
    ids = structure.integers(tokens["id"])
    words = tokens.assign(id=ids, head=structure.integers(tokens["head"]))[ids >= 0]
    words = words.reset_index(drop=True)
    for column in words.select_dtypes("category"):
        # Sorted, so that codes do not depend on the order of files.
        used = words[column].cat.categories[np.bincount(words[column].cat.codes).nonzero()[0]]
        words[column] = words[column].cat.set_categories(sorted(used.tolist()))
    lengths = np.bincount(words["sentence"])
    sentences = pd.DataFrame(
        [block[:5] for block in blocks], columns=list(Block._fields[:5]), dtype=object
    ).astype({"line": int})
    sentences = sentences.assign(start=np.cumsum(lengths) - lengths, length=lengths)
    extras = tokens[ids < 0].astype(dict.fromkeys(tokens.select_dtypes("category"), object))
    return Treebank(source, words, sentences, extras.reset_index(drop=True), tuple(damage))


def _nothing_to_read(source: Source, damage: Sequence[ParseError]) -> InputError:
    causes = [f"{source.folder / d.file}:{d.line}: {d.cause}" for d in damage[:_CAUSES_SHOWN]]
    if len(damage) > _CAUSES_SHOWN:
        causes.append(f"and {len(damage) - _CAUSES_SHOWN:,} more")
    return InputError("\n".join([f"{source.name}: no CoNLL-U sentence to read", *causes]))

"""CoNLL-U and CoNLL-U Plus files to a `Treebank`."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.corpus import structure
from treebank_qa.corpus import tokens as token_rules
from treebank_qa.corpus.blocks import Block, Split, split_files
from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import BLANK, COLUMNS
from treebank_qa.corpus.lines import columns_of
from treebank_qa.corpus.text import Unreadable, read_text, tidy
from treebank_qa.corpus.treebank import UNREADABLE, ParseError, Treebank
from treebank_qa.errors import InputError

_PLACE = ["sentence", "file", "line"]
_CAUSES_SHOWN = 10


def read_treebank(source: Source, read: Callable[[Path], str] = read_text) -> Treebank:
    """Raises `InputError` only when no sentence at all can be read."""
    damage: list[ParseError] = []
    layouts: dict[tuple[str, ...], dict[str, bytes]] = {}
    for file in source.files:
        try:
            text = read(source.folder / file)
            layouts.setdefault(_columns(file, text), {})[file] = text.encode()
        except Unreadable as error:
            damage.append(ParseError(file, error.line, None, UNREADABLE, error.cause, file))
    splits = [split_files(texts, columns) for columns, texts in layouts.items()]
    damage += [found for split in splits for found in split.damage]
    if not (splits := [split for split in splits if split.blocks]):
        raise _nothing_to_read(source, damage)
    blocks, tokens = _pooled(splits, source.files)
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


def read_string(text: str) -> Treebank:
    """As if it were a file called `text`."""
    lines = io.StringIO(text, newline=None).read()
    return read_treebank(
        Source("text", Path(), ("text",), whole_folder=False), lambda _: tidy(lines)
    )


def _damage(block: Block, line: int, kind: str, cause: str) -> ParseError:
    return ParseError(block.file, line, block.sent_id, kind, cause, block.text_at(line))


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


def _columns(file: str, text: str) -> tuple[str, ...]:
    columns = columns_of(text)
    if not columns or len({*columns, *_PLACE}) < len(columns) + len(_PLACE):
        raise Unreadable(file, 1, "global.columns must give each column a name of its own")
    return columns


def _pooled(splits: Sequence[Split], files: Sequence[str]) -> tuple[list[Block], pd.DataFrame]:
    """Of files with different columns, in the order of the files."""
    if len(splits) == 1:
        return splits[0].blocks, _with_all_columns(splits[0].tokens)
    ranks = {file: rank for rank, file in enumerate(files)}
    blocks = [block for split in splits for block in split.blocks]
    order = np.argsort([ranks[block.file] for block in blocks], kind="stable")
    numbers = np.split(
        order.argsort().astype(np.int32), np.cumsum([len(split.blocks) for split in splits])
    )
    tables = [
        _with_all_columns(split.tokens).assign(sentence=own[split.tokens["sentence"]])
        for split, own in zip(splits, numbers, strict=False)
    ]
    pooled = pd.concat(tables).sort_values(["sentence", "line"], ignore_index=True)
    for column in pooled.columns.difference(_PLACE):
        pooled[column] = pooled[column].astype(object).fillna(BLANK).astype("category")
    return [blocks[number] for number in order], pooled


def _with_all_columns(table: pd.DataFrame) -> pd.DataFrame:
    if "id" not in table:
        table["id"] = (table.groupby("sentence").cumcount() + 1).astype(str).astype("category")
    for column in set(COLUMNS).difference(table.columns):
        table[column] = pd.Series(BLANK, table.index, "category")
    return table[list(dict.fromkeys([*_PLACE, *COLUMNS, *table.columns]))]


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
    damage = sorted(damage, key=lambda found: (found.file, found.line))
    causes = [f"{source.folder / d.file}:{d.line}: {d.cause}" for d in damage[:_CAUSES_SHOWN]]
    if len(damage) > _CAUSES_SHOWN:
        causes.append(f"and {len(damage) - _CAUSES_SHOWN:,} more")
    return InputError("\n".join([f"{source.name}: no CoNLL-U sentence to read", *causes]))

"""The few columns of a parsebank that counting needs."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from treebank_qa.corpus import structure
from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.lines import MOST_SENTENCE_LINES, Lines
from treebank_qa.corpus.text import BYTE_ORDER_MARK
from treebank_qa.features.column import Column
from treebank_qa.hashing import Ints, Mask

NEEDED_COLUMNS = ("id", "lemma", "head", "deprel")

_UNDECODED = re.compile("[\udc80-\udcff]")


class SoundTrees(NamedTuple):
    """The words of the sound sentences."""

    lemma: Column
    deprel: Column
    governors: Ints
    first: Mask
    damaged: int


def sound_trees(text: bytes, columns: tuple[str, ...]) -> SoundTrees:
    """`text` holds whole sentences. One without lemmas or a tree counts as damaged."""
    lines = Lines(_tidy(text), columns)
    tokens = lines.tokens(np.flatnonzero(lines.is_token), NEEDED_COLUMNS)
    sentence, ids, heads = (
        tokens["sentence"].to_numpy(),
        structure.integers(tokens["id"]),
        structure.integers(tokens["head"]),
    )
    sound = np.zeros(len(lines.block_starts), bool)
    sound[sentence[(tokens["lemma"] != BLANK) & (ids > 0) & (heads >= 0)]] = True
    sound &= (lines.per_block(lines.is_faulty) == 0) & (
        lines.block_ends - lines.block_starts <= MOST_SENTENCE_LINES
    )
    if sound.any():
        sound[sentence[[row for row, _, _ in structure.faults(tokens)]]] = False
    words = np.flatnonzero(sound[sentence] & (ids > 0))
    ids, heads = ids[words], heads[words]
    return SoundTrees(
        lemma=_column(tokens["lemma"], words),
        deprel=_column(tokens["deprel"], words),
        governors=np.where(heads > 0, np.arange(len(words)) - ids + heads, -1),
        first=ids == 1,
        damaged=int((lines.per_block(lines.is_token | lines.is_faulty)[~sound] > 0).sum()),
    )


def _tidy(text: bytes) -> bytes:
    """What is not UTF-8 becomes a null character, which damages its sentence alone."""
    if not text.isascii():
        try:
            text.decode()
        except UnicodeDecodeError:
            text = _UNDECODED.sub("\0", text.decode(errors="surrogateescape")).encode()
        mark = BYTE_ORDER_MARK.encode()
        text = text.removeprefix(mark).replace(b"\n" + mark, b"\n")
    return text.replace(b"\r\n", b"\n") if b"\r" in text else text


def _column(cells: "pd.Series[str]", words: Ints) -> Column:
    labels = unicodedata.normalize("NFC", "\n".join(cells.cat.categories.tolist())).split("\n")
    return Column(cells.cat.codes.to_numpy()[words], np.array(labels, object))

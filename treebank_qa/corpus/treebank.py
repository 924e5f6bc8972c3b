"""A treebank as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.layers import BLANK, COLUMNS, LAYERS, STORED_LAYERS, Layer
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash, hash_texts

if TYPE_CHECKING:
    from conllu import TokenList

NO_HEAD = -1
UNREADABLE = "unreadable"
_PLACE = ["sentence", "line"]


@dataclass(frozen=True)
class ParseError:
    """Something that is not CoNLL-U. `kind` is a stable name for the sort of fault."""

    file: str
    line: int
    sent_id: str | None
    kind: str
    cause: str
    content: str = ""
    """What is at fault, free of line numbers, so that it is recognised after a move."""
    identity: str | None = None
    """The same, free of `sent_id`s, where `content` has them."""
    lines: tuple[str, ...] = ()
    """The token lines of the sentence, if the fault keeps it out of the tables."""

    @property
    def hides_words(self) -> bool:
        return bool(self.lines) or self.kind == UNREADABLE


@dataclass(frozen=True, eq=False)
class Treebank:
    """The sound sentences of some files, and what was wrong with the others.

    `words` has a row per syntactic word: `sentence`, `file`, `line`, then the CoNLL-U columns in
    lower case. `id` and `head` are integers (`head` is -1 where it is `_`); the other CoNLL-U
    columns are categorical. `extras` holds multiword tokens and empty nodes, all cells as text.
    `sentences` has `file`, `line`, `sent_id`, `text`, `comments`, and the `start` and `length`
    of its rows in `words`. All three are indexed from 0.
    """

    source: Source
    words: pd.DataFrame
    sentences: pd.DataFrame
    extras: pd.DataFrame
    damage: tuple[ParseError, ...]

    @property
    def name(self) -> str:
        return self.source.name

    def numbers(self, column: str) -> Ints:
        """An integer column of `words`, or the codes of a categorical one."""
        values = self.words[column]
        return values.array.codes if values.dtype == "category" else values.to_numpy()

    def labels(self, column: str) -> NDArray[Any]:
        """The text of each code of a categorical column."""
        if (key := ("labels", column)) not in self._derived:
            self._derived[key] = np.asarray(self.words[column].cat.categories, object)
        return self._derived[key]

    def texts(self, column: str, rows: Ints) -> NDArray[Any]:
        """The cells of some words as they are written."""
        values = self.words[column]
        if values.dtype == "category":
            return self.labels(column)[self.numbers(column)[rows]]
        if column == "file":
            return values.to_numpy()[rows]
        numbers = self.numbers(column)[rows]
        return np.where(numbers == NO_HEAD, BLANK, numbers.astype(str)).astype(object)

    def keys(self, column: str) -> Keys:
        """A hash of each word's cell, comparable between treebanks."""
        values = self.words[column]
        if values.dtype != "category":
            return combined_hash(self.numbers(column))
        if (key := ("keys", column)) not in self._derived:
            self._derived[key] = hash_texts(self.labels(column))
        return self._derived[key][self.numbers(column)]

    @cached_property
    def _derived(self) -> dict[tuple[str, str], NDArray[Any]]:
        return {}

    @cached_property
    def starts(self) -> Ints:
        return self.sentences["start"].to_numpy()

    @cached_property
    def governors(self) -> Ints:
        """The row of each word's head; -1 for a root and in a sentence with no tree."""
        head = self.numbers("head")
        return np.where(head > 0, np.arange(len(head)) - self.numbers("id") + head, -1)

    def blank(self, column: str) -> Mask:
        is_number = LAYERS.get(column, Layer()).is_number
        return (self.words[column] == (NO_HEAD if is_number else BLANK)).to_numpy()

    def annotated(self, column: str) -> Mask:
        """Per word: its sentence has this column. `_` throughout is missing data, not a value."""
        if (key := ("annotated", column)) not in self._derived:
            self._derived[key] = self._annotated(column)
            self._derived[key].flags.writeable = False
        return self._derived[key]

    def _annotated(self, column: str) -> Mask:
        filled = ~self.blank(column)
        present = np.logical_or.reduceat(filled, self.starts)[self.numbers("sentence")]
        layer = LAYERS.get(column, Layer())
        if layer.blank_beside and filled.any():
            return present | self.annotated(layer.blank_beside)
        if layer.needs:
            return present & self.annotated(layer.needs)
        return present

    @cached_property
    def digests(self) -> pd.DataFrame:
        """Per sentence, a hash of its `text`, of each layer, of `deps`, and of all `annotation`."""
        position = self.numbers("id")
        parts = {
            column: np.add.reduceat(combined_hash(position, self.keys(column)), self.starts)
            for column in ("form", *STORED_LAYERS, "deps")
        }
        # Some treebanks are published without their text; the next best column stands in.
        text = combined_hash(parts["upos"], parts["xpos"], parts["feats"])
        for column in ("lemma", "form"):
            text = np.where(self.annotated(column)[self.starts], parts[column], text)
        annotation = combined_hash(*parts.values())
        del parts["form"]
        return pd.DataFrame({"text": text, **parts, "annotation": annotation})

    @cached_property
    def multiword_tokens(self) -> pd.DataFrame:
        """The `form` and `misc` of each, and the `first` and `last` row of its words."""
        ranges = self.extras[np.array(["-" in name for name in self.extras["id"]], bool)]
        sentence = ranges["sentence"].to_numpy(int)
        ids = np.array([name.split("-") for name in ranges["id"]], float).reshape(-1, 2)
        ids = ids.clip(1, self.sentences["length"].to_numpy()[sentence, None]).astype(int)
        first, last = (self.starts[sentence, None] + ids - 1).T
        return ranges[["form", "misc"]].assign(first=first, last=last)

    def token_lines(self, sentences: Ints) -> pd.DataFrame:
        """The `sentence`, `line` and ten-column `text` of these sentences' tokens, in order."""
        rows = np.flatnonzero(np.isin(self.numbers("sentence"), sentences))
        extras = self.extras[self.extras["sentence"].isin(sentences)]
        cells = [[*self.texts(column, rows), *extras[column]] for column in COLUMNS]
        tokens = pd.concat([self.words[_PLACE].iloc[rows], extras[_PLACE]], ignore_index=True)
        tokens["text"] = pd.Series(map("\t".join, zip(*cells, strict=True)), dtype=object)
        return tokens.sort_values(_PLACE, ignore_index=True)

    def conllu(self) -> Iterator["TokenList"]:
        """The sentences as the `conllu` library gives them; tokens also have `file` and `line`."""
        from conllu import parse_token_and_metadata

        tokens = self.token_lines(np.arange(len(self.sentences)))
        lines, numbers = tokens["text"].tolist(), tokens["line"].tolist()
        ends = np.cumsum(np.bincount(tokens["sentence"].to_numpy(int))).tolist()
        about = self.sentences[["file", "comments"]].to_numpy()
        for (file, comments), start, end in zip(about, [0, *ends], ends, strict=False):
            sentence = parse_token_and_metadata("\n".join([comments, *lines[start:end]]))
            for token, line in zip(sentence, numbers[start:end], strict=True):
                token.update(file=file, line=line)
            yield sentence

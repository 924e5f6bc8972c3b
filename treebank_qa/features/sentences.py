"""Which sentences of which treebanks a corpus has, in an order that depends on their content."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.features.column import Column
from treebank_qa.features.word_order import WordOrder
from treebank_qa.hashing import Ints, Keys
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import Folds


class Sentences:
    """They are sorted by a hash of their text, so copies stand together and share a fold.

    Findings are about the first treebank. The others are only learnt from. Arrays are per word.
    """

    def __init__(self, treebanks: Sequence[Treebank], table: pd.DataFrame) -> None:
        self.treebanks, self._table = treebanks, table
        words = Candidates.ranges(table["start"].to_numpy(), table["length"].to_numpy())
        self.order = WordOrder(words.bounds)

        def spread(column: str) -> NDArray[Any]:
            return words.spread(table[column].to_numpy())

        self.source, self.rows = spread("source").astype(np.int16), words.options
        """The number of each word's treebank, and its row there."""
        self.reported = self.source == 0
        self.seen = spread("seen")
        """It was among the sentences that the models were given."""
        self.folds = Folds(spread("text"), spread("training"))
        """Of copies that are annotated alike, only one is learnt from."""
        self.slot = spread("slot").astype(np.uint64)
        """Where its sentence starts among the training sentences, or the one that it replaces."""

    @property
    def place(self) -> Keys:
        """Each word's number among the training words, or that of the word that it replaces."""
        return self.slot + (self.order.position - 1).astype(np.uint64)

    @cached_property
    def of_rows(self) -> Ints:
        """The words of the first treebank, in the order of its files."""
        words = np.flatnonzero(self.reported)
        return words[np.argsort(self.rows[words], kind="stable")]

    @classmethod
    def for_training(cls, treebanks: Sequence[Treebank]) -> "Sentences":
        table = pd.concat([_listed(t).assign(source=n) for n, t in enumerate(treebanks)])
        table = table.sort_values(["text", "annotation", "source", "sent_id", "number"])
        starts = table["length"].cumsum() - table["length"]
        training = ~table["annotation"].duplicated()
        return cls(treebanks, table.assign(slot=starts, seen=True, training=training))

    def with_new(self, treebank: Treebank, replacing: Ints | None = None) -> "Sentences":
        """Another treebank's sentences, and the training sentences that have their text.

        A sentence is not judged by the one that it replaces. `replacing` gives each one's number,
        or -1 to leave it out. By default it is the one with its `sent_id`, or its annotation.
        """
        new = _listed(treebank).assign(source=0, seen=False, training=False)
        if replacing is not None:
            new = new[replacing >= 0]
        twins = self._table[np.isin(self._table["text"].to_numpy(), new["text"].to_numpy())]
        slots = self.order.bounds[-1] + new["start"].to_numpy()
        own = twins[twins["source"] == 0]
        if replacing is None:
            for key in (["annotation"], ["text", "sent_id"], ["annotation", "sent_id"]):
                known = {tuple(cells): slot for slot, *cells in _rows(own, ["slot", *key])}
                slots = np.array(
                    [known.get(*pair) for pair in zip(_rows(new, key), slots, strict=True)]
                )
        else:
            slots = own.set_index("number")["slot"][replacing[replacing >= 0]].to_numpy()
        table = pd.concat([twins.assign(source=twins["source"] + 1), new.assign(slot=slots)])
        return Sentences([treebank, *self.treebanks], table.sort_values(["text", "slot"]))

    def gather(self, of: Callable[[Treebank], NDArray[Any]]) -> NDArray[Any]:
        """From an array for each treebank's words to one for the corpus."""
        parts = [of(treebank)[rows] for treebank, rows in self._parts()]
        return np.asarray(np.concatenate(parts)[self._places()])

    def column(self, name: str) -> Column:
        parts = [Column(t.numbers(name)[rows], t.labels(name)) for t, rows in self._parts()]
        return Column.joined(parts).take(self._places())

    def _parts(self) -> list[tuple[Treebank, Ints]]:
        return [(t, self.rows[self.source == n]) for n, t in enumerate(self.treebanks)]

    def _places(self) -> Ints:
        places = np.empty_like(self.order.words)
        places[np.argsort(self.source, kind="stable")] = self.order.words
        return places


def _listed(treebank: Treebank) -> pd.DataFrame:
    columns = {name: treebank.digests[name] for name in ("text", "annotation")}
    columns |= {name: treebank.sentences[name] for name in ("sent_id", "start", "length")}
    return pd.DataFrame(columns).assign(number=np.arange(len(treebank.sentences)))


def _rows(table: pd.DataFrame, columns: list[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(table[column].tolist() for column in columns), strict=True))

"""A treebank as arrays with an entry per word."""

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import methodcaller
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import NotApplicable
from treebank_qa.features.column import Column, Texts
from treebank_qa.features.inputs import Inputs
from treebank_qa.features.sentences import Sentences
from treebank_qa.features.spelling import Spelling
from treebank_qa.features.tree import Tree
from treebank_qa.features.word_order import keys_at
from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.context_counts import count
from treebank_qa.models.folds import Folds
from treebank_qa.models.store import Models

_Shared = TypeVar("_Shared")


class IndexedCorpus:
    """Either what the models learn from, or new sentences for them to score.

    Counter-examples are always words of `training`, and labels have the codes that they have there.
    """

    def __init__(
        self, sentences: Sentences, inputs: Inputs, training: "IndexedCorpus | None" = None
    ) -> None:
        self.sentences, self.inputs, self._training = sentences, inputs, training
        self._shared: dict[object, tuple[Lock, list[Any]]] = {}
        self.order, self.size = sentences.order, len(sentences.rows)
        self.has: dict[str, Mask] = {
            column: sentences.gather(methodcaller("annotated", column))
            for column in ("form", *LAYERS, "deps")
        }
        """By column: the word's sentence is annotated with it."""
        self.form = sentences.column("form")
        self.lemma, self.upos, self.xpos, self.feats, self.deprel = (
            self._coded(sentences.column(name), name)
            for name in ("lemma", "upos", "xpos", "feats", "deprel")
        )
        self.udeprel = self._coded(
            self.deprel.map(lambda label: label.partition(":")[0]), "udeprel"
        )
        self.tree = Tree(self.order, sentences.gather(methodcaller("numbers", "head")))
        self.spelling = Spelling(self.order, self.form, self.lemma, self.has["form"])

    @classmethod
    def of(cls, treebanks: Sequence[Treebank], inputs: Inputs | None = None) -> "IndexedCorpus":
        return cls(Sentences.for_training(treebanks), inputs or Inputs())

    def with_new(self, treebank: Treebank, replacing: Ints | None = None) -> "IndexedCorpus":
        new = IndexedCorpus(self.sentences.with_new(treebank, replacing), self.inputs, self)
        for name, layer in LAYERS.items() if replacing is None else ():
            if layer.blank_beside and self.annotates(name):
                new.has[name] |= new.has[layer.blank_beside] & new.sentences.reported
        return new

    @property
    def training(self) -> "IndexedCorpus":
        return self._training or self

    def _coded(self, column: Column, name: str) -> Column:
        return column.coded_as(getattr(self._training, name)) if self._training else column

    def column(self, name: str) -> Column:
        return cast(Column, getattr(self, name))

    def cells(self, layer: str, words: Ints) -> Texts:
        return (
            self.tree.head[words].astype(str)
            if LAYERS[layer].is_number
            else self.column(layer).texts(words)
        )

    def once(self, build: Callable[["IndexedCorpus"], _Shared]) -> _Shared:
        """What several detectors need, built by the first that asks."""
        lock, built = self._shared.setdefault(build, (Lock(), []))
        with lock:
            if not built:
                built.append(build(self))
        return cast(_Shared, built[0])

    def forget(self) -> None:
        """Drops what `once` built. That refers back to the corpus, and would keep it in memory."""
        self._shared.clear()

    def annotates(self, column: str) -> bool:
        return column in self.training._annotated

    @cached_property
    def _annotated(self) -> set[str]:
        return {name for name, has in self.has.items() if has[self.sentences.reported].any()}

    def require(self, *columns: str) -> None:
        for column in columns:
            if not self.annotates(column):
                raise NotApplicable(f"the treebank has no {column.upper()}")

    def folds(self, *columns: str) -> Folds:
        """Only the sentences that have these columns are learnt from."""
        return self.sentences.folds.where(np.logical_and.reduce([self.has[c] for c in columns]))

    def form_uses(self, models: Models) -> Ints:
        """How often each word's form occurs in other sentences."""
        nothing = np.zeros(self.size, bool)
        return count(models, "uses", self.spelling.lower.keys, nothing, self.sentences.folds).same

    @cached_property
    def lemma_keys(self) -> Keys:
        """In a sentence without lemmas, the forms stand in."""
        return np.where(self.has["lemma"], self.lemma.keys, self.spelling.lower.keys)

    @cached_property
    def marker(self) -> Keys:
        """The lemma of a word's adposition or subordinator."""
        return keys_at(self.lemma_keys, self.tree.dependent(self.udeprel.among("case", "mark")))

    @cached_property
    def dependent_relations(self) -> Keys:
        """The set of the relations of a word's dependents."""
        return self.tree.below(self.udeprel.keys, ~self.udeprel.among("punct"))

    @cached_property
    def marked_odd(self) -> Mask:
        """Typos and foreign words, which are meant to look odd."""
        split = self.udeprel.among("goeswith")
        marked = self.feats.test(lambda feats: "Typo=Yes" in feats or "Foreign=Yes" in feats)
        corrected = self.sentences.column("misc").test(lambda misc: "CorrectForm=" in misc)
        return marked | corrected | split | (self.tree.dependent(split) >= 0)

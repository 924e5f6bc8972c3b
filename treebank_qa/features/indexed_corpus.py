"""A treebank as the detectors see it: in an order that depends on nothing but its content."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from treebank_qa.corpus.changes import edited_sentences
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import NotApplicable
from treebank_qa.features.column import Column, Texts
from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import count
from treebank_qa.models.folds import Folds
from treebank_qa.models.trees import Forest
from treebank_qa.state.inputs import Inputs

NOTHING = np.uint64(1)
"""The key of a word that is not there: past the sentence's edge, or above its root."""

_Shared = TypeVar("_Shared")


class Study:
    """Sentences are sorted by a hash of their text, so copies stand together and share a fold.

    The earlier version of an edited sentence is judged beside the present one, by the same
    models, but teaches them nothing. Nor does a second copy of a sentence annotated alike.
    """

    def __init__(self, treebank: Treebank, inputs: Inputs, before: Treebank | None = None) -> None:
        self.treebank, self.inputs = treebank, inputs
        self.vectors: Ints | None = None
        """In the thorough mode, a row per word."""
        self.readings: dict[str, Floats] = {}
        """In the thorough mode, by layer: the network's chances of its problem's candidates."""
        self._states = [treebank]
        self._shared: dict[object, tuple[Lock, list[Any]]] = {}
        now = treebank.digests.assign(start=treebank.starts, length=treebank.sentences["length"])
        now = now.assign(
            version=now["annotation"], former=False, sent_id=treebank.sentences["sent_id"]
        )
        now["slot"] = now.index
        sentences = now
        if before is not None:
            self._states.append(before)
            former = edited_sentences(before.digests, treebank.digests)
            edited = now[former >= 0]
            starts = before.starts[former[former >= 0]] + len(treebank.words)
            sentences = pd.concat([now, edited.assign(start=starts, former=True)])
        sentences = sentences.sort_values(["text", "version", "sent_id", "slot", "former"])
        lengths = sentences["length"].to_numpy()
        words = Candidates.ranges(sentences["start"].to_numpy(), lengths)

        self.size = len(words.options)
        self.words = np.arange(self.size)
        self.bounds = words.bounds
        """Where each sentence starts, and where the last one ends."""
        self.sentence = words.cases()
        self.origin = words.options
        """Each word's row in the treebank; past its end for an earlier version."""
        self.present = ~sentences["former"].to_numpy()[self.sentence]
        self.slot = combined_hash(sentences["slot"].to_numpy())[self.sentence]
        """Shared by a sentence and its earlier version, which follows it directly."""
        teaches = ~sentences["former"] & ~sentences["version"].duplicated()
        self.folds = Folds(
            sentences["text"].to_numpy()[self.sentence], teaches.to_numpy()[self.sentence]
        )
        self.has = {
            column: np.concatenate([state.annotated(column) for state in self._states])[self.origin]
            for column in ("form", *LAYERS, "deps")
        }
        self.form, self.lemma, self.upos, self.xpos, self.feats, self.deprel, self.deps = map(
            self._column, ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps")
        )
        self.head = np.concatenate([state.numbers("head") for state in self._states])[self.origin]
        first = self.bounds[:-1][self.sentence]
        self.position = self.words - first + 1
        self.governor = np.where(self.head > 0, first + self.head - 1, -1)
        self.forest = Forest(self.governor, first, first + lengths[self.sentence] - 1)

    def _column(self, name: str) -> Column:
        cells = [state.words[name].array for state in self._states]
        pooled = pd.api.types.union_categoricals(cells, sort_categories=True)
        return Column(
            pooled.codes.astype(np.int32)[self.origin], np.asarray(pooled.categories, object)
        )

    def column(self, layer: str) -> Column:
        found: Column = getattr(self, layer)
        return found

    def once(self, build: Callable[["Study"], _Shared]) -> _Shared:
        """What several detectors need, built by the first that asks."""
        lock, built = self._shared.setdefault(build, (Lock(), []))
        with lock:
            if not built:
                built.append(build(self))
        return cast(_Shared, built[0])

    def cells(self, layer: str, words: Ints) -> Texts:
        return self.head[words].astype(str) if layer == "head" else self.column(layer)[words]

    def annotates(self, column: str) -> bool:
        return bool((self.has[column] & self.present).any())

    def require(self, *columns: str) -> None:
        for column in columns:
            if not self.annotates(column):
                raise NotApplicable(f"the treebank has no {column.upper()}")

    def folds_for(self, *columns: str) -> Folds:
        return self.folds.where(np.logical_and.reduce([self.has[column] for column in columns]))

    def near(self, keys: Keys, offset: int) -> Keys:
        place = self.words + offset
        inside = place >= self.forest.first if offset < 0 else place <= self.forest.last
        return np.where(inside, np.roll(keys, -offset), NOTHING)

    def at(self, keys: Keys, words: Ints) -> Keys:
        return np.where(words >= 0, keys[words], NOTHING)

    def above(self, keys: Keys) -> Keys:
        return self.at(keys, self.governor)

    def previous(self, chosen: Mask) -> Ints:
        """The nearest chosen word before each word in its sentence, or -1."""
        found = np.append(-1, np.maximum.accumulate(np.where(chosen, self.words, -1))[:-1])
        return np.where(found >= self.forest.first, found, -1)

    def dependent(self, chosen: Mask, last: bool = False) -> Ints:
        """Each word's first or last dependent among the chosen words, or -1."""
        words = np.flatnonzero(chosen & (self.governor >= 0))
        found = np.full(self.size, -1 if last else self.size)
        (np.maximum if last else np.minimum).at(found, self.governor[words], words)
        return np.where(found < self.size, found, -1)

    def below(self, keys: Keys, chosen: Mask | None = None) -> Keys:
        """One key for the set of the dependents' keys."""
        attached = self.governor >= 0
        words = np.flatnonzero(attached if chosen is None else attached & chosen)
        words = words[~pd.Index(combined_hash(self.governor[words], keys[words])).duplicated()]
        total = np.full(self.size, NOTHING)
        np.add.at(total, self.governor[words], keys[words])
        return total

    def head_suggestions(self, words: Ints, heads: Ints) -> list[str | None]:
        """The IDs of new heads; None for no head, and for one that would make a cycle."""
        sound = (heads >= 0) & ~self.forest.dominates(words, heads)
        return [str(n) if n else None for n in (self.position[heads] * sound).tolist()]

    @cached_property
    def text(self) -> list[str]:
        """Each word's form, or its lemma in a sentence without forms."""
        return list(np.where(self.has["form"], self.form[self.words], self.lemma[self.words]))

    @cached_property
    def uses(self) -> Ints:
        """How often each word's form occurs in other sentences."""
        return count(self.lower.keys, np.zeros(self.size, bool), self.folds).same

    @cached_property
    def lower(self) -> Column:
        """The form in lower case, or the lemma in a sentence without forms."""
        both = Column.of([label.lower() for label in (*self.form.labels, *self.lemma.labels)])
        lemmas = self.lemma.codes + len(self.form.labels)
        return both.take(np.where(self.has["form"], self.form.codes, lemmas))

    @cached_property
    def stem(self) -> Keys:
        """The lemma, or the form in a sentence without lemmas."""
        return np.where(self.has["lemma"], self.lemma.keys, self.lower.keys)

    @cached_property
    def suffixes(self) -> dict[int, Keys]:
        return {n: self.lower.map(itemgetter(slice(-n, None))).keys for n in (1, 2, 3, 4)}

    @cached_property
    def prefixes(self) -> dict[int, Keys]:
        return {n: self.lower.map(itemgetter(slice(n))).keys for n in (2, 4)}

    @cached_property
    def shape(self) -> Keys:
        return self.form.map(_shape).keys

    @cached_property
    def relation(self) -> Column:
        """DEPREL without its subtype."""
        return self.deprel.map(lambda label: label.partition(":")[0])

    @cached_property
    def governor_or_self(self) -> Ints:
        return np.where(self.governor >= 0, self.governor, self.words)

    @cached_property
    def offset(self) -> Ints:
        """From each word to its head."""
        return self.governor_or_self - self.words

    @cached_property
    def side(self) -> Ints:
        return np.sign(self.offset)

    @cached_property
    def marker(self) -> Keys:
        """The lemma of a word's adposition or subordinator."""
        return self.at(self.stem, self.dependent(self.relation.among("case", "mark")))

    @cached_property
    def valency(self) -> Keys:
        """The set of the relations of a word's dependents."""
        return self.below(self.relation.keys, ~self.relation.among("punct"))

    @cached_property
    def excused(self) -> Mask:
        """Typos and foreign words, which are meant to look odd."""
        split = self.relation.among("goeswith")
        marked = self.feats.test(lambda feats: "Typo=Yes" in feats or "Foreign=Yes" in feats)
        corrected = self._column("misc").test(lambda misc: "CorrectForm=" in misc)
        return marked | corrected | split | (self.dependent(split) >= 0)


def _shape(form: str) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form[:40]
    )
    return "".join(kind for kind, _ in groupby(kinds))[:5] + "+" * (form[1:2].isupper())

"""What changed between a treebank and its reference."""

from functools import cached_property

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.contents import contents
from treebank_qa.gate.reference import Reference
from treebank_qa.gate.remnants import cells_among, remnants, sentences_among
from treebank_qa.hashing import Ints, Mask, combined_hash
from treebank_qa.state import keys


class Comparison:
    """`edited` and `added` are masks over the present words; `*_sentences` are over sentences."""

    def __init__(self, treebank: Treebank, sentences: pd.DataFrame, reference: Reference) -> None:
        self.treebank, self.reference, self.name = treebank, reference, reference.name
        self.earlier, self.former_row = reference.treebank, reference.former_row
        self.now, self.before = sentences, reference.sentences
        self.sentence = treebank.numbers("sentence")
        self.aligned: Mask = self.former_row >= 0
        former = np.where(self.aligned, self.earlier.numbers("sentence")[self.former_row], -1)
        self.former: Ints = np.maximum.reduceat(former, treebank.starts)
        """Per sentence, the earlier one that its words come from, or -1."""
        paired = self.former >= 0
        self.copied_sentences: Mask = ~paired & self._known("annotation")
        self.repaired_sentences: Mask = ~paired & sentences_among(treebank, reference.remnants)
        self.added_sentences: Mask = ~paired & ~self.repaired_sentences
        self.edited_sentences: Mask = ~self.added_sentences & ~self.same("annotation")
        self.rewritten_sentences: Mask = ~self.same("written")
        """Anything in them is new, if only a comment."""
        self.edited: Mask = self.edited_sentences[self.sentence]
        self.added: Mask = (self.added_sentences & ~self.copied_sentences)[self.sentence]

    def same(self, digest: str) -> Mask:
        """Per sentence: its earlier version has this one of the `keys.sentence_keys` too."""
        earlier = self.before[digest].to_numpy()[self.former]
        return np.asarray((self.former >= 0) & (earlier == self.now[digest].to_numpy()))

    def _known(self, digest: str) -> Mask:
        return self.now[digest].isin(self.before[digest]).to_numpy()

    @cached_property
    def present_row(self) -> Ints:
        """Per earlier word, its present row, or -1."""
        rows = np.full(len(self.earlier.words), -1)
        rows[self.former_row[self.aligned]] = np.flatnonzero(self.aligned)
        return rows

    @cached_property
    def removed_sentences(self) -> Mask:
        """Per earlier sentence: none of its words is left, though it may only be damaged."""
        return np.asarray(np.maximum.reduceat(self.present_row, self.earlier.starts) < 0)

    @cached_property
    def damaged_sentences(self) -> int:
        """How many of the removed sentences are still in the files, but cannot be read."""
        known = set(self.reference.remnants.tolist())
        hidden = [fault for fault in self.treebank.damage if fault.lines]
        fresh = [fault for fault in hidden if not known.issuperset(remnants([fault]).tolist())]
        first_words = (line.split()[0] == "1" for fault in fresh for line in fault.lines)
        return min(max(sum(first_words), len(fresh)), int(self.removed_sentences.sum()))

    @cached_property
    def contents(self) -> pd.DataFrame:
        return contents(self.treebank)

    @property
    def arrived(self) -> Mask:
        """Per sentence: its file did not have these words. A copy counts, though untouched."""
        files = pd.Index(self.treebank.source.files)
        now, then = (
            combined_hash(files.get_indexer(pd.Index(table["file"])), table["text"].to_numpy())
            for table in (self.now, self.before)
        )
        return ~pd.Index(now).isin(then)

    def changed(self, column: str) -> Mask:
        """The words that had another value. A head that only got another number is unchanged."""
        if column == "head":
            then, now = self.earlier.governors[self.former_row], self.treebank.governors
            differs = np.where(now < 0, -2, self.former_row[now]) != np.select(
                [then < 0, self.present_row[then] < 0], [-2, -1], then
            )
            differs |= self.earlier.blank(column)[self.former_row] != self.treebank.blank(column)
        else:
            differs = self.earlier.keys(column)[self.former_row] != self.treebank.keys(column)
        return np.asarray(self.aligned & differs)

    def unknown(self, column: str) -> Mask:
        """The words that may have had another value, which the reference cannot tell."""
        return self.reference.unknown.get(column, np.zeros_like(self.aligned))

    def filled(self, layer: str) -> Mask:
        """The words that had no value. `_` is a value of FEATS, unless all the sentence has it."""
        blank = self.earlier.blank(layer)[self.former_row]
        if layer == "feats":
            blank = ~keys.is_filled(self.before, layer)[self.former][self.sentence]
        return np.asarray(self.changed(layer) & blank)

    def old(self, layer: str) -> Mask:
        """The values that the reference vouches for."""
        old = self.aligned & ~self.changed(layer) & ~self.unknown(layer)
        old |= self.copied_sentences[self.sentence] | self.reference.vouched.get(layer, False)
        # A repair may renumber the words, so the relation speaks for the head.
        column = "deprel" if layer == "head" else layer
        kept = cells_among(self.treebank, column, self.reference.remnants)
        return np.asarray(old | kept & self.repaired_sentences[self.sentence])

    @cached_property
    def repaired(self) -> Mask:
        """The words of repaired sentences that are as they were in the damaged lines."""
        repaired = self.repaired_sentences[self.sentence]
        for layer in LAYERS if repaired.any() else ():
            repaired &= self.old(layer)
        return repaired

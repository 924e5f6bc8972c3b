"""FEATS taken apart: a case for each feature of each word."""

import numpy as np

from treebank_qa.corpus.feats import feature_values
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.word_order import keys_at
from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.evidence import Evidence
from treebank_qa.models.key_index import index_keys


class FeatureCases:
    """Arrays are per case. A `value` is a whole `Name=Value`."""

    def __init__(self, corpus: IndexedCorpus) -> None:
        self.corpus, self._feats = corpus, corpus.feats.used()
        bundles = [
            [f"{name}={value}" for name, value in feature_values(label).items()]
            for label in self._feats.labels
        ]
        sizes = np.array([len(bundle) for bundle in bundles])
        listed = Column.of([feature for bundle in bundles for feature in bundle])
        self.training = self if corpus is corpus.training else corpus.training.once(FeatureCases)
        if self.training is not self:
            listed = listed.coded_as(self.training.value)
        names = Column.of([feature.partition("=")[0] for feature in listed.labels])
        if self.training is not self:
            names = names.coded_as(self.training.name)
        starts = np.cumsum(sizes) - sizes
        places = Candidates.ranges(starts[self._feats.codes], sizes[self._feats.codes])
        self.word = places.cases()
        self.value: Column = listed.take(places.options)
        self.name: Column = names.take(self.value.codes)
        self.name_of_value = names.codes
        self.folds = corpus.sentences.folds.of(self.word)
        self._featured = np.flatnonzero(places.lengths)
        self._of_word = Candidates(np.unique(places.bounds), places.options)
        bundle = np.repeat(np.arange(len(sizes)), sizes)
        self._listed, _ = index_keys(combined_hash(bundle << 32 | names.codes[listed.codes]))
        self._listed_values = np.append(listed.codes, -1)

    def value_on(self, words: Ints) -> Ints:
        """Per case, the value of the same feature on another word; -1 if it has none."""
        wanted = combined_hash(self._feats.codes[words].astype(np.int64) << 32 | self.name.codes)
        return np.where(words >= 0, self._listed_values[self._listed.numbers(wanted)], -1)

    def key_on(self, words: Ints) -> Keys:
        return keys_at(self.value.label_keys, self.value_on(words))

    def worst(self, badness: Floats | Ints) -> Ints:
        """Per word, its worst case; -1 for a word without features."""
        cases = np.full(self.corpus.size, -1)
        cases[self._featured] = self._of_word.best(badness)
        return cases

    def any(self, flagged: Mask) -> Mask:
        return np.bincount(self.word[flagged], minlength=self.corpus.size) > 0

    def per_word(self, evidence: Evidence) -> Evidence:
        """Each group of evidence, from the word's feature that it doubts most."""
        worst = {
            name.rpartition(".")[0]: self.worst(values)
            for name, values in evidence.items()
            if name.endswith((".share", ".loss"))
        }
        return {
            name: np.append(values, values.dtype.type(0))[worst[name.rpartition(".")[0]]]
            for name, values in evidence.items()
        }


def feature_cases(corpus: IndexedCorpus) -> FeatureCases:
    corpus.require("feats")
    return corpus.once(FeatureCases)

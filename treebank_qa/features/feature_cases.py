"""FEATS taken apart: a case for each feature of each word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import NOTHING, Study
from treebank_qa.finding.precedents import Precedents, explain_values
from treebank_qa.finding.result import Evidence, Explanation, Opinion
from treebank_qa.hashing import Floats, Ints, Keys, Mask
from treebank_qa.models.candidates import Candidates


def parse(feats: str) -> dict[str, str]:
    """Each `Name=Value` by its name."""
    return {} if feats == BLANK else {part.partition("=")[0]: part for part in feats.split("|")}


def feature_named(name: str, feats: str) -> str:
    return parse(feats).get(name, BLANK)


def differences(bundles: Sequence[str]) -> list[str]:
    """Each bundle less the features that all of them have."""
    features = [parse(bundle) for bundle in bundles]
    common = set.intersection(*(set(bundle.values()) for bundle in features))
    own = [{name: part for name, part in f.items() if part not in common} for f in features]
    lacking = "no " + ", ".join(sorted({name for bundle in own for name in bundle}))
    return [unparse(bundle) if bundle else lacking for bundle in own]


def unparse(features: dict[str, str]) -> str:
    return "|".join(features[name] for name in sorted(features, key=str.lower)) or BLANK


class FeatureCells:
    def __init__(self, study: Study) -> None:
        self.study = study
        bundles = [list(parse(label).values()) for label in study.feats.labels]
        sizes = np.array([len(bundle) for bundle in bundles])
        listed = Column.of([feature for bundle in bundles for feature in bundle])
        places = Candidates.ranges(
            (np.cumsum(sizes) - sizes)[study.feats.codes], sizes[study.feats.codes]
        )
        self.word = places.cases()
        self.value = listed.take(places.options)
        names = Column(np.arange(len(listed.labels)), listed.labels).map(
            lambda feature: feature.partition("=")[0]
        )
        self.name_of_value = names.codes
        self.name = names.take(self.value.codes)
        self.folds = study.folds.of(self.word)
        self.featured = np.flatnonzero(places.lengths)
        self._of_word = Candidates(np.unique(places.bounds), places.options)
        bundle = np.repeat(np.arange(len(sizes)), sizes)
        self._values = pd.Series(listed.codes, (bundle << 32) + names.codes[listed.codes])

    def value_on(self, words: Ints) -> Ints:
        """Per case, the value of the same feature on another word; -1 if it has none."""
        wanted = (self.study.feats.codes[words].astype(np.int64) << 32) + self.name.codes
        found = self._values.index.get_indexer(pd.Index(wanted))
        return np.where((words >= 0) & (found >= 0), self._values.to_numpy()[found], -1)

    def key_on(self, words: Ints) -> Keys:
        values = self.value_on(words)
        return np.where(values >= 0, self.value.label_keys[values], NOTHING)

    def worst(self, badness: Floats) -> Ints:
        """Per word, its worst case; -1 for a word without features."""
        cases = np.full(self.study.size, -1)
        cases[self.featured] = self._of_word.best(badness)
        return cases

    def any(self, flagged: Mask) -> Mask:
        return np.bincount(self.word[flagged], minlength=self.study.size) > 0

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

    def explain(
        self, precedents: Precedents, worst: Ints, words: Ints, opinion: Opinion | None = None
    ) -> Explanation:
        found = explain_values(
            self.study, "feats", self.value, precedents, worst[words], opinion, self.word
        )
        suggestions = [
            unparse(parse(feats) | parse(rival)) if rival else None
            for feats, rival in zip(self.study.feats[words], found.suggestion, strict=True)
        ]
        return replace(found, suggestion=suggestions)


def feature_cells(study: Study) -> FeatureCells:
    study.require("feats")
    return FeatureCells(study)

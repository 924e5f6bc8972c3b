"""Labels that UD's validator does not permit in the treebank's language.

Its lists age in an installed copy, so they never fail a change. They only tell that one replaces
invalid values, and only where the treebank keeps to them on the whole.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from treebank_qa.corpus.feats import features_of
from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.comparison import Comparison
from treebank_qa.hashing import Mask
from treebank_qa.rules.validator import unpermitted_labels

_LEAST_PERMITTED = 0.8


class LanguageLists:
    def __init__(self, comparison: Comparison, language: str | None) -> None:
        self._comparison = comparison
        self._language = language or min(comparison.treebank.source.languages, default=None)

    def mends(self, values: pd.DataFrame) -> Mask:
        """Per value: a feature or subtype that is not permitted goes, and none such comes."""
        column = values["column"].to_numpy()
        mends = np.zeros(len(values), bool)
        if not (self._language and np.isin(column, ["feats", "deprel"]).any()):
            return mends
        comparison = self._comparison
        cells = values[["column", "feature", "old", "new"]].assign(
            then=comparison.earlier.texts("upos", values["former_row"].to_numpy()),
            now=comparison.treebank.texts("upos", values["row"].to_numpy()),
        )
        for number, (name, feature, old, new, then, now) in enumerate(cells.to_numpy()):
            if name == "feats":
                labels = (then, f"{feature}={old}"), (now, f"{feature}={new}")
            elif name == "deprel" and old.partition(":")[0] == new.partition(":")[0]:
                labels = (BLANK, old), (BLANK, new)
            else:
                continue
            mends[number] = labels[0] in self._unpermitted and labels[1] not in self._unpermitted
        return mends

    @cached_property
    def _unpermitted(self) -> set[tuple[str, str]]:
        assert self._language is not None
        uses = _uses(self._comparison.earlier)
        asked = sorted({*uses.index, *_uses(self._comparison.treebank).index})
        unpermitted = unpermitted_labels(asked, self._language)
        features = uses[[upos != BLANK for upos, _ in uses.index]]
        # The validator permits no feature at all in a language that it does not know.
        known = (
            features[~features.index.isin(unpermitted)].sum() > _LEAST_PERMITTED * features.sum()
        )
        return unpermitted if known else set()


def _uses(treebank: Treebank) -> "pd.Series[int]":
    """Of each feature with its word's tag, and of each relation with `_`."""
    bundles = treebank.words.groupby(["upos", "feats"], observed=True).size()
    found = [
        (upos, feature, count)
        for (upos, feats), count in zip(bundles.index.tolist(), bundles.tolist(), strict=True)
        for feature in features_of(feats)
        if upos != BLANK
    ]
    relations = treebank.words["deprel"].value_counts()
    found += [(BLANK, str(deprel), count) for deprel, count in relations.items()]
    return (
        pd.DataFrame(found, columns=["upos", "label", "uses"])
        .groupby(["upos", "label"])["uses"]
        .sum()
    )

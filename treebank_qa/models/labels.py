"""Which labels a case chooses among."""

from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Ints, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.store import Model

_MOST_LABELS = 64


class Labelled(NamedTuple):
    label: Ints
    training: Mask
    family: Ints
    """Per label, the family that it competes in, as a feature's values do."""


class CommonLabels(Model[Labelled, Candidates]):
    """Each case chooses among the commonest labels of its own label's family."""

    def fit(self, data: Labelled) -> Self:
        uses = np.bincount(data.label[data.training], minlength=len(data.family))
        self._labels = np.lexsort((-uses, data.family)).astype(np.int32)
        self._first = np.searchsorted(data.family[self._labels], np.arange(data.family.max() + 1))
        self._widths = np.clip(np.bincount(data.family, uses > 0).astype(int), 1, _MOST_LABELS)
        if len(self._widths) == 1:
            self._labels = np.sort(self._labels[: self._widths[0]])
        return self

    def predict(self, data: Labelled) -> Candidates:
        family = data.family[data.label]
        known = family < len(self._widths)
        places = Candidates.ranges(
            self._first[family * known], np.where(known, self._widths[family * known], 1)
        )
        options = self._labels[places.options]
        options[places.bounds[:-1][~known]] = data.label[~known]  # A new family has no other label.
        return Candidates(places.bounds, options)

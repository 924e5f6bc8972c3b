"""Who may learn from whom."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treebank_qa.hashing import Ints, Keys, Mask

FOLDS = 8


@dataclass(frozen=True, eq=False)
class Folds:
    """No model or count judges a case by its own group. In training, a group stands together.

    Counts leave a group out by subtracting its training cases. So new cases must come with the
    training cases of their groups.
    """

    group: Keys
    training: Mask
    """False for cases that are judged but not learnt from."""

    @cached_property
    def fold(self) -> Ints:
        return (self.group % np.uint64(FOLDS)).astype(np.int32)

    def of(self, cases: Ints) -> "Folds":
        return Folds(self.group[cases], self.training[cases])

    def where(self, usable: Mask) -> "Folds":
        return Folds(self.group, self.training & usable)

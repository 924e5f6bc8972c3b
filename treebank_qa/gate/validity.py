"""Whether a changed value only adds, repairs an invalid one, or is invalid itself."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.text import is_garbled
from treebank_qa.gate import thresholds
from treebank_qa.gate.describing import spell
from treebank_qa.gate.spelling import Labels, is_universal, labels_in

_LEAST_KEPT = 0.2


class Validity:
    def __init__(self, earlier: Labels, present: Labels) -> None:
        self._earlier, self._present = earlier, present

    def classify(self, values: pd.DataFrame) -> pd.DataFrame:
        """Adds the columns `adds`, `repairs`, and `invalid`, which says why or is empty."""
        columns = ["column", "feature", "old", "new"]
        kinds = values[columns].drop_duplicates()
        rows = kinds.to_numpy()
        kinds = kinds.assign(
            adds=[self._adds(column, old, new) for column, _, old, new in rows],
            repairs=[
                self._was_invalid(column, feature, old, new) for column, feature, old, new in rows
            ],
            invalid=[self._fault(column, spell(feature, new)) for column, feature, _, new in rows],
        )
        kinds["repairs"] &= kinds["invalid"] == ""
        return values.join(kinds.set_index(columns), on=columns)

    @property
    def vanished_features(self) -> set[str]:
        then, now = self._earlier.uses["feature"], self._present.uses["feature"]
        return {name for name in then if then[name] >= thresholds.GONE_USES and name not in now}

    def _adds(self, column: str, old: str, new: str) -> bool:
        if column == "deprel" and new.startswith(f"{old}:"):
            # Moving every subject to `nsubj:pass` merges two relations.
            then, now = self._earlier.uses[column], self._present.uses[column]
            return then[new] < thresholds.MANY_WORDS or now[old] > _LEAST_KEPT * then[old]
        return old == BLANK

    def _fault(self, column: str, value: str) -> str:
        if column in ("form", "lemma"):
            return "is text that was encoded twice" * is_garbled(value)
        for kind, label in labels_in(column, value):
            if label in self._earlier.uses.get(kind, ()):
                continue
            if not is_universal(kind, label) and self._earlier.follows_ud(kind):
                return f"is no {column.upper()} of UD"
            if meant := self._earlier.intended(kind, label):
                return f"is a near-spelling of {meant}"
        return ""

    def _was_invalid(self, column: str, feature: str, old: str, new: str) -> bool:
        if column in ("form", "lemma"):
            return is_garbled(old)
        for kind, label in labels_in(column, spell(feature, old)):
            if not is_universal(kind, label) and self._present.follows_ud(kind):
                return new != BLANK
            # A misspelt feature gives way to another feature, and any other label to another value.
            if any(meant == new or kind == "feature" for meant in self.respellings(kind, label)):
                return True
        return False

    def respellings(self, kind: str, label: str) -> Iterator[str]:
        """The labels that this earlier one is a near-spelling of, and that have gained uses."""
        then, now = (
            labels.uses.get(kind, Counter[str]()) for labels in (self._earlier, self._present)
        )
        for meant in (
            self._earlier.intended(kind, label),
            self._present.intended(kind, label, only_standard=True),
        ):
            if meant and 2 * (now.get(meant, 0) - then.get(meant, 0)) > then.get(
                label, 0
            ) - now.get(label, 0):
                yield meant

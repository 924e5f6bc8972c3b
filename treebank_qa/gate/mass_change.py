"""A change that is judged as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.reference import UNKNOWN
from treebank_qa.hashing import Ints

MASS_CHANGES, ERASED = "mass-changes", "erased"

_QUOTED_WORDS = 3
_NO_VALUES = pd.DataFrame({"row": np.zeros(0, int), "column": np.zeros(0, object)})


@dataclass(frozen=True)
class Example:
    file: str
    line: int
    sent_id: str | None = None
    quote: str = ""


@dataclass(frozen=True, eq=False)
class MassChange:
    check: str
    what: str
    why: str
    passes: bool
    example: Example
    keys: Ints
    """One for each value, word or sentence. An excuse stores them."""
    values: pd.DataFrame = field(default_factory=lambda: _NO_VALUES)
    """The changed values that it speaks for, so that they are not judged one by one."""
    sentences: Ints = field(default_factory=lambda: np.zeros(0, int))
    """The present sentences that it speaks for as wholes."""
    reason: str | None = None
    """Of the excuse that covers it."""

    @property
    def fails(self) -> bool:
        return not self.passes and self.reason is None

    @cached_property
    def name(self) -> str:
        return blake2b(np.sort(self.keys).astype("<i8").tobytes(), digest_size=4).hexdigest()

    @property
    def content(self) -> str:
        """What identifies its finding."""
        return f"{self.check} {self.name}"


def example_at(treebank: Treebank, row: int) -> Example:
    """The word in brackets, among its neighbours."""
    sentence = treebank.sentences.iloc[treebank.numbers("sentence")[row]]
    start = max(row - _QUOTED_WORDS, sentence["start"])
    end = min(row + _QUOTED_WORDS + 1, sentence["start"] + sentence["length"])
    forms = treebank.texts("form", np.arange(start, end)).tolist()
    known = not any(form.startswith(UNKNOWN) for form in forms)
    forms[row - start] = f"[{forms[row - start]}]"
    line = int(treebank.numbers("line")[row])
    return Example(sentence["file"], line, sentence["sent_id"], " ".join(forms) * known)


def listing(names: Iterable[str], most: int = 3) -> str:
    *others, last = names = list(names)
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return f"{', '.join(others)} and {last}" if others else last

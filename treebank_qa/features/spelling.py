"""How words are written. In a sentence without forms, the lemmas stand in."""

from functools import cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np

from treebank_qa.features.column import Column
from treebank_qa.features.word_order import WordOrder
from treebank_qa.hashing import Keys, Mask

_LONGEST_QUOTE = 8


class Spelling:
    def __init__(self, order: WordOrder, form: Column, lemma: Column, has_form: Mask) -> None:
        self._order, self._form, self._written = order, form, form
        if not has_form.all():
            rows = np.where(has_form, order.words, order.words + len(order.words))
            self._written = Column.joined([form, lemma]).take(rows)

    @cached_property
    def text(self) -> list[str]:
        words: list[str] = self._written.texts().tolist()
        return words

    @cached_property
    def lower(self) -> Column:
        return self._written.map(str.lower)

    @cached_property
    def suffixes(self) -> dict[int, Keys]:
        return {n: self.lower.map(itemgetter(slice(-n, None))).keys for n in (1, 2, 3, 4)}

    @cached_property
    def prefixes(self) -> dict[int, Keys]:
        return {n: self.lower.map(itemgetter(slice(n))).keys for n in (2, 4)}

    @cached_property
    def shape(self) -> Keys:
        """The pattern of capitals, letters, digits and marks."""
        return self._form.map(_shape).keys

    def quote(self, word: int, other: int = -1) -> str:
        """A word, or two, with a little of their sentence."""
        low, high = (
            (word - 2, word + 2)
            if other in (-1, word)
            else (min(word, other) - 1, max(word, other) + 1)
        )
        words = self.text[
            max(low, self._order.first.item(word)) : min(high, self._order.last.item(word)) + 1
        ]
        return " ".join(words if len(words) <= _LONGEST_QUOTE else [*words[:3], "…", *words[-3:]])


def _shape(form: str) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form[:40]
    )
    return "".join(kind for kind, _ in groupby(kinds))[:5] + "+" * (form[1:2].isupper())

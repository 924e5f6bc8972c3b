"""Rules that turn a form into its lemma, and spellings that are one slip apart."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.hashing import Ints
from treebank_qa.models.store import Model

UNCHANGED = "\t\t\t"
_SLIPS_FROM, _SLIPS_UP_TO = 5, 30
"""Shorter words differ by one letter by chance, and longer ones are addresses and the like."""


def rule_between(form: str, lemma: str) -> str:
    """What is taken off and put on at the start and at the end, between tabs; or a mark to drop."""
    if form == lemma:
        return UNCHANGED
    for mark in ",.- ":
        if mark in form and form.replace(mark, "") == lemma:
            return mark
    # Up to four letters may go from the start of the form, and up to two from the lemma's.
    kept, cut, added = _common_start(form, lemma), 0, 0
    if kept < 3:
        for start in range(min(5, len(form))):
            for lemma_start in range(3):
                length = _common_start(form[start:], lemma[lemma_start:])
                if length > max(kept, 2):
                    kept, cut, added = length, start, lemma_start
    return "\t".join([form[:cut], lemma[:added], form[cut + kept :], lemma[added + kept :]])


def _common_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def apply_rule(rule: str, form: str) -> str:
    """The lemma, or nothing if the rule does not fit the form."""
    if len(rule) == 1:
        return form.replace(rule, "") if rule in form else ""
    start, new_start, end, new_end = rule.split("\t")
    if len(form) < len(start + end) or not (form.startswith(start) and form.endswith(end)):
        return ""
    return new_start + form[len(start) : len(form) - len(end)] + new_end


class Spellings(NamedTuple):
    texts: Sequence[str]
    kinds: Ints
    uses: Ints


class NearSpellings(Model[Spellings, Ints]):
    """Predicts the uses of the commonest spelling of one kind that is a letter apart inside."""

    def fit(self, data: Spellings) -> Self:
        self._uses: dict[tuple[str, int], int] = {}
        for number in np.argsort(data.uses).tolist():
            kind, uses = data.kinds.item(number), data.uses.item(number)
            self._uses.update(((short, kind), uses) for short in _shortened(data.texts[number]))
        return self

    def predict(self, data: Spellings) -> Ints:
        found = [
            max([0, *(self._uses.get((short, kind), 0) for short in _shortened(text))])
            for text, kind in zip(data.texts, data.kinds.tolist(), strict=True)
        ]
        return np.array(found, int)


def _shortened(text: str) -> list[str]:
    """Two spellings are a letter apart if they meet in one of these."""
    if not (_SLIPS_FROM <= len(text) <= _SLIPS_UP_TO and text.isalpha()):
        return []
    return [text, *[text[:at] + text[at + 1 :] for at in range(1, len(text) - 1)]]

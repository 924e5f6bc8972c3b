"""Phrases that the detectors' messages share."""

import numpy as np

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.hashing import Ints

NO_RIVAL = "no other value fits better, but the word or its surroundings look odd"
_LONGEST_QUOTE = 8


def times(number: int, noun: str) -> str:
    if noun == "time" and number in (1, 2):
        return "once" if number == 1 else "twice"
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def spelled(study: Study, words: Ints) -> list[str]:
    text = study.text
    return [text[word] for word in words.tolist()]


def quotes(study: Study, words: Ints, others: Ints | None = None) -> list[str]:
    """Each word, or pair of words, with a little of its sentence."""
    text = study.text
    others = words if others is None else np.where(others < 0, words, others)
    margin = np.where(others == words, 2, 1)
    starts = np.maximum(np.minimum(words, others) - margin, study.forest.first[words])
    ends = np.minimum(np.maximum(words, others) + margin, study.forest.last[words]) + 1
    return [
        " ".join(
            text[start:end]
            if end - start <= _LONGEST_QUOTE
            else [*text[start : start + 3], "…", *text[end - 3 : end]]
        )
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def like_cases(value: str, same: int, rival: str, count: int, likeness: str, quote: str) -> str:
    ours = f"{value} in {same:,}" if same else f"never {value}"
    return f"{rival} in {times(count, 'case')} with {likeness}, such as “{quote}” ({ours})"

"""Labels that are misspelt: not UD's, and a letter or two from one that is in use."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

from treebank_qa.corpus import inventory
from treebank_qa.corpus.feats import feature_values
from treebank_qa.corpus.layers import BLANK, TAGSET_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import Finding
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.contents import MISC_PREFIX

SPELLING = "spelling"

_LAYERED = re.compile(r"(.+)\[(.+)\]")
_LONG_LABEL = 10
_OPEN_TAGSET = 0.1
"""With this share of tags used once, a tag one letter from another is just the next rare tag."""
_WORDS_PER_NEW_TAG = 20_000
_UD_SHARE = 0.98


class Labels:
    """A treebank's labels, by kind: a column, `feature`, `misc`, or `=` and a feature's name."""

    def __init__(self, treebank: Treebank, contents: pd.DataFrame) -> None:
        self.uses: dict[str, Counter[str]] = {"feature": Counter()}
        for column in ("upos", "xpos", "deprel"):
            self.uses[column] = Counter(_counts(treebank, column))
        for feats, count in _counts(treebank, "feats").items():
            for kind, label in labels_in("feats", feats):
                self.uses.setdefault(kind, Counter())[label] += count
        names = contents["name"].value_counts().to_dict()
        self.uses["misc"] = Counter(
            {str(n).removeprefix(MISC_PREFIX): names[n] for n in names if MISC_PREFIX in str(n)}
        )

    def follows_ud(self, column: str) -> bool:
        uses = self.uses[column]
        universal = sum(uses[label] for label in uses if is_universal(column, label))
        return universal >= _UD_SHARE * uses.total()

    def intended(self, kind: str, label: str, only_standard: bool = False) -> str | None:
        """The label that this is a near-spelling of: one of UD's, or a much commoner one."""
        if _is_standard(kind, label):
            return None
        uses = self.uses.get(kind, Counter())
        exact_letters = kind == "xpos" and self._is_open_tagset
        for other, count in uses.most_common():
            likelier = _is_standard(kind, other) or (count > 10 * uses[label] and not only_standard)
            if likelier and other != label and _is_near(label, other, exact_letters):
                return other
        return None

    @property
    def has_whole_tagset(self) -> bool:
        """By the XPOS tags that it uses once, few new words will need one that it lacks."""
        uses = self.uses["xpos"]
        return (list(uses.values()).count(1) + 1) * _WORDS_PER_NEW_TAG < uses.total()

    @cached_property
    def _is_open_tagset(self) -> bool:
        counts = list(self.uses["xpos"].values())
        return len(counts) > 50 and counts.count(1) > _OPEN_TAGSET * len(counts)


def labels_in(column: str, cell: str) -> Iterator[tuple[str, str]]:
    """Each label of a cell, with its kind."""
    if column == "feats":
        for name, values in feature_values(cell).items():
            yield "feature", name
            yield from ((f"={name}", value) for value in values.split(","))
    elif column == "misc":
        yield from (("misc", name) for name in feature_values(cell))
    elif column in ("upos", "xpos", "deprel") and cell != BLANK:
        yield column, cell


def is_universal(column: str, label: str) -> bool:
    if column == "upos":
        return label in inventory.TAGS
    return column != "deprel" or label.partition(":")[0] in inventory.RELATIONS


def misspellings(comparison: Comparison, earlier: Labels) -> Iterator[Finding]:
    """A finding for each word with a label that is new, and near one that the reference has."""
    treebank = comparison.treebank
    rows = np.flatnonzero(comparison.rewritten_sentences[comparison.sentence])
    for column in (*TAGSET_LAYERS, "misc"):
        cells = treebank.texts(column, rows)
        new = {label for cell in set(cells) for label in labels_in(column, cell)}
        for kind, label in sorted(new):
            if label in earlier.uses.get(kind, ()) or not (meant := earlier.intended(kind, label)):
                continue
            wrong = {cell for cell in set(cells) if (kind, label) in labels_in(column, cell)}
            found = rows[pd.Index(cells, dtype=object).isin(wrong)]
            if column == "xpos" and not (earlier.has_whole_tagset or _is_typing_slip(label, meant)):
                # New text brings new tags, and tags of one family differ by a letter.
                found = found[comparison.aligned[found] & ~comparison.filled(column)[found]]
            name = kind[1:] + "=" if kind.startswith("=") else ""
            message = (
                f"{column.upper()} {name}{label} is new here, and nearly {name}{meant}, "
                f"of which {comparison.name} has {earlier.uses[kind][meant]:,}"
            )
            places = treebank.texts("file", found), treebank.numbers("line")[found].tolist()
            for file, line in zip(*places, strict=True):
                suggestion = meant if kind == column != "misc" else None
                yield Finding(file, line, message, column, suggestion, f"{name}{label} for {meant}")


def _counts(treebank: Treebank, column: str) -> dict[str, int]:
    labels = treebank.words[column].cat.categories.tolist()
    counts = np.bincount(treebank.numbers(column), minlength=len(labels)).tolist()
    return {label: n for label, n in zip(labels, counts, strict=True) if n and label != BLANK}


def _is_standard(kind: str, label: str) -> bool:
    if kind == "deprel":
        subtype = label.partition(":")[2]
        return is_universal(kind, label) and (":" not in label or subtype in inventory.SUBTYPES)
    if kind == "feature":
        name, layer = found.groups() if (found := _LAYERED.fullmatch(label)) else (label, None)
        return name in inventory.FEATURES and (layer is None or layer in inventory.FEATURE_LAYERS)
    if kind.startswith("="):
        return label in inventory.FEATURES.get(kind[1:].partition("[")[0], ())
    return label in {"upos": inventory.TAGS, "misc": inventory.MISC_NAMES}.get(kind, ())


def _is_typing_slip(label: str, other: str) -> bool:
    """The same letters, but for their case, order or doubling."""
    return set(label.strip().casefold()) == set(other.casefold())


def _is_near(label: str, other: str, exact_letters: bool) -> bool:
    # In `acl:caucl` and `acl:relcl`, it is the subtypes that must be near.
    if ":" in label and label.partition(":")[0] == other.partition(":")[0] != other:
        label, other = label.partition(":")[2], other.partition(":")[2]
    label, other = label.strip().casefold(), other.casefold()
    if label == other:
        return not exact_letters
    numbered = re.sub(r"\d", "", label) == re.sub(r"\d", "", other)
    if exact_letters or numbered or min(len(label), len(other)) < 2:
        return False
    return OSA.distance(label, other) <= (2 if len(label) >= _LONG_LABEL else 1)

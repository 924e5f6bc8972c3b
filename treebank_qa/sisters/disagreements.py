"""Where two treebanks annotate the same word or construction in different ways."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Floats, Ints, combined_hash
from treebank_qa.sisters.inventory import Inventory
from treebank_qa.sisters.views import View, views

_LEAST_CONTRAST = 0.5
"""By how much a label's share must differ. Genre alone seldom moves it so far."""
_LEAST_EVIDENCE, _EVIDENCE_TO_JOIN = 11.0, 5.0
"""G statistics. Thousands of words are tried, so one must reach p = 0.001; then p = 0.03 will do
for others that differ in the same way."""
_OVERLAP = 0.6
_EXAMPLE_WORDS = 10
_LABELS_NAMED = 3
_COMMONEST, _SHARED_WORDS = 50, 0.6


class Usage(NamedTuple):
    """One treebank's usual label for something, and in how many of its occurrences."""

    label: str
    uses: int
    total: int


class Case(NamedTuple):
    """A word or a construction."""

    name: str
    here: Usage
    there: Usage


@dataclass(frozen=True, eq=False)
class Side:
    """What one treebank does."""

    way: str
    rows: Ints
    """The words that are annotated in this way. The first is an example of the first case."""
    partner: int
    """The example's second word, or -1."""


@dataclass(frozen=True, eq=False)
class Disagreement:
    layer: str
    topic: str
    cases: tuple[Case, ...]
    """The clearest first."""
    here: Side
    there: Side
    strength: float
    given: str | None
    """The layer, if any, by whose values the words were matched."""
    also: list["Disagreement"] = field(default_factory=list)
    """Weaker disagreements about mostly the same words."""

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.here, self.there

    @property
    def title(self) -> str:
        return f"{self.topic}: {self.here.way} here, {self.there.way} there"


@dataclass(frozen=True)
class SisterComparison:
    here: Treebank
    there: Treebank
    lexical: bool
    inventory: Inventory
    disagreements: list[Disagreement]
    """The strongest first."""


def compare(here: Treebank, there: Treebank, lexical: bool | None = None) -> SisterComparison:
    """Words are compared only within one language, unless `lexical` says otherwise."""
    files = [{(t.source.folder / f).resolve() for f in t.source.files} for t in (here, there)]
    if shared := files[0] & files[1]:
        raise InputError(f"{min(shared)} is in both treebanks; compare two that share no file")
    lexical = same_language(here, there) if lexical is None else lexical
    inventory = Inventory(here, there)
    corpora = IndexedCorpus.of([here]), IndexedCorpus.of([there])
    ours, theirs = (views(corpus, inventory, lexical) for corpus in corpora)
    pairs = zip(ours, theirs, strict=True)
    found = [disagreement for pair in pairs for disagreement in _disagreements(corpora, pair)]
    return SisterComparison(here, there, lexical, inventory, _fold(found))


def same_language(here: Treebank, there: Treebank) -> bool:
    """By UD's file names if both have them; else by whether the commonest words are shared."""
    languages = here.source.languages, there.source.languages
    if all(languages):
        return bool(languages[0] & languages[1])
    small, large = sorted(map(_vocabulary, (here, there)), key=len)
    commonest = small[:_COMMONEST]
    return len(set(commonest) & set(large[: 4 * _COMMONEST])) > _SHARED_WORDS * len(commonest)


def _vocabulary(treebank: Treebank) -> list[str]:
    """The commonest first."""
    counts = treebank.words["form"].value_counts().groupby(lambda form: str(form).lower()).sum()
    forms = counts.sort_values(ascending=False, kind="stable").index
    return [form for form in forms if any(map(str.isalpha, form))]


def _usual_labels(corpus: IndexedCorpus, view: View) -> tuple["pd.Series[int]", pd.DataFrame]:
    """The count of each key with each label; and each key's commonest label and total."""
    words = np.flatnonzero(view.chosen)
    cases = pd.DataFrame({"key": view.key[words], "label": view.label.keys[words], "word": words})
    # Boilerplate that is repeated many times is still one decision.
    around = combined_hash(
        *(corpus.order.near(corpus.spelling.lower.keys, offset) for offset in (-2, -1, 0, 1, 2))
    )
    cases = cases.assign(around=around[words]).drop_duplicates(["key", "label", "around"])
    grouped = cases.groupby(["key", "label"])["word"].agg(["size", "first"])
    usual = grouped.reset_index().sort_values("size", ascending=False, kind="stable")
    usual["total"] = usual.groupby("key")["size"].transform("sum")
    return grouped["size"], usual.drop_duplicates("key")


def _contrasts(
    corpora: tuple[IndexedCorpus, IndexedCorpus], pair: tuple[View, View]
) -> pd.DataFrame:
    """The keys whose usual labels differ clearly, the clearest first."""
    (our_counts, ours), (their_counts, theirs) = map(_usual_labels, corpora, pair)
    keys = ours.merge(theirs, on="key", suffixes=("", "_there"))
    keys = keys[keys["label"] != keys["label_there"]]

    def crossed(counts: "pd.Series[int]", label: str) -> Ints:
        wanted = pd.MultiIndex.from_frame(keys[["key", label]])
        return counts.reindex(wanted, fill_value=0).to_numpy()

    a, d = keys["size"].to_numpy(), keys["size_there"].to_numpy()
    b, c = crossed(our_counts, "label_there"), crossed(their_counts, "label")
    total, total_there = keys["total"].to_numpy(), keys["total_there"].to_numpy()
    contrast = np.minimum(a / total - c / total_there, d / total_there - b / total)
    evidence = _g_statistic(a, b, c, d)
    keys = keys.assign(evidence=evidence, strength=evidence * contrast**2)
    keys = keys[(contrast >= _LEAST_CONTRAST) & (evidence >= _EVIDENCE_TO_JOIN)]
    return keys.sort_values(["strength", "key"], ascending=False)


def _disagreements(
    corpora: tuple[IndexedCorpus, IndexedCorpus], pair: tuple[View, View]
) -> Iterator[Disagreement]:
    keys, view = _contrasts(corpora, pair), pair[0]
    firsts = keys["first"].to_numpy(), keys["first_there"].to_numpy()
    members = [_members(side, first) for side, first in zip(pair, firsts, strict=True)]
    groups: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, words in enumerate(zip(*firsts, strict=True)):
        ways = [str(side.label[word]) for side, word in zip(pair, words, strict=True)]
        if view.marked and pair[1].marked:
            marks = [view.marked.words[words[0]], pair[1].marked.words[words[1]]]
            if marks[0] != marks[1]:
                ways = [view.marked.way if mark else view.marked.otherwise for mark in marks]
        family = "" if view.family is None else f" of {view.family[words[0]]}"
        groups[view.topic + family, *ways].append(index)
    # One word may be a slip, however many the other treebank has.
    repeated = keys[["size", "size_there"]].min(axis=1) > 1
    sure = ((keys["evidence"] >= _LEAST_EVIDENCE) & repeated).to_numpy()
    for (topic, *ways), own in groups.items():
        if sure[own].any():
            ours, theirs = ([side[index] for index in own] for side in members)
            yield Disagreement(
                view.layer,
                topic,
                _cases([view.name(word) for word in firsts[0][own]], ours, theirs),
                _side(corpora[0], pair[0], ways[0], ours),
                _side(corpora[1], pair[1], ways[1], theirs),
                float(keys["strength"].iloc[own].sum()),
                view.given,
            )


class _Members(NamedTuple):
    """The words of one key that have its usual label."""

    words: Ints
    usage: Usage


def _members(view: View, firsts: Ints) -> list[_Members]:
    words = np.flatnonzero(view.chosen & np.isin(view.key, view.key[firsts]))
    groups = pd.Series(words).groupby(view.key[words]).indices
    found = []
    for first in firsts:
        alike = words[groups[view.key[first]]]
        usual = alike[view.label.codes[alike] == view.label.codes[first]]
        found.append(_Members(usual, Usage(str(view.label[first]), len(usual), len(alike))))
    return found


def _cases(
    names: Sequence[str], ours: Sequence[_Members], theirs: Sequence[_Members]
) -> tuple[Case, ...]:
    """Keys that a reader cannot tell apart are added up."""
    sums: dict[tuple[str, str, str], Ints] = {}
    for name, (_, here), (_, there) in zip(names, ours, theirs, strict=True):
        key = name, here.label, there.label
        sums[key] = sums.get(key, 0) + np.array([here[1:], there[1:]])
    return tuple(
        Case(name, Usage(here, *counts[0].tolist()), Usage(there, *counts[1].tolist()))
        for (name, here, there), counts in sums.items()
    )


def _g_statistic(a: Ints, b: Ints, c: Ints, d: Ints) -> Floats:
    """The log-likelihood ratio of the tables [[a, b], [c, d]]."""

    def information(*counts: Ints) -> Floats:
        return np.asarray(sum(xlogy(count, count) for count in counts))

    return 2 * (information(a, b, c, d, a + b + c + d) - information(a + b, c + d, a + c, b + d))


def _side(corpus: IndexedCorpus, view: View, way: str, members: Sequence[_Members]) -> Side:
    clearest = members[0].words
    length = corpus.order.last[clearest] - corpus.order.first[clearest] + 1
    # The best example is a short sentence, and shows a word on either side.
    clearest = clearest[
        np.lexsort((abs(length - _EXAMPLE_WORDS), corpus.order.position[clearest] == 1))
    ]
    words = np.concatenate([clearest, *(own.words for own in members[1:])])
    labels = list(dict.fromkeys(own.usage.label for own in members))
    listed = "/".join(labels[:_LABELS_NAMED] + ["…"] * (len(labels) > _LABELS_NAMED))
    partner = -1 if view.partner is None else int(corpus.sentences.rows[view.partner[words[0]]])
    return Side(way or listed, corpus.sentences.rows[words], partner)


def _fold(found: list[Disagreement]) -> list[Disagreement]:
    """One convention that shows on several layers, or in several views, is one entry."""
    entries: list[Disagreement] = []
    holders: defaultdict[tuple[int, int], list[Disagreement]] = defaultdict(list)
    for item in sorted(found, key=lambda item: -item.strength):
        words = [[(n, row) for row in side.rows.tolist()] for n, side in enumerate(item.sides)]
        overlaps = Counter(
            (entry, word[0]) for own in words for word in own for entry in holders[word]
        )
        for (entry, side), shared in overlaps.most_common():
            if entry.title == item.title:
                break
            if _is_part(item, entry, side, shared):
                entry.also.append(item)
                break
        else:
            for word in chain(*words):
                holders[word].append(item)
            entries.append(item)
    return entries


def _is_part(item: Disagreement, entry: Disagreement, side: int, shared: int) -> bool:
    if shared < _OVERLAP * len(item.sides[side].rows):
        return False
    # Where the tags differ, words that are matched by their tag are not alike to begin with.
    # Otherwise a few words of a large entry that differ in a second way are news of their own.
    return item.given == entry.layer or 2 * shared >= _OVERLAP * len(entry.sides[side].rows)

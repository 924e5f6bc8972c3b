"""Comparisons of sister treebanks, for the terminal and as a page with trees."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.wording import times
from treebank_qa.reporting.html_page import render_page
from treebank_qa.reporting.html_sentences import sentence_data
from treebank_qa.sisters.disagreements import Disagreement, Side, SisterComparison
from treebank_qa.sisters.findings import (
    extent,
    inventory_lines,
    listed,
    method,
    usage_text,
)

_CASES_SHOWN, _CASES_NAMED = 3, 8
_QUOTED_WORDS = 4
_PLACE = ("file", "line", "id", "sentence")


def comparison_lines(comparison: SisterComparison, top: int) -> Iterator[str]:
    here, there = comparison.here, comparison.there
    yield f"Here:  {here.name}, {times(len(here.words), 'word')}{_skipped(here)}"
    yield f"There: {there.name}, {times(len(there.words), 'word')}{_skipped(there)}"
    yield f"They are taken for {method(comparison)}."
    yield ""
    yield "Distance between the tag distributions (the share of tags that would have to change)"
    for distance in comparison.inventory.distances():
        widest = [f"{tag} {a:.1%} here, {b:.1%} there" for tag, a, b in distance.widest]
        yield f"  {distance.topic:6} {distance.share:5.1%}  {'; '.join(widest)}"
    yield from inventory_lines(comparison)
    for rank, found in enumerate(comparison.disagreements[:top], 1):
        yield ""
        yield f"{rank}. {found.title} ({extent(found)})"
        yield from _details(comparison, found)
    count = len(comparison.disagreements)
    yield ""
    yield times(count, "disagreement") + f"; --top {count} lists all" * (count > top)


def _skipped(treebank: Treebank) -> str:
    return f" ({times(len(treebank.damage), 'format finding')})" * bool(treebank.damage)


def _details(comparison: SisterComparison, found: Disagreement) -> Iterator[str]:
    for case in found.cases[:_CASES_SHOWN]:
        yield f"   “{case.name}”: {usage_text(case.here)} | {usage_text(case.there)}"
    if rest := [f"“{case.name}”" for case in found.cases[_CASES_SHOWN:]]:
        yield f"   likewise {listed(rest, _CASES_NAMED)}"
    for other in found.also:
        yield f"   and for mostly the same words, {other.title}"
    yield f"   here:  {_example(comparison.here, found.here)}"
    yield f"   there: {_example(comparison.there, found.there)}"


def _example(treebank: Treebank, side: Side) -> str:
    row = side.rows[0]
    file, line, word, sentence = (treebank.words[column].iloc[row] for column in _PLACE)
    start = row - word + 1
    end = start + treebank.sentences["length"].iloc[sentence]
    marked = {row, side.partner} - {-1}
    near = {at for own in marked for at in range(own - _QUOTED_WORDS, own + _QUOTED_WORDS + 1)}
    rows = np.array(sorted(at for at in near if start <= at < end))
    quote = [
        "… " * int(at > start and at - 1 not in near) + (f"[{form}]" if at in marked else form)
        for at, form in zip(rows, treebank.texts("form", rows), strict=True)
    ]
    return f"{file}:{line}: {' '.join(quote)}{' …' * int(rows[-1] < end - 1)}"


def render_comparisons(comparisons: Sequence[SisterComparison]) -> str:
    return render_page(
        "comparison.html",
        ("base.css", "evidence.css", "report.css", "comparison.css"),
        ("dom.js", "tree.js", "evidence.js", "comparison.js"),
        comparisons=comparisons,
        data=[_trees(comparison) for comparison in comparisons],
        method=method,
        extent=extent,
        inventory_lines=inventory_lines,
    )


def _trees(comparison: SisterComparison) -> list[dict[str, Any]]:
    """For either treebank: each disagreement's example, and the sentences that hold them."""
    found = comparison.disagreements
    both = (comparison.here, [d.here for d in found]), (comparison.there, [d.there for d in found])
    return [
        {
            "name": treebank.name,
            "examples": [[int(side.rows[0]), side.partner] for side in sides],
            **sentence_data(treebank, [side.rows[0] for side in sides]),
        }
        for treebank, sides in both
    ]

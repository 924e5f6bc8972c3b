"""A comparison of two treebanks in words, and as findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from treebank_qa.finding.table import pool, word_findings
from treebank_qa.finding.wording import times
from treebank_qa.sisters.disagreements import Disagreement, SisterComparison, Usage

_NAMED = 4


def sister_findings(comparison: SisterComparison) -> pd.DataFrame:
    """One finding per disagreement, on its example. The ranking gives it its probability."""
    return pool([_finding(comparison, found) for found in comparison.disagreements])


def _finding(comparison: SisterComparison, found: Disagreement) -> pd.DataFrame:
    first, *others = found.cases
    message = (
        f"{found.topic} for “{first.name}”: {usage_text(first.here)} here, "
        f"{usage_text(first.there)} in {comparison.there.name}"
    )
    if others:
        named = listed([f"“{case.name}”" for case in others], _NAMED)
        message += f"; likewise {named}; in all {extent(found)}"
    return word_findings(
        comparison.here,
        "sisters",
        found.layer,
        found.here.rows[:1],
        calibrated=False,
        pattern=found.title,
        message=message,
        other=found.here.partner,
        example=found.there.rows[0],
        example_other=found.there.partner,
        elsewhere=np.array([comparison.there], object),
    )


def usage_text(usage: Usage) -> str:
    return f"{usage.label} ({usage.uses:,} of {usage.total:,})"


def extent(found: Disagreement) -> str:
    return f"{len(found.here.rows):,} and {times(len(found.there.rows), 'word')}"


def listed(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def method(comparison: SisterComparison) -> str:
    if comparison.lexical:
        return "one language, so words and constructions are compared"
    return "two languages, so only delexicalized constructions are compared"


def sister_notes(comparison: SisterComparison) -> Iterator[str]:
    distances = [f"{d.topic} {d.share:.1%}" for d in comparison.inventory.distances()]
    yield (
        f"Sister {comparison.there.name}: {method(comparison)}; "
        f"{times(len(comparison.disagreements), 'disagreement')}. "
        f"Distance between the tag distributions: {', '.join(distances) or 'no shared layer'}."
    )
    for found in comparison.disagreements[:_NAMED]:
        yield f"{found.title}, as for “{found.cases[0].name}”: {extent(found)}."
    yield from inventory_lines(comparison, _NAMED)


def inventory_lines(comparison: SisterComparison, most: int = 100) -> Iterator[str]:
    """The differences that are one decision each, and are left out of the disagreements."""
    inventory = comparison.inventory
    for side, treebank in enumerate((comparison.here, comparison.there)):
        if only := [f"{tag} ({n:,})" for tag, n in inventory.used_only(side).items()]:
            yield f"Only in {treebank.name}: {listed(only, most)}."
    for relation, distance in inventory.subtyped_apart.items():
        shares = [f"{tag} {a:.0%} here, {b:.0%} there" for tag, a, b in distance.widest]
        yield f"The subtypes of {relation} differ, and are not compared: {'; '.join(shares)}."

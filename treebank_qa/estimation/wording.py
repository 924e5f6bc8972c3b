"""Samples and estimates as text for the terminal."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.estimation.estimate import Estimate, Hint, Rates
from treebank_qa.state.samples import UNDECIDED, Sample

_LISTED = 10
_CASES_LISTED = 3


def sample_lines(
    sample: Sample, treebank: Treebank, saved: Path, sheet: Path | None
) -> Iterator[str]:
    size, words = len(sample.questions), sum(stratum.words for stratum in sample.strata)
    share = f"{size:,} of" if size < words else "all"
    yield f"Sample {sample.name}: {share} {words:,} words of {treebank.name}"
    yield from _table(
        [
            {
                "stratum": s.name,
                "words": f"{s.words:,}",
                "drawn": f"{sample.memberships.count(n):,}",
            }
            for n, s in enumerate(sample.strata)
        ]
    )
    if hidden := sum(damage.hides_words for damage in treebank.damage):
        yield f"Damaged sentences are not sampled; format findings: {hidden:,}."
    yield f"Saved as {saved}, which holds the present values: annotators should not read it."
    if sheet is None:
        yield "Annotate it in the browser with `treebank-qa review`, or draw again with --sheet."
        return
    yield f"Give each annotator a copy of {sheet}. {sample.task}"
    yield f"In the column `answer`, write a value, its number (#2), or {UNDECIDED} if undecided."
    yield "Then pass the filled sheets to `treebank-qa estimate`."


def hint_text(hint: Hint) -> str:
    return " or ".join(hint.values) if len(hint.values) > 1 else f"{hint.values[0]}, undecided"


def estimate_lines(found: Estimate) -> Iterator[str]:
    yield found.headline
    yield f"Sample {found.sample}, annotated by {', '.join(found.annotators)}"
    parts = [*found.strata, found]
    yield ""
    yield from _table([_shares(part) for part in parts])
    yield ""
    yield "Agreement with the treebank"
    yield from _table([_agreements(part, found) for part in parts])
    if found.alpha is not None:
        yield f"Krippendorff's alpha among the annotators: {found.alpha:.3f}"
    if found.corrections:
        yield ""
        yield "Incorrect"
        for c in found.corrections[:_LISTED]:
            yield f"  {c.file}:{c.line}: {c.form} has {c.value}, answered {c.answer}"
        yield from _rest(len(found.corrections))
    if found.hints:
        yield ""
        yield "Vague, as hints for the guidelines"
        for hint in found.hints[:_LISTED]:
            cases = "; ".join(hint.cases[:_CASES_LISTED]) + "; ..." * (hint.count > _CASES_LISTED)
            yield f"  {hint.count} x {hint_text(hint)}: {cases}"
        yield from _rest(len(found.hints))
    if found.notes:
        yield ""
        yield from found.notes


def _shares(part: Rates) -> dict[str, object]:
    counts = {"stratum": part.name, "words": f"{part.words:,}", "answered": f"{part.answered:,}"}
    return {**counts, "correct": part.correct, "incorrect": part.incorrect, "vague": part.vague}


def _agreements(part: Rates, whole: Estimate) -> dict[str, object]:
    shares = {f" {who}": part.agreement.get(who) for who in whole.annotators}
    if whole.voted_agreement is not None:
        shares["voted"] = part.voted_agreement
    cells = {who: "-" if share is None else f"{share:.2%}" for who, share in shares.items()}
    return {"stratum": part.name, **cells}


def _table(rows: list[dict[str, object]]) -> list[str]:
    cells = pd.DataFrame([{f" {name}": f" {cell}" for name, cell in row.items()} for row in rows])
    return cells.to_string(index=False).split("\n")


def _rest(count: int) -> Iterator[str]:
    if count > _LISTED:
        yield f"  and {count - _LISTED:,} more; --json lists all"

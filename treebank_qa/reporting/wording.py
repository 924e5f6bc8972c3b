"""A brief's figures as sentences, for the terminal and the job summary."""

from collections.abc import Iterator

from treebank_qa.corpus.layers import FORMAT, LAYERS
from treebank_qa.gate.rulings import Ruling
from treebank_qa.printing import between, counted, percent
from treebank_qa.reporting.brief import Brief


def size(brief: Brief) -> str:
    summary = brief.summary
    return f"{counted(summary.words, 'word')} in {counted(summary.sentences, 'sentence')}"


def estimates(brief: Brief) -> Iterator[str]:
    """What people found in a sample comes before what the models expect."""
    yield from (f"{estimate.headline}." for estimate in brief.estimates.values())
    if (overall := brief.summary.overall) and overall.words:
        yield (
            f"Model estimate: {percent(overall.rate)} of words have an error "
            f"({between(overall.low, overall.high)}; a lower bound)."
        )
    rates = [brief.summary.rates[layer] for layer in LAYERS if layer in brief.summary.rates]
    if sure := [f"{r.layer.upper()} {percent(r.rate)}" for r in rates if r.calibrated]:
        yield "  " + ", ".join(sure)
    if unsure := [f"{r.layer.upper()} {percent(r.rate)}" for r in rates if not r.calibrated]:
        yield "  uncalibrated: " + ", ".join(unsure)


def tallies(brief: Brief) -> Iterator[str]:
    counts = brief.summary.counts
    excused = f", {counts.excused:,} excused" * bool(counts.excused)
    if brief.accepted:
        yield f"Findings: {counts.known:,} known{excused}."
    elif brief.reference is None:
        yield f"Nothing to compare with yet: {counts.new:,} new{excused}."
    else:
        found = f"{counts.new:,} new, {counts.fixed:,} fixed, {counts.known:,} known{excused}"
        yield f"Since {brief.reference}: {found}."


def changed_sentences(brief: Brief) -> str:
    counts = brief.summary.counts
    damaged = any((check.name, check.state) == (FORMAT, "failed") for check in brief.checks)
    changes = {
        "edited": counts.edited_sentences,
        "added": counts.added_sentences,
        "removed or damaged" if damaged else "removed": counts.removed_sentences,
    }
    changed = [f"{count:,} {how}" for how, count in changes.items() if count]
    return (
        f"Sentences: {', '.join(changed)}." if changed else "No sentence's annotation has changed."
    )


def example(brief: Brief, ruling: Ruling) -> str:
    found = ruling.example
    return brief.site.at(found.file, found.line) + f" “{found.quote}”" * bool(found.quote)


def unlisted(brief: Brief) -> Iterator[str]:
    if count := brief.rulings.unlisted:
        yield f"Values that are judged one by one: {count:,}."


def troubles(brief: Brief) -> Iterator[str]:
    """Why it failed, where that is not by findings. Checks with one cause are named together."""
    if brief.summary.reason:
        yield brief.summary.reason
        return
    by_cause: dict[tuple[str, str], list[str]] = {}
    for check in brief.checks:
        if check.reason and check.state in ("failed", "error"):
            by_cause.setdefault((check.state, check.reason), []).append(check.name)
    for (state, reason), (first, *others) in by_cause.items():
        names = f"{first} and {counted(len(others), 'other check')}" if others else first
        yield f"{names} {'failed' if state == 'failed' else 'could not run'}: {reason}"
    if brief.summary.state == "failed" and not brief.has_failed:
        yield "Nothing was checked: no selected check applies to this treebank."

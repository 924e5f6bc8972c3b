"""The one screen at the end of a run."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from treebank_qa.gate.rulings import Ruling
from treebank_qa.printing import command, counted, percent, plain, shortened
from treebank_qa.reporting import wording
from treebank_qa.reporting.brief import Brief
from treebank_qa.reporting.folder import PAGE

_SHOWN = 5
MOST_OF_A_LIST = 3
MOST_TREEBANKS = 20
MOST_MASS_CHANGES = 10
_WIDEST = 120
_STYLES = {"fails": ("red",), "doubtful": ("yellow",), "fixed": ("green",)}


class Line(NamedTuple):
    text: str = ""
    styles: tuple[str, ...] = ()
    wraps: bool = True
    """Commands and paths stay whole, to be copied."""


def screen(
    briefs: Sequence[Brief],
    out: Path,
    faults: Sequence[str],
    options: Sequence[str],
    one_step: Sequence[tuple[str, str]],
    width: int | None,
) -> list[Line]:
    """`options` are those that a printed command must repeat."""
    if len(briefs) > 1:
        lines = [*_several(briefs), *_commands(one_step)]
    else:
        lines = [*_one(briefs[0], options, one_step)]
    lines += [Line(fault, ("red",)) for fault in faults]
    if (out / PAGE).exists() and not all(brief.summary.reason for brief in briefs):
        lines.append(Line(f"Report: {briefs[0].site.shown(out / PAGE)}", ("bold",), False))
    return [part for line in (*lines, Line()) for part in _fitted(line, width)]


def acceptance(briefs: Sequence[Brief]) -> Line:
    written = [brief.site.shown(brief.accepted) for brief in briefs if brief.accepted]
    if not written:
        return Line("Nothing was accepted; put right what is named above first.", ("red",))
    what = written[0] if len(briefs) == 1 else f"{len(written)} of {len(briefs)} baselines"
    if any(brief.only_findings for brief in briefs):
        lead = "Accepted what these checks found; only a full run accepts the changed sentences"
        return Line(plain(f"{lead}. Commit {what}"), ("yellow",))
    return Line(plain(f"Accepted. Commit {what}"), ("green",))


def how_to_accept(briefs: Sequence[Brief], options: Sequence[str]) -> list[Line]:
    failing = [brief for brief in briefs if brief.summary.counts.new]
    if not failing or not all(brief.acceptable for brief in failing):
        return []
    line = command("pytest", *options, "--treebank-accept")
    first_time = all(brief.reference is None for brief in failing)
    lead = "To accept these and fail only on new ones" if first_time else "To accept all as it is"
    return [Line(f"{lead}: {line or 'add --treebank-accept'}")]


def _one(
    brief: Brief, options: Sequence[str], one_step: Sequence[tuple[str, str]]
) -> Iterator[Line]:
    if brief.summary.reason:
        yield Line(f"{brief.summary.name} was not checked:", ("red", "bold"))
        yield Line(brief.summary.reason.removeprefix(f"{brief.summary.name}: "), wraps=False)
        return
    yield Line(f"{brief.summary.name}: {wording.size(brief)}", ("bold",))
    if brief.reference:
        yield Line(f"Compared with {brief.reference}. {wording.changed_sentences(brief)}")
        yield from _verdicts(brief)
    yield from map(Line, wording.estimates(brief))
    yield from _suspects(brief)
    yield from _commands([*brief.excuses, *one_step])
    yield Line()
    yield Line(" ".join(wording.tallies(brief)), ("red",) if brief.has_failed else ("green",))
    yield from (Line(shortened(text), ("red",)) for text in wording.troubles(brief))
    yield from (Line(text, ("yellow",)) for text in _remarks(brief))
    yield from _stale(brief, options)


def _verdicts(brief: Brief) -> Iterator[Line]:
    masses, values = brief.rulings.masses, brief.rulings.values
    yield from (_mass_change(brief, ruling) for ruling in masses[:MOST_MASS_CHANGES])
    if (more := len(masses) - MOST_MASS_CHANGES) > 0:
        yield Line(f"  … and {counted(more, 'more mass change')} in the report.")
    for ruling in values:
        place = brief.site.at(ruling.example.file, ruling.example.line)
        text = shortened(f"{ruling.what}; {ruling.why}")
        yield Line(f"  {ruling.word:<8} {place}: {text}", _STYLES.get(ruling.word, ()))
    yield from (Line(f"  {text}") for text in wording.unlisted(brief))
    yield from [Line()] if masses or values else []


def _mass_change(brief: Brief, ruling: Ruling) -> Line:
    text = shortened(f"{ruling.what}; {ruling.why}. See {wording.example(brief, ruling)}")
    return Line(f"  {ruling.word:<8} {text}", _STYLES.get(ruling.word, ()))


def _suspects(brief: Brief) -> Iterator[Line]:
    counts = brief.summary.counts
    if not brief.suspects:
        return
    yield Line()
    if counts.new:
        yield Line("New findings:", ("red", "bold"))
    else:
        where = " in the changed sentences" * bool(counts.changed_sentences)
        yield Line(f"Likeliest errors{where}:", ("bold",))
    yield from (Line(brief.site.line(suspect)) for suspect in brief.suspects[:_SHOWN])
    if (more := (counts.new or counts.known) - min(len(brief.suspects), _SHOWN)) > 0:
        yield Line(f"… and {more:,} more in the report.")


def _commands(commands: Sequence[tuple[str, str]]) -> Iterator[Line]:
    yield from [Line()] if commands else []
    for what, line in commands:
        yield from (Line(f"To excuse {what}:", ("light",)), Line(f"  {line}", ("light",), False))


def _remarks(brief: Brief) -> list[str]:
    return [*filter(None, [brief.summary.partial]), *map(shortened, brief.notes)]


def _stale(brief: Brief, options: Sequence[str]) -> Iterator[Line]:
    if brief.stale:
        yield Line(
            f"{counted(len(brief.stale), 'stale exception')}, matching nothing:", ("yellow",)
        )
        yield from (Line(f"  {shortened(str(e), 200)}") for e in brief.stale[:MOST_OF_A_LIST])
        if line := command("treebank-qa", "prune", brief.site.treebank, *options):
            more = len(brief.stale) - MOST_OF_A_LIST
            yield Line(f"  {f'… and {more:,} more. ' * (more > 0)}To remove: {line}", wraps=False)


def _several(briefs: Sequence[Brief]) -> Iterator[Line]:
    worst = sorted(briefs, key=lambda b: (not b.has_failed, -b.summary.counts.new))
    shown = worst[:MOST_TREEBANKS]
    width = max(len("Treebank"), *(len(brief.label) for brief in shown))
    row = f"{{:<{width}}}  {{:<9}} {{:>10}} {{:>6}} {{:>6}} {{:>15}}".format
    yield Line(row("Treebank", "Gate", "Words", "New", "Known", "Model estimate"), ("bold",), False)
    for brief in shown:
        summary = brief.summary
        figures = [f"{n:,}" for n in (summary.words, summary.counts.new, summary.counts.known)]
        rate = percent(summary.overall.rate) if summary.overall and summary.overall.words else ""
        cells = [""] * 4 if summary.reason else [*figures, rate]
        styles = ("red",) if brief.has_failed else ()
        yield Line(row(brief.label, summary.state, *cells).rstrip(), styles, False)
    if rest := worst[MOST_TREEBANKS:]:
        failed = sum(brief.has_failed for brief in rest)
        yield Line(f"… and {len(rest):,} more in the report, of which {failed:,} failed.")
    for brief in [brief for brief in shown if brief.summary.counts.changed_sentences]:
        yield Line(f"{brief.label}: {wording.changed_sentences(brief)}")
        yield from (_mass_change(brief, mass) for mass in brief.rulings.masses[:MOST_OF_A_LIST])
    if failing := [brief for brief in worst if brief.summary.counts.new][:_SHOWN]:
        yield from (Line(), Line("The worst new finding of each:", ("red", "bold")))
        yield from (Line(brief.site.line(brief.suspects[0])) for brief in failing)
    by_text: dict[str, list[str]] = {}
    for brief in worst:
        stale = [f"{counted(len(brief.stale), 'stale exception')}."] if brief.stale else []
        for text in (*wording.troubles(brief), *_remarks(brief), *stale):
            by_text.setdefault(text.removeprefix(f"{brief.label}: "), []).append(brief.label)
    yield Line()
    for text, (first, *others) in list(by_text.items())[:MOST_TREEBANKS]:
        who = f"{first} and {counted(len(others), 'other')}" if others else first
        yield Line(f"{who}: {shortened(text)}", ("yellow",))
    if (more := len(by_text) - MOST_TREEBANKS) > 0:
        yield Line(f"… and {counted(more, 'more remark')} in the reports.")


def _fitted(line: Line, width: int | None) -> Iterator[Line]:
    for text in line.text.split("\n"):
        parts = [text]
        if line.wraps and width and text:
            parts = textwrap.wrap(
                plain(text),
                min(width, _WIDEST),
                subsequent_indent="    ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        yield from (Line(plain(part), line.styles) for part in parts)

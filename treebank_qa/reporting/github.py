"""Annotations and the job summary of GitHub Actions."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from treebank_qa.errors import InputError
from treebank_qa.printing import plain, shortened
from treebank_qa.reporting import wording
from treebank_qa.reporting.brief import Brief

MOST_ANNOTATIONS = 10  # Of one level, in one step.
MOST_SUMMARY_BYTES = 900_000  # GitHub takes 1 MiB.
_MOST_MASS_CHANGES = 50

_IN_DATA = str.maketrans({"%": "%25"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(briefs: Sequence[Brief]) -> list[str]:
    """The treebanks take turns, so that one cannot use up the room."""
    found = list(filter(None, chain.from_iterable(zip_longest(*map(_errors, briefs)))))
    commands = found[:MOST_ANNOTATIONS]
    new = sum(brief.summary.counts.new for brief in briefs)
    if len(found) > MOST_ANNOTATIONS:
        message = f"{new:,} new findings in all; see the job summary and the report."
        commands.append(_command("notice", message, title="treebank-qa"))
    return commands


def _errors(brief: Brief) -> Iterator[str]:
    for trouble in wording.troubles(brief) if brief.summary.state != "unchecked" else ():
        yield _command("error", trouble, title=f"treebank-qa: {brief.label}")
    for suspect in brief.suspects if brief.summary.counts.new else ():
        file, title = brief.site.in_repository(suspect["file"]), f"treebank-qa: {suspect['check']}"
        yield _command("error", suspect["message"], file=file, line=suspect["line"], title=title)


def _command(level: str, message: str, **properties: object) -> str:
    pairs = (
        f"{key}={plain(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{plain(shortened(message)).translate(_IN_DATA)}"


def append_summary(file: str, briefs: Sequence[Brief], one_step: Sequence[tuple[str, str]]) -> None:
    sections: list[bytes] = []
    size = 0
    for brief in sorted(briefs, key=lambda brief: brief.summary.state == "passed"):
        section = "\n".join(_section(brief)).encode() + b"\n\n"
        if (size := size + len(section)) > MOST_SUMMARY_BYTES:
            sections.append(f"{len(briefs) - len(sections):,} more are in the report.\n".encode())
            break
        sections.append(section)
    sections += [f"To excuse {_text(what)}:\n\n    {line}\n\n".encode() for what, line in one_step]
    try:
        with Path(file).open("ab") as stream:
            stream.writelines(sections)
    except OSError as error:
        raise InputError(f"{file}: the job summary cannot be written: {error.strerror}") from error


def _section(brief: Brief) -> Iterator[str]:
    summary = brief.summary
    yield from (f"### treebank-qa: {_text(summary.name)} {summary.state}", "")
    if brief.reference:
        yield from (
            _text(f"Compared with {brief.reference}. {wording.changed_sentences(brief)}"),
            "",
        )
    if rulings := [*brief.rulings.masses[:_MOST_MASS_CHANGES], *brief.rulings.values]:
        yield from ("| Ruling | Change | Why | Example |", "|---|---|---|---|")
        for ruling in rulings:
            found = ruling.example
            cells = (
                ruling.word,
                ruling.what,
                ruling.why,
                f"{found.file}:{found.line} {found.quote}",
            )
            yield f"| {' | '.join(map(_text, cells))} |"
        yield ""
    facts = [*wording.troubles(brief), *wording.unlisted(brief)]
    if (more := len(brief.rulings.masses) - _MOST_MASS_CHANGES) > 0:
        facts.append(f"{more:,} more mass changes are in the report.")
    if not summary.reason:
        facts += [f"{wording.size(brief)}.", *wording.tallies(brief), *wording.estimates(brief)]
    for fact in filter(None, [*facts, summary.partial, *brief.notes]):
        yield f"{'  ' * fact.startswith(' ')}- {_text(fact.strip())}"
    if new := summary.counts.new:
        yield from ("", "| Place | Check | New finding |", "|---|---|---|")
        for suspect in brief.suspects:
            row = f"{suspect['file']}:{suspect['line']}", suspect["check"], suspect["message"]
            yield f"| {' | '.join(map(_text, row))} |"
        if (more := new - len(brief.suspects)) > 0:
            yield from ("", f"{more:,} more are in the report.")
    for what, line in brief.excuses:
        yield from ("", f"To excuse {what}:", "", f"    {line}")


def _text(text: str) -> str:
    """Markdown takes any ASCII punctuation literally after a backslash."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", plain(shortened(text)))

"""Run the checks, and remove the exceptions that match nothing and the changes that are history."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from treebank_qa.corpus.discovery import Source, find_sources
from treebank_qa.engine.options import Options
from treebank_qa.errors import InputError
from treebank_qa.printing import counted, plain

if TYPE_CHECKING:
    from treebank_qa.reporting.brief import Brief
    from treebank_qa.state.exceptions import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, metavar="PATH", help="a treebank's or a release's folder"
    )
    parser.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        metavar="...",
        help="options that add checks, like --treebank-validator; others' exceptions are kept",
    )


def run(options: argparse.Namespace) -> None:
    from treebank_qa.commands._checking import briefs_of
    from treebank_qa.reporting.wording import troubles
    from treebank_qa.state.exceptions import change_exceptions

    sources = find_sources(options.path)
    if not sources[0].whole_folder:
        raise InputError(
            f"exceptions are for all the files of {sources[0].folder}; name that folder"
        )
    asked = Options.typed([options.path], options.options)
    briefs = list(briefs_of(asked))
    for brief in briefs:
        if brief.stale is None:
            masses = [
                f"{mass.what}; {mass.why}" for mass in brief.rulings.masses if mass.word == "fails"
            ]
            causes = [
                *troubles(brief),
                *masses,
                brief.summary.partial or "not all of it could be checked",
            ]
            raise InputError(f"nothing was removed: {plain(causes[0])}")
    stale = {brief.site.source: _stale(brief, asked) for brief in briefs}
    if (release := Source("", options.path.absolute(), ())).folder not in {s.folder for s in stale}:
        stale[release] = _removals_that_are_history(release, sources, asked.since)
    for source, entries in stale.items():
        if entries:
            change_exceptions(source, remove=entries)
        for entry in entries:
            print(plain(f"{entry} ({entry.reason})"))
    print(f"Removed {counted(sum(map(len, stale.values())), 'stale exception')}.")


def _stale(brief: "Brief", asked: Options) -> list["Entry"]:
    """A change is history for the reference that is given, or else for all that it may meet."""
    from functools import cache

    from treebank_qa.commands._checking import briefs_of
    from treebank_qa.gate.history import references
    from treebank_qa.state.exceptions import load_exceptions
    from treebank_qa.state.excused_changes import ExcusedChange

    @cache
    def unused(reference: str | None) -> set[ExcusedChange]:
        if reference is None:
            return set(brief.unused_changes)
        [other] = briefs_of(replace(asked, paths=[str(source.folder)], since=reference))
        return set(other.unused_changes)

    source = brief.site.source
    history = (
        brief.unused_changes
        if asked.since
        else [
            change
            for change in load_exceptions(source)[1]
            if all(change in unused(reference) for reference in references(source, change))
        ]
    )
    return list(dict.fromkeys([*(brief.stale or ()), *history]))


def _removals_that_are_history(
    release: Source, sources: list[Source], since: str | None
) -> list["Entry"]:
    from treebank_qa.gate.earlier import Since, lost_members
    from treebank_qa.gate.history import references
    from treebank_qa.gate.pending import lost_treebank
    from treebank_qa.state.exceptions import load_exceptions
    from treebank_qa.state.excused_changes import ExcusedKeys

    excused_keys = ExcusedKeys(release, load_exceptions(release)[1])
    for change in excused_keys.changes:
        for name in filter(None, [since] if since else references(release, change)):
            for lost in lost_members(release.folder, sources, Since(name, Path.cwd())):
                excused_keys.reasons(lost_treebank(lost).keys)
    return [change for change in excused_keys.changes if change not in excused_keys.used]

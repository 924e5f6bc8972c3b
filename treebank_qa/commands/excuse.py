"""Excuse a change, a finding or a pattern, with a reason. A failing run prints the command."""

import argparse
import re
from pathlib import Path

from treebank_qa.corpus.discovery import Source, find_source
from treebank_qa.corpus.layers import COLUMNS, FORMAT
from treebank_qa.engine.options import Options
from treebank_qa.errors import InputError
from treebank_qa.printing import plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Options of pytest that add checks, like --treebank-validator, are passed on."
    parser.set_defaults(passes_on=True)
    parser.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="a CoNLL-U file or a folder"
    )
    parser.add_argument("--since", metavar="REV_OR_DIR", help="all that is new since then")
    parser.add_argument(
        "--change",
        action="append",
        default=[],
        metavar="NAME",
        help="only this mass change, as a failing run names it",
    )
    parser.add_argument("--at", metavar="FILE:LINE", help="a word or a sentence")
    parser.add_argument(
        "--layer",
        action="append",
        default=[],
        type=str.lower,
        choices=COLUMNS,
        help="only this layer, while it has its present value; repeat it for several",
    )
    parser.add_argument("--check", help="only this check's findings; needed to excuse a rule")
    parser.add_argument("--pattern", help="only findings with this pattern, as the report has it")
    parser.add_argument("--key", help="the one finding with this key, as a failing run prints it")
    parser.add_argument("--reason", required=True, help="why the annotation is right")


def run(options: argparse.Namespace) -> None:
    if not options.reason.strip():
        raise InputError('an exception needs its reason: --reason "..."')
    if options.others and not options.others[0].startswith("--treebank-"):
        raise InputError(f"unknown option {options.others[0]}; see `treebank-qa excuse --help`")
    single = [name for name in ("at", "layer", "check", "pattern", "key") if getattr(options, name)]
    if options.since is None and not options.change:
        _excuse_findings(options)
    elif single:
        raise InputError(f"--since and --change excuse a change as a whole; drop --{single[0]}")
    else:
        _excuse_change(options)


def _excuse_change(options: argparse.Namespace) -> None:
    from treebank_qa.commands._checking import briefs_of
    from treebank_qa.gate.earlier import Since
    from treebank_qa.gate.history import recorded_name
    from treebank_qa.reporting.wording import troubles
    from treebank_qa.state.exceptions import excuse_change
    from treebank_qa.state.home import state_folder

    since = [] if options.since is None else [f"--treebank-since={options.since}"]
    briefs = list(briefs_of(Options.typed(options.paths, [*since, *options.others])))
    for brief in briefs:
        crashed = any(check.state == "error" for check in brief.checks)
        if crashed or not brief.acceptable:
            hidden = (brief.site.line(s) for s in brief.suspects if s["check"] == FORMAT)
            raise InputError(
                f"nothing was excused: {plain(next(troubles(brief), None) or next(hidden))}"
            )
    parts = [(brief, brief.pending.whole) for brief in briefs if brief.pending.whole]
    if options.change:
        masses = {
            name: (brief, part) for brief in briefs for name, part in brief.pending.masses.items()
        }
        if unknown := [name for name in options.change if name not in masses]:
            raise InputError(f"no mass change {unknown[0]} fails now; run the gate for its name")
        parts = [masses[name] for name in options.change]
    for brief, part in parts:
        source = brief.site.source
        name = options.since and recorded_name(source, Since(options.since, Path.cwd()))
        excuse_change(source, part.keys, part.what, name, options.reason)
        print(plain(f"Excused: {part.what}"))
    for folder in dict.fromkeys(
        brief.site.shown(state_folder(brief.site.source)) for brief, _ in parts
    ):
        print(plain(f"Commit {folder}, with its new files."))
    if not parts:
        print("Nothing is new, so nothing was excused.")
    for trouble in (
        text for brief in briefs if not brief.summary.reason for text in troubles(brief)
    ):
        print(plain(f"This has no place, and cannot be excused: {trouble}"))


def _require_check(source: Source, name: str) -> None:
    from treebank_qa.engine.checks import built_in_checks
    from treebank_qa.state.home import state_folder
    from treebank_qa.state.versioned import unknown

    built_in = [check.name for check in built_in_checks()]
    code = [
        path.read_text("utf-8", "replace")
        for path in (state_folder(source) / "checks").glob("*.py")
    ]
    own = [function.replace("_", "-") for function in re.findall(r"\btest_(\w+)", "\n".join(code))]
    # The parameters of a check of one's own are not known without running its code.
    if name not in built_in and not any(f"{name}-".startswith(f"{start}-") for start in own):
        raise InputError(unknown("check", name, [*built_in, *own]))


def _excuse_findings(options: argparse.Namespace) -> None:
    from treebank_qa.api import read
    from treebank_qa.gate.excusing import Excuses
    from treebank_qa.state.exceptions import Excuse, change_exceptions, exceptions_file

    if not (options.at or options.pattern or options.key):
        raise InputError(
            "say what to excuse: --since REV, --at FILE:LINE, or --check with --pattern"
        )
    if (options.pattern or options.key) and not (options.at or options.check):
        raise InputError("--pattern and --key need the --check that they belong to")
    path, *others = options.paths
    if others:
        raise InputError("a finding is in one treebank; name only that")
    given = {name: getattr(options, name) for name in ("check", "pattern", "key")}
    common = {name: value for name, value in given.items() if value} | {"reason": options.reason}
    source, layers = find_source(path), options.layer or [None]
    if options.check:
        _require_check(source, options.check)
    if options.at:
        treebank = read(path)
        file, line = _place(treebank.source, options.at)
        entries = [Excuses(treebank, ()).describe(file, line, layer) for layer in layers]
    else:
        entries = [{"layer": layer} if layer else {} for layer in layers]
    excuses = [Excuse.of(entry | common) for entry in entries]
    change_exceptions(source, add=excuses)
    for excuse in excuses:
        print(plain(f"Excused: {excuse}"))
    print(plain(f"Commit {exceptions_file(source)}"))


def _place(source: Source, typed: str) -> tuple[str, int]:
    """The file is named from this folder, as in the terminal, or as in the report."""
    name, _, line = typed.removesuffix(":").rpartition(":")
    if not (name and line.isascii() and line.isdigit() and len(line) < 10):
        raise InputError(f"expected FILE:LINE, like {source.files[0]}:12, not {typed!r}")
    by_path = {(source.folder / file).resolve(): file for file in source.files}
    file = by_path.get(Path(name).resolve()) or by_path.get((source.folder / name).resolve())
    if file is None:
        raise InputError(f"{name} is not a file of the treebank {source.name}")
    return file, int(line)

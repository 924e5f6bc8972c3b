"""`treebank-qa fix`: show the agreed corrections as a diff, and write them on request."""

import sys
from collections.abc import Iterator
from pathlib import Path

from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.printing import counted, plain
from treebank_qa.review.corrections import plan_corrections, transfer
from treebank_qa.review.rewriting import Rewrite, apply, prepare
from treebank_qa.state.settings import load_settings
from treebank_qa.state.verdicts import Ledger


def fix(path: Path, sources: Path | None, least_reviewers: int, *, write: bool) -> None:
    """The diff goes to standard output, and all else to standard error."""
    source = find_source(path)
    treebank = read_treebank(load_settings(source).narrow(source))
    verdicts = Ledger(source).verdicts()
    plan = plan_corrections(treebank, verdicts, least_reviewers)
    if sources:
        direct = plan_corrections(read_treebank(find_source(sources)), verdicts, least_reviewers)
        plan = transfer(plan, direct)
    rewrites = prepare(plan)
    if write:
        apply(rewrites)
    for rewrite in rewrites:
        for line in _diff(rewrite, plan.treebank.source.folder):
            print("\t".join(map(plain, line.split("\t"))))
    sys.stdout.flush()
    for reason in plan.skipped:
        print(f"skipped {plain(reason)}", file=sys.stderr)
    print(_outcome(len(plan.changes), len(rewrites), write), file=sys.stderr)


def _diff(rewrite: Rewrite, folder: Path) -> Iterator[str]:
    name = rewrite.path.relative_to(folder).as_posix()
    yield from (f"--- a/{name}", f"+++ b/{name}")
    for line in rewrite.lines:
        yield f"@@ -{line.number} +{line.number} @@ {line.sentence}"
        yield from (f"-{line.old}", f"+{line.new}")


def _outcome(words: int, files: int, written: bool) -> str:
    extent = f"{counted(words, 'word')} in {counted(files, 'file')}"
    if not words:
        return "Nothing to correct. Corrections come from verdicts given in `treebank-qa review`."
    return f"Corrected {extent}." if written else f"Add --apply to correct {extent}."

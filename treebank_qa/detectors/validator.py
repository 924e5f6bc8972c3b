"""UD's official validator. It is under the GPL, so it runs as a program of its own."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from treebank_qa.corpus.text import open_unpacked
from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.detectors.findings import Finding
from treebank_qa.errors import InputError

_INCIDENT = re.compile(
    r"^\[(?:File (?P<file>\d+) )?Line (?P<line>\d+) Sent .*?\]: "
    r"\[L\d (?P<class>\w+) (?P<test>[\w-]+)\] (?P<message>.*)",
    re.MULTILINE,
)
_VERDICT = re.compile(r"^\*\*\* (PASSED|FAILED) \*\*\*", re.MULTILINE)
_WARNING = 0.2


def validator_findings(treebank: Treebank, language: str | None = None) -> Iterator[Finding]:
    """Without a language, from the settings or the file names, only universal rules apply."""
    if find_spec("udtools") is None:
        raise InputError(
            'the validator is not installed; run: pip install "treebank-qa[validator]"'
        )
    unreadable = {damage.file for damage in treebank.damage if damage.kind == UNREADABLE}
    files = [file for file in treebank.source.files if file not in unreadable]
    language = language or min(treebank.source.languages, default=None)
    options = [f"--lang={language}"] if language else ["--lang=ud", "--level=3"]
    printed = _run([treebank.source.folder / file for file in files], options)
    for incident in _INCIDENT.finditer(printed):
        yield Finding(
            files[int(incident["file"] or 0)],
            max(int(incident["line"]), 1),
            f"{incident['test']}: {incident['message'].strip()}",
            pattern=incident["test"],
            probability=_WARNING if incident["class"] == "WARNING" else 1.0,
        )


def _run(paths: list[Path], options: list[str]) -> str:
    # Numbered copies: it reads no archives, and reports a file without its folder.
    names = [str(number) for number in range(len(paths))]
    with TemporaryDirectory(prefix="treebank-qa-") as folder:
        for path, name in zip(paths, names, strict=True):
            with open_unpacked(path) as original, Path(folder, name).open("wb") as copy:
                shutil.copyfileobj(original, copy)
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "udtools.cli", "--max-err=0", *options, *names],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    understood = done.returncode == 0 or _INCIDENT.search(done.stdout)
    if not (_VERDICT.search(done.stdout) and understood):
        raise InputError(f"the validator stopped: {done.stdout.strip().rpartition(chr(10))[2]}")
    return done.stdout

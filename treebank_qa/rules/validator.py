"""UD's official validator. It is under the GPL, so it runs as a program of its own."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK, COLUMNS
from treebank_qa.corpus.lines import columns_of
from treebank_qa.corpus.text import is_garbled, open_unpacked, read_text
from treebank_qa.corpus.treebank import UNREADABLE, Treebank
from treebank_qa.errors import InputError
from treebank_qa.finding.table import Finding, rows_of, sentences_of
from treebank_qa.hashing import Ints

_INCIDENT = re.compile(
    r"^\[(?:File (?P<file>\d+) )?Line (?P<line>\d+) Sent .*?\]: "
    r"\[L(?P<level>\d) (?P<class>\w+) (?P<rule>[\w-]+)\] (?P<message>.*)",
    re.MULTILINE,
)
_VERDICT = re.compile(r"^\*\*\* (PASSED|FAILED) \*\*\*", re.MULTILINE)
_WARNING = 0.2
_UNIVERSAL = ["--lang=ud", "--level=3"]
_SENTENCES_AT_ONCE = 2_000
_NEED_ALL_SENTENCES = ("non-unique-sent-id", "parallel-id-alt", "parallel-id-part")
_VIOLATION = {"file": object, "line": int, "rule": object, "level": int, "message": object}

Place = tuple[str, int]


def validator_findings(treebank: Treebank, language: str | None = None) -> Iterator[Finding]:
    """In the files as they are. Without a language, only the universal rules apply."""
    unreadable = {damage.file for damage in treebank.damage if damage.kind == UNREADABLE}
    files = [file for file in treebank.source.files if file not in unreadable]
    language = language or min(treebank.source.languages, default=None)
    places: dict[int, list[Place]] = {}
    with TemporaryDirectory(prefix="treebank-qa-") as folder:
        # Numbered copies: it reads no archives, and reports a file without its folder.
        for number, file in enumerate(files):
            path, copy = treebank.source.folder / file, Path(folder, str(number))
            if columns_of(read_text(path)) != COLUMNS:
                places[number] = _write(
                    treebank, np.flatnonzero(treebank.sentences["file"] == file), copy
                )
                continue
            with open_unpacked(path) as original, copy.open("wb") as stream:
                shutil.copyfileobj(original, stream)
        printed = _run(folder, len(files), [f"--lang={language}"] if language else _UNIVERSAL)
    for incident in _INCIDENT.finditer(printed):
        number, line = int(incident["file"] or 0), max(int(incident["line"]), 1)
        file, line = places[number][line - 1] if number in places else (files[number], line)
        stale = " (by the language's lists in the installed udtools)" * (incident["level"] > "3")
        yield Finding(
            file,
            line,
            f"{incident['rule']}: {incident['message'].strip()}{stale}",
            pattern=incident["rule"],
            probability=_WARNING if incident["class"] == "WARNING" else 1.0,
        )


def universal_violations(treebank: Treebank, sentences: Ints) -> pd.DataFrame:
    """The errors in some sentences, each with its `sentence` and its word's `row` or -1.

    They are validated as they were read, so line ends and CoNLL-U Plus columns do not matter.
    """
    damage = pd.DataFrame(
        [(d.file, d.line) for d in treebank.damage if d.kind != "sent-id"], columns=["file", "line"]
    )
    # The validator crashes on a word without a tag. Such sentences are for other checks to report.
    untagged = treebank.numbers("sentence")[treebank.blank("upos")]
    sentences = np.setdiff1d(sentences, np.union1d(untagged, sentences_of(treebank, damage)))
    batches = [
        sentences[at : at + _SENTENCES_AT_ONCE]
        for at in range(0, len(sentences), _SENTENCES_AT_ONCE)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        listed = [
            found for batch in threads.map(partial(_validate, treebank), batches) for found in batch
        ]
    listed += _garbled(treebank, sentences)
    found = pd.DataFrame(listed, columns=list(_VIOLATION), dtype=object).astype(_VIOLATION)
    found = found.assign(sentence=sentences_of(treebank, found), row=rows_of(treebank, found))
    # This rule is about a sentence and the one before it, which may not have been validated.
    apart = (found["rule"] == "spaceafter-newdocpar") & ~(found["sentence"] - 1).isin(sentences)
    return found[~apart & ~found["rule"].isin(_NEED_ALL_SENTENCES)]


def unpermitted_labels(labels: Sequence[tuple[str, str]], language: str) -> set[tuple[str, str]]:
    """Each is a tag with a feature, or `_` with a relation. The validator is asked by example."""
    sentences = []
    for upos, label in labels:
        tag, feats, deprel = ("X", BLANK, label) if upos == BLANK else (upos, label, "dep")
        sentences.append(
            f"1\tx\tx\tX\t_\t_\t0\troot\t_\t_\n2\tx\tx\t{tag}\t_\t{feats}\t1\t{deprel}\t_\t_\n\n"
        )
    with TemporaryDirectory(prefix="treebank-qa-") as folder:
        Path(folder, "0").write_bytes("".join(sentences).encode())
        printed = _run(folder, 1, [f"--lang={language}", "--level=4"])
    listed = (found for found in _INCIDENT.finditer(printed) if found["level"] == "4")
    return {labels[(int(found["line"]) - 1) // 3] for found in listed}


def _validate(treebank: Treebank, sentences: Ints) -> list[tuple[object, ...]]:
    with TemporaryDirectory(prefix="treebank-qa-") as folder:
        places = _write(treebank, sentences, Path(folder, "0"))
        try:
            printed = _run(folder, 1, _UNIVERSAL)
        except InputError:  # Its rules of level 3 crash on some data that level 2 rejects.
            printed = _run(folder, 1, ["--lang=ud", "--level=2"])
            if not _INCIDENT.search(printed):
                raise
    return [
        (
            *places[int(found["line"]) - 1],
            found["rule"],
            int(found["level"]),
            found["message"].strip(),
        )
        for found in _INCIDENT.finditer(printed)
        if found["class"] != "WARNING"
    ]


def _garbled(treebank: Treebank, sentences: Ints) -> Iterator[tuple[object, ...]]:
    rows = np.flatnonzero(np.isin(treebank.numbers("sentence"), sentences))
    forms = treebank.texts("form", rows)
    rows = rows[
        pd.Index(forms, dtype=object).isin([form for form in set(forms) if is_garbled(form)])
    ]
    for file, line, form in treebank.words[["file", "line", "form"]].iloc[rows].to_numpy():
        yield (
            file,
            line,
            "encoding",
            1,
            f"“{form}” looks like text that was saved in the wrong encoding",
        )


def _write(treebank: Treebank, sentences: Ints, path: Path) -> list[Place]:
    """Gives the place in the treebank of each line that it writes."""
    tokens = treebank.token_lines(sentences)
    texts, numbers = tokens["text"].tolist(), tokens["line"].tolist()
    ends = np.searchsorted(tokens["sentence"], sentences, "right").tolist()
    lines: list[str] = []
    places: list[Place] = []
    about = treebank.sentences[["file", "line", "comments"]].iloc[sentences].to_numpy()
    for (file, first, comments), start, end in zip(about, [0, *ends], ends, strict=False):
        header = [line for line in comments.split("\n") if line and "global.columns" not in line]
        lines += [*header, *texts[start:end], ""]
        places += [(file, line) for line in (*[first] * len(header), *numbers[start:end], first)]
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return places


def _run(folder: str, files: int, options: list[str]) -> str:
    program = [sys.executable, "-X", "utf8", "-m", "udtools.cli", "--max-err=0"]
    done = subprocess.run(
        [*program, *options, *map(str, range(files))],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    understood = done.returncode == 0 or _INCIDENT.search(done.stdout)
    if not (_VERDICT.search(done.stdout) and understood):
        raise InputError(f"the validator stopped: {done.stdout.strip().rpartition(chr(10))[2]}")
    return done.stdout

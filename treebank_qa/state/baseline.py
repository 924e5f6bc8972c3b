"""`baseline.txt`: the accepted state of a treebank, as sorted lines that merge in git."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from treebank_qa.corpus.discovery import Source
from treebank_qa.errors import InputError
from treebank_qa.hashing import Mask
from treebank_qa.state.home import state_folder
from treebank_qa.state.keys import CELL_BITS, FINDING_BITS, SENTENCE_BITS, SPELLING_BITS, spelled
from treebank_qa.state.versioned import check_version, read_merged

VERSION = 2
ANALYSIS_BITS = 24


class WordTags(NamedTuple):
    """What many words have alike, so that each word needs only its number."""

    upos: str
    xpos: str
    feats: str
    deprel: str
    contents: tuple[str, ...]


def _hex(bits: int) -> str:
    return f"([0-9a-f]{{{bits // 4}}})"


FINDING_OF_VERSION_1 = re.compile(rf" (\d{{1,5}})([uxflhd]):{_hex(CELL_BITS) * 2}")
VIOLATION_PATTERN = re.compile(r" (\d{1,5}):([\w-]+)")

_COMMENT = "# What treebank-qa accepts as known. Update it with --treebank-accept, not by hand."
_DIGESTS = " ".join(map(_hex, SENTENCE_BITS.values()))
_SPELLINGS = " ".join(map(_hex, SPELLING_BITS.values()))
_WORDS = r"((?:[\w+/]{32})*(?:[\w+/]{32}|[\w+/]{11}=|[\w+/]{22}==))"
_SENTENCE = re.compile(f"{_DIGESTS} {_SPELLINGS} {_WORDS}((?:{VIOLATION_PATTERN.pattern})*)", re.A)
_SENTENCE_OF_VERSION_1 = re.compile(f"{_DIGESTS}((?:{FINDING_OF_VERSION_1.pattern})*)")
_FINDING = re.compile(
    f"finding {_hex(FINDING_BITS)}(?:/{_hex(FINDING_BITS)}/{_hex(SENTENCE_BITS['text'])})? (.+)"
)
_DAMAGED = re.compile(f"damaged {_hex(FINDING_BITS)}")
_ANALYSIS = re.compile(f"analysis {_hex(ANALYSIS_BITS)} (.+)")

SENTENCE_COLUMNS = {
    "file": object,
    **dict.fromkeys(SENTENCE_BITS | SPELLING_BITS, np.int64),
    # Version 1 has no words and no spellings. Its notes are suspects, not violations of rules.
    "words": object,
    "notes": object,
}
FINDING_COLUMNS = {
    "file": object,
    "key": np.int64,
    "identity": np.int64,
    "text": np.int64,
    "check": object,
}
REMNANT_COLUMNS = {"file": object, "key": np.int64}


@dataclass(frozen=True, eq=False)
class Baseline:
    """Lines are filed by the treebank's files only so that one file can be accepted alone."""

    sentences: pd.DataFrame
    analyses: dict[int, WordTags]
    findings: pd.DataFrame
    """`text` is the digest of a finding's sentence, or 0."""
    remnants: pd.DataFrame
    checks: frozenset[str]
    """The checks that have run for it."""


def baseline_file(source: Source) -> Path:
    return state_folder(source) / "baseline.txt"


def within(source: Source, table: pd.DataFrame) -> Mask:
    """The rows that a run on this source speaks for."""
    return np.asarray(table["file"].isin(source.files) | source.whole_folder)


def load_baseline(source: Source) -> Baseline | None:
    path = baseline_file(source)
    return parse_baseline(path, read_merged(path)) if path.exists() else None


def parse_baseline(path: Path, text: str) -> Baseline:
    sentences, findings, remnants = [], [], []
    analyses: dict[int, WordTags] = {}
    checks, file, versioned = set(), None, False
    for number, padded in enumerate(text.split("\n"), 1):
        if not (line := padded.strip()) or line.startswith("#"):
            continue
        keyword, _, rest = line.partition(" ")
        try:
            if keyword == "version":  # A merge may leave both sides' lines.
                check_version(f"{path}:{number}", int(rest), VERSION)
                versioned = True
            elif not versioned:
                raise ValueError(line)
            elif keyword == "check":
                checks.add(rest)
            elif keyword == "file":
                file = str(json.loads(rest))
            elif found := _ANALYSIS.fullmatch(line):
                upos, xpos, feats, deprel, *contents = map(str, json.loads(found[2]))
                analyses[int(found[1], 16)] = WordTags(upos, xpos, feats, deprel, tuple(contents))
            elif file is None:
                raise ValueError(line)
            elif found := _FINDING.fullmatch(line):
                keys = (found[1], found[2] or found[1], found[3] or "0")
                findings.append((file, *(int(key, 16) for key in keys), found[4]))
            elif found := _DAMAGED.fullmatch(line):
                remnants.append((file, int(found[1], 16)))
            else:
                sentences.append((file, *_sentence(line)))
        except (ValueError, TypeError, RecursionError) as error:
            raise damaged(f"{path}:{number}") from error
    if not versioned:
        raise damaged(str(path))
    return Baseline(
        _table(sentences, SENTENCE_COLUMNS),
        analyses,
        _table(findings, FINDING_COLUMNS),
        _table(remnants, REMNANT_COLUMNS),
        frozenset(checks),
    )


def _sentence(line: str) -> tuple[object, ...]:
    if found := _SENTENCE.fullmatch(line):
        return *(int(digest, 16) for digest in found.groups()[:6]), found[7], found[8]
    if found := _SENTENCE_OF_VERSION_1.fullmatch(line):
        return *(int(digest, 16) for digest in found.groups()[:4]), -1, -1, "", found[5]
    raise ValueError(line)


def _table(rows: Sequence[tuple[object, ...]], columns: Mapping[str, type]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns), dtype=object).astype(columns)


def damaged(place: str) -> InputError:
    return InputError(
        f"{place}: the baseline is damaged; restore it, or delete it and accept again"
    )


def baseline_lines(baseline: Baseline) -> Iterator[str]:
    by_file: dict[str, list[str]] = {}
    bits = (SENTENCE_BITS | SPELLING_BITS).values()
    for file, *digests, words, notes in baseline.sentences[list(SENTENCE_COLUMNS)].to_numpy():
        fields = list(map(spelled, digests, bits))
        fields = [*fields, words] if words else fields[: len(SENTENCE_BITS)]
        by_file.setdefault(file, []).append(" ".join(fields) + notes)
    for file, *keys, check in baseline.findings[list(FINDING_COLUMNS)].to_numpy():
        names = "/".join(map(spelled, keys, (FINDING_BITS, FINDING_BITS, SENTENCE_BITS["text"])))
        by_file.setdefault(file, []).append(f"finding {names} {check}")
    for file, key in baseline.remnants[list(REMNANT_COLUMNS)].to_numpy():
        by_file.setdefault(file, []).append(f"damaged {spelled(key, FINDING_BITS)}")
    yield from (_COMMENT, f"version {VERSION}")
    yield from (f"check {check}" for check in sorted(baseline.checks))
    for number, (*tags, contents) in sorted(baseline.analyses.items()):
        yield f"analysis {spelled(number, ANALYSIS_BITS)} {json.dumps([*tags, *contents])}"
    for file, lines in sorted(by_file.items()):
        yield from ("", f"file {json.dumps(file)}", *sorted(lines))

"""How a parsebank labels the treebank's own pairs and contexts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.cluster import Workers, stop_if_abandoned
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError, NotApplicable
from treebank_qa.features.nuclei import arc_keys
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash
from treebank_qa.parsebank.files import (
    ARCHIVE_ERRORS,
    Piece,
    chunks,
    declared_columns,
    open_file,
    parsebank_files,
    plan_jobs,
)
from treebank_qa.parsebank.trees import NEEDED_COLUMNS, sound_trees
from treebank_qa.progress import Progress

TALLY = np.dtype(
    [("group", "<u8"), ("above", "<u8"), ("deprel", "<u8"), ("head_left", "?"), ("count", "<i8")]
)
"""Hashes of the pair with its context, of the head's own DEPREL, and of the arc's."""

_MOST_PENDING_ROWS = 200_000


@dataclass
class ParsebankCounts:
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, TALLY))
    relations: set[str] = field(default_factory=set)
    """The DEPRELs that `rows` has hashes of."""
    words: int = 0
    damaged: int = 0
    """The number of sentences that were skipped."""
    faults: dict[str, str] = field(default_factory=dict)
    """By file that was not read to its end, or gave nothing: why."""


def own_arcs(treebank: Treebank) -> pd.DataFrame:
    """The treebank's arcs, each with its dependent's `row` and the keys of `TALLY`."""
    for column in ("lemma", "deprel"):
        if not treebank.annotated(column).any():
            raise NotApplicable(f"the treebank has no {column.upper()}")
    usable = treebank.annotated("lemma") & treebank.annotated("deprel")
    rows, tally = _arcs(
        treebank.keys("lemma"),
        treebank.keys("deprel"),
        np.where(usable, treebank.governors, -1),
        treebank.numbers("id") == 1,
    )
    return pd.DataFrame(tally).drop(columns="count").assign(row=rows)


def count_parsebank(
    treebank: Treebank, paths: Sequence[Path], workers: Workers, progress: Progress
) -> ParsebankCounts:
    groups = own_arcs(treebank)["group"].unique()
    files = parsebank_files(paths, treebank.source)
    jobs = [partial(_count_job, groups, pieces) for pieces in plan_jobs(files, workers.slots)]
    running = workers.ahead(dict(enumerate(jobs)))
    counted, fruitful = ParsebankCounts(), set()
    for number in range(len(jobs)):
        progress("reading the parsebank", number, len(jobs))
        counts, with_words = running.result(number)
        counted = total([counted, counts])
        fruitful |= with_words
    empty = "no sound sentence with lemmas and a tree (CoNLL-U in UTF-8, with LF or CRLF)"
    counted.faults = {str(file): empty for file in files if file not in fruitful} | counted.faults
    if not counted.words:
        raise InputError(": ".join(min(counted.faults.items())))
    return counted


def total(parts: Iterable[ParsebankCounts]) -> ParsebankCounts:
    """Holds one row per key, and a bounded number of rows that are yet to be added."""
    whole, pending, waiting = ParsebankCounts(), [], 0
    for part in parts:
        whole.relations |= part.relations
        whole.words += part.words
        whole.damaged += part.damaged
        whole.faults |= part.faults
        pending.append(part.rows)
        waiting += len(part.rows)
        if waiting > _MOST_PENDING_ROWS:
            whole.rows, pending, waiting = _summed([whole.rows, *pending]), [], 0
    if pending:
        whole.rows = _summed([whole.rows, *pending])
    return whole


def _summed(tallies: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate(tallies)
    codes, keys = pd.factorize(
        combined_hash(*(rows[n] for n in ("group", "above", "deprel", "head_left")))
    )
    examples = np.empty(len(keys), np.int64)
    examples[codes] = np.arange(len(codes))
    summed = rows.take(examples)
    summed["count"] = np.bincount(codes, rows["count"], len(keys))
    return summed


def _arcs(lemma: Keys, deprel: Keys, governors: Ints, first: Mask) -> tuple[Ints, np.ndarray]:
    arcs = arc_keys(lemma, lemma, deprel, governors, first)
    tally = np.empty(len(arcs.rows), TALLY)
    tally["group"], tally["above"] = (
        combined_hash(arcs.pair, arcs.context),
        deprel[governors[arcs.rows]],
    )
    tally["deprel"], tally["head_left"], tally["count"] = deprel[arcs.rows], arcs.head_left, 1
    return arcs.rows, tally


def _count_job(groups: Keys, pieces: Sequence[Piece]) -> tuple[ParsebankCounts, set[Path]]:
    """Also gives the files in which it found a sound sentence."""
    wanted, fruitful = pd.Index(groups), set()

    def parts() -> Iterator[ParsebankCounts]:
        for piece in pieces:
            for counts in _count_piece(wanted, piece):
                stop_if_abandoned()
                if counts.words:
                    fruitful.add(piece.path)
                yield counts

    return total(parts()), fruitful


def _count_piece(wanted: "pd.Index[int]", piece: Piece) -> Iterator[ParsebankCounts]:
    try:
        with open_file(piece.path) as stream:
            columns = declared_columns(stream)
            if missing := [name.upper() for name in NEEDED_COLUMNS if name not in columns]:
                raise InputError(f"{piece.path}:1: global.columns lacks {', '.join(missing)}")
            for text in chunks(stream, piece):
                lemma, deprel, governors, first, damaged = sound_trees(text, columns)
                rows, tally = _arcs(lemma.keys, deprel.keys, governors, first)
                hits = np.flatnonzero(wanted.get_indexer(pd.Index(tally["group"])) >= 0)
                used = np.bincount(deprel.codes[rows[hits]]).nonzero()[0]
                yield ParsebankCounts(
                    tally.take(hits), set(deprel.labels[used]), len(first), damaged
                )
    except ARCHIVE_ERRORS as error:
        yield ParsebankCounts(
            faults={str(piece.path): f"a damaged archive, not read to its end ({error})"}
        )

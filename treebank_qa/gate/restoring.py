"""The earlier treebank, as far as a baseline and the present one together can tell it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.alignment import Text, align_words
from treebank_qa.corpus.layers import BLANK, COLUMNS, TAGSET_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.reference import UNKNOWN, Reference
from treebank_qa.gate.version_1 import stand_in_words, unknown_values, vouched_values
from treebank_qa.gate.word_codes import decode_words, marks
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.state import keys
from treebank_qa.state.baseline import (
    VIOLATION_PATTERN,
    Baseline,
    WordTags,
    baseline_file,
    damaged,
    within,
)

NAME = "the baseline"


def baseline_reference(
    baseline: Baseline, treebank: Treebank, now: pd.DataFrame, included: Collection[str]
) -> Reference | None:
    """None if it has no sentence of these files. `now` are the present `keys.sentence_keys`."""
    before, source = baseline.sentences, treebank.source
    ours = within(source, before) & before["file"].isin([*included, *source.files])
    # A sentence may have come from another file, though that is not being checked.
    moved = before["text"].isin(now["text"]) & ~before["text"].isin(before.loc[ours, "text"])
    before = before[ours | moved].reset_index(drop=True)
    if before.empty:
        return None
    former = keys.pair_by_keys(before, now)
    analyses = dict(baseline.analyses)
    words = stand_in_words(before, treebank, former, analyses)
    codes = decode_words(words)
    lengths = np.bincount(codes["sentence"])
    if (
        not codes["analysis"].isin(analyses).all()
        or (codes["head"] > lengths[codes["sentence"]]).any()
    ):
        raise damaged(str(baseline_file(source)))
    present = Text(marks(treebank.keys("form"), "form"), treebank.sentences["length"].to_numpy())
    former_row = align_words(Text(codes["form"].to_numpy(), lengths), present, former)
    earlier = _treebank(before, codes, analyses, treebank, former_row)

    digests_only = (before["words"] == "").to_numpy()
    same = np.flatnonzero((former >= 0) & digests_only[former])
    same = same[before["annotation"].to_numpy()[former[same]] == now["annotation"].to_numpy()[same]]
    before.loc[former[same], "written"] = now["written"].to_numpy()[same]
    carried = codes["analysis"].map(
        {n: list(a.contents) for n, a in analyses.items() if a.contents}
    )
    named = carried.dropna().explode()
    unknown = unknown_values(before, now, former, treebank)
    lemmas = earlier.words["lemma"].cat.categories
    lost_lemmas = np.asarray(lemmas.str.startswith(UNKNOWN))[earlier.numbers("lemma")[former_row]]
    unknown["lemma"] |= lost_lemmas & (former_row >= 0)
    return Reference(
        NAME,
        earlier,
        before.drop(columns=["words", "notes"]),
        pd.DataFrame({"row": named.index.to_numpy(int), "name": named.to_numpy(object)}),
        baseline.remnants["key"].to_numpy(),
        former_row,
        _violations(before, earlier),
        unknown,
        vouched_values(before, former, treebank),
        digests_only,
    )


def _treebank(
    before: pd.DataFrame,
    codes: pd.DataFrame,
    analyses: dict[int, WordTags],
    treebank: Treebank,
    former_row: Ints,
) -> Treebank:
    rows = np.flatnonzero(former_row >= 0)
    lengths = np.bincount(codes["sentence"])
    starts, sentence = np.cumsum(lengths) - lengths, codes["sentence"].to_numpy()
    cells: dict[str, Any] = {"head": codes["head"].to_numpy(np.int32)}
    cells["id"] = (np.arange(len(codes)) - starts[sentence] + 1).astype(np.int32)
    kinds, numbers = pd.factorize(codes["analysis"])
    for column in TAGSET_LAYERS:
        labels = np.array([getattr(analyses[number], column) for number in numbers], object)
        cells[column] = _categorical(labels).take(kinds)
    for column in ("form", "lemma", "deps", "misc"):
        texts = np.full(len(codes), BLANK, object)
        texts[former_row[rows]] = treebank.texts(column, rows)
        if column in codes:
            texts = _recalled(texts, column, codes, treebank, cells.get("form"))
        cells[column] = _categorical(texts)
    files = pd.Series(before["file"].to_numpy()[sentence], dtype=object)
    words = pd.DataFrame(
        {"sentence": sentence, "file": files, "line": 1} | {c: cells[c] for c in COLUMNS}
    )
    sentences = before[["file"]].assign(
        line=1, sent_id=None, text=None, comments="", start=starts, length=lengths
    )
    return Treebank(treebank.source, words, sentences, treebank.extras[:0], ())


def _recalled(
    texts: NDArray[Any], column: str, codes: pd.DataFrame, treebank: Treebank, forms: Any
) -> NDArray[Any]:
    """The present texts where they have the recorded mark, and else what can be found with it."""
    recorded = codes[column].to_numpy()

    def fitting(candidates: NDArray[Any], rows: Ints) -> NDArray[np.bool_]:
        return np.asarray(marks(keys.hashed(candidates), column) == recorded[rows])

    rows = np.flatnonzero(~fitting(texts, np.arange(len(texts))))
    guesses = [np.full(len(rows), BLANK, object)]
    if column == "lemma":
        spelt = np.asarray(forms, object)[rows]
        guesses += [_lemmas_elsewhere(codes.iloc[rows], treebank), spelt]
        guesses.append(np.array([form.lower() for form in spelt], object))
    texts[rows] = [f"{UNKNOWN}{mark}" for mark in recorded[rows].tolist()]
    for guess in guesses:
        fits = fitting(guess, rows)
        texts[rows[fits]] = guess[fits]
    return texts


def _lemmas_elsewhere(codes: pd.DataFrame, treebank: Treebank) -> NDArray[Any]:
    """The lemma of a present word with the same two marks, or of any word."""
    pairs = pd.Series(
        combined_hash(*(marks(treebank.keys(name), name) for name in ("form", "lemma")))
    )
    pairs = pairs.drop_duplicates()
    wanted = combined_hash(codes["form"].to_numpy(), codes["lemma"].to_numpy())
    return treebank.texts(
        "lemma", pairs.index.to_numpy()[pd.Index(pairs).get_indexer(pd.Index(wanted))]
    )


def _categorical(texts: NDArray[Any]) -> pd.Categorical:
    codes, labels = pd.factorize(texts, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index(labels.tolist()))


def _violations(before: pd.DataFrame, earlier: Treebank) -> pd.DataFrame:
    found = [
        (sentence, earlier.starts[sentence] + int(word) - 1 if int(word) else -1, rule)
        for sentence, (words, notes) in enumerate(before[["words", "notes"]].to_numpy())
        if words and notes
        for word, rule in VIOLATION_PATTERN.findall(notes)
    ]
    return pd.DataFrame(found, columns=["sentence", "row", "rule"]).astype(
        {"sentence": int, "row": int}
    )

"""Names for sentences, cells and findings by content. Baselines store them: never change them."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.changes import SAME_WORDS, pair_sentences
from treebank_qa.corpus.layers import COLUMNS, STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import RULE, sentences_of
from treebank_qa.hashing import Ints, Keys, Mask, combined_hash, hash_texts

SENTENCE_BITS = {"text": 40, "annotation": 48, "layers": 60, "filled": 8}
SPELLING_BITS = {"written": 32, "surface": 32}
CELL_BITS = 20
FINDING_BITS = 48
ERASABLE = (*STORED_LAYERS, "deps", "form")
"""The columns in the order of the bits of `filled`."""

_LAYER_BITS = SENTENCE_BITS["layers"] // len(STORED_LAYERS)
_EDGE = np.uint64(0)
_PLACES: WeakKeyDictionary[Treebank, tuple[Keys, Keys]] = WeakKeyDictionary()


def sentence_keys(treebank: Treebank) -> pd.DataFrame:
    """Per sentence, its `file` and digests.

    `text` is of its words, `annotation` of those with their layers and DEPS, `written` of all its
    lines, and `surface` of its characters however they are tokenised. `layers` has a short mark
    per layer, and `filled` a bit for each column that is not blank.
    """
    digests = {name: column.to_numpy() for name, column in treebank.digests.items()}
    layers = [_cut(digests[layer], _LAYER_BITS) for layer in STORED_LAYERS]
    filled = [_filled(treebank, column).astype(np.int64) for column in ERASABLE]
    return pd.DataFrame(
        {
            "file": treebank.sentences["file"],
            **{name: _cut(digests[name], SENTENCE_BITS[name]) for name in ("text", "annotation")},
            "layers": sum(mark << _LAYER_BITS * n for n, mark in enumerate(layers)),
            "filled": sum(bit << n for n, bit in enumerate(filled)),
            "written": _cut(_written(treebank), SPELLING_BITS["written"]),
            "surface": _cut(_surface(treebank), SPELLING_BITS["surface"]),
        }
    )


def _written(treebank: Treebank) -> Keys:
    misc = np.add.reduceat(
        combined_hash(treebank.numbers("id"), treebank.keys("misc")), treebank.starts
    )
    extras, tokens = treebank.extras, np.zeros_like(misc)
    lines = map("\t".join, extras[list(COLUMNS)].to_numpy().tolist())
    np.add.at(tokens, extras["sentence"].to_numpy(int), hash_texts(lines))
    comments = hash_texts(treebank.sentences["comments"].tolist())
    return combined_hash(treebank.digests["annotation"].to_numpy(), misc, tokens, comments)


def _surface(treebank: Treebank) -> Keys:
    forms = treebank.texts("form", np.arange(len(treebank.words))).tolist()
    for form, first, last in treebank.multiword_tokens[["form", "first", "last"]].to_numpy():
        for row in range(first, last + 1):
            forms[row] = form if row == first else ""
    spans = treebank.sentences[["start", "length"]].to_numpy().tolist()
    surface = hash_texts("".join(forms[at : at + size]).replace(" ", "") for at, size in spans)
    return np.where(_filled(treebank, "form"), surface, treebank.digests["text"])


def pair_by_keys(before: pd.DataFrame, now: pd.DataFrame) -> Ints:
    """Per present sentence its earlier version or -1, given the `sentence_keys` of both."""

    def with_layers(sentences: pd.DataFrame) -> pd.DataFrame:
        return sentences.assign(**{layer: layer_marks(sentences, layer) for layer in STORED_LAYERS})

    order = [("written",), *SAME_WORDS, ("surface",), ("layers",), ("upos", "head", "deprel")]
    return pair_sentences(with_layers(before), with_layers(now), order)


def layer_marks(sentences: pd.DataFrame, layer: str) -> Ints:
    marks = sentences["layers"].to_numpy(np.int64) >> _LAYER_BITS * STORED_LAYERS.index(layer)
    return marks & (1 << _LAYER_BITS) - 1


def is_filled(sentences: pd.DataFrame, column: str) -> Mask:
    return np.asarray(sentences["filled"].to_numpy(np.int64) >> ERASABLE.index(column) & 1, bool)


def _filled(treebank: Treebank, column: str) -> Mask:
    # Every word has a UPOS and a DEPREL; in the other columns a word may rightly have `_`.
    needs = np.logical_and if column in ("upos", "deprel") else np.logical_or
    return np.asarray(needs.reduceat(~treebank.blank(column), treebank.starts))


def places(treebank: Treebank) -> tuple[Keys, Keys]:
    """Per word, its form with the form before it, and its form with the form after it."""
    if treebank not in _PLACES:
        form, first = treebank.keys("form"), treebank.numbers("id") == 1
        before = np.where(first, _EDGE, np.roll(form, 1))
        after = np.where(np.roll(first, -1), _EDGE, np.roll(form, -1))
        _PLACES[treebank] = (
            combined_hash(before, form, np.zeros_like(form)),
            combined_hash(form, after),
        )
    return _PLACES[treebank]


def cell_keys(place: Keys, layer: str) -> Ints:
    """Without the value, so that a renamed value is the same cell."""
    return _cut(combined_hash(place, np.full(len(place), STORED_LAYERS.index(layer))), CELL_BITS)


def content_keys(*parts: Ints | Mask) -> Ints:
    return _cut(combined_hash(*parts), FINDING_BITS)


def hashed(texts: "pd.Series[str] | NDArray[Any]") -> Keys:
    """A missing text counts as an empty one."""
    codes, distinct = pd.factorize(np.asarray(texts, object))
    return hash_texts([*distinct, ""])[codes]


def finding_keys(treebank: Treebank, findings: pd.DataFrame) -> Ints:
    """Free of files, lines and IDs, and of messages, which may quote those."""
    if findings.empty:
        return np.zeros(0, np.int64)
    rows, sentences = findings["row"].to_numpy(), sentences_of(treebank, findings)
    place = np.select(
        [findings["content"].notna().to_numpy(), rows >= 0, sentences >= 0],
        [
            hashed(findings["content"]),
            combined_hash(*(side[rows] for side in places(treebank)), hashed(findings["value"])),
            treebank.digests["text"].to_numpy()[sentences],
        ],
        hashed(findings["message"].where(sentences < 0)),
    )
    pattern = hashed(findings["pattern"].where(findings["kind"] == RULE))
    return _cut(combined_hash(place, pattern, hashed(findings["layer"])), FINDING_BITS)


def spelled(key: int, bits: int) -> str:
    return f"{key:0{bits // 4}x}"


def _cut(keys: Keys, bits: int) -> Ints:
    return (keys >> np.uint64(64 - bits)).astype(np.int64)

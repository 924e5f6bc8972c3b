"""What should hold between the train, dev and test files of a release."""

import re
from collections.abc import Hashable, Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import LAYERS, TAGSET_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import NotApplicable
from treebank_qa.finding.table import Finding
from treebank_qa.hashing import Ints, Mask

SPLITS = ("train", "dev", "test")
_SPLIT = re.compile(rf"(?<![a-z])({'|'.join(SPLITS)})(?![a-z])")
_UNSURE = 0.2
_LONGEST_FORMULA = 7  # Words. Sentences like "Thank you very much ." recur by themselves.
_LEAST_EXPECTED = 50
_NOTABLE_DRIFT, _SURE_DRIFT = 4, 20


def shared_sentences(treebank: Treebank, arrived: Mask | None = None) -> Iterator[Finding]:
    """A finding is on the later split's copy, unless only the other has just `arrived`."""
    sentences = treebank.sentences[["file", "line", "length"]].assign(
        split=_splits(treebank),
        words=treebank.digests["text"],
        arrived=False if arrived is None else arrived,
    )
    sentences = sentences[(sentences["split"] >= 0) & treebank.annotated("form")[treebank.starts]]
    copies = sentences[sentences.duplicated("words", keep=False)].sort_values(
        "split", kind="stable"
    )
    originals: dict[int, dict[Hashable, Any]] = {}
    for twin in copies.to_dict("records"):
        first = originals.setdefault(twin["words"], twin)
        if twin["split"] > first["split"]:
            here, there = (first, twin) if first["arrived"] > twin["arrived"] else (twin, first)
            yield Finding(
                here["file"],
                here["line"],
                f"this {SPLITS[here['split']]} sentence is also in {SPLITS[there['split']]}, "
                f"at {there['file']}:{there['line']}",
                pattern=f"{SPLITS[twin['split']]} sentence in {SPLITS[first['split']]}",
                probability=1.0 if twin["length"] > _LONGEST_FORMULA else _UNSURE,
                content=str(twin["words"]),
                identity=str(twin["words"]),
            )


def drifting_tags(treebank: Treebank) -> Iterator[Finding]:
    """Genres differ by themselves, so only a tag that one split all but lacks is sure."""
    split = _splits(treebank)[treebank.numbers("sentence")]
    for layer in TAGSET_LAYERS:
        rows = np.flatnonzero((split >= 0) & treebank.annotated(layer))
        sizes = np.bincount(split[rows], minlength=len(SPLITS))
        uses = _uses(treebank, layer, rows, split[rows])
        counts = uses["count"].unstack(fill_value=0).reindex(columns=range(3), fill_value=0)
        for rich, poor in permutations(np.flatnonzero(sizes).tolist(), 2):
            expected = counts[rich] * sizes[poor] / sizes[rich]
            drift = expected / (counts[poor] + 1)
            enough = np.minimum(expected, counts[rich]) >= _LEAST_EXPECTED
            for tag in counts.index[enough & (drift >= _NOTABLE_DRIFT)]:
                word = treebank.words.iloc[uses["first"][tag, rich]]
                yield Finding(
                    word["file"],
                    int(word["line"]),
                    f"{layer.upper()} {tag} occurs {counts[rich][tag]:,} times in {SPLITS[rich]} "
                    f"but {counts[poor][tag]:,} in {SPLITS[poor]}, where about "
                    f"{expected[tag]:,.0f} would match; was it changed in one split only?",
                    pattern=f"{layer.upper()} {tag} across splits",
                    probability=1.0 if drift[tag] >= _SURE_DRIFT else _UNSURE,
                    content=f"{SPLITS[rich]} {SPLITS[poor]}",
                    identity=f"{layer} {tag}",
                )


def _uses(treebank: Treebank, layer: str, rows: Ints, split: Ints) -> pd.DataFrame:
    """By tag and split, the `count` and the `first` row. Each feature is a tag."""
    words = pd.DataFrame({"code": treebank.numbers(layer)[rows], "split": split, "row": rows})
    uses = words.groupby(["code", "split"])["row"].agg(["count", "first"]).reset_index()
    tags = treebank.words[layer].cat.categories[uses["code"]]
    uses["tag"] = [LAYERS[layer].labels(tag) for tag in tags]
    return uses.explode("tag").groupby(["tag", "split"]).agg({"count": "sum", "first": "min"})


def _splits(treebank: Treebank) -> Ints:
    """Per sentence, its place in `SPLITS` by its file's name, or -1."""
    named = {file: _SPLIT.findall(file.lower()) for file in treebank.source.files}
    by_file = {file: SPLITS.index(names[-1]) if names else -1 for file, names in named.items()}
    if len(set(by_file.values()) - {-1}) < 2:
        raise NotApplicable("the files are not split into train, dev and test")
    return np.asarray(treebank.sentences["file"].map(by_file), np.int64)

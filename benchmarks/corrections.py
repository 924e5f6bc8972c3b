"""The treebanks with later corrections, joined to the product's view of their words."""

from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.corpus.feats import feats_text, feature_values
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.corpus.treebank import Treebank

SHARED = Path(__file__).resolve().parents[2] / "shared"
CORRECTIONS = SHARED / "data" / "corrections"
JUDGED_LAYERS = ("upos", "feats", "lemma", "head", "deprel")
IGNORED, KEPT, CORRECTED = -1, 0, 1


def folders() -> list[Path]:
    return sorted(filter(Path.is_dir, CORRECTIONS.iterdir()))


def read_labels(treebank: Treebank, folder: Path) -> pd.DataFrame:
    """The rows of a folder's `labels.tsv`, each with its `row` in the treebank."""
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", keep_default_na=False, low_memory=False)
    places = pd.MultiIndex.from_frame(treebank.words[["file", "line"]])
    labels["row"] = places.get_indexer(pd.MultiIndex.from_frame(labels[["file", "line"]]))
    return labels[labels["row"] >= 0]


def outcomes(treebank: Treebank, folder: Path) -> pd.DataFrame:
    """Per word and judged layer: `CORRECTED`, `KEPT` or `IGNORED`."""
    labels = read_labels(treebank, folder)
    table = {}
    for layer in JUDGED_LAYERS:
        listed = labels[labels["layer"].isin([layer, "*"])]
        table[layer] = np.where(treebank.annotated(layer), KEPT, IGNORED).astype(np.int8)
        table[layer][listed["row"]] = np.where(listed["label"] == "corrected", CORRECTED, IGNORED)
    return pd.DataFrame(table)


def novelty(treebank: Treebank, folder: Path) -> pd.DataFrame:
    """Per word and judged layer: 1, or less for a correction that was made many times over."""
    labels = read_labels(treebank, folder)
    table = pd.DataFrame(1.0, treebank.words.index, JUDGED_LAYERS)
    for layer, made in labels[labels["label"] == "corrected"].groupby("layer"):
        rows, later = made["row"].to_numpy(), made["later"].to_numpy()
        word, value = (
            pd.Series(treebank.texts("form", rows)).str.lower(),
            treebank.texts(layer, rows),
        )
        if layer == "head":
            heads, value = treebank.governors[rows], treebank.texts("deprel", rows)
            word, later = word + treebank.texts("form", heads), treebank.texts("upos", heads)
        same_word, same_change = (
            word.groupby([value, by]).transform("size") for by in (word, later)
        )
        table.loc[rows, layer] = (same_word * same_change).to_numpy() ** -0.3
    return table


def write_corrected(treebank: Treebank, folder: Path, target: Path, left: int = 0) -> Path:
    """A copy with the corrections made, except in one sentence in `left`. It adds no features."""
    labels = read_labels(treebank, folder)
    labels = labels[labels["label"] == "corrected"]
    if left:
        labels = labels[treebank.numbers("sentence")[labels["row"]] % left > 0]
    target.mkdir(exist_ok=True)
    for file in treebank.source.files:
        lines = (folder / file).read_text(encoding="utf-8").split("\n")
        for made in labels[labels["file"] == file].itertuples():
            cells, column, later = (
                lines[made.line - 1].split("\t"),
                COLUMNS.index(made.layer),
                made.later,
            )
            if made.layer == "feats":
                old, new = feature_values(cells[column]), feature_values(later)
                later = feats_text({name: new.get(name, value) for name, value in old.items()})
            cells[column] = later
            lines[made.line - 1] = "\t".join(cells)
        (target / file).write_text("\n".join(lines), encoding="utf-8")
    return target

"""What users add to the taggers: a morphological dictionary, and their own taggers' output."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.layers import BLANK, TAG_LAYERS, UNIVERSAL_TAGS
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.text import read_text
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.features.column import Texts
from treebank_qa.features.indexed_corpus import IndexedCorpus


def dictionary(corpus: IndexedCorpus) -> pd.DataFrame:
    """The entries for the corpus's words: `word`, and a column per layer that the file has."""
    if (path := corpus.inputs.dictionary) is None:
        return pd.DataFrame()
    text = read_text(path)
    # A quotation mark is a word like any other, unless the header shows that cells are quoted.
    quoted = text.lstrip().startswith('"')
    rows = csv.reader(
        io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    )
    filled = ([cell.strip() for cell in row] for row in rows if any(map(str.strip, row)))
    wanted = set(corpus.spelling.lower.labels)
    entries = []
    try:
        header = [name.lower() for name in next(filled, [])]
        layers = [layer for layer in TAG_LAYERS if layer in header]
        if "form" not in header or not layers:
            raise csv.Error("the header needs `form` and one of upos, xpos, feats, between tabs")
        places = [header.index(name) for name in ("form", *layers)]
        for cells in filled:
            if len(cells) <= max(places) or any(cells[len(header) :]):
                raise csv.Error(f"{len(cells)} tab-separated columns instead of {len(header)}")
            if cells[places[0]].lower() in wanted:
                entries.append([rows.line_num, *(cells[place] for place in places)])
    except csv.Error as error:
        raise InputError(f"{path}:{max(rows.line_num, 1)}: {error}") from error
    table = pd.DataFrame(entries, columns=["line", "form", *layers], dtype=object)
    for layer in filter(corpus.annotates, layers if corpus is corpus.training else ()):
        _require_same_tagset(path, table[table[layer] != ""], layer, corpus)
    table = table.drop(columns="line").drop_duplicates()
    # An entry in lower case also serves the capitalised word.
    spellings = [
        pd.DataFrame({"word": corpus.order.words, "form": pd.Series(column.texts(), dtype=object)})
        for column in (corpus.form, corpus.spelling.lower)
    ]
    return pd.concat(spellings).drop_duplicates().merge(table, on="form")


def _require_same_tagset(
    path: Path, entries: pd.DataFrame, layer: str, corpus: IndexedCorpus
) -> None:
    """A dictionary may know more tags than the treebank, but must spell them alike."""
    tagset = {*corpus.column(layer).labels, BLANK}
    if layer == "upos":
        known = entries[layer].isin(tagset.union(UNIVERSAL_TAGS))
        fits = bool(known.all())
    else:
        known = entries[layer].isin(tagset).groupby(entries["form"]).transform("any")
        fits = 2 * known.sum() >= len(known)
    if not fits:
        line, tag = entries.loc[~known, ["line", layer]].iloc[0]
        cause = f"the treebank has no {layer.upper()} {tag}; spell the tags as it does"
        raise InputError(f"{path}:{line}: {cause}")


def votes(corpus: IndexedCorpus) -> dict[str, dict[str, Texts]]:
    """By layer and tagger, each word's tag; None where that tagger has none."""
    found: dict[str, dict[str, Texts]] = {layer: {} for layer in TAG_LAYERS}
    for name, output in corpus.training.once(_outputs).items():
        texts = output.digests["text"].drop_duplicates()
        match = pd.Index(texts).get_indexer(pd.Index(corpus.sentences.folds.group))
        rows = np.where(
            match >= 0, output.starts[texts.index[match]] + corpus.order.position - 1, 0
        )
        for layer in TAG_LAYERS:
            if not output.blank(layer).all():
                voted = (match >= 0) & output.annotated(layer)[rows]
                found[layer][f"own: {name}"] = np.where(
                    voted, output.texts(layer, rows), np.array(None)
                )
    return found


def _outputs(corpus: IndexedCorpus) -> dict[str, Treebank]:
    outputs, names = {}, [path.name for path in corpus.inputs.votes]
    for path in corpus.inputs.votes:
        output = read_treebank(find_source(path))
        folder = output.source.folder
        for damage in output.damage:
            if damage.hides_words:
                raise InputError(f"{folder / damage.file}:{damage.line}: {damage.cause}")
        if not output.digests["text"].isin(corpus.sentences.treebanks[0].digests["text"]).any():
            raise InputError(
                f"{folder / output.source.files[0]}: no sentence has the same words as one of the "
                "treebank's; run the tagger on the treebank's own tokenisation"
            )
        outputs[path.name if names.count(path.name) == 1 else path.as_posix()] = output
    return outputs

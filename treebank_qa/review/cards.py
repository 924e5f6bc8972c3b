"""What a page of trees shows about each word, and the verdicts that come back from it."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.errors import InputError
from treebank_qa.reporting.html_sentences import columns, sentence_data
from treebank_qa.review.catalogue import Catalogue
from treebank_qa.state.verdicts import Draw, Verdict, Verdicts, disputed_layers
from treebank_qa.state.words import sentence_digests, words_at

_SHOWN = ["row", "key", "check", "layer", "value", "suggestion", "probability", "message"]
_OFFERED = ("upos", "xpos", "deprel")


def page_data(
    catalogue: Catalogue, trees: pd.DataFrame, verdicts: Verdicts, draw: Draw | None
) -> dict[str, Any]:
    treebank, rows = catalogue.treebank, trees["row"].to_numpy(int)
    words = words_at(treebank, rows)
    judged_places = {word[:2] for word in verdicts}
    cards = trees[["row", "other", "layer", "label", "flagged"]].assign(
        copies=[len(own) for own in catalogue.copies(rows)],
        stale=[word not in verdicts and word[:2] in judged_places for word in words],
    )
    states = sentence_digests(treebank, "annotation", rows)
    standing = [
        opinion_data(verdicts.get(word, {}), draw, state)
        for word, state in zip(words, states, strict=True)
    ]
    return {
        "cards": columns(cards) | {"standing": standing},
        "findings": columns(catalogue.findings_on(rows)[_SHOWN]),
        "tagsets": {layer: treebank.words[layer].cat.categories.tolist() for layer in _OFFERED},
        **sentence_data(treebank, rows),
    }


def opinion_data(opinions: Mapping[str, Verdict], draw: Draw | None, state: str) -> dict[str, Any]:
    listed = [
        {
            "reviewer": reviewer,
            "correct": verdict.correct,
            "wrong": verdict.wrong,
            "note": verdict.note,
            "counted": draw in verdict.draws,
            "outdated": state not in verdict.states,
        }
        for reviewer, verdict in opinions.items()
    ]
    return {"opinions": listed, "disputed": disputed_layers(opinions)}


def posted_verdicts(
    catalogue: Catalogue,
    posted: Sequence[Mapping[str, Any]],
    standing: Verdicts,
    reviewer: str,
    draw: Draw | None,
) -> list[Verdict]:
    treebank = catalogue.treebank
    if not all(
        type(item["row"]) is int and 0 <= item["row"] < len(treebank.words) for item in posted
    ):
        raise InputError("no such word")
    rows = np.array([item["row"] for item in posted], int)
    lengths = treebank.sentences["length"].to_numpy()[treebank.numbers("sentence")[rows]]
    about = (treebank.texts(column, rows) for column in ("form", "file", "line"))
    verdicts = []
    for item, word, copies, length, form, file, line in zip(
        posted, words_at(treebank, rows), catalogue.copies(rows), lengths, *about, strict=True
    ):
        former = standing.get(word, {}).get(reviewer)
        draws = [other for other in (former.draws if former else ()) if other != draw]
        states = sentence_digests(treebank, "annotation", copies)
        verdict = Verdict(
            word,
            form,
            f"{file}:{line}",
            tuple(sorted(set(states))),
            tuple(item["correct"]),
            {layer: _tidied(layer, value) for layer, value in item["wrong"].items()},
            item["note"].strip(),
            (*draws, draw) if draw and item["counted"] else tuple(draws),
        )
        if int(verdict.wrong.get("head") or 0) > length:
            raise InputError(f"the sentence has only {length} words")
        verdicts.append(verdict)
    return verdicts


def _tidied(layer: str, typed: str | None) -> str | None:
    value = unicodedata.normalize("NFC", typed or "").strip()
    return (LAYERS[layer].written(value) if value and layer in LAYERS else value) or None

"""The library: the results of a run as pandas tables."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import damage_findings, pool, word_findings
from treebank_qa.progress import Progress, unwatched
from treebank_qa.state.inputs import Inputs
from treebank_qa.state.settings import load_settings

Given = str | PathLike[str] | Treebank

_PLACE = ["file", "line", "sent_id", "word", "form", "layer", "value"]


def read(path: str | PathLike[str]) -> Treebank:
    """The treebank in a file or folder, less the files that its settings exclude."""
    source = find_source(Path(path))
    return read_treebank(load_settings(source).narrow(source))


def score(
    treebank: Given, encoder: str | None = None, progress: Progress = unwatched
) -> pd.DataFrame:
    """A row per word and layer. `score` is the chance that the value needs correcting.

    With `encoder`, the name or folder of a pretrained model, it is the thorough mode's.
    """
    treebank, inputs = _prepared(treebank, encoder)
    from treebank_qa.scoring.ranking import probabilities  # Loads numba.

    tables = []
    for layer, chances in probabilities(treebank, inputs, progress).items():
        rows = np.flatnonzero(chances.notna())
        table = word_findings(treebank, "", str(layer), rows)[_PLACE]
        tables.append(table.assign(score=chances.to_numpy()[rows]))
    return pd.concat(tables or [pd.DataFrame(columns=[*_PLACE, "score"])], ignore_index=True)


def findings(
    treebank: Given, encoder: str | None = None, progress: Progress = unwatched
) -> pd.DataFrame:
    """The findings of `format` and the built-in statistical checks, likeliest errors first."""
    treebank, inputs = _prepared(treebank, encoder)
    from treebank_qa.scoring.ranking import analyse  # Loads numba.

    analysis = analyse(treebank, inputs, progress=progress)
    found = pool([damage_findings(treebank), *analysis.found.values()])
    return found[["check", *_PLACE, "suggestion", "probability", "pattern", "message", "query"]]


def _prepared(given: Given, encoder: str | None) -> tuple[Treebank, Inputs]:
    treebank = given if isinstance(given, Treebank) else read(given)
    return treebank, replace(load_settings(treebank.source).inputs, encoder=encoder)

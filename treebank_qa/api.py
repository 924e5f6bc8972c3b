"""The library: the results of a run as pandas tables."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from treebank_qa.corpus.discovery import find_source
from treebank_qa.corpus.reader import read_string, read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.engine.options import Options
from treebank_qa.engine.plan import make_plan
from treebank_qa.features.inputs import Inputs
from treebank_qa.finding.table import damage_findings, pool, word_findings
from treebank_qa.progress import Progress, unwatched
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.settings import load_settings

if TYPE_CHECKING:
    from treebank_qa.engine.outcome import Outcome
    from treebank_qa.scoring.ranking import Ranking

Given = str | PathLike[str] | Treebank

_PLACE = ["file", "line", "sent_id", "word", "form", "layer", "value"]


def read(path: str | PathLike[str]) -> Treebank:
    """The treebank in a file or folder, less the files that its settings exclude."""
    source = find_source(Path(path))
    return read_treebank(load_settings(source).narrow(source))


def score(
    treebank: Given, encoder: str | None = None, progress: Progress = unwatched
) -> pd.DataFrame:
    """A row per word and layer. `score` is the probability that the value needs correcting.

    With `encoder`, the name or folder of a pretrained model, it is the thorough mode's.
    """
    treebank, inputs = _prepared(treebank, encoder)
    from treebank_qa.scoring.ranking import probabilities  # Loads numba.

    return _score_table(treebank, probabilities(treebank, inputs, progress))


def findings(
    treebank: Given, encoder: str | None = None, progress: Progress = unwatched
) -> pd.DataFrame:
    """The findings of `format` and the built-in statistical checks, likeliest errors first."""
    treebank, inputs = _prepared(treebank, encoder)
    from treebank_qa.scoring.ranking import analyse  # Loads numba.

    return _finding_table(treebank, analyse(treebank, inputs, progress=progress))


def check(
    path: str | PathLike[str],
    since: str | PathLike[str] | None = None,
    *,
    accept: bool = False,
    rules_only: bool = False,
    own_checks: bool = False,
) -> "Outcome":
    """The checks and the gate on one treebank, as pytest runs them, but with no reports."""
    from treebank_qa.engine.checking import checked

    find_source(Path(path))  # It refuses a release.
    reference = None if since is None else fspath(since)
    options = Options([fspath(path)], since=reference, accept=accept, own_checks=own_checks)
    plan = make_plan(options, Path.cwd())
    target = replace(plan.targets[0], trusted=own_checks)
    only = (lambda check: not check.statistical) if rules_only else None
    with checked(plan, target, only) as (run, outcome, _):
        if accept and outcome.passed:
            run.accept(outcome)
    return outcome


class FittedModels:
    """What `fit` gives. It answers about a treebank, a CoNLL-U `text`, or else the fitted one."""

    def __init__(self, treebank: Treebank, ranking: "Ranking") -> None:
        self._treebank, self._ranking = treebank, ranking

    def score(self, treebank: Given | None = None, *, text: str | None = None) -> pd.DataFrame:
        asked, analysis = self._analysed(treebank, text)
        return _score_table(asked, analysis.probabilities)

    def findings(self, treebank: Given | None = None, *, text: str | None = None) -> pd.DataFrame:
        return _finding_table(*self._analysed(treebank, text))

    def _analysed(self, given: Given | None, text: str | None) -> tuple[Treebank, Analysis]:
        if given is not None and text is not None:
            raise TypeError("give a treebank or a text, not both")
        if given is None and text is None:
            return self._treebank, self._ranking.analysis
        treebank = read_string(text or "") if given is None else _treebank(given)
        return treebank, self._ranking.predict(treebank)


def fit(
    treebank: Given,
    others: Iterable[Given] = (),
    encoder: str | None = None,
    progress: Progress = unwatched,
) -> FittedModels:
    """Trains the models once. They also learn from `others`, which are not reported on."""
    treebank, inputs = _prepared(treebank, encoder)
    listed = [others] if isinstance(others, str | PathLike | Treebank) else others
    from treebank_qa.scoring.ranking import Ranking  # Loads numba.

    return FittedModels(
        treebank, Ranking(inputs).fit(treebank, list(map(_treebank, listed)), progress)
    )


def _treebank(given: Given) -> Treebank:
    return given if isinstance(given, Treebank) else read(given)


def _prepared(given: Given, encoder: str | None) -> tuple[Treebank, Inputs]:
    treebank = _treebank(given)
    return treebank, replace(load_settings(treebank.source).inputs, encoder=encoder)


def _score_table(treebank: Treebank, probabilities: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for layer, column in probabilities.items():
        rows = np.flatnonzero(column.notna())
        table = word_findings(treebank, "", str(layer), rows)[_PLACE]
        tables.append(table.assign(score=column.to_numpy()[rows]))
    return pd.concat(tables or [pd.DataFrame(columns=[*_PLACE, "score"])], ignore_index=True)


def _finding_table(treebank: Treebank, analysis: Analysis) -> pd.DataFrame:
    found = pool([damage_findings(treebank), *analysis.found.values()])
    return found[["check", *_PLACE, "suggestion", "probability", "pattern", "message", "query"]]

"""Run every detector on a treebank, and rank what they find."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.detectors.registry import DETECTORS
from treebank_qa.detectors.taggers import TaggerDoubt
from treebank_qa.errors import NotApplicable
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.word_vectors import add_vectors
from treebank_qa.finding.result import Doubt
from treebank_qa.finding.table import pool
from treebank_qa.hashing import Floats
from treebank_qa.progress import Progress, unwatched
from treebank_qa.scoring.analysis import NO_EDITS, PARTS, Analysis
from treebank_qa.scoring.edits import Edits
from treebank_qa.scoring.explaining import check_findings, explained_findings
from treebank_qa.scoring.ranker import (
    calibrated_chances,
    gather,
    shipped_weights,
    with_unjudged,
)
from treebank_qa.scoring.rates import model_rates
from treebank_qa.state.inputs import Inputs

SUSPECT = 0.1
"""A cell this likely to be wrong is reported even if no single detector objects to it."""
_MOST_THREADS = 4

Chances = dict[str, Floats]


def detect(
    study: Study, progress: Progress = unwatched, worded: bool = True
) -> tuple[dict[str, list[Doubt]], dict[str, str]]:
    """Each check's doubts, and the reasons of the checks that do not apply."""
    if study.inputs.encoder:
        add_vectors(study, study.inputs.encoder, progress)

    def run(check: str) -> list[Doubt]:
        return [
            doubt.settled() if worded else doubt.unworded() for doubt in DETECTORS[check](study)
        ]

    doubts, skipped = {}, {}
    threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        running = {threads.submit(run, check): check for check in DETECTORS}
        for done, future in enumerate(as_completed(running), 1):
            try:
                doubts[running[future]] = future.result()
            except NotApplicable as reason:
                skipped[running[future]] = str(reason)
            progress("learning from the treebank", done, len(running) + 1)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return {check: doubts[check] for check in DETECTORS if check in doubts}, skipped


def probabilities(
    treebank: Treebank, inputs: Inputs, progress: Progress = unwatched
) -> pd.DataFrame:
    """Those of `analyse` alone, without the time that wording its findings takes."""
    study = Study(treebank, inputs)
    by_check, _ = detect(study, progress, worded=False)
    _, chances = _weigh(study, by_check)
    return _by_word(study, chances)


def _weigh(study: Study, by_check: Mapping[str, list[Doubt]]) -> tuple[Chances, Chances]:
    """The chances of errors of the kinds that the corrections judge, and of any kind."""
    weights = shipped_weights(study)
    calibrated, chances = {}, {}
    for layer, dossier in gather(study, chain.from_iterable(by_check.values())).items():
        calibrated[layer] = calibrated_chances(layer, dossier, weights)
        chances[layer] = with_unjudged(layer, calibrated[layer], dossier, weights)
    return calibrated, chances


def _by_word(study: Study, columns: Mapping[str, Any]) -> pd.DataFrame:
    """From the order of the study to that of the files."""
    words = study.treebank.words
    rows = np.argsort(study.origin)[: len(words)]
    return pd.DataFrame({layer: column[rows] for layer, column in columns.items()}, words.index)


def analyse(
    treebank: Treebank,
    inputs: Inputs,
    before: Treebank | None = None,
    progress: Progress = unwatched,
) -> Analysis:
    """With `before`, an earlier state, the check `edits` judges the edited sentences."""
    study = Study(treebank, inputs, before)
    by_check, skipped = detect(study, progress)
    doubts = [doubt for listed in by_check.values() for doubt in listed]
    calibrated, chances = _weigh(study, by_check)
    suspect = {layer: chance >= SUSPECT for layer, chance in calibrated.items()}
    found = {
        check: check_findings(study, check, listed, chances, suspect)
        for check, listed in by_check.items()
    }
    changed = NO_EDITS
    if before is None:
        skipped["edits"] = "there is no earlier state to compare with"
    else:
        main = {d.layer: d for d in doubts if d.fit is not None and d.layer in chances}
        edits = Edits(study, main, chances)
        changed = edits.table
        found["edits"] = pool(
            [
                explained_findings(
                    study, "edits", layer, words, explained, chances[layer], former=former
                )
                for layer, words, explained, former in edits.harmful()
            ]
        )
    taggers = {doubt.layer: doubt for doubt in doubts if isinstance(doubt, TaggerDoubt)}
    parts = {
        layer: pd.Categorical.from_codes(
            np.where(study.has[layer], doubt.parts, -1), pd.Index(PARTS)
        )
        for layer, doubt in taggers.items()
    }
    rates = model_rates(calibrated, study)
    notes: tuple[str, ...] = ()
    if inputs.encoder and study.vectors is None:
        notes = ("The encoder knows too little of this language, so the default ranking is used.",)
    return Analysis(
        probabilities=_by_word(study, chances),
        parts=_by_word(study, parts),
        found=found,
        skipped=skipped,
        overall=rates.pop("any"),
        rates=rates,
        tagging={layer: doubt.tagging for layer, doubt in taggers.items()},
        edits=changed,
        notes=notes,
    )

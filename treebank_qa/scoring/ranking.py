"""The whole ranking: from a treebank to its `Analysis`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.detectors.taggers import TaggerResult
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.inputs import Inputs
from treebank_qa.finding.table import pool
from treebank_qa.finding.tagging import PARTS
from treebank_qa.memory import release_memory
from treebank_qa.progress import Progress, unwatched
from treebank_qa.scoring.analysis import NO_EDITS, Analysis
from treebank_qa.scoring.detecting import Detectors
from treebank_qa.scoring.edits import earlier_versions, judge_edits
from treebank_qa.scoring.explaining import check_findings
from treebank_qa.scoring.ranker import Scored, scored, shipped_weights
from treebank_qa.scoring.rates import model_rates

_USELESS_ENCODER = "The encoder knows too little of this language, so the default ranking is used."


class Ranking:
    """It keeps its models, to score other sentences. `analyse` takes less memory."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    def fit(
        self, treebank: Treebank, others: Sequence[Treebank] = (), progress: Progress = unwatched
    ) -> Self:
        """The models also learn from `others`, which are not reported on."""
        self._corpus = IndexedCorpus.of([treebank, *others], self._inputs)
        self._detectors = Detectors(keep=True)
        self.analysis = _analysis(scored(*self._detectors.run([self._corpus], progress)))
        return self

    def predict(self, treebank: Treebank) -> Analysis:
        """No sentence is judged by a training sentence with the same words."""
        return _analysis(scored(*self._detectors.run([self._corpus.with_new(treebank)])))


def probabilities(
    treebank: Treebank, inputs: Inputs, progress: Progress = unwatched
) -> pd.DataFrame:
    """Those of `analyse` alone, without the time that wording its findings takes."""
    corpus = IndexedCorpus.of([treebank], inputs)
    errors = scored(*Detectors(worded=False).run([corpus], progress)).errors
    return _by_row(corpus, {layer: found.overall for layer, found in errors.items()})


def analyse(
    treebank: Treebank,
    inputs: Inputs,
    before: Treebank | None = None,
    progress: Progress = unwatched,
) -> Analysis:
    """With `before`, an earlier state, the check `edits` judges the edited sentences."""
    analysis = _detect_and_rank(IndexedCorpus.of([treebank], inputs), before, progress)
    release_memory()  # The corpus and the detectors' results are gone by now.
    return analysis


def _detect_and_rank(
    corpus: IndexedCorpus, before: Treebank | None, progress: Progress
) -> Analysis:
    earlier = before and earlier_versions(corpus, before)
    present, *former = map(
        scored, Detectors().run([corpus, earlier] if earlier else [corpus], progress)
    )
    analysis = _analysis(present)
    if before is not None:
        edits, found = judge_edits(present, *former) if former else (NO_EDITS, pool([]))
        analysis = replace(
            analysis,
            edits=edits,
            found={**analysis.found, "edits": found},
            skipped=present.detection.skipped,
        )
    corpus.forget()
    return analysis


def _analysis(ranked: Scored) -> Analysis:
    detection, errors = ranked
    corpus, results = detection.corpus, detection.results
    taggers = {
        r.layer: r for r in chain.from_iterable(results.values()) if isinstance(r, TaggerResult)
    }
    parts = {
        layer: pd.Categorical.from_codes(
            np.where(corpus.has[layer], result.parts, -1), pd.Index(PARTS)
        )
        for layer, result in taggers.items()
    }
    groups = {
        check: r.groups for check, listed in results.items() for r in listed if r.groups is not None
    }
    calibrated = {layer: found.calibrated for layer, found in errors.items()}
    rates = model_rates(corpus, calibrated, shipped_weights(detection.informed))
    return Analysis(
        probabilities=_by_row(corpus, {layer: found.overall for layer, found in errors.items()}),
        parts=_by_row(corpus, parts),
        found={
            check: check_findings(corpus, check, listed, errors)
            for check, listed in results.items()
        },
        skipped=detection.skipped | {"edits": "there is no earlier state to compare with"},
        overall=rates.pop("any"),
        rates=rates,
        tagging={layer: result.tagging for layer, result in taggers.items()},
        edits=NO_EDITS,
        nuclei={check: keys[corpus.sentences.of_rows] for check, keys in groups.items()},
        notes=(_USELESS_ENCODER,) if corpus.inputs.encoder and not detection.informed else (),
    )


def _by_row(corpus: IndexedCorpus, columns: Mapping[str, Any]) -> pd.DataFrame:
    words, index = corpus.sentences.of_rows, corpus.sentences.treebanks[0].words.index
    return pd.DataFrame({layer: column[words] for layer, column in columns.items()}, index)

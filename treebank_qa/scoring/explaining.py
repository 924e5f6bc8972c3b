"""From the detectors' results to the table of findings."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.table import pool, word_findings
from treebank_qa.hashing import Ints
from treebank_qa.scoring.ranker import ErrorProbabilities
from treebank_qa.scoring.rates import is_calibrated

_WORTH_REPORTING = 0.1
"""A value this likely to be wrong is reported even if no single detector objects to it."""


def check_findings(
    corpus: IndexedCorpus,
    check: str,
    results: list[DetectorResult],
    errors: Mapping[str, ErrorProbabilities],
) -> pd.DataFrame:
    """A check has one finding on a word and layer: that of its first result about it."""
    tables = []
    unreported = {layer: corpus.sentences.reported & corpus.has[layer] for layer in errors}
    for result in results:
        layer, flagged = result.layer, result.flagged
        if layer not in errors:
            continue
        if result.probability is not None:
            flagged = flagged | (errors[layer].calibrated >= _WORTH_REPORTING) & ~np.isnan(
                result.probability
            )
        if len(words := np.flatnonzero(flagged & unreported[layer])):
            unreported[layer][words] = False
            found = explained_findings(
                corpus, check, layer, words, list(map(result.explain, words.tolist()))
            )
            found["probability"] = errors[layer].overall[words]
            found["calibrated"] = is_calibrated(corpus, layer)[words] & (
                result.uncalibrated is None
            )
            tables.append(found)
    return pool(tables)


def explained_findings(
    corpus: IndexedCorpus, check: str, layer: str, words: Ints, explanations: Sequence[Explanation]
) -> pd.DataFrame:
    own, training = corpus.sentences, corpus.training.sentences
    columns: dict[str, object] = dict(
        zip(Explanation._fields, zip(*explanations, strict=True), strict=True)
    )
    homes = np.array(
        [
            None if corpus is corpus.training else training.treebanks[0],
            *training.treebanks[1:],
            None,
        ]
    )
    example = np.array(columns["example"])
    columns["elsewhere"] = homes[np.where(example >= 0, training.source[example], -1)]
    for name, sentences in (("other", own), ("example", training), ("example_other", training)):
        numbers = np.array(columns[name])
        columns[name] = np.where(numbers >= 0, sentences.rows[numbers], -1)
    return word_findings(own.treebanks[0], check, layer, own.rows[words], **columns)

"""From a detector's doubts to the table of findings."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import Doubt, Explanation
from treebank_qa.finding.table import pool, word_findings
from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.scoring.rates import is_judged


def check_findings(
    study: Study,
    check: str,
    doubts: list[Doubt],
    chances: Mapping[str, Floats],
    suspect: Mapping[str, Mask],
) -> pd.DataFrame:
    """A check has one finding on a cell: that of its first doubt about it."""
    tables = []
    unreported = {layer: study.present & study.has[layer] for layer in chances}
    for doubt in doubts:
        layer, flagged = doubt.layer, doubt.flagged
        if layer not in chances:
            continue
        if doubt.fit is not None:
            flagged = flagged | (suspect[layer] & ~np.isnan(doubt.fit))
        if len(words := np.flatnonzero(flagged & unreported[layer])):
            unreported[layer][words] = False
            judged = is_judged(study, layer)[words] & (doubt.unjudged is None)
            explained = doubt.explain(words)
            tables.append(
                explained_findings(
                    study, check, layer, words, explained, chances[layer], calibrated=judged
                )
            )
    return pool(tables)


def explained_findings(
    study: Study,
    check: str,
    layer: str,
    words: Ints,
    explained: Explanation,
    chance: Floats,
    **columns: object,
) -> pd.DataFrame:
    def rows(found: Ints | None) -> Ints | None:
        return None if found is None else np.where(found >= 0, study.origin[found], -1)

    return word_findings(
        study.treebank,
        check,
        layer,
        study.origin[words],
        probability=chance[words],
        message=explained.message,
        pattern=explained.pattern,
        query=explained.query,
        suggestion=explained.suggestion,
        other=rows(explained.other),
        example=rows(explained.example),
        example_other=rows(explained.example_other),
        **columns,
    )

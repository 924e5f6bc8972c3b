"""Edits that are less plausible than what they replaced. Both are judged by the same models."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.changes import edited_sentences
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.table import pool
from treebank_qa.finding.wording import percent
from treebank_qa.hashing import Floats
from treebank_qa.models.evidence import LEAST_PROBABILITY
from treebank_qa.scoring.analysis import NO_EDITS
from treebank_qa.scoring.explaining import explained_findings
from treebank_qa.scoring.ranker import Scored

_ERROR_WEIGHT = 3


def earlier_versions(corpus: IndexedCorpus, before: Treebank) -> IndexedCorpus | None:
    """Of the sentences that have the same words and another annotation, if there are any."""
    former = edited_sentences(before.digests, corpus.sentences.treebanks[0].digests)
    edited, replacing = np.flatnonzero(former >= 0), np.full(len(before.sentences), -1)
    replacing[former[edited]] = edited
    return corpus.with_new(before, replacing) if len(edited) else None


def judge_edits(present: Scored, earlier: Scored) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of `Analysis.edits`, and a finding on each value that an edit harmed."""
    corpus, before = present.detection.corpus, earlier.detection.corpus
    former_words = np.flatnonzero(before.sentences.reported)
    words = before.sentences.place[former_words].astype(int)
    tables, findings = [NO_EDITS], []
    for layer, result in present.detection.main.items():
        changed = corpus.cells(layer, words) != before.cells(layer, former_words)
        changed &= corpus.has[layer][words] & before.has[layer][former_words]
        now, then = words[changed], former_words[changed]
        new, old = present.errors[layer].overall[now], earlier.errors[layer].overall[then]
        fitted_better = (
            _log_probability(earlier, layer)[then] - _log_probability(present, layer)[now]
        )
        # That the old value fitted better counts only as far as either may be an error.
        harm = _ERROR_WEIGHT * (new - old) + np.maximum(new, old) * fitted_better
        rows = corpus.sentences.rows[now].astype(int)
        tables.append(
            pd.DataFrame({"layer": layer, "harm": harm, "former_probability": old, "row": rows})
        )
        if not len(harmed := np.flatnonzero(harm > 0)):
            continue
        was, values, explanations = before.cells(layer, then), corpus.cells(layer, now), []
        for edit in harmed.tolist():
            why = result.explain(now.item(edit))
            message = (
                f"{layer.upper()} of “{corpus.spelling.text[now[edit]]}” changed from "
                f"{was[edit]} to {values[edit]}, and the chance of an error from "
                f"{percent(old[edit])} to {percent(new[edit])}: {why.message}"
            )
            explanations.append(why._replace(message=message, suggestion=str(was[edit])))
        found = explained_findings(corpus, "edits", layer, now[harmed], explanations)
        findings.append(found.assign(probability=new[harmed], former=found["suggestion"]))
    return pd.concat(tables, ignore_index=True), pool(findings)


def _log_probability(scored: Scored, layer: str) -> Floats:
    probability = scored.detection.main[layer].probability
    assert probability is not None
    return np.asarray(np.log(np.nan_to_num(probability, nan=1) + LEAST_PROBABILITY))

"""Arcs that automatically parsed text usually labels another way (de Marneffe et al. 2017)."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from treebank_qa.cluster import Workers
from treebank_qa.corpus.layers import ARC_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.features.nuclei import label_name, pair_name, pair_request
from treebank_qa.finding.table import pool, word_findings
from treebank_qa.finding.wording import times
from treebank_qa.hashing import Mask, combined_hash, hash_texts
from treebank_qa.parsebank.counts import ParsebankCounts, count_parsebank, own_arcs, total
from treebank_qa.parsebank.saved import is_saved, load_counts
from treebank_qa.progress import Progress
from treebank_qa.scoring.analysis import Analysis

_LABEL = ["group", "deprel", "head_left"]
_FAULTS_NAMED = 5


class Parsebank:
    """Parsed text and saved counts, as evidence about one treebank."""

    def __init__(
        self, treebank: Treebank, paths: Sequence[Path], workers: Workers, progress: Progress
    ) -> None:
        self._treebank, self._arcs = treebank, own_arcs(treebank)
        self._gaps: list[str] = []
        saved = {path.resolve(): path for path in paths if is_saved(path)}
        parts = [self._load(path) for path in saved.values()]
        if text := [path for path in paths if not is_saved(path)]:
            parts.append(count_parsebank(treebank, text, workers, progress))
        self._counts = total(parts)

    def _load(self, path: Path) -> ParsebankCounts:
        counts, groups = load_counts(path)
        rows = self._arcs["row"][~self._arcs["group"].isin(groups)]
        if len(rows):
            file, line = (self._treebank.words[c].iloc[rows.iloc[0]] for c in ("file", "line"))
            self._gaps.append(
                f"The counts in {path.name} no longer cover the treebank: they lack {len(rows):,} "
                f"of its {len(self._arcs):,} arcs, the first at {file}:{line}. "
                "Save them again with `treebank-qa count`."
            )
        return counts

    def findings(
        self, analysis: Analysis, threshold: int, dependency_context: bool
    ) -> pd.DataFrame:
        """With `dependency_context`, like cases also need their heads to have one relation."""
        arcs, counted = self._arcs, pd.DataFrame(self._counts.rows)
        if dependency_context:
            arcs, counted = (
                table.assign(
                    group=combined_hash(table["group"].to_numpy(), table["above"].to_numpy())
                )
                for table in (arcs, counted)
            )
        counted = counted.groupby(_LABEL, as_index=False)[["count"]].sum()
        names = sorted(self._counts.relations)
        counted["name"] = counted["deprel"].map(pd.Series(names, hash_texts(names), object))
        counted["total"] = counted.groupby("group")["count"].transform("sum")
        usual = (
            counted[counted["total"] >= threshold]
            .sort_values(["count", "name", "head_left"], ascending=[False, True, True])
            .drop_duplicates("group")
            .merge(arcs.drop_duplicates(_LABEL)[[*_LABEL, "row"]], "left", _LABEL)
        )
        cases = arcs.merge(counted[[*_LABEL, "count"]], "left", _LABEL).merge(
            usual, on="group", suffixes=("", "_usual")
        )
        cases = cases.fillna({"count": 0, "row_usual": -1}).astype({"count": int, "row_usual": int})
        cases = cases[cases["count_usual"] > cases["count"]]
        cases = cases.assign(missed=_unsuspected(analysis)[cases["row"]])
        turned = cases["head_left"] != cases["head_left_usual"]
        tables = [self._table("head", cases[turned]), self._table("deprel", cases[~turned])]
        return pool([analysis.rank(table) for table in tables])

    def _table(self, layer: str, cases: pd.DataFrame) -> pd.DataFrame:
        treebank, rows = self._treebank, cases["row"].to_numpy()
        heads, examples = treebank.governors[rows], cases["row_usual"].to_numpy()
        lemmas = list(zip(*(treebank.texts("lemma", end) for end in (heads, rows)), strict=True))
        arcs = zip(lemmas, treebank.texts("deprel", rows), cases.to_dict("records"), strict=True)
        messages = []
        for (head, dependent), own, case in arcs:
            usual = case["name"]
            if layer == "head":
                usual = label_name(usual, case["head_left_usual"])
            messages.append(
                f"“{dependent}” is {own} of “{head}” here; in this context the parsebank has the "
                f"pair as {usual} in {case['count_usual']:,} of {times(case['total'], 'case')}, "
                f"and as here in {case['count']:,}"
                + "; the treebank alone would have missed this"
                * case["missed"]
            )
        return word_findings(
            treebank,
            "parsebank",
            layer,
            rows,
            message=messages,
            pattern=[pair_name(*pair) for pair in lemmas],
            query=[pair_request({"lemma": head}, {"lemma": own}) for head, own in lemmas],
            suggestion=cases["name"].to_numpy() if layer == "deprel" else None,
            other=heads,
            example=examples,
            example_other=np.where(examples >= 0, treebank.governors[examples], -1),
        )

    def notes(self, findings: pd.DataFrame, analysis: Analysis) -> Iterator[str]:
        missed = _unsuspected(analysis)[findings["row"].to_numpy()].sum()
        yield (
            f"Parsebank: {describe(self._counts)}. It gives {times(len(findings), 'finding')}, "
            f"of which the treebank alone would have missed {missed:,}."
        )
        yield from fault_lines(self._counts)
        yield from self._gaps


def describe(counts: ParsebankCounts) -> str:
    return f"{times(counts.words, 'word')}, {times(counts.damaged, 'damaged sentence')} skipped"


def fault_lines(counts: ParsebankCounts) -> Iterator[str]:
    for file, cause in sorted(counts.faults.items())[:_FAULTS_NAMED]:
        yield f"Parsebank file {file}: {cause}."
    if len(counts.faults) > _FAULTS_NAMED:
        yield f"And {times(len(counts.faults) - _FAULTS_NAMED, 'more faulty parsebank file')}."


def _unsuspected(analysis: Analysis) -> Mask:
    """Per word: no other check objects to its arc."""
    unsuspected = np.ones(len(analysis.probabilities), bool)
    for found in analysis.found.values():
        unsuspected[found["row"][found["layer"].isin(ARC_LAYERS)]] = False
    return unsuspected

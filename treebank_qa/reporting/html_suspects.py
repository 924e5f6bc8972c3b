"""Which suspects a report has room for, and their data."""

from typing import Any

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.suspects import pattern_numbers, weightiest_first
from treebank_qa.finding.table import sentences_of
from treebank_qa.reporting.html_sentences import columns, sentence_data

MOST_SUSPECTS = 1_500
MOST_FINDINGS_OF_A_WORD = 20

# So that no check goes unseen, and no one pattern crowds out the rest.
_NEW_KEPT_FIRST = 500
_KEPT_PER_CHECK = 20
_PREFERRED_PER_PATTERN = 100

_SHOWN = ["check", "status", "reason", "layer", "value", "suggestion", "former", "message"]
_SHOWN += ["calibrated", "row", "other", "example", "example_other"]
_PLACE = ["file", "line", "sent_id"]


class Suspects:
    """A suspect is a word with all its findings, or one finding that is on no word."""

    def __init__(self, treebank: Treebank, findings: pd.DataFrame) -> None:
        self._treebank, self._findings = treebank, findings
        patterns = pattern_numbers(findings)
        status = findings["status"].to_numpy()
        urgency = (status != "new").astype(np.int8) + (status == "excused")
        order = weightiest_first(findings, patterns)
        order = order[urgency[order].argsort(stable=True)]
        rows, is_new = findings["row"].to_numpy()[order], urgency[order] == 0
        # Numbers only: texts are looked up for the few findings that are shown.
        self._ranked = ranked = pd.DataFrame(
            {
                "position": order,
                "suspect": pd.factorize(np.where(rows >= 0, rows, -1 - order))[0],
                "pattern": patterns[order],
                "new": is_new,
                "probability": findings["probability"].to_numpy()[order],
            }
        )
        by_check = ranked.groupby(pd.factorize(findings["check"])[0][order])
        tier = np.select(
            [
                is_new & (ranked["suspect"] < _NEW_KEPT_FIRST),
                by_check.cumcount() < _KEPT_PER_CHECK,
                is_new,
                ranked.groupby("pattern").cumcount() < _PREFERRED_PER_PATTERN,
            ],
            range(4),
            4,
        )
        self._by_priority = pd.unique(ranked["suspect"].to_numpy()[tier.argsort(stable=True)])

    def __len__(self) -> int:
        return len(self._by_priority)

    def page_data(self, room: int) -> tuple[dict[str, Any], dict[str, Any]]:
        """The data of as many suspects as there is room for, and what that leaves out."""
        kept = self._ranked["suspect"].isin(self._by_priority[:room])
        of_kept, omitted = self._ranked[kept], self._ranked[~kept]
        shown = of_kept.groupby("suspect").head(MOST_FINDINGS_OF_A_WORD)
        found = self._findings.iloc[shown["position"].to_numpy()]
        # A counter-example may stand in a sister treebank; this one is number 0.
        homes = [self._treebank, *found["elsewhere"].dropna().unique()]
        home = np.array([homes.index(h) if h in homes else 0 for h in found["elsewhere"]], int)
        rows = [found["example"].to_numpy()[home == number] for number in range(len(homes))]
        # The first word of its sentence gives a finding on no word a tree to show.
        within = np.append(self._treebank.starts, -1)[sentences_of(self._treebank, found)]
        rows[0] = np.concatenate([rows[0], found["row"], within])
        data = {
            "findings": {
                **columns(found[_SHOWN].assign(home=home, within=within)),
                **columns(found[_PLACE].astype(object).mask(found["row"] >= 0, axis=0)),
                **columns(shown[["suspect", "pattern", "probability"]].round(4)),
            },
            "patterns": self._patterns(shown.drop_duplicates("pattern")),
            "homes": [
                {"name": treebank.name, **sentence_data(treebank, own)}
                for treebank, own in zip(homes, rows, strict=True)
            ],
        }
        left_out = {
            "suspects": omitted["suspect"].nunique(),
            "new": omitted.loc[omitted["new"], "suspect"].nunique(),
            "highest": omitted["probability"].max(),
            "findings": len(of_kept) - len(shown),
        }
        return data, left_out

    def _patterns(self, firsts: pd.DataFrame) -> dict[str, list[Any]]:
        members = self._ranked.drop_duplicates(["pattern", "suspect"])
        totals = members.groupby("pattern")["probability"].agg(size="size", errors="sum")
        found = self._findings.iloc[firsts["position"].to_numpy()]
        names = found[["query"]].assign(name=found["pattern"].fillna(found["check"]))
        return columns(names) | columns(totals.loc[firsts["pattern"]].round(2).reset_index())

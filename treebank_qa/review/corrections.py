"""From verdicts to the cells that may safely be changed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from treebank_qa.corpus import structure
from treebank_qa.corpus.layers import STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.state.verdicts import Verdict, Verdicts, disputed_layers
from treebank_qa.state.words import Word, occurrences, sentence_digests, words_at

Cells = dict[str, str]
"""New values by layer."""


@dataclass
class CorrectionPlan:
    treebank: Treebank
    changes: dict[int, Cells] = field(default_factory=dict)
    """By row of `treebank.words`."""
    skipped: list[str] = field(default_factory=list)
    """A place and a reason for each correction that is left out."""

    def skip(self, row: int, reason: str) -> None:
        word = self.treebank.words.iloc[row]
        self.skipped.append(f"{word['file']}:{word['line']}: {word['form']}: {reason}")

    def by_sentence(self) -> dict[int, dict[int, Cells]]:
        grouped: dict[int, dict[int, Cells]] = {}
        sentences = self.treebank.numbers("sentence")
        for row, cells in sorted(self.changes.items()):
            grouped.setdefault(int(sentences[row]), {})[row] = cells
        return grouped


def plan_corrections(
    treebank: Treebank, verdicts: Verdicts, least_reviewers: int
) -> CorrectionPlan:
    """The corrections on which all reviewers of a word agree, where they still apply."""
    condemned = [word for word, by in verdicts.items() if any(v.wrong for v in by.values())]
    plan, source = CorrectionPlan(treebank), treebank.source
    for word, places in occurrences(treebank, condemned).items():
        opinions = verdicts[word]
        cells, reasons = _agreed(opinions, least_reviewers)
        states = {state for verdict in opinions.values() for state in verdict.states}
        rows = [row for row, today in places.items() if today == word]
        digests = sentence_digests(treebank, "annotation", np.array(rows, int))
        judged = [row for row, digest in zip(rows, digests, strict=True) if digest in states]
        if judged:
            plan.changes.update({row: cells for row in judged if cells})
            for reason in reasons:
                plan.skip(judged[0], reason)
        elif cells and not places:
            some = next(iter(opinions.values()))
            # A file shares its folder's verdicts with the files beside it.
            if source.whole_folder or some.place.rpartition(":")[0] in source.files:
                plan.skipped.append(f"{some.place}: {some.form}: the sentence is gone or reworded")
        elif cells and (rows or not any(_has(today, cells) for today in places.values())):
            plan.skip((rows or [*places])[0], "the sentence has changed since; judge it again")
    return _without_broken_trees(plan)


def _has(word: Word, cells: Cells) -> bool:
    return all(word.cell(layer) == value for layer, value in cells.items())


def _agreed(opinions: Mapping[str, Verdict], least_reviewers: int) -> tuple[Cells, list[str]]:
    if len(opinions) < least_reviewers:
        return {}, [f"judged by {len(opinions)} of the {least_reviewers} reviewers asked for"]
    disputed = disputed_layers(opinions)
    cells, reasons = {}, []
    for layer in dict.fromkeys(layer for verdict in opinions.values() for layer in verdict.wrong):
        values = [value for verdict in opinions.values() if (value := verdict.wrong.get(layer))]
        if layer in disputed:
            reasons.append(f"reviewers disagree on {layer} ({', '.join(opinions)})")
        elif values:
            cells[layer] = values[0]
        else:
            notes = "".join(f" ({verdict.note})" for verdict in opinions.values() if verdict.note)
            reasons.append(f"judged wrong in {layer}, with no right value given{notes}")
    return cells, reasons


def _without_broken_trees(plan: CorrectionPlan) -> CorrectionPlan:
    """A sentence's other corrections wait too: writing them would make the rest stale."""
    causes = dict(reversed([*_tree_faults(plan)]))
    for sentence, changes in plan.by_sentence().items():
        for row in changes if sentence in causes else ():
            del plan.changes[row]
            plan.skip(row, f"the sentence's corrections would break its tree: {causes[sentence]}")
    return plan


def _tree_faults(plan: CorrectionPlan) -> Iterator[tuple[int, str]]:
    """By sentence, the most basic faults first."""
    arcs = pd.DataFrame.from_dict(plan.changes, "index").reindex(columns=["head", "deprel"])
    if (arcs := arcs.dropna(how="all")).empty:
        return
    treebank, sentences = plan.treebank, plan.treebank.numbers("sentence")
    rows = np.flatnonzero(np.isin(sentences, sentences[arcs.index]))
    old = pd.DataFrame({name: treebank.texts(name, rows) for name in ("id", *arcs.columns)}, rows)
    new = arcs.astype(object).combine_first(old)
    for position, _, cause in structure.faults(
        new.astype("category").assign(sentence=sentences[rows])
    ):
        yield int(sentences[rows[position]]), cause

    def mislabelled(table: pd.DataFrame) -> set[int]:
        called_root = table["deprel"].str.fullmatch("root(:.*)?", case=False)
        return set(sentences[rows[(table["head"] == "0") != called_root]].tolist())

    for sentence in mislabelled(new) - mislabelled(old):
        yield sentence, "HEAD 0 and the relation root must go together"


def transfer(plan: CorrectionPlan, direct: CorrectionPlan) -> CorrectionPlan:
    """The corrections for the files that a treebank is generated from.

    `direct` is those files' own plan, which still holds what the treebank has been given already.
    Sources may lack layers that a script adds later, but must agree on those that they have.
    """
    sources = direct.treebank
    moved = CorrectionPlan(sources, dict(direct.changes), plan.skipped)
    twins = sources.digests.groupby("text").indices
    present = {layer: sources.annotated(layer)[sources.starts] for layer in STORED_LAYERS}
    ours = {name: column.to_numpy() for name, column in plan.treebank.digests.items()}
    theirs = {name: column.to_numpy() for name, column in sources.digests.items()}
    for sentence, changes in plan.by_sentence().items():
        worded_alike = np.array(twins.get(ours["text"][sentence], ()), int)
        alike = [
            twin
            for twin in worded_alike
            if all(
                theirs[n][twin] == ours[n][sentence] or not present[n][twin] for n in STORED_LAYERS
            )
        ]
        for row, cells in changes.items():
            position = row - plan.treebank.starts[sentence]
            kept_by = [twin for twin in alike if all(present[layer][twin] for layer in cells)]
            moved.changes.update({int(sources.starts[twin] + position): cells for twin in kept_by})
            if kept_by:
                continue
            there = words_at(sources, sources.starts[worded_alike] + position)
            if not any(_has(word, cells) for word in there):
                fault = "lack that layer" if alike else "annotate the sentence differently"
                fault = fault if there else "do not hold the sentence"
                plan.skip(row, f"the source files {fault}")
    return moved

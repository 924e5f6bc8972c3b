"""What a run says about the change itself: its mass changes, and each value of a small one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from treebank_qa.finding.table import RULE
from treebank_qa.finding.wording import percent
from treebank_qa.gate import thresholds
from treebank_qa.gate.change import Change
from treebank_qa.gate.changed_values import changed_values
from treebank_qa.gate.describing import spell
from treebank_qa.gate.edits import weighed
from treebank_qa.gate.gate import EXCUSED, NEW
from treebank_qa.gate.limits import Limits
from treebank_qa.gate.mass_change import Example, MassChange, example_at
from treebank_qa.scoring.analysis import NO_EDITS, Analysis

MOST_VALUES = 40
_DOUBTFUL = 0.6

Word = Literal["fails", "excused", "doubtful", "passes", "fixed"]
_ORDER: tuple[Word, ...] = ("fails", "doubtful", "excused", "passes", "fixed")


@dataclass(frozen=True)
class Ruling:
    word: Word
    what: str
    why: str
    example: Example
    name: str = ""
    """What `treebank-qa excuse --change` calls a mass change."""


@dataclass(frozen=True)
class Rulings:
    masses: tuple[Ruling, ...] = ()
    values: tuple[Ruling, ...] = ()
    """On every other changed value, if they are few."""
    unlisted: int = 0
    """How many other values changed, if they are too many."""
    fixed_words: int = 0


def rulings(change: Change, findings: pd.DataFrame, limits: Limits | None) -> Rulings:
    """Without `limits`, the models did not run."""
    if change.is_empty:
        return Rulings()
    analysis = limits.analysis if limits else None
    edits = limits.edits if limits else weighed(NO_EDITS.assign(mass=0, part=0))
    edits = edits.assign(fixed=_are_fixes(change, edits, findings))
    fixed_words = edits.loc[edits["fixed"], "row"].nunique()
    values = change.loose_values
    others = changed_values(change.comparison, ("deps", "misc"))
    others = others[~np.isin(change.comparison.sentence[others["row"]], change.sentences_in_masses)]
    if len(others) <= MOST_VALUES:
        values = pd.concat([values, others])
    cells, edits = values.groupby(["row", "column"]), edits.set_index(["row", "layer"])
    listed = []
    if cells.ngroups <= MOST_VALUES:
        listed = [_on_value(change, cell, findings, edits, analysis) for _, cell in cells]
    return Rulings(
        tuple(_on_mass(mass, findings) for mass in change.mass_changes),
        tuple(sorted(listed, key=lambda ruling: _ORDER.index(ruling.word))),
        cells.ngroups - len(listed),
        fixed_words,
    )


def _are_fixes(change: Change, edits: pd.DataFrame, findings: pd.DataFrame) -> "pd.Series[bool]":
    """A likely error gave way to a value that the models find clearly better."""
    fixes = (edits["worsening"] <= thresholds.IMPROVED) & (edits["harm"] < 0)
    fixes &= edits["former_probability"] >= thresholds.NOTABLE
    fixes &= ~edits["row"].isin(findings.loc[findings["status"] == NEW, "row"])
    fixes &= np.array([*(mass.passes for mass in change.mass_changes), True])[edits["mass"]]
    # The models have learnt what several words now have, so the earlier treebank must agree.
    if "new_share" in (values := change.values):
        gain = (values["new_share"] - values["old_share"]).groupby(
            [values["row"], values["column"]]
        )
        fixes &= (
            gain.mean().reindex(pd.MultiIndex.from_frame(edits[["row", "layer"]])).to_numpy() > 0
        )
    return fixes & (not change.has_accident)


def _on_mass(mass: MassChange, findings: pd.DataFrame) -> Ruling:
    if mass.passes:
        return Ruling("passes", mass.what, mass.why, mass.example)
    own = findings[findings["content"] == mass.content]
    if mass.reason or (len(own) and own["status"].iat[0] != NEW):
        reason = mass.reason or own["reason"].iat[0] or "it is accepted"
        return Ruling("excused", mass.what, str(reason), mass.example)
    return Ruling("fails", mass.what, mass.why, mass.example, mass.name)


def _on_value(
    change: Change,
    values: pd.DataFrame,
    findings: pd.DataFrame,
    edits: pd.DataFrame,
    analysis: Analysis | None,
) -> Ruling:
    """`values` are those of one word and column: one, or some features."""
    treebank = change.comparison.treebank
    row, column = int(values["row"].iat[0]), values["column"].iat[0]
    old, new = ("|".join(map(spell, values["feature"], values[side])) for side in ("old", "new"))
    what = f"{column.upper()} of “{treebank.words['form'].iat[row]}”: {old} → {new}"
    place = example_at(treebank, row)
    on_word = findings[findings["row"] == row]
    on_word = on_word[on_word["layer"].isna() | (on_word["layer"] == column)]
    why = "no model judges this column" if analysis else "the models did not run"
    if analysis and column in analysis.probabilities:
        now = _percent(analysis.probabilities[column].iat[row])
        why = f"the chance of an error is {now}"
    edit = edits.loc[row, column] if (row, column) in edits.index else None
    if edit is not None:
        why = f"the chance of an error went from {_percent(edit['former_probability'])} to {now}"
    if len(failing := on_word[on_word["status"] == NEW]):
        rules = failing[failing["kind"] == RULE]
        return Ruling("fails", what, rules["message"].iat[0] if len(rules) else why, place)
    if len(excused := on_word[on_word["status"] == EXCUSED]):
        return Ruling("excused", what, excused["reason"].iat[0], place)
    if edit is not None and edit["harm"] > 0 and edit["worsening"] >= _DOUBTFUL:
        return Ruling("doubtful", what, why, place)
    return Ruling("fixed" if edit is not None and edit["fixed"] else "passes", what, why, place)


def _percent(probability: float) -> str:
    return "unknown" if np.isnan(probability) else percent(min(probability, 0.99))

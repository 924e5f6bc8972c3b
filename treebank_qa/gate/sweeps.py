"""The verdict on many changed values at once, by what the earlier treebank did.

Models that are trained on the present state would have learnt the change, a disaster included.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK, TAGSET_LAYERS
from treebank_qa.gate import thresholds
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.describing import describe, describe_scattered, spell
from treebank_qa.gate.grouping import is_large, like_changes
from treebank_qa.gate.language_lists import LanguageLists
from treebank_qa.gate.mass_change import MASS_CHANGES, Example, MassChange, example_at
from treebank_qa.gate.validity import Validity
from treebank_qa.gate.violations import Violations
from treebank_qa.state.settings import Settings

Judgement = tuple[bool, str]
"""Whether it passes, and why."""

_MOST_APART = 4
"""More failing changes than this are one accident, like a return to an older release."""
_MOSTLY, _A_GOOD_PART = 0.8, 0.25
_CLEARLY = 0.25
"""A difference between two shares of like words."""
_UNUSUAL = 0.6
"""A clean-up changes words whose old value was this much less usual than where it stays."""
_STANDARD_ERRORS = 2.5
_MAY_LEAVE_NO_REST = 100
"""So many changed words may be all of their kinds, and then they must speak for each other."""
_TOO_MANY_TO_LIST = 1_000


class Sweeps:
    def __init__(
        self, comparison: Comparison, validity: Validity, violations: Violations, settings: Settings
    ) -> None:
        self._comparison, self._validity, self._violations = comparison, validity, violations
        self._lists = LanguageLists(comparison, settings.language)
        self._gated = ("form", *settings.layers)
        self._vanished = validity.vanished_features

    def judge(self, values: pd.DataFrame) -> list[MassChange]:
        """The mass changes among some changed values, which come `with_precedents`."""
        vanishing = values["feature"].isin(self._vanished).any()
        if values["row"].nunique() < (thresholds.GONE_USES if vanishing else thresholds.LIKE_WORDS):
            return []
        values = self._validity.classify(values)
        changes: list[MassChange] = []
        for group in like_changes(self._comparison, values, self._vanished):
            replaced = _replaced(group)
            if replaced["row"].nunique() < _A_GOOD_PART * group["row"].nunique():
                group = group.drop(replaced.index)  # They must not pass with what only adds.
            hopeless = sum(not change.passes for change in changes) > _MOST_APART
            if verdict := self._verdict(group, ask_validator=not hopeless):
                changes.append(self._change(describe(self._comparison, group), verdict, group))
        changes += self._scattered(_without(values, changes))
        return self._as_one(changes, values)

    def _verdict(self, group: pd.DataFrame, ask_validator: bool) -> Judgement | None:
        """None if the counts cannot tell, and the change is small enough to judge word by word."""
        invalid = group[group["invalid"] != ""]
        if 2 * invalid["row"].nunique() >= group["row"].nunique():
            first = invalid.iloc[0]
            return False, f"{spell(first['feature'], first['new'])} {first['invalid']}"
        if (replaced := _replaced(group)).empty:
            return True, _why_harmless(group)
        words = replaced["row"].nunique()
        blanked = (replaced["new"] == BLANK).mean() >= _MOSTLY
        if not (blanked or replaced["column"].isin(self._gated).any()):
            return True, "the settings leave its layer out of the gate"
        loss = self._loss(replaced)
        if not loss and _is_clean_up(replaced, blanked):
            return True, f"a clean-up: {_shares(replaced)}"
        if ask_validator and self._lists.mends(replaced).mean() >= _MOSTLY:
            return True, "it replaces values that UD's validator does not permit in this language"
        if ask_validator and self._violations.mended_share(replaced) >= _MOSTLY:
            return True, "it mends what broke UD's rules"
        if loss:
            return False, loss
        against = (replaced["old_in_rest"] - replaced["new_in_rest"]).mean() >= _CLEARLY
        if not (
            is_large(words, self._comparison)
            or (words >= thresholds.MANY_WORDS and (against or blanked))
        ):
            return None
        if replaced["new_share"].mean() > replaced["old_share"].mean():
            return False, "it loses a distinction that the earlier treebank made"
        return False, f"it goes against the earlier treebank: {_shares(replaced)}"

    def _loss(self, values: pd.DataFrame) -> str:
        """Says which feature or label the change all but merges away, if it does."""
        if vanished := sorted(self._vanished.intersection(values["feature"])):
            return f"no word has {vanished[0]} any more"
        labelled = values[values["column"].isin(TAGSET_LAYERS)]
        for (feature, old), uses in labelled.groupby(["feature", "old"], sort=False):
            name, left = spell(str(feature), str(old)), uses["kept"].iat[0]
            coarser = uses["new"].isin([BLANK, str(old).partition(":")[0]]).any()
            # Where like words have the new label, the old one had only strayed to these.
            stray = uses["new_share"].mean() >= _MOSTLY or (left and _is_clean_up(uses, False))
            stray = stray and not coarser
            if len(uses) >= max(thresholds.MANY_WORDS, _MOSTLY * (len(uses) + left)) and not stray:
                return (
                    f"it takes {name} from all"
                    + f" but {left:,} of the" * bool(left)
                    + " words that had it"
                )
        return ""

    def _scattered(self, values: pd.DataFrame) -> Iterator[MassChange]:
        """Values with nothing in common. They are judged one by one too, unless that is no use."""
        words = values["row"].nunique()
        if not (words >= thresholds.MANY_WORDS or is_large(words, self._comparison)):
            return
        replaced = _replaced(values[values["column"].isin(self._gated)])
        gain = replaced["new_in_rest"] - replaced["old_in_rest"]
        if words >= _MAY_LEAVE_NO_REST:
            gain = replaced["new_share"] - replaced["old_share"]
        gain = gain.groupby(replaced["row"]).mean()
        away, toward = int((gain < -_CLEARLY).sum()), int((gain > _CLEARLY).sum())
        by_chance = _STANDARD_ERRORS * sqrt(away + toward)
        worse = away >= thresholds.LIKE_WORDS and away - toward > by_chance
        why = (
            f"as a whole it {'goes against' if worse else 'keeps to'} the earlier treebank: "
            f"{away:,} move away from what like words had, and {toward:,} toward it"
        )
        change = self._change(describe_scattered(values), (not worse, why), values)
        as_one = worse and (words >= _TOO_MANY_TO_LIST or gain.mean() < -_CLEARLY)
        yield change if as_one else replace(change, values=values[:0])

    def _as_one(self, changes: list[MassChange], values: pd.DataFrame) -> list[MassChange]:
        failing = [change for change in changes if not change.passes]
        if len(failing) <= _MOST_APART:
            return changes
        passing = [change for change in changes if change.passes and len(change.values)]
        if sum(len(change.keys) for change in passing) < _A_GOOD_PART * len(values):
            passing = []  # In an accident, some values land well by chance.
        rest = _without(values, passing)
        why = f"it is {len(failing):,} changes that fail, such as {failing[0].what}"
        whole = self._change(describe_scattered(rest), (False, why), rest)
        return [replace(whole, example=failing[0].example), *passing]

    def _change(self, what: str, verdict: Judgement, values: pd.DataFrame) -> MassChange:
        passes, why = verdict
        example = self._example(values, passes)
        return MassChange(
            MASS_CHANGES, what, why, passes, example, values["key"].to_numpy(), values
        )

    def _example(self, values: pd.DataFrame, passes: bool) -> Example:
        """The word that shows the verdict best."""
        gain = (values["new_share"] - values["old_share"]).round(2)
        order = np.lexsort((values["key"], -gain if passes else gain))
        return example_at(self._comparison.treebank, int(values["row"].iat[order[0]]))


def _replaced(values: pd.DataFrame) -> pd.DataFrame:
    """Those that take the place of a valid value."""
    return values[~values["adds"] & ~values["repairs"]]


def _without(values: pd.DataFrame, changes: list[MassChange]) -> pd.DataFrame:
    return values.drop(values.index[:0].append([change.values.index for change in changes]))


def _why_harmless(values: pd.DataFrame) -> str:
    if values["repairs"].any():
        return "it replaces invalid values"
    fills = (values["old"] == BLANK) & (values["column"] != "feats")
    return "it only adds, and each new value is judged as added" if fills.any() else "it only adds"


def _is_clean_up(values: pd.DataFrame, blanked: bool) -> bool:
    """The new value is the usual one for such words, and they were unusual for the old one."""
    mean = values[["old_share", "new_share", "old_in_rest", "new_in_rest"]].mean()
    labelled = values[values["column"].isin(TAGSET_LAYERS) & (values["kept"] > 0)]
    if labelled["old_in_rest"].mean() > _UNUSUAL * labelled["usual_in_rest"].mean():
        return False
    # Most words lack most features and are in lower case, so that says little.
    if blanked or (values["column"] == "form").any():
        return bool(mean["new_share"] >= _MOSTLY)
    usual = mean["new_share"] > max((1 + _CLEARLY) * mean["old_share"], _A_GOOD_PART)
    # Where half of the like words had the wrong value, the other half decides.
    split = 2 * mean["new_share"] > mean["old_share"]
    return bool(usual or (split and mean["new_in_rest"] - mean["old_in_rest"] >= 2 * _CLEARLY))


def _shares(values: pd.DataFrame) -> str:
    old, new = values["old_share"].mean(), values["new_share"].mean()
    return f"{old:.0%} of like words had the old value, and {new:.0%} the new"

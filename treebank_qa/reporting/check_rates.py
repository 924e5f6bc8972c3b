"""Each check's share of the model estimate."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from treebank_qa.engine.outcome import Outcome
from treebank_qa.finding.table import STATISTICAL
from treebank_qa.scoring.analysis import Rate

_COLUMNS = ["check", "kind", "row", "layer", "probability", "calibrated"]


class Tally(NamedTuple):
    suspects: int
    estimate: Rate | None
    """The errors expected among its findings, as a share of all words. None for a rule."""


def check_rates(outcome: Outcome) -> dict[str, Tally]:
    """By check, for those with findings."""
    rates = outcome.analysis.rates if outcome.analysis else {}
    words = len(outcome.treebank.words)
    by_check = outcome.findings[_COLUMNS].groupby("check")
    return {str(check): tally(str(check), found, rates, words) for check, found in by_check}


def tally(check: str, found: pd.DataFrame, rates: Mapping[str, Rate], words: int) -> Tally:
    """Of one check's findings. Its range is as wide, in ratio, as its layers' are."""
    rows, layers = found["row"].to_numpy(), found["layer"].to_numpy()
    statistical = found["kind"].to_numpy() == STATISTICAL
    parts = []
    for layer, rate in rates.items():
        if rate.errors and (on := statistical & (layers == layer)).any():
            once = ~pd.Index(rows[on]).duplicated()
            parts.append((rate, float(found["probability"].to_numpy()[on][once].sum())))
    estimate = Rate(
        layer=check,
        words=words,
        errors=sum(own for _, own in parts),
        low=sum(own / words * rate.low / rate.rate for rate, own in parts),
        high=sum(own / words * rate.high / rate.rate for rate, own in parts),
        calibrated=bool(found["calibrated"].to_numpy()[statistical].all()),
    )
    suspects = len(pd.unique(rows[rows >= 0])) + int((rows < 0).sum())
    return Tally(suspects, estimate if parts else None)

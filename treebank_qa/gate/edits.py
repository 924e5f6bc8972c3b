"""The verdict on single edits: is the new value less plausible than what stood there?"""

import numpy as np
import pandas as pd

EDITS = "edits"

_STEEPNESS = 0.42
_DAMPING = 0.75
"""One decision often changes several values, so their harms do not simply add up."""


def weighed(edits: pd.DataFrame) -> pd.DataFrame:
    """Adds the probability of a `worsening` by the edits of each `part`, and which are `blamed`."""
    harms = edits["harm"].groupby(edits["part"])
    total = harms.transform("sum") / harms.transform("size") ** _DAMPING
    return edits.assign(
        worsening=(1 + np.tanh(_STEEPNESS * total)) / 2,
        blamed=edits["harm"] >= harms.transform("max").clip(1e-6) / 2,
    )

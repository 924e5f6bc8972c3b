"""Edits that are less plausible than what they replaced. Both are judged by the same models."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from treebank_qa.features.column import Texts
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import LEAST_CHANCE, Doubt, Explanation
from treebank_qa.finding.wording import percent, spelled
from treebank_qa.hashing import Floats, Ints

_CHANCE_WEIGHT = 3


class Edits:
    """`cells` has each changed cell's `layer`, its word `now` and `then`, and the `harm` done."""

    def __init__(
        self, study: Study, doubts: Mapping[str, Doubt], chances: Mapping[str, Floats]
    ) -> None:
        self._study, self._doubts, self._chances = study, doubts, chances
        earlier = np.flatnonzero(~study.present)
        words = earlier - np.diff(study.bounds)[study.sentence[earlier]]
        tables = [
            pd.DataFrame(
                {"layer": "", "now": words, "then": earlier, "harm": 0.0, "former_probability": 0.0}
            )[:0]
        ]
        for layer, doubt in doubts.items():
            changed = study.cells(layer, words) != study.cells(layer, earlier)
            changed &= study.has[layer][words] & study.has[layer][earlier]
            now, then = words[changed], earlier[changed]
            assert doubt.fit is not None
            fit = np.log(np.nan_to_num(doubt.fit, nan=1) + LEAST_CHANCE)
            new, old = chances[layer][now], chances[layer][then]
            # That the old value fitted better counts only as far as either may be an error.
            harm = _CHANCE_WEIGHT * (new - old) + np.maximum(new, old) * (fit[then] - fit[now])
            tables.append(
                pd.DataFrame(
                    {
                        "layer": layer,
                        "now": now,
                        "then": then,
                        "harm": harm,
                        "former_probability": old,
                    }
                )
            )
        self.cells = pd.concat(tables, ignore_index=True)

    @property
    def table(self) -> pd.DataFrame:
        """As `Analysis.edits` has it."""
        rows = self._study.origin[self.cells["now"]]
        return self.cells[["layer", "harm", "former_probability"]].assign(row=rows)

    def harmful(self) -> Iterator[tuple[str, Ints, Explanation, Texts]]:
        """By layer: the words that an edit harmed, their explanation, and their former values."""
        study = self._study
        for name, harmed in self.cells[self.cells["harm"] > 0].groupby("layer"):
            layer, now, then = str(name), harmed["now"].to_numpy(), harmed["then"].to_numpy()
            old, new = study.cells(layer, then), study.cells(layer, now)
            explained, chances = self._doubts[layer].explain(now), self._chances[layer]
            messages = [
                f"{layer.upper()} of “{form}” changed from {was} to {value}, and the chance of an "
                f"error from {percent(low)} to {percent(high)}: {why}"
                for form, was, value, low, high, why in zip(
                    *(spelled(study, now), old, new, chances[then], chances[now]),
                    explained.message,
                    strict=True,
                )
            ]
            yield layer, now, replace(explained, message=messages, suggestion=old), old

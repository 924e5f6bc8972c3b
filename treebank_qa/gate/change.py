"""All that the gate makes of a change before any model is asked."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import BLANK
from treebank_qa.errors import NotApplicable
from treebank_qa.finding.table import Finding, pool, rule_findings
from treebank_qa.gate import thresholds
from treebank_qa.gate.changed_values import JUDGED_COLUMNS, changed_values
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.losses import Losses
from treebank_qa.gate.mass_change import ERASED, MASS_CHANGES, MassChange, example_at, listing
from treebank_qa.gate.precedents import with_precedents
from treebank_qa.gate.spelling import Labels, misspellings
from treebank_qa.gate.sweeps import Sweeps
from treebank_qa.gate.validity import Validity
from treebank_qa.gate.violations import Violations
from treebank_qa.hashing import Ints
from treebank_qa.state.excused_changes import ExcusedKeys
from treebank_qa.state.settings import Settings


class Change:
    def __init__(
        self, comparison: Comparison, settings: Settings, excused_keys: ExcusedKeys
    ) -> None:
        self.comparison, self.excused_keys, self._settings = comparison, excused_keys, settings
        self.is_empty = not (
            comparison.rewritten_sentences.any() or comparison.removed_sentences.any()
        )

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.comparison.earlier, self.comparison.reference.contents)

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self.comparison, self._validity)

    @cached_property
    def _validity(self) -> Validity:
        return Validity(self._labels, Labels(self.comparison.treebank, self.comparison.contents))

    @cached_property
    def violations(self) -> Violations:
        return Violations(self.comparison, self._labels)

    @cached_property
    def values(self) -> pd.DataFrame:
        """`changed_values` with the `reason` of their excuses; if several, `with_precedents`."""
        values = changed_values(self.comparison, JUDGED_COLUMNS)
        if len(values) and ERASED not in self._settings.skip_checks:
            erased = self._losses.erased
            if erased["sentence"].nunique() <= thresholds.FEW_SENTENCES:
                # A sentence may lose its last feature in a mass change that takes it from many.
                erased = erased[erased["column"] != "feats"]
            places = pd.MultiIndex.from_arrays(
                [self.comparison.sentence[values["row"]], values["column"]]
            )
            values = values[
                ~(
                    places.isin(pd.MultiIndex.from_frame(erased[["sentence", "column"]]))
                    & (values["new"] == BLANK)
                )
            ]
        if values["row"].nunique() >= thresholds.GONE_USES:
            values = with_precedents(self.comparison, values)
        return values.assign(
            reason=pd.Series(
                self.excused_keys.reasons(values["key"].to_numpy()), values.index, object
            )
        )

    @cached_property
    def mass_changes(self) -> list[MassChange]:
        """Those that fail come first, and then the largest."""
        if self.is_empty:
            return []
        sweeps = Sweeps(self.comparison, self._validity, self.violations, self._settings)
        kinds = [
            *self._losses.kinds(),
            (self.values, sweeps.judge),
            (self._untold(), self._judge_untold),
        ]
        found = []
        for items, judge in kinds:
            reasons = self.excused_keys.reasons(items["key"].to_numpy())
            for reason in pd.unique(reasons):
                found += [
                    replace(change, reason=reason) for change in judge(items[reasons == reason])
                ]
        found = [change for change in found if change.check not in self._settings.skip_checks]
        return sorted(found, key=lambda change: (not change.fails, change.check, -len(change.keys)))

    @cached_property
    def loose_values(self) -> pd.DataFrame:
        """The changed values that no mass change speaks for."""
        spoken_for = [change.values["key"] for change in self.mass_changes if len(change.values)]
        return self.values[
            ~self.values["key"].isin(pd.concat([self.values["key"][:0], *spoken_for]))
        ]

    def value_reasons(self, layer: str) -> NDArray[Any]:
        """Per word, the reason of the excuse that covers its change in this layer, or None."""
        values = self.values[self.values["column"] == layer]
        reasons = np.full(len(self.comparison.aligned), None)
        reasons[values["row"]] = values["reason"]
        reasons[values.loc[values["reason"].isna(), "row"]] = None
        return reasons

    @property
    def has_accident(self) -> bool:
        return any(change.fails for change in self.mass_changes)

    @property
    def sentences_in_masses(self) -> Ints:
        found = [
            np.union1d(c.sentences, self.comparison.sentence[c.values["row"]])
            for c in self.mass_changes
        ]
        return np.unique(np.concatenate([np.zeros(0, int), *found]))

    def _untold(self) -> pd.DataFrame:
        """The words in whose sentences a baseline of version 1 sees a column changed."""
        comparison = self.comparison
        digests_only = comparison.reference.digests_only
        tables = []
        for column in ("form", *self._settings.layers):
            rows = np.flatnonzero(comparison.unknown(column))
            if digests_only is not None:
                rows = rows[digests_only[comparison.former[comparison.sentence[rows]]]]
            annotation = comparison.now["annotation"].to_numpy()[comparison.sentence[rows]]
            tables.append(pd.DataFrame({"row": rows, "column": column, "key": annotation}))
        return pd.concat(tables, ignore_index=True)

    def _judge_untold(self, untold: pd.DataFrame) -> Iterator[MassChange]:
        sentences = np.unique(self.comparison.sentence[untold["row"]])
        if len(sentences) >= thresholds.MANY_WORDS:
            columns = listing((column.upper() for column in untold["column"].unique()), 8)
            yield MassChange(
                MASS_CHANGES,
                f"{columns} changed in {len(sentences):,} sentences",
                "a baseline of version 1 cannot tell how, but --treebank-since can",
                False,
                example_at(self.comparison.treebank, int(untold["row"].min())),
                untold["key"].unique(),
                untold,
                sentences,
            )

    def findings(self, check: str) -> pd.DataFrame:
        """Of `mass-changes` or `erased`: one for each mass change that does not pass."""
        treebank = self.comparison.treebank
        changes = [
            change for change in self.mass_changes if change.check == check and not change.passes
        ]
        found = rule_findings(treebank, check, map(_finding, changes))
        found["sent_id"] = pd.Series([change.example.sent_id for change in changes], dtype=object)
        if check != ERASED or self.is_empty:
            return found
        erased = self._losses.erased
        in_masses = np.concatenate([np.zeros(0, int), *(change.keys for change in changes)])
        few = self._losses.erased_findings(erased[~erased["key"].isin(in_masses)])
        return pool([found, rule_findings(treebank, check, few)])

    def misspellings(self) -> Iterator[Finding]:
        if not self.is_empty:
            yield from misspellings(self.comparison, self._labels)

    def all_keys(self) -> Ints:
        """What an excuse of the whole change stores, besides the keys of its findings."""
        comparison = self.comparison
        unpaired = comparison.edited_sentences & (comparison.former < 0)
        added = comparison.now.loc[comparison.added_sentences | unpaired, "annotation"]
        masses = [change.keys for change in self.mass_changes]
        return np.concatenate([self.values["key"], added, *masses])


def required(change: Change | None) -> Change:
    if change is None:
        raise NotApplicable("there is no earlier state to compare with")
    return change


def _finding(change: MassChange) -> Finding:
    example = change.example
    message = f"{change.what}; {change.why}"
    return Finding(example.file, example.line, message, pattern=change.what, content=change.content)

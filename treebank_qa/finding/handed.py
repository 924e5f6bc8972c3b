"""What a check hands to `expect_none`, as a table of findings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import (
    FINDING_COLUMNS,
    NO_FINDINGS,
    Finding,
    pool,
    rule_findings,
)

Found = pd.DataFrame | Iterable[Any]
"""A detector's table; rows of `words`; or `Finding`s, `conllu` tokens and sentences."""

_FIELDS = [field.name for field in fields(Finding)]


class ExpectNone:
    """Takes what a check found. The gate decides, when the check ends, whether that fails it."""

    def __init__(self, treebank: Treebank, check: str, doc: str) -> None:
        self._treebank, self._check, self._doc = treebank, check, doc
        self._tables: list[pd.DataFrame] = []
        self._findings: list[Finding] = []

    def __call__(self, found: Found, message: str | None = None, **details: Any) -> None:
        """`message` and the other fields of `Finding` serve those that lack their own."""
        if isinstance(found, pd.DataFrame) and FINDING_COLUMNS.keys() <= set(found.columns):
            self._tables.append(found.assign(check=self._check))
            return
        defaults = {"message": message or self._doc or self._check, **details}
        self._findings += [self._vetted(finding) for finding in _findings(found, defaults)]

    def table(self) -> pd.DataFrame:
        tables = list(self._tables)
        if self._findings:
            tables.append(rule_findings(self._treebank, self._check, self._findings))
        return pool(tables) if len(tables) > 1 else (tables or [NO_FINDINGS])[0]

    def _vetted(self, finding: Finding) -> Finding:
        layer = finding.layer and finding.layer.lower()
        if finding.file not in self._treebank.source.files:
            raise ValueError(f"a finding is in {finding.file!r}, which is no file of the treebank")
        if layer not in (None, *COLUMNS):
            raise ValueError(f"a finding's layer is one of {', '.join(COLUMNS)}, not {layer!r}")
        if not 0 <= finding.probability <= 1:
            raise ValueError(f"a probability lies between 0 and 1, not at {finding.probability}")
        changes: dict[str, Any] = {"layer": layer} if layer != finding.layer else {}
        for name in ("message", "suggestion", "pattern", "content"):
            if not isinstance(value := getattr(finding, name), str | None):
                changes[name] = str(value)
        return replace(finding, **changes) if changes else finding


def _findings(found: Any, defaults: Mapping[str, Any]) -> Iterator[Finding]:
    if isinstance(found, pd.DataFrame):
        found = found.filter(_FIELDS).to_dict("records") if "line" in found else [None]
    elif isinstance(found, Finding | Mapping) or hasattr(found, "metadata"):
        found = [found]
    for one in found:
        place = one[0] if hasattr(one, "metadata") else one
        if isinstance(place, Finding):
            yield place
        elif isinstance(place, Mapping) and {"file", "line"} <= place.keys():
            own = {name: place[name] for name in _FIELDS if pd.notna(place.get(name))}
            yield Finding(**{**defaults, **own})
        else:
            raise TypeError(
                "expect_none takes tokens, sentences, Findings, or rows of `words` with their "
                "columns `file` and `line`"
            )

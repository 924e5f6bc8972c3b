"""Which findings the exceptions cover, and which exceptions cover nothing any more."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treebank_qa.corpus.layers import FORMAT, LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.finding.table import STATISTICAL, pool, sentences_of, word_findings
from treebank_qa.hashing import Ints
from treebank_qa.state.exceptions import Excuse
from treebank_qa.state.keys import FINDING_BITS, finding_keys, spelled


class Excuses:
    def __init__(self, treebank: Treebank, excuses: Sequence[Excuse]) -> None:
        self.treebank, self.excuses = treebank, excuses

    def reasons(self, findings: pd.DataFrame) -> NDArray[Any]:
        """Per finding, the reason of an exception that covers it, or None."""
        reasons = np.full(len(findings), None)
        for excuse, positions in self._matches(self.excuses, findings):
            reasons[positions] = excuse.reason
        return reasons

    def stale(self, findings: pd.DataFrame, checks: Collection[str]) -> list[Excuse]:
        """Given all findings of the checks that ran.

        An exception for a word is stale when the word changes, not when its score dips.
        """
        judged = [e for e in self.excuses if e.get("check") in (None, *checks)]
        on_words = [e for e in judged if not any(map(e.get, ("check", "pattern", "key")))]
        used = {excuse for excuse, _ in self._matches(judged, findings)}
        if unused := [excuse for excuse in on_words if excuse not in used]:
            rows = self._rows_named(unused)
            cells = pool([word_findings(self.treebank, "", layer, rows) for layer in LAYERS])
            used.update(excuse for excuse, _ in self._matches(unused, cells))
        return [e for e in judged if e not in used and not self._may_be_hidden(e)]

    def _may_be_hidden(self, excuse: Excuse) -> bool:
        """It may be for a sentence that cannot be read at present."""
        if excuse.get("check") == FORMAT:
            return False
        forms = (excuse.get("text") or excuse.get("form") or "").split()
        for damage in self.treebank.damage:
            fields = {field for line in damage.lines for field in line.split()}
            mostly = sum(form in fields for form in forms) >= 0.75 * len(forms)
            if damage.lines and mostly and excuse.get("sent_id") in (None, damage.sent_id):
                return True
        return False

    def describe(self, file: str, line: int, layer: str | None) -> dict[str, object]:
        """The fields that pick out the word or sentence on a line, wherever it moves."""
        treebank, place = self.treebank, pd.DataFrame({"file": [file], "line": [line]})
        if (sentence := int(sentences_of(treebank, place)[0])) < 0:
            raise InputError(f"{file}:{line}: no readable sentence is on this line")
        sent_id = treebank.sentences["sent_id"].iat[sentence]
        by_id = sent_id and not treebank.annotated("form")[treebank.starts[sentence]]
        fields: dict[str, object] = (
            {"sent_id": sent_id} if by_id else {"text": self._texts[sentence]}
        )
        on_line = (treebank.numbers("sentence") == sentence) & (treebank.numbers("line") == line)
        if len(rows := np.flatnonzero(on_line)):
            fields |= {
                "word": treebank.numbers("id")[rows[0]],
                "form": treebank.texts("form", rows)[0],
            }
            if layer:
                fields |= {"layer": layer, "value": treebank.texts(layer, rows)[0]}
        elif layer:
            raise InputError(f"{file}:{line}: no word is on this line; has the file changed?")
        return fields

    def _matches(
        self, excuses: Sequence[Excuse], findings: pd.DataFrame
    ) -> Iterator[tuple[Excuse, Ints]]:
        by_names: dict[tuple[str, ...], list[Excuse]] = {}
        for excuse in excuses if len(findings) else ():
            by_names.setdefault(tuple(name for name, _ in excuse.fields), []).append(excuse)
        for names, alike in by_names.items():
            wanted = {tuple(value for _, value in excuse.fields): excuse for excuse in alike}
            # Only an exception that names a rule or its pattern lifts the rule.
            named = not {"check", "pattern"}.isdisjoint(names)
            eligible = np.flatnonzero(named | (findings["kind"] == STATISTICAL).to_numpy())
            columns: list[NDArray[Any]] = []
            for name, values in reversed(list(zip(names, zip(*wanted, strict=True), strict=True))):
                # Each field narrows the search, so that the costly `text` sees few findings.
                cells = self._cells(findings, name, eligible)
                kept = pd.Series(cells, dtype=object).isin(values).to_numpy()
                eligible, columns = eligible[kept], [c[kept] for c in (cells, *columns)]
            found: dict[Excuse, list[int]] = {}
            for position, given in zip(eligible.tolist(), zip(*columns, strict=True), strict=True):
                if given in wanted:
                    found.setdefault(wanted[given], []).append(position)
            yield from ((excuse, np.array(positions)) for excuse, positions in found.items())

    def _cells(self, findings: pd.DataFrame, name: str, positions: Ints) -> NDArray[Any]:
        """As an exception spells them."""
        if not len(positions):
            return np.zeros(0, object)
        if name == "text":
            return np.asarray(self._texts[sentences_of(self.treebank, findings.iloc[positions])])
        if name == "key":
            keys = finding_keys(self.treebank, findings.iloc[positions]).tolist()
            return np.array([spelled(key, FINDING_BITS) for key in keys])
        if name == "word":
            return findings[name].to_numpy(np.int64, na_value=-1)[positions].astype(str)
        return findings[name].to_numpy(object)[positions]

    @cached_property
    def _texts(self) -> NDArray[Any]:
        """Each sentence's words, and None for "no sentence"."""
        forms = self.treebank.words["form"].tolist()
        spans = self.treebank.sentences[["start", "length"]].to_numpy().tolist()
        return np.array([*(" ".join(forms[at : at + length]) for at, length in spans), None])

    def _rows_named(self, excuses: Sequence[Excuse]) -> Ints:
        def given(name: str) -> set[str]:
            return {value for excuse in excuses if (value := excuse.get(name))}

        words, sentences = self.treebank.words, self.treebank.sentences
        by_text = pd.Series(self._texts[:-1]).isin(given("text"))
        named = (by_text | sentences["sent_id"].isin(given("sent_id"))).to_numpy()
        anywhere = not all(e.get("text") or e.get("sent_id") or e.get("form") for e in excuses)
        return np.flatnonzero(
            named[words["sentence"]] | words["form"].isin(given("form")) | anywhere
        )

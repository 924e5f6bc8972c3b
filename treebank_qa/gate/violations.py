"""What breaks UD's universal rules in the sentences that a change touched, and did not before."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from treebank_qa.finding.table import Finding
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.spelling import Labels
from treebank_qa.hashing import Ints, Mask
from treebank_qa.rules.validator import universal_violations

VALIDATOR = "validator"

_SAMPLE_SENTENCES = 100
_HABITUAL = 0.5
"""A rule that this share of the reference's sentences break is not that treebank's rule."""
_ESTABLISHED_USES = 10
_ON_LABELS = {"unknown-upos": "upos", "unknown-udeprel": "deprel", "invalid-deprel": "deprel"}
_ON_ANY_TREE = ("0-is-not-root", "root-is-not-0")
_ACROSS_SENTENCES = (
    "edeps-only-sometimes", "empty-node-after-eorphan", "eorphan-after-empty-node",
    "non-unique-parallel-id", "spaceafter-newdocpar",
)  # fmt: skip
"""Which sentence these blame depends on which others are validated with it."""


class Violations:
    def __init__(self, comparison: Comparison, earlier_labels: Labels) -> None:
        self._comparison, self._labels = comparison, earlier_labels

    @cached_property
    def _present(self) -> pd.DataFrame:
        comparison = self._comparison
        touched = comparison.rewritten_sentences & ~comparison.copied_sentences
        return universal_violations(comparison.treebank, np.flatnonzero(touched))

    def _earlier(self, sentences: Ints) -> pd.DataFrame:
        recorded = self._comparison.reference.violations
        if recorded is None:
            return universal_violations(self._comparison.earlier, sentences)
        return recorded[recorded["sentence"].isin(sentences)]

    def new(self) -> Iterator[Finding]:
        comparison, found = self._comparison, self._present
        sentence, row = found["sentence"].to_numpy(), found["row"].to_numpy()
        repaired = comparison.repaired_sentences[sentence] & ((row < 0) | comparison.repaired[row])
        misplaced = found["rule"].isin(_ACROSS_SENTENCES) & ~comparison.added_sentences[sentence]
        found = found[~repaired & ~misplaced]
        if len(found):
            found = found[~self._known(found)]
        for file, line, rule, message in found[["file", "line", "rule", "message"]].to_numpy():
            yield Finding(file, line, f"{rule}: {message}", pattern=rule)

    def _known(self, found: pd.DataFrame) -> Mask:
        comparison = self._comparison
        earlier_sentence = comparison.earlier.numbers("sentence")
        asked = np.isin(comparison.sentence, found["sentence"]) & comparison.aligned
        sample = np.argsort(comparison.before["text"].to_numpy(), kind="stable")[:_SAMPLE_SENTENCES]
        before = self._earlier(np.union1d(earlier_sentence[comparison.former_row[asked]], sample))
        sampled = before[before["sentence"].isin(sample)]
        if comparison.reference.has_digests_only:  # Then what is untouched shows the habits.
            sample = np.flatnonzero(~comparison.rewritten_sentences)[:_SAMPLE_SENTENCES]
            sampled = universal_violations(comparison.treebank, sample)
        breaking = sampled.groupby("rule")["sentence"].nunique()
        foreign = self._of_another_scheme(
            found, set(breaking.index[breaking > _HABITUAL * len(sample)])
        )
        on_words = set(zip(before["row"], before["rule"], strict=True))
        on_sentences = set(zip(before["sentence"], before["rule"], strict=True))
        known = [
            (comparison.former_row[row], rule) in on_words
            if row >= 0 and comparison.aligned[row]
            else (comparison.former[sentence], rule) in on_sentences
            for sentence, row, rule in found[["sentence", "row", "rule"]].to_numpy()
        ]
        return np.asarray(foreign | np.array(known))

    def _of_another_scheme(self, found: pd.DataFrame, habits: set[str]) -> Mask:
        """By the reference: it may be in SUD, have tags of its own, or lack `# text`."""
        treebank, rules = self._comparison.treebank, found["rule"]
        foreign = np.array(rules.isin(habits))
        if not habits.isdisjoint(_ON_LABELS):
            presupposing = (found["level"] >= 3) & ~rules.isin(_ON_ANY_TREE)
            foreign |= (presupposing | (rules == "unknown-eudeprel")).to_numpy()
        for rule, column in _ON_LABELS.items():
            on_word = np.asarray((rules == rule) & (found["row"] >= 0))
            labels = treebank.texts(column, found["row"].to_numpy()[on_word])
            uses = np.array([self._labels.uses[column][label] for label in labels], int)
            foreign[on_word] |= uses >= _ESTABLISHED_USES
        return foreign

    def mended_share(self, values: pd.DataFrame) -> float:
        """Of some changed words, the share that broke a rule and no longer do."""
        comparison, earlier = self._comparison, self._comparison.earlier
        sample = values.drop_duplicates("row").nsmallest(_SAMPLE_SENTENCES, "key")
        rows, former_rows = sample["row"].to_numpy(), sample["former_row"].to_numpy()
        before = self._earlier(np.unique(earlier.numbers("sentence")[former_rows]))
        # The validator cannot say what is right in a scheme that it does not know.
        before = before[~before["rule"].isin(_ON_LABELS) & (before["row"] >= 0)]
        before = before[before["row"].isin([*former_rows, *earlier.governors[former_rows]])]
        if before.empty or not self._labels.follows_ud("deprel"):
            return 0.0
        now = universal_violations(comparison.treebank, np.unique(comparison.sentence[rows]))
        invalid = now.loc[now["row"] >= 0, "row"]
        was = np.isin(former_rows, before["row"]) | np.isin(
            earlier.governors[former_rows], before["row"]
        )
        still = np.isin(rows, invalid) | np.isin(comparison.treebank.governors[rows], invalid)
        return float(np.mean(was & ~still))

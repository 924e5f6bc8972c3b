"""What a treebank is compared with: an earlier state, or what a baseline remembers of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from treebank_qa.corpus.alignment import Text, align_words
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.contents import contents
from treebank_qa.gate.remnants import remnants
from treebank_qa.hashing import Ints, Mask
from treebank_qa.state import keys

UNKNOWN = "\n"
"""Starts a form or a lemma of which a baseline has only a digest. No real one can."""


@dataclass(frozen=True, eq=False)
class Reference:
    name: str
    """To follow "since": `the baseline`, `master`."""
    treebank: Treebank
    sentences: pd.DataFrame
    """`keys.sentence_keys` of its sentences."""
    contents: pd.DataFrame
    remnants: Ints
    former_row: Ints
    """Per present word, its row in this treebank, or -1."""
    violations: pd.DataFrame | None = None
    """Of UD's rules, as a baseline recorded them. None if the sentences can be validated."""
    unknown: Mapping[str, Mask] = field(default_factory=dict)
    """By column, the present words whose old value may have been another than it shows."""
    vouched: Mapping[str, Mask] = field(default_factory=dict)
    """By layer, the present words that were suspects already, whatever their value was."""
    digests_only: Mask | None = None
    """For a baseline, per sentence: it was recorded in version 1, without its words."""

    @property
    def has_digests_only(self) -> bool:
        return self.digests_only is not None and bool(self.digests_only.any())

    @property
    def is_baseline(self) -> bool:
        return self.violations is not None


def earlier_reference(
    name: str, earlier: Treebank, treebank: Treebank, sentences: pd.DataFrame
) -> Reference:
    """`sentences` are the present treebank's `keys.sentence_keys`."""
    before = keys.sentence_keys(earlier)
    texts = [Text(t.keys("form"), t.sentences["length"].to_numpy()) for t in (earlier, treebank)]
    former_row = align_words(texts[0], texts[1], keys.pair_by_keys(before, sentences))
    return Reference(name, earlier, before, contents(earlier), remnants(earlier.damage), former_row)

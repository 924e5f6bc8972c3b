import pytest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.comparison import Comparison
from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.rules.splits import drifting_tags, shared_sentences


@pytest.mark.rule
def test_splits_overlap(
    treebank: Treebank, comparison: Comparison | None, expect_none: ExpectNone
) -> None:
    """No sentence is in more than one of train, dev and test."""
    expect_none(shared_sentences(treebank, comparison.arrived if comparison else None))


@pytest.mark.rule
def test_splits_drift(treebank: Treebank, expect_none: ExpectNone) -> None:
    """A tag that is common in one of train, dev and test is used in the others too."""
    expect_none(drifting_tags(treebank))

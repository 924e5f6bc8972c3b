import pytest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.engine.checks import Subject, splits_overlap
from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.rules.splits import drifting_tags


@pytest.mark.rule
def test_splits_overlap(subject: Subject, expect_none: ExpectNone) -> None:
    """No sentence is in more than one of train, dev and test."""
    expect_none(splits_overlap(subject))


@pytest.mark.rule
def test_splits_drift(treebank: Treebank, expect_none: ExpectNone) -> None:
    """A tag that is common in one of train, dev and test is used in the others too."""
    expect_none(drifting_tags(treebank))

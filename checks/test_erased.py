import pytest

from treebank_qa.engine.checks import Subject, erased
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_erased(subject: Subject, expect_none: ExpectNone) -> None:
    """The files, sentences, words and columns that the reference has are still there."""
    expect_none(erased(subject))

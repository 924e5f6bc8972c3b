import pytest

from treebank_qa.gate.change import Change, required
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_erased(change: Change | None, expect_none: ExpectNone) -> None:
    """The files, sentences, words and columns that the reference has are still there."""
    expect_none(required(change).findings("erased"))

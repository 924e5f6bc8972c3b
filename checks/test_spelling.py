import pytest

from treebank_qa.gate.change import Change, required
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_spelling(change: Change | None, expect_none: ExpectNone) -> None:
    """No new tag, relation, feature, value or MISC name is a near-spelling of an old one."""
    expect_none(required(change).misspellings())

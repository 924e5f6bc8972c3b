import pytest

from treebank_qa.gate.change import Change, required
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_mass_changes(change: Change | None, expect_none: ExpectNone) -> None:
    """A change of many words keeps to what the earlier treebank did, and loses nothing."""
    expect_none(required(change).findings("mass-changes"))

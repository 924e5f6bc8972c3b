import pytest

from treebank_qa.engine.checks import Subject, mass_changes
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_mass_changes(subject: Subject, expect_none: ExpectNone) -> None:
    """A change of many words keeps to what the earlier treebank did, and loses nothing."""
    expect_none(mass_changes(subject))

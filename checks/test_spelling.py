import pytest

from treebank_qa.engine.checks import Subject, spelling
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_spelling(subject: Subject, expect_none: ExpectNone) -> None:
    """No new tag, relation, feature, value or MISC name is a near-spelling of an old one."""
    expect_none(spelling(subject))

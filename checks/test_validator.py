import pytest

from treebank_qa.engine.checks import Subject, validator
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_validator(subject: Subject, expect_none: ExpectNone) -> None:
    """UD's official validator finds no error."""
    expect_none(validator(subject))

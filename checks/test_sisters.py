import pytest

from treebank_qa.engine.checks import Subject, sisters
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.statistical
@pytest.mark.needs("sisters")
def test_sisters(subject: Subject, expect_none: ExpectNone) -> None:
    """A word or a construction is annotated as it is in the sister treebanks."""
    expect_none(sisters(subject))

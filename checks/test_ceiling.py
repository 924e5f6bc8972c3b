import pytest

from treebank_qa.engine.checks import Subject, ceiling
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.statistical
@pytest.mark.needs("ceiling")
def test_ceiling(subject: Subject, expect_none: ExpectNone) -> None:
    """The model estimate of the share of words with an error is under the ceiling."""
    expect_none(ceiling(subject))

import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
def test_heads(analysis: Analysis, expect_none: ExpectNone) -> None:
    """A parser that has not seen a sentence attaches each word where it is attached."""
    expect_none(analysis.findings("heads"))

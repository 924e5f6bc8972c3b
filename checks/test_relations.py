import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("kind", ["context", "odd", "doubled"])
def test_relations(kind: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """A relation suits the two words that it joins, and is repeated only where that is usual."""
    expect_none(analysis.findings(f"relations-{kind}"))

import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("kind", ["value", "missing", "agreement"])
def test_features(kind: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """Features suit their context, are there where like words have them, and agree as usual."""
    expect_none(analysis.findings(f"features-{kind}"))

import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("against", ["upos", "feats", "enhanced"])
def test_layers(against: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """XPOS goes with UPOS and FEATS as elsewhere, and the enhanced graph with the basic tree."""
    expect_none(analysis.findings(f"layers-{against}"))

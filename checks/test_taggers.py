import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("layer", ["upos", "xpos", "feats"])
def test_taggers(layer: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """Taggers that have not seen a sentence give each word the tag that it has."""
    expect_none(analysis.findings(f"taggers-{layer}"))

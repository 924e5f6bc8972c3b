import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("layer", ["upos", "xpos"])
def test_tags(layer: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """A tag suits the word, its neighbours and its place in the tree."""
    expect_none(analysis.findings(f"tags-{layer}"))

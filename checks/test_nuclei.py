import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("key", ["form", "lemma", "delex", "nil"])
def test_nuclei(key: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """One pair of words in one context is always joined in the same way."""
    expect_none(analysis.findings(f"nuclei-{key}"))

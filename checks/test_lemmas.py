import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("kind", ["minority", "rule"])
def test_lemmas(kind: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """A form has the lemma that it has elsewhere, and is inflected as like words are."""
    expect_none(analysis.findings(f"lemmas-{kind}"))

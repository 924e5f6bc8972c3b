import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
@pytest.mark.parametrize("unit", ["sentence", "sequence", "fixed"])
def test_repeats(unit: str, analysis: Analysis, expect_none: ExpectNone) -> None:
    """A sentence, run of words or fixed expression is annotated alike wherever it recurs."""
    expect_none(analysis.findings(f"repeats-{unit}"))

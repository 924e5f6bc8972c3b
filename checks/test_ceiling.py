import pytest

from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.settings import Settings


@pytest.mark.statistical
@pytest.mark.needs("ceiling")
def test_ceiling(analysis: Analysis, settings: Settings) -> None:
    """The model estimate of the share of words with an error is under the ceiling."""
    rate, ceiling = analysis.overall.rate, settings.ceiling
    if ceiling is not None and not rate <= ceiling:
        cause = f"the model estimate, {rate:.2%} of words, is over the ceiling of {ceiling:.2%}"
        pytest.fail(cause, pytrace=False)

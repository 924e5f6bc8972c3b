import pytest

from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.scoring.analysis import Analysis


@pytest.mark.statistical
def test_edits(analysis: Analysis, expect_none: ExpectNone) -> None:
    """An edit leaves its sentence no less plausible than it was."""
    expect_none(analysis.findings("edits"))

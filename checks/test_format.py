import pytest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import damage_findings
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.rule
def test_format(treebank: Treebank, expect_none: ExpectNone) -> None:
    """Every file is CoNLL-U, every sentence is one tree, and no sent_id is used twice."""
    expect_none(damage_findings(treebank))

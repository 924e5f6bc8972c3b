import pytest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.change import Change, required
from treebank_qa.plugin.fixtures import ExpectNone
from treebank_qa.rules.validator import validator_findings
from treebank_qa.state.settings import Settings


@pytest.mark.rule
def test_validator(
    treebank: Treebank, settings: Settings, change: Change | None, expect_none: ExpectNone
) -> None:
    """UD's official validator finds no error."""
    if settings.validator:
        expect_none(validator_findings(treebank, settings.language))
    else:
        expect_none(required(change).violations.new())

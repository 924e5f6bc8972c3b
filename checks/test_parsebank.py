import pytest

from treebank_qa.engine.checks import Subject, parsebank
from treebank_qa.plugin.fixtures import ExpectNone


@pytest.mark.statistical
@pytest.mark.needs("parsebank")
def test_parsebank(subject: Subject, expect_none: ExpectNone) -> None:
    """A pair of lemmas in one context is joined as the parsebank usually joins it."""
    expect_none(parsebank(subject))

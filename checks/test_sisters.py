import pytest

from treebank_qa.api import read
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.plugin.fixtures import ExpectNone, Note
from treebank_qa.state.settings import Settings


@pytest.mark.statistical
@pytest.mark.needs("sisters")
def test_sisters(
    treebank: Treebank, settings: Settings, note: Note, expect_none: ExpectNone
) -> None:
    """A word or a construction is annotated as it is in the sister treebanks."""
    from treebank_qa.sisters.disagreements import compare  # Collecting must not load numba.
    from treebank_qa.sisters.findings import sister_findings, sister_notes

    # Several treebanks in one run are given the same sisters, and may be among them.
    sisters = [sister for sister in map(read, settings.sisters) if sister.source != treebank.source]
    if not sisters:
        pytest.skip("the treebank is its own only sister")
    for comparison in (compare(treebank, sister) for sister in sisters):
        for line in sister_notes(comparison):
            note(line)
        expect_none(sister_findings(comparison))

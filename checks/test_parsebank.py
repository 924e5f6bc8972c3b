import pytest

from treebank_qa.cluster import Workers
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.plugin.fixtures import ExpectNone, Note, ShowProgress
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.settings import Settings


@pytest.mark.statistical
@pytest.mark.needs("parsebank")
def test_parsebank(
    treebank: Treebank,
    analysis: Analysis,
    settings: Settings,
    workers: Workers,
    progress: ShowProgress,
    note: Note,
    expect_none: ExpectNone,
) -> None:
    """A pair of lemmas in one context is joined as the parsebank usually joins it."""
    from treebank_qa.parsebank.findings import Parsebank  # Collecting must not load numba.

    with progress() as update:
        parsebank = Parsebank(treebank, settings.parsebank, workers, update)
    threshold, stricter = settings.parsebank_threshold, settings.parsebank_dependency_context
    found = parsebank.findings(analysis, threshold, stricter)
    for line in parsebank.notes(found, analysis):
        note(line)
    expect_none(found)

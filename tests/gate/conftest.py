import pytest

from treebank_qa.engine import run

_ANALYSES = {}


def _state(treebank):
    tables = (treebank.words, treebank.sentences, treebank.extras) if treebank else ()
    return hash(tuple(table.to_csv() for table in tables))


@pytest.fixture(autouse=True)
def _models_answer_once(monkeypatch):
    """Many of these tests pass through the same states of the example."""
    analyse = run.analysis_of

    def remembering(treebank, inputs, earlier, progress):
        question = (_state(treebank), _state(earlier), inputs)
        if question not in _ANALYSES:
            _ANALYSES[question] = analyse(treebank, inputs, earlier, progress)
        return _ANALYSES[question]

    monkeypatch.setattr(run, "analysis_of", remembering)

"""What a check can ask for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd
import pytest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.engine.checks import Subject
from treebank_qa.finding.handed import ExpectNone
from treebank_qa.gate.comparison import Comparison
from treebank_qa.plugin.checking import CHECKING, Turn
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.settings import Settings

if TYPE_CHECKING:
    from conllu import TokenList

__all__ = ["ExpectNone"]


@pytest.fixture
def _turn(request: pytest.FixtureRequest) -> Turn:
    if (turn := request.config.stash[CHECKING].turn) is None:
        pytest.fail("a check belongs in the checks/ folder that `treebank-qa init` makes", False)
    return turn


@pytest.fixture
def subject(_turn: Turn) -> Subject:
    """All that a built-in check is given."""
    return _turn.subject


@pytest.fixture
def treebank(subject: Subject) -> Treebank:
    """The treebank that is being checked."""
    return subject.state.treebank


@pytest.fixture
def words(subject: Subject) -> pd.DataFrame:
    """A row per word: its place, its CoNLL-U columns, and its head's as `head_upos` and so on."""
    return subject.state.words()


@pytest.fixture
def sentences(subject: Subject) -> list["TokenList"]:
    """The sentences as the `conllu` library gives them."""
    return list(subject.state.sentences)


@pytest.fixture
def analysis(subject: Subject) -> Analysis:
    """What the statistical detectors found, and the probability that each value is wrong."""
    return subject.state.analysis()


@pytest.fixture
def comparison(subject: Subject) -> Comparison | None:
    """What changed since the reference, if there is one."""
    return subject.change.comparison if subject.change else None


@pytest.fixture
def settings(subject: Subject) -> Settings:
    """The treebank's settings, as the options override them."""
    return subject.settings


@pytest.fixture
def expect_none(_turn: Turn) -> ExpectNone:
    """Hand it what the check finds. The check fails if any of that is new."""
    return _turn.handed


@pytest.fixture
def note(subject: Subject) -> Callable[[str], None]:
    """Adds a sentence to the terminal's summary and the report."""
    return subject.note

"""What a check can ask for."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd
import pytest

from treebank_qa.cluster import Workers
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.change import Change
from treebank_qa.gate.comparison import Comparison
from treebank_qa.plugin.checking import CHECKING, Turn
from treebank_qa.plugin.handed import ExpectNone
from treebank_qa.plugin.progress import ShowProgress
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.settings import Settings

if TYPE_CHECKING:
    from conllu import TokenList

__all__ = ["ExpectNone", "Note", "ShowProgress"]

Note = Callable[[str], None]


@pytest.fixture
def _turn(request: pytest.FixtureRequest) -> Turn:
    if (turn := request.config.stash[CHECKING].turn) is None:
        pytest.fail("a check belongs in the checks/ folder that `treebank-qa init` makes", False)
    return turn


@pytest.fixture
def treebank(_turn: Turn) -> Treebank:
    """The treebank that is being checked."""
    return _turn.state.treebank


@pytest.fixture
def words(_turn: Turn) -> pd.DataFrame:
    """A row per word: its place, its CoNLL-U columns, and its head's as `head_upos` and so on."""
    return _turn.state.words()


@pytest.fixture
def sentences(_turn: Turn) -> list["TokenList"]:
    """The sentences as the `conllu` library gives them."""
    return list(_turn.state.sentences)


@pytest.fixture
def analysis(_turn: Turn) -> Analysis:
    """What the statistical detectors found, and the chance that each cell is wrong."""
    return _turn.state.analysis()


@pytest.fixture
def comparison(_turn: Turn) -> Comparison | None:
    """What changed since the reference, if there is one."""
    return None if _turn.on_earlier else _turn.run.comparison


@pytest.fixture
def change(_turn: Turn) -> Change | None:
    """What the gate makes of the change since the reference, if there is one."""
    return None if _turn.on_earlier else _turn.run.change


@pytest.fixture
def settings(_turn: Turn) -> Settings:
    """The treebank's settings, as the options override them."""
    return _turn.run.target.settings


@pytest.fixture
def expect_none(_turn: Turn) -> ExpectNone:
    """Hand it what the check finds. The check fails if any of that is new."""
    return _turn.handed


@pytest.fixture
def note(_turn: Turn) -> Note:
    """Adds a sentence to the terminal's summary and the report."""
    return (list[str]() if _turn.on_earlier else _turn.run.notes).append


@pytest.fixture
def progress(request: pytest.FixtureRequest) -> ShowProgress:
    """`with progress() as update: update(what, done, total)` shows a bar on a terminal."""
    return request.config.stash[CHECKING].progress


@pytest.fixture
def workers(request: pytest.FixtureRequest) -> Workers:
    """This machine's cores, or the Dask cluster."""
    return request.config.stash[CHECKING].workers()

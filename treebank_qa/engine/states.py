"""A treebank as it is or as it was, with all that checks derive from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from treebank_qa.corpus.reader import read_treebank
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.features.inputs import Inputs
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.earlier import Since, earlier_treebank
from treebank_qa.gate.reference import earlier_reference
from treebank_qa.gate.restoring import baseline_reference
from treebank_qa.progress import Progress, unwatched
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.baseline import Baseline, load_baseline
from treebank_qa.state.keys import sentence_keys
from treebank_qa.state.settings import Settings

if TYPE_CHECKING:
    from conllu import TokenList

Analysed = tuple[Treebank, Analysis]

_OF_THE_HEAD = ("form", "lemma", "upos", "xpos", "feats", "deprel")


class State:
    def __init__(self, treebank: Treebank, analyse: Callable[[], Analysis]) -> None:
        self.treebank, self._analyse = treebank, analyse
        self.analysed: Analysis | None = None
        self._failure: Exception | None = None

    def analysis(self) -> Analysis:
        """Made once. If that fails, it fails at once for every other check that asks."""
        if self._failure:
            raise self._failure
        if self.analysed is None:
            try:
                self.analysed = self._analyse()
            except Exception as error:
                self._failure = error
                raise
        return self.analysed

    def words(self) -> pd.DataFrame:
        """A copy, so that no check can change what the next one sees."""
        words = self.treebank.words.copy()
        heads = words[list(_OF_THE_HEAD)].reindex(self.treebank.governors).set_axis(words.index)
        words = words.join(heads.add_prefix("head_"))
        # As categories, two columns could not be compared, nor one be given a new value.
        return words.astype(dict.fromkeys(words.select_dtypes("category"), object))

    @cached_property
    def sentences(self) -> list["TokenList"]:
        return list(self.treebank.conllu())


def analysis_of(
    treebank: Treebank, inputs: Inputs, earlier: Treebank | None, progress: Progress = unwatched
) -> Analysis:
    from treebank_qa.scoring.ranking import analyse  # Loads numba.

    return analyse(treebank, inputs, earlier, progress)


@contextmanager
def earlier_of(target: Target, since: Since | None) -> Iterator[Treebank | None]:
    if since is None:
        yield None
    else:
        with earlier_treebank(target.source, target.settings, since) as earlier:
            yield earlier


def compared(
    treebank: Treebank,
    settings: Settings,
    name: str | None,
    earlier: Treebank | None,
    baseline: Baseline | None,
) -> Comparison | None:
    """With the earlier state of this name, or else with the baseline."""
    if not (earlier or baseline):
        return None
    sentences, reference = sentence_keys(treebank), None
    if earlier and name:
        reference = earlier_reference(name, earlier, treebank, sentences)
    elif baseline:
        included = settings.included(treebank.source.folder, baseline.sentences["file"].unique())
        reference = baseline_reference(baseline, treebank, sentences, included)
    return Comparison(treebank, sentences, reference) if reference else None


def since_of(plan: Plan) -> Since | None:
    return Since(plan.since, plan.started_in, plan.in_release) if plan.since else None


def read_and_analyse(target: Target, since: Since | None) -> Analysed:
    """A job for a cluster's worker."""
    treebank = read_treebank(target.source)
    with earlier_of(target, since) as earlier:
        if since is None and (
            comparison := compared(
                treebank, target.settings, None, None, load_baseline(target.source)
            )
        ):
            earlier = comparison.earlier
        return treebank, analysis_of(treebank, target.settings.inputs, earlier)

"""What the models of each layer choose among."""

import numpy as np

from treebank_qa.features.feature_cases import FeatureCases
from treebank_qa.features.head_candidates import head_candidates
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.models.labels import CommonLabels, Labelled
from treebank_qa.models.log_linear import Problem
from treebank_qa.models.store import Models


def label_problem(corpus: IndexedCorpus, models: Models, column: str) -> Problem:
    """Every word chooses among the commonest labels of a column."""
    labels, folds = corpus.column(column), corpus.folds("deprel" if column == "udeprel" else column)
    labelled = Labelled(labels.codes, folds.training, np.zeros(len(labels.labels), int))
    return Problem(
        models.predict(f"{column} labels", CommonLabels(), labelled), labels.codes, folds
    )


def value_problem(cases: FeatureCases, models: Models) -> Problem:
    """Each feature chooses among the values that its name has in the treebank."""
    labelled = Labelled(cases.value.codes, cases.folds.training, cases.name_of_value)
    return Problem(
        models.predict("values", CommonLabels(), labelled), cases.value.codes, cases.folds
    )


def head_problem(corpus: IndexedCorpus) -> Problem:
    """A root has itself as its option."""
    candidates, added = head_candidates(corpus)
    # Or the parser would learn that an unlikely word, whenever it is a candidate, is the head.
    folds = corpus.folds("head").where(~added)
    return Problem(candidates, corpus.tree.governor_or_self, folds, named_options=False)

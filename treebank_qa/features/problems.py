"""What the models of each layer choose among."""

import numpy as np

from treebank_qa.features.column import Column
from treebank_qa.features.feature_cases import FeatureCells
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import Folds
from treebank_qa.models.log_linear import Problem

_MOST_LABELS = 64


def tag_problem(study: Study) -> Problem:
    return labelling_problem(study.upos, study.folds_for("upos"))


def relation_problem(study: Study) -> Problem:
    return labelling_problem(study.relation, study.folds_for("deprel"))


def head_problem(study: Study) -> Problem:
    """A root has itself as its option."""
    heads = study.forest.head_candidates(study.upos.among("VERB", "NOUN", "PROPN", "ADJ", "_"))
    return Problem(heads, study.governor_or_self, study.folds_for("head"), named_options=False)


def labelling_problem(labels: Column, folds: Folds) -> Problem:
    """Every word chooses among the commonest labels."""
    uses = np.bincount(labels.codes[folds.teaches], minlength=len(labels.labels))
    options = np.sort(
        np.argsort(-uses, kind="stable")[: np.clip(np.count_nonzero(uses), 1, _MOST_LABELS)]
    )
    size = len(labels.codes)
    candidates = Candidates(
        np.arange(size + 1) * len(options), np.tile(options.astype(np.int32), size)
    )
    return Problem(candidates, labels.codes, folds)


def value_problem(cells: FeatureCells) -> Problem:
    """Each feature chooses among the values that its name has in the treebank."""
    names = cells.name_of_value
    uses = np.bincount(cells.value.codes[cells.folds.teaches], minlength=len(names))
    order = np.lexsort((-uses, names))
    first = np.searchsorted(names[order], np.arange(names.max() + 1))
    widths = np.clip(np.bincount(names, uses > 0).astype(int), 1, _MOST_LABELS)
    places = Candidates.ranges(first[cells.name.codes], widths[cells.name.codes])
    candidates = Candidates(places.bounds, order.astype(np.int32)[places.options])
    return Problem(candidates, cells.value.codes, cells.folds)

"""The thorough mode: a pretrained encoder's word vectors, and the models that read them."""

from functools import partial
from itertools import pairwise

import numpy as np

from treebank_qa.errors import InputError
from treebank_qa.features.feature_cases import feature_cells
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import (
    head_problem,
    labelling_problem,
    relation_problem,
    tag_problem,
    value_problem,
)
from treebank_qa.features.tag_templates import (
    blend,
    probe,
    spelling_features,
    window_features,
)
from treebank_qa.finding.result import Opinion
from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.log_linear import VECTOR_SCALE, choose
from treebank_qa.progress import Progress

_DIMENSIONS = 256
_WHITENING = 0.125
_ROWS_AT_ONCE = 16384
_LEAST_GAIN = 0.1


def add_vectors(study: Study, name: str, progress: Progress) -> None:
    """Give the study its vectors, unless the encoder turns out to know nothing of the language."""
    try:
        from treebank_qa.models.neural.encoder import Encoder
        from treebank_qa.models.neural.vector_cache import word_vectors
    except ModuleNotFoundError as error:
        raise InputError(
            f"the thorough mode needs {error.name}: in treebank-qa's folder, run "
            "pip install '.[thorough]'"
        ) from error
    progress("loading the encoder", 0, 0)
    sentences = [study.text[start:end] for start, end in pairwise(study.bounds)]
    vectors = word_vectors(Encoder(name), sentences, partial(progress, "encoding words"))
    study.vectors = _condense(vectors, np.flatnonzero(study.folds.teaches))
    if _gain(study) < _LEAST_GAIN:
        study.vectors = None
    else:
        study.readings = _readings(study, study.vectors, progress)


def _readings(study: Study, vectors: Ints, progress: Progress) -> dict[str, Floats]:
    from treebank_qa.models.neural.batches import Task
    from treebank_qa.models.neural.training import read

    tasks = {}
    if study.annotates("upos"):
        tasks["upos"] = Task(tag_problem(study), study.words)
    if study.annotates("feats"):
        cells = study.once(feature_cells)
        tasks["feats"] = Task(value_problem(cells), cells.word, weight=0.5)
    if study.annotates("head"):
        tasks["head"] = Task(head_problem(study), study.words, weight=2)
    if study.annotates("deprel"):
        tasks["deprel"] = Task(relation_problem(study), study.words, study.governor_or_self)
    learning = partial(progress, "learning from the vectors")
    return read(vectors, study.bounds, study.folds, tasks, learning) if tasks else {}


def _condense(vectors: Floats, teaching: Ints) -> Ints:
    """The main principal components, as bytes."""
    sample = vectors[teaching[:: 1 + len(teaching) // 100_000]].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    sample = (sample - mean) / spread
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    kept = slice(-min(_DIMENSIONS, len(variances) // 2 * 2), None)
    variances = np.maximum(variances[kept], 1e-3)
    scales = variances**-_WHITENING
    scales *= VECTOR_SCALE / np.sqrt((variances * scales**2).mean())
    projection = axes[:, kept] * scales / spread[:, None]
    batches = np.split(vectors, range(_ROWS_AT_ONCE, len(vectors), _ROWS_AT_ONCE))
    return np.concatenate(
        [((rows - mean) @ projection).round().clip(-127, 127).astype(np.int8) for rows in batches]
    )


def _gain(study: Study) -> float:
    """The share of a plain tagger's loss that the vectors take away."""
    layer = next((name for name in ("upos", "xpos", "deprel") if study.has[name].any()), "feats")
    problem = labelling_problem(study.column(layer), study.folds_for(layer))
    plain = choose(problem, [*spelling_features(study), *window_features(study)])
    informed = blend(problem.candidates, plain, probe(study, problem, study.words))
    before, after = (
        Opinion.of(problem.candidates, chances, problem.answers).loss[problem.folds.teaches].sum()
        for chances in (plain, informed)
    )
    return float(1 - after / before) if before > 0 else 0

"""The thorough mode: a pretrained encoder's word vectors, and the models that read them."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from treebank_qa.errors import InputError
from treebank_qa.features.feature_cases import feature_cases
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.problems import head_problem, label_problem, value_problem
from treebank_qa.features.tag_templates import text_features
from treebank_qa.hashing import Floats, Ints, Mask
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import geometric_mean
from treebank_qa.models.log_linear import VECTOR_SCALE, Feature, Vectors
from treebank_qa.models.store import EncoderReading, Model, Models
from treebank_qa.progress import Progress

_DIMENSIONS = 256
_WHITENING = 0.125
_ROWS_AT_ONCE, _ROWS_SAMPLED = 16384, 100_000
_LEAST_GAIN = 0.1


def encoder_reading(
    corpus: IndexedCorpus, models: Models, progress: Progress
) -> EncoderReading | None:
    """None if the encoder turns out to know nothing of the language."""
    try:
        from treebank_qa.models.neural.batches import EncodedText, Task
        from treebank_qa.models.neural.encoder import Encoder
        from treebank_qa.models.neural.training import Networks
        from treebank_qa.models.neural.vector_cache import word_vectors
    except ModuleNotFoundError as error:
        raise InputError(
            f"the thorough mode needs {error.name}: in treebank-qa's folder, run "
            "pip install '.[thorough]'"
        ) from error
    progress("loading the encoder", 0, 0)
    words, bounds, folds = corpus.order.words, corpus.order.bounds, corpus.sentences.folds
    sentences = [corpus.spelling.text[start:end] for start, end in pairwise(bounds)]
    encoder = models.remember(
        "encoder", Encoder(str(corpus.inputs.encoder)) if corpus is corpus.training else None
    )
    assert encoder is not None
    raw = word_vectors(encoder, sentences, partial(progress, "encoding words"))
    vectors = models.predict("components", _PrincipalComponents(), _Rows(raw, folds.training))
    del raw
    if (
        models.remember("gain", _gain(corpus, vectors) if corpus is corpus.training else 0)
        < _LEAST_GAIN
    ):
        return None
    tasks = {}
    if corpus.annotates("upos"):
        tasks["upos"] = Task(label_problem(corpus, models, "upos"), words)
    if corpus.annotates("feats"):
        cases = feature_cases(corpus)
        tasks["feats"] = Task(value_problem(cases, models), cases.word, weight=0.5)
    if corpus.annotates("head"):
        tasks["head"] = Task(head_problem(corpus), words, weight=2)
    if corpus.annotates("deprel"):
        tasks["deprel"] = Task(
            label_problem(corpus, models, "udeprel"), words, corpus.tree.governor_or_self
        )
    network, tags = {}, np.ones(corpus.size, np.uint64)
    if tasks:
        networks = Networks(partial(progress, "learning from the vectors"))
        text = EncodedText(vectors, bounds, folds, list(tasks.values()))
        network = dict(zip(tasks, models.predict("networks", networks, text), strict=True))
    if "upos" in tasks:
        candidates = tasks["upos"].problem.candidates
        tags = corpus.upos.label_keys[candidates.options[candidates.best(network["upos"])]]
    return EncoderReading(vectors, network, tags)


class _Rows(NamedTuple):
    vectors: Floats
    training: Mask


class _PrincipalComponents(Model[_Rows, Ints]):
    """Predicts the main ones, as bytes."""

    def fit(self, data: _Rows) -> Self:
        rows = np.flatnonzero(data.training)
        sample = data.vectors[rows[:: 1 + len(rows) // _ROWS_SAMPLED]].astype(np.float32)
        self._mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-6
        sample = (sample - self._mean) / spread
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        kept = slice(-min(_DIMENSIONS, len(variances) // 2 * 2), None)
        variances = np.maximum(variances[kept], 1e-3)
        scales = variances**-_WHITENING
        scales *= VECTOR_SCALE / np.sqrt((variances * scales**2).mean())
        self._projection = axes[:, kept] * scales / spread[:, None]
        return self

    def predict(self, data: _Rows) -> Ints:
        batches = np.split(data.vectors, range(_ROWS_AT_ONCE, len(data.vectors), _ROWS_AT_ONCE))
        projected = ((rows - self._mean) @ self._projection for rows in batches)
        return np.concatenate([rows.round().clip(-127, 127).astype(np.int8) for rows in projected])


def _gain(corpus: IndexedCorpus, vectors: Ints) -> float:
    """The share of a plain tagger's loss that the vectors take away."""
    column = next(filter(corpus.annotates, ("upos", "xpos", "deprel")), "feats")
    problem = label_problem(corpus, Models(), column)
    ensemble = Ensemble(Models(), problem)
    plain = ensemble.train("plain", text_features(corpus))
    probed = ensemble.train(
        "probed", [Feature()], vectors=Vectors(vectors, corpus.order.words[:, None])
    )
    ensemble.add("informed", geometric_mean(problem.candidates, [plain, probed]))
    before, after = (
        ensemble.predictions[name].loss[problem.folds.training].sum()
        for name in ("plain", "informed")
    )
    return float(1 - after / before) if before > 0 else 0

"""The thorough mode's network, on vectors that hold the answers."""

import numpy as np
import pytest

from treebank_qa.hashing import combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import Folds
from treebank_qa.models.log_linear import VECTOR_SCALE, Problem

pytestmark = pytest.mark.thorough
torch = pytest.importorskip("torch", reason="needs the extra `thorough`")

SENTENCES, LENGTH, KINDS = 300, 6, 4
WORDS = np.arange(SENTENCES * LENGTH)
SENTENCE = WORDS // LENGTH
FOLDS = Folds(combined_hash(SENTENCE), SENTENCE % 10 > 0)
RANDOM = np.random.default_rng(0)
KIND = RANDOM.integers(KINDS, size=len(WORDS))
HEAD = SENTENCE * LENGTH + RANDOM.integers(LENGTH, size=SENTENCES)[SENTENCE]
VECTORS = (VECTOR_SCALE * np.c_[np.eye(KINDS)[KIND], HEAD == WORDS].repeat(6, 1)).astype(np.int8)
LABELS = Candidates.ranges(0 * WORDS, np.full(len(WORDS), KINDS))
HEADS = Candidates.ranges(SENTENCE * LENGTH, np.full(len(WORDS), LENGTH))
TRUTH = {"own": KIND, "head": HEAD, "pair": KIND[HEAD]}


def probabilities(answers):
    from treebank_qa.models.neural.batches import EncodedText, Task
    from treebank_qa.models.neural.training import Networks

    tasks = {
        "own": Task(Problem(LABELS, answers["own"], FOLDS), WORDS),
        "head": Task(Problem(HEADS, answers["head"], FOLDS, named_options=False), WORDS),
        "pair": Task(Problem(LABELS, answers["pair"], FOLDS), WORDS, HEAD),
    }
    text = EncodedText(VECTORS, HEADS.bounds[: SENTENCES + 1], FOLDS, list(tasks.values()))
    found = Networks(lambda done, total: None).cross_val_predict(text)
    return {name: table.reshape(len(WORDS), -1) for name, table in zip(tasks, found, strict=True)}


def test_it_learns_each_task_and_a_fold_is_moved_only_by_the_others():
    learnt = probabilities(TRUTH)
    for task, truth in TRUTH.items():
        assert np.allclose(learnt[task].sum(axis=1), 1, atol=1e-4)
        assert (learnt[task].argmax(axis=1) == truth % LENGTH).mean() > 0.99, task

    own = FOLDS.fold == 0
    changed = TRUTH | {"own": (KIND + (own | ~FOLDS.training)) % KINDS}
    cores = torch.get_num_threads()
    torch.set_num_threads(cores + 1)
    found = probabilities(changed)
    left = torch.get_num_threads()
    torch.set_num_threads(cores)

    assert left == cores + 1
    assert all(np.array_equal(found[task][own], learnt[task][own]) for task in TRUTH)
    assert not np.allclose(found["own"][~own], learnt["own"][~own])

"""The trainer and the taggers learn from other folds, and never from a case's own."""

import numpy as np
import pytest

from treebank_qa.hashing import combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.folds import Folds
from treebank_qa.models.hmm import HiddenMarkovTagger, Tagged
from treebank_qa.models.lexicon import Lexicon, Words
from treebank_qa.models.log_linear import Choices, Feature, LogLinear, Problem, hash_column
from treebank_qa.models.perceptron import Described, PerceptronTagger

SENTENCES, LENGTH = 800, 3
SIZE = SENTENCES * LENGTH
SENTENCE = np.arange(SIZE) // LENGTH
BOUNDS = np.arange(0, SIZE + 1, LENGTH)
FOLDS = Folds(combined_hash(SENTENCE), np.ones(SIZE, bool))


def among(options):
    return Candidates.ranges(np.zeros(SIZE, int), np.full(SIZE, options))


def probabilities(answers, *features, folds=FOLDS):
    problem = Problem(among(4), answers.astype(np.int32), folds)
    return LogLinear().cross_val_predict(Choices(problem, [Feature(), *features])).reshape(SIZE, 4)


def test_the_trainer_learns_a_rule_despite_noise():
    random = np.random.default_rng(0)
    cue, noise = random.integers(12, size=SIZE), random.integers(50, size=SIZE)
    slipped = random.random(SIZE) < 0.05
    answers = (cue + slipped) % 4
    found = probabilities(answers, combined_hash(cue), combined_hash(noise))
    assert np.allclose(found.sum(axis=1), 1, atol=1e-4)
    assert (found.argmax(axis=1) == cue % 4).all()
    annotated = found[np.arange(SIZE), answers]
    assert annotated[slipped].max() < annotated[~slipped].min()


def test_the_trainer_cannot_memorise_a_sentence():
    answers = np.random.default_rng(0).integers(4, size=SENTENCES)[SENTENCE]
    assert (probabilities(answers, combined_hash(SENTENCE)).argmax(axis=1) == answers).mean() < 0.35


def test_the_answers_in_a_fold_do_not_move_its_probabilities():
    cue, own = np.arange(SIZE) % 5, FOLDS.fold == 0
    before, after = (probabilities(answers % 4, combined_hash(cue)) for answers in (cue, cue + own))
    assert np.array_equal(before[own], after[own])
    assert not np.allclose(before[~own], after[~own])


def test_a_case_that_is_not_learnt_from_is_judged_by_the_others():
    cue, silent = np.arange(SIZE) % 4, SENTENCE % 5 > 0
    found = probabilities((cue + silent) % 4, combined_hash(cue), folds=FOLDS.where(~silent))
    assert (found.argmax(axis=1) == cue).all()


def lexicon_of(forms, tags, endings=None):
    endings = [combined_hash(np.zeros(SIZE, int) if endings is None else endings)]
    nothing = np.zeros(0, int)
    return Lexicon().cross_val_predict(
        Words(tags, FOLDS, [combined_hash(forms)], endings, (nothing, nothing))
    )


def hmm(forms, tags):
    return HiddenMarkovTagger().cross_val_predict(
        Tagged(lexicon_of(forms, tags), tags, FOLDS, BOUNDS)
    )


def perceptron(forms, tags):
    lexicon = lexicon_of(forms, tags)
    features = [combined_hash(forms), combined_hash(np.roll(forms, 2))]
    hashes = np.column_stack([hash_column(keys, n, SIZE) for n, keys in enumerate(features)])
    return PerceptronTagger().cross_val_predict(
        Described(Tagged(lexicon, tags, FOLDS, BOUNDS), hashes)
    )


def log_linear(forms, tags):
    candidates = lexicon_of(forms, tags).candidates
    features = [(forms,), (np.roll(forms, 2),)]
    found = LogLinear().cross_val_predict(Choices(Problem(candidates, tags, FOLDS), features))
    return candidates.options[candidates.best(found)]


def columns(*cells):
    return np.column_stack(np.broadcast_arrays(*cells)).ravel().astype(np.int32)


@pytest.mark.parametrize("tagger", [hmm, perceptron, log_linear])
def test_a_tagger_settles_an_ambiguous_word_by_the_word_two_before(tagger):
    coin = np.random.default_rng(1).integers(2, size=SENTENCES)
    forms, tags = columns(coin, 2, 3), columns(coin, 2, 3 + coin)
    assert (tagger(forms, tags) == tags).all()


@pytest.mark.parametrize("tagger", [hmm, perceptron])
def test_a_sequence_tagger_lets_a_later_word_settle_an_earlier_one(tagger):
    coin = np.random.default_rng(2).integers(2, size=SENTENCES)
    forms, tags = columns(0, 1, 2 + coin), columns(0, 1 + coin, 3 + coin)
    assert (tagger(forms, tags) == tags).mean() > 0.99


@pytest.mark.parametrize("tagger", [hmm, perceptron, log_linear])
def test_a_tagger_cannot_memorise_words_that_only_their_sentence_has(tagger):
    tags = np.random.default_rng(3).integers(4, size=SIZE, dtype=np.int32)
    assert (tagger(np.arange(SIZE), tags) == tags).mean() < 0.35


def test_a_word_seen_in_no_other_sentence_is_guessed_from_its_ending():
    endings = SENTENCE % 3
    lexicon = lexicon_of(SENTENCE, endings.astype(np.int32), endings)
    assert not lexicon.known.any()
    assert (
        lexicon.candidates.options[lexicon.candidates.best(lexicon.probabilities)] == endings
    ).all()

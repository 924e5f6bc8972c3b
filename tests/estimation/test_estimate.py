"""The estimator: the paper's figures, its rule, agreement and intervals."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from treebank_qa.estimation.agreement import krippendorff_alpha, verdict, voted_agreement
from treebank_qa.estimation.design import plan_by_score
from treebank_qa.estimation.drawing import draw_sample
from treebank_qa.estimation.estimate import estimate
from treebank_qa.estimation.intervals import share
from treebank_qa.state.samples import Stratum

# Tables 3 and 5 of Spoustová et al. (2008): words, then correct, incorrect and vague in the sample.
# The paper takes its trivial words to be right.
TRAIN = {
    "trivial": (679_061, 1, 0, 0),
    "easy": (788_573, 2_471, 13, 15),
    "problematic": (71_607, 4_458, 255, 287),
}
DTEST = {
    "trivial": (86_922, 1, 0, 0),
    "easy": (95_604, 2_482, 4, 14),
    "problematic": (19_125, 4_605, 171, 224),
}


def estimate_of(analysed, counts):
    """Three annotators answer about words that the treebank has as A."""
    drawn = draw_sample(*analysed, "upos", 3, 0)
    cases = [
        (stratum, answers)
        for stratum, (_, *verdicts) in enumerate(counts.values())
        for answers, count in zip(["AAB", "BBB", "ABB"], verdicts, strict=True)
        for _ in range(count)
    ]
    question = replace(drawn.questions[0], words=("x",), word=1, candidates=())
    sample = replace(
        drawn,
        strata=tuple(Stratum(name, words) for name, (words, *_) in counts.items()),
        questions=tuple(replace(question, number=n) for n in range(1, len(cases) + 1)),
        values=("A",) * len(cases),
        memberships=tuple(stratum for stratum, _ in cases),
    )
    answers = {
        name: {number: given[index] for number, (_, given) in enumerate(cases, 1)}
        for index, name in enumerate(["A1", "A2", "A3"])
    }
    return estimate(sample, answers, analysed[0])


@pytest.mark.parametrize(
    ("counts", "incorrect", "vague", "by_stratum"),
    [
        # For the last three rates the paper prints 0.59, 0.37 and 0.65; its own counts give these.
        (TRAIN, "0.50%", "0.57%", ["0.00%", "0.52%", "5.10%"]),
        (DTEST, "0.40%", "0.69%", ["0.00%", "0.16%", "3.42%"]),
    ],
)
def test_the_papers_counts_give_its_rates(analysed, counts, incorrect, vague, by_stratum):
    found = estimate_of(analysed, counts)
    assert (f"{found.incorrect.rate:.2%}", f"{found.vague.rate:.2%}") == (incorrect, vague)
    assert [f"{stratum.incorrect.rate:.2%}" for stratum in found.strata] == by_stratum
    assert found.correct.rate + found.incorrect.rate + found.vague.rate == pytest.approx(1)


def test_agreement_is_weighted_to_the_treebank(analysed):
    found = estimate_of(analysed, {"rare": (100, 0, 10, 0), "usual": (900, 10, 0, 0)})
    assert found.agreement == pytest.approx({"A1": 0.9, "A2": 0.9, "A3": 0})
    assert found.voted_agreement == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("expected", "patterns"),
    [
        ("correct", "A AA AAA AAB AA? AAAB AAABB"),
        ("incorrect", "B BB BBB BBBA BBBBC"),
        ("vague", "? AB BC A? ABB ABC BBC BB? ??? AABB BBBAA"),
    ],
)
def test_the_rule_for_any_number_of_annotators(expected, patterns):
    for pattern in patterns.split():
        answers = [answer.replace("?", "#?") for answer in pattern]
        assert verdict("A", answers) == expected, pattern


def test_lots_decide_a_tied_vote():
    assert [voted_agreement("A", votes) for votes in ("AAB", "ABC", "ABB")] == [1, 1 / 3, 0]


def test_alpha_of_krippendorffs_example_with_missing_answers():
    words = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert krippendorff_alpha(words) == pytest.approx(0.743, abs=5e-4)
    assert krippendorff_alpha(["AA", "AA"]) is None
    assert krippendorff_alpha(["A", "B"]) is None


def test_one_large_stratum_gives_the_exact_poisson_interval():
    found = share([10**9], [1000], [7])
    assert found.low == pytest.approx(chi2.ppf(0.025, 14) / 2000, rel=1e-4)
    assert found.high == pytest.approx(chi2.ppf(0.975, 16) / 2000, rel=1e-4)


def test_reading_every_word_leaves_no_doubt():
    found = share([10, 90], [10, 90], [3, 1])
    assert found.low == found.rate == found.high == 0.04


def test_an_unanswered_stratum_may_hold_anything():
    found = share([700, 300], [700, 0], [0, 0])
    assert (found.low, found.high) == (0, 0.3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 5000), min_size=3, max_size=3), min_size=1, max_size=5))
def test_an_interval_holds_its_rate(strata):
    hits, answered, words = np.sort(strata).T + np.array([[0], [1], [1]])
    found = share(words, answered, hits)
    assert -1e-12 <= found.low - 1e-12 <= found.rate <= found.high + 1e-12 <= 1 + 2e-12


@pytest.mark.parametrize("scores_are", ["right", "useless", "reversed"])
def test_intervals_hold_however_bad_the_scores(scores_are):
    generator = np.random.default_rng(0)
    chances = generator.beta(0.05, 4, 20_000)
    wrong = generator.random(len(chances)) < chances
    scores = {"right": chances, "useless": np.roll(chances, 1), "reversed": (1 - chances) / 50}
    plan = plan_by_score(scores[scores_are], 500)
    words, found = [len(members) for members in plan.members], []
    for _ in range(300):
        drawn, strata = plan.draw(generator)
        found.append(share(words, plan.sizes, np.bincount(strata, wrong[drawn])))
    assert np.mean([one.low <= wrong.mean() <= one.high for one in found]) >= 0.93
    assert np.mean([one.rate for one in found]) == pytest.approx(wrong.mean(), rel=0.1)
    if scores_are == "right":
        assert np.mean([one.count for one in found]) > 2 * 500 * wrong.mean()

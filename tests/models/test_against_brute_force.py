"""The compiled counts and tree algorithms give what their definitions do."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treebank_qa.hashing import combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import ContextCounts, Observations
from treebank_qa.models.folds import Folds
from treebank_qa.models.inflection import apply_rule, rule_between
from treebank_qa.models.projective import within_tree

quick = settings(max_examples=100, deadline=None, derandomize=True)
_CASES = st.tuples(st.integers(0, 5), st.integers(0, 2), st.integers(0, 4), st.booleans())


@quick
@given(st.lists(_CASES, min_size=1, max_size=40), st.booleans())
def test_count_leaves_out_a_cases_own_group(cases, kept):
    group, context, value, training = map(np.array, zip(*sorted(cases), strict=True))
    data = Observations(combined_hash(context), value, Folds(group.astype(np.uint64), training))
    model = ContextCounts(alternatives=2)
    counts = model.fit(data).predict(data) if kept else model.cross_val_predict(data)
    for case in range(len(cases)):
        alike = training & (context == context[case]) & (group != group[case])
        uses = Counter(value[alike].tolist())
        assert counts.same[case] == uses.pop(value[case], 0)
        assert counts.others[case] == uses.total()
        alternatives = sorted(uses, key=lambda other: (-uses[other], other))[:2]
        assert counts.alternatives[case].tolist() == [*map(uses.get, alternatives), 0, 0][:2]
        examples = counts.examples[case][counts.examples[case] >= 0]
        assert value[examples].tolist() == alternatives
        assert alike[examples].all()


def is_projective_tree(heads):
    """A root is its own head."""

    def ancestors(word):
        return [word := heads[word] for _ in heads]

    roots = [word for word, head in enumerate(heads) if word == head]
    return (
        len(roots) == 1
        and all(roots[0] in ancestors(word) for word in range(len(heads)))
        and all(
            head in ancestors(between)
            for word, head in enumerate(heads)
            for between in range(min(word, head) + 1, max(word, head))
        )
    )


@pytest.mark.parametrize("size", range(1, 6))
def test_within_tree_sums_over_all_projective_trees(size):
    weights = np.random.default_rng(size).uniform(0.05, 1, (size, size)).astype(np.float32)
    expected, words = np.zeros((size, size)), np.arange(size)
    for heads in filter(is_projective_tree, product(range(size), repeat=size)):
        expected[words, heads] += weights[words, heads].prod()
    expected /= expected.sum(axis=1, keepdims=True)
    twice = Candidates.ranges(np.repeat([0, size], size), np.full(2 * size, size))
    found = within_tree(twice, np.tile(weights.ravel(), 2), np.array([0, size, 2 * size]))
    assert np.allclose(found.reshape(2, size, size), expected, atol=1e-4)


@quick
@given(*[st.text("abč,.- ", min_size=1, max_size=8)] * 2)
def test_the_rule_between_a_form_and_its_lemma_gives_that_lemma(form, lemma):
    assert apply_rule(rule_between(form, lemma), form) == lemma

"""What must hold for any edit. The gate runs as a library call, on a few sentences."""

from pathlib import Path
from tempfile import mkdtemp

import pytest
from desk import QUAY, SENTENCES, Desk, edited
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import treebank_qa
from treebank_qa.corpus.layers import COLUMNS, LAYERS

TEXT = "".join(SENTENCES[:20])
_ROWS = [line.split("\t") for line in TEXT.split("\n")]
_WORD_LINES = [number for number, row in enumerate(_ROWS, 1) if row[0].isdigit()]
_NO_VALIDATOR = 'skip-checks = ["validator"]'  # It is a program of its own, and slow to start.


def _cells(layer):
    values = {_ROWS[line - 1][COLUMNS.index(layer)] for line in _WORD_LINES} | {"_"}
    return st.fixed_dictionaries({layer: st.sampled_from(sorted(values))})


lines = st.sampled_from(_WORD_LINES)
edits = st.dictionaries(lines, st.sampled_from(list(LAYERS)).flatmap(_cells), max_size=12)


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
    )


def with_edits(changes):
    text = TEXT
    for line, change in changes.items():
        text = edited(text, line, **change)
    return text


def sentence_of(line):
    return TEXT.split("\n")[:line].count("")


class Gate:
    """A treebank whose earlier state is a folder, or a baseline."""

    def __init__(self, desk, before, by_baseline, rules_only):
        self.desk, self.rules_only = Desk(Path(mkdtemp(dir=desk.folder))), rules_only
        self.since = None if by_baseline else self.desk / "old"
        self.desk.write("new/treebank-qa/settings.toml", _NO_VALIDATOR)
        self.desk.write("old/a.conllu", before)
        if by_baseline:
            assert self.check(before, accept=True).passed

    def check(self, text, **options):
        self.desk.write("new/a.conllu", text)
        return treebank_qa.check(
            self.desk / "new", self.since, rules_only=self.rules_only, **options
        )

    def failing_sentences(self, text):
        outcome = self.check(text)
        new = outcome.findings.query("status == 'new'")
        assert outcome.passed == new.empty
        return set(map(sentence_of, new["line"]))


@pytest.mark.parametrize(("rules_only", "count"), [(True, 40), (False, 4)])
def test_untouched_or_accepted_data_passes_in_any_order(desk, rules_only, count):
    @examples(count)
    @given(old=edits, order=st.permutations(range(20)), by_baseline=st.booleans())
    def holds(old, order, by_baseline):
        sentences = with_edits(old).strip().split("\n\n")
        gate = Gate(desk, with_edits(old), by_baseline, rules_only)
        assert not gate.failing_sentences("".join(f"{sentences[n]}\n\n" for n in order))

    holds()


@pytest.mark.parametrize("by_baseline", [False, True], ids=["since", "baseline"])
@pytest.mark.parametrize(("rules_only", "count"), [(True, 75), (False, 5)])
def test_an_edit_fails_only_edited_sentences_and_a_broken_tree_always(
    desk, rules_only, count, by_baseline
):
    old = {QUAY: {"upos": "VERB"}, _WORD_LINES[-2]: {"head": "99"}}
    gate = Gate(desk, with_edits(old), by_baseline, rules_only)

    @examples(count)
    @given(new=edits, broken=st.sampled_from(_WORD_LINES[:100]))
    def holds(new, broken):
        new = new | {broken: {"head": "99"}}
        failing = gate.failing_sentences(with_edits(old | new))
        assert sentence_of(broken) in failing
        assert failing <= set(map(sentence_of, new))

    holds()


@examples(8)
@given(first=edits, second=edits, copies=st.lists(st.sampled_from(SENTENCES), max_size=3))
def test_accepting_over_an_older_baseline_lets_it_pass(desk, first, second, copies):
    gate = Gate(desk, with_edits(first), by_baseline=True, rules_only=True)
    text = with_edits(second) + "".join(copies)
    assert gate.check(text, accept=True).passed
    assert gate.check(text).passed

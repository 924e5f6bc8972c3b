"""The library's gate and pytest's are one."""

import pytest
from desk import EXAMPLE, FEW, QUAY, slipped

import treebank_qa

COMPARED = ["check", "line", "layer", "status", "message"]
HOUSE_RULE = """
def test_no_ferries(words, expect_none):
    expect_none(words[words["form"] == "ferry"])
"""


def test_the_library_runs_the_checks_that_pytest_runs_and_finds_the_same(desk):
    desk.write("sister/a.conllu", FEW)
    settings = 'sisters = ["../sister"]\nparsebank = ["../sister"]\n'
    desk.write("new/treebank-qa/settings.toml", settings)
    result = desk.gate(EXAMPLE, slipped(EXAMPLE))
    outcome = treebank_qa.check(desk / "new", desk / "old")
    assert (result.status, outcome.passed) == (1, False)
    assert QUAY in result.new_lines
    assert len(outcome.checks) == len(list(result.junit.iter("testcase")))
    found = outcome.findings[COMPARED].astype(object).fillna("").to_numpy().tolist()
    assert sorted(found) == sorted([f[name] or "" for name in COMPARED] for f in result.findings)


def test_own_checks_run_only_when_asked_for(desk):
    desk.write("a.conllu", FEW)
    desk.own_check(HOUSE_RULE)
    without = treebank_qa.check(desk.folder)
    assert "no-ferries" not in set(without.findings["check"])
    assert any("own checks" in note for note in without.notes)
    outcome = treebank_qa.check(desk.folder, own_checks=True)
    assert set(outcome.findings.query("status == 'new'")["check"]) == {"no-ferries"}
    assert not outcome.passed


def test_accepting_without_own_checks_keeps_what_was_accepted_of_them(desk):
    desk.write("a.conllu", FEW)
    desk.own_check(HOUSE_RULE)
    desk.accept("-m", "own")
    assert treebank_qa.check(desk.folder, accept=True, rules_only=True).passed
    result = desk.check("-m", "own")
    assert {found["status"] for found in result.having(check="no-ferries")} == {"known"}


def test_a_missing_reference_is_refused(desk):
    desk.write("a.conllu", FEW)
    with pytest.raises(treebank_qa.InputError, match="nowhere"):
        treebank_qa.check(desk.folder, "nowhere")

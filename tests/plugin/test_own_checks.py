import pytest
from desk import FEW, QUAY, RULES, SENTENCES, edited

OWN = ("-m", "own")
THROUGH_A_FIXTURE = '''
import pytest

@pytest.fixture
def nouns(words):
    return words[words.upos == "NOUN"]

@pytest.mark.parametrize("relation", ["amod", "case"])
def test_noun(relation, nouns, expect_none):
    """A noun has no such relation."""
    expect_none(nouns[nouns.deprel == relation], layer="deprel")
'''


def test_every_way_to_hand_over_findings(desk):
    desk.write("a.conllu", FEW)
    desk.write("treebank-qa/checks/_helpers.py", "QUAY = 'quay'")
    desk.own_check('''
from _helpers import QUAY
from treebank_qa import Finding

def test_rows(words, expect_none):
    """No quay hangs on a verb."""
    expect_none(words[(words.form == QUAY) & (words.head_upos == "VERB")], layer="HEAD")

def test_messages(words, expect_none):
    found = words[words.form == QUAY]
    expect_none(found.assign(message="on " + found.head_form, suggestion=found["head"] + 1))

def test_tokens(sentences, expect_none):
    expect_none((t for s in sentences for t in s if t["form"] == QUAY), "weak", probability=0.3)

class TestGrouped:
    def test_sentence(self, sentences, expect_none):
        expect_none(sentences[1], "whole")

def test_finding(expect_none):
    expect_none([Finding("a.conllu", 1, "at the top")])
''')
    fields = ("line", "message", "status", "value", "suggestion")
    assert {f["check"]: tuple(map(f.get, fields)) for f in desk.check(*OWN).findings} == {
        "rows": (QUAY, "No quay hangs on a verb.", "new", "3", None),
        "messages": (QUAY, "on mends", "new", None, "4"),
        "tokens": (QUAY, "weak", "minor", None, None),
        "sentence": (17, "whole", "new", None, None),
        "finding": (1, "at the top", "new", None, None),
    }
    assert not (desk / "treebank-qa/checks/__pycache__").exists()


def test_a_maintainer_s_fixture_sees_the_earlier_state_too(desk):
    old = edited(FEW, 4, deprel="amod")
    desk.write("a.conllu", old)
    desk.commit()
    desk.own_check(THROUGH_A_FIXTURE)
    desk.write("a.conllu", edited(old, QUAY, deprel="amod"))
    result = desk.check("--treebank-since=HEAD", *OWN)
    statuses = {(f["check"], f["line"]): f["status"] for f in result.findings}
    assert statuses == {("noun-amod", 4): "known", ("noun-amod", QUAY): "new"}
    assert "1 failed, 1 passed" in result.printed


def test_a_check_newer_than_the_baseline_spares_untouched_sentences(desk):
    desk.write("a.conllu", old := edited(FEW, 4, deprel="amod"))
    desk.accept()
    desk.own_check(THROUGH_A_FIXTURE)
    desk.write("a.conllu", edited(old, QUAY, deprel="amod"))
    result = desk.check(*OWN)
    assert result.new_lines == {QUAY}
    assert "newer than the baseline" in result.printed


def test_a_check_marked_statistical_fails_only_in_changed_sentences(desk):
    desk.write("a.conllu", FEW)
    desk.own_check("""
import pytest

@pytest.mark.statistical
def test_drifting(words, expect_none):
    if "X" in set(words.upos):
        expect_none(words[words.id == 8])
""")
    desk.accept()
    desk.write("a.conllu", edited(FEW, QUAY, upos="X"))
    assert desk.check(*OWN).new_lines == {QUAY}


def test_they_run_only_from_inside_or_with_the_flag(desk):
    desk.write("repository/data/a.conllu", FEW)
    desk.own_check("open('ran', 'w').close()", "repository/data")
    outside = desk.check(*RULES, path="repository/data")
    assert "own checks were left out" in outside.printed
    assert not (desk / "ran").exists()
    desk.check(*RULES, "--treebank-own-checks", path="repository/data")
    assert (desk / "ran").exists()
    desk.git("init", cwd="repository")
    desk.check(*RULES, path="data", cwd="repository")
    assert (desk / "repository/ran").exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def test_a(words):\n    words.upso", "has no attribute 'upso' (ours.py, line 2)"),
        ("def test_a(:", "SyntaxError"),
        ("import sys\nsys.exit(0)", "SystemExit"),
        ("def test_a(wrods): pass", "wrods"),
        ("def test_a(words):\n    assert words.empty, 'too long'", "too long"),
        ("def test_format(): pass", "another check is called format"),
        ("def test_a(words, expect_none): expect_none(words.form)", "expect_none takes"),
        ("def test_a(words, expect_none): expect_none(words, layer='pos')", "not 'pos'"),
        ("def test_a():\n    yield 1", "yield"),
        ("import pytest\ndef test_a(): pytest.exit('done', 0)", "the run was stopped"),
    ],
)
def test_a_crash_is_never_green_nor_accepted(desk, code, cause):
    desk.write("a.conllu", FEW)
    desk.own_check(code)
    result = desk.check(*RULES, "--treebank-accept")
    assert result.status != 0
    assert cause in result.printed
    assert "Traceback" not in result.printed
    assert result.junit.findall(".//error") + result.junit.findall(".//failure")
    assert not (desk / "treebank-qa/baseline.txt").exists()


def test_a_check_cannot_change_what_the_next_one_sees(desk):
    desk.write("a.conllu", SENTENCES[0])
    desk.own_check("""
def test_a(words, sentences):
    words["upos"] = "X"
    sentences.clear()

def test_b(words, sentences):
    assert sentences and "X" not in set(words.upos)
""")
    assert desk.check(*OWN).status == 0


def test_a_check_named_as_a_path_too_runs_once_beside_ordinary_tests(desk):
    desk.write("a.conllu", FEW)
    desk.write("treebank-qa/checks/test_named.py", "def test_once(words): pass")
    desk.write("test_ordinary_thing.py", "def test_once_more(): pass")
    assert "1 passed" in desk.check("-k", "once").printed
    assert "2 passed" in desk.check("-k", "once", ".", "--import-mode=importlib").printed

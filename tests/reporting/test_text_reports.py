import json
import re
import shlex
from xml.etree import ElementTree

import pytest
from desk import EXAMPLE, FEW, QUAY, RULES, Desk, edited, slipped
from hypothesis import given, settings
from hypothesis import strategies as st

from treebank_qa.printing import command, plain

HOSTILE = "\x1b[2J\u2028::error::x ##[group] <b>&|[a](b) $(id) `id` 'q' 100% {0} \u202e\x0b"
NAMING = """
def test_naming(words, expect_none):
    odd = words[words.form.str.contains("error")]
    expect_none(odd.assign(message=odd.form, pattern=odd.lemma))
"""


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("desk"))
    desk.write("data/a.conllu", slipped(EXAMPLE))
    desk.be_strict("data")
    desk.commit()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_ACTIONS", "true")
        patch.setenv("GITHUB_STEP_SUMMARY", str(desk / "summary.md"))
        return desk.check(cwd="data", out="data/reports")


def test_the_terminal_is_one_screen(failed):
    lines = [line for line in failed.printed.splitlines() if not line.startswith("::")]
    assert len(lines) <= 30
    assert re.search(r"Model estimate: [\d.]+% of words", failed.printed)
    assert "Report: reports/index.html" in lines
    places = re.findall(r"^a\.conllu:(\d+): ", failed.printed, re.MULTILINE)
    assert len(set(places)) == len(places) == min(5, len(failed.new_lines))


def test_findings_have_the_contract_s_fields(failed):
    fields = (
        "check status file line sent_id word layer value suggestion probability pattern message"
    )
    assert all(found.keys() >= set(fields.split()) for found in failed.findings)
    assert failed.having(line=QUAY, word=8, sent_id="harbour-004", value="VERB", status="new")
    assert failed.having(status="minor")


def test_junit_has_a_case_per_check_with_places_and_rates(failed):
    cases = {case.get("name"): case for case in failed.junit.iter("testcase")}
    assert len(cases) == int(failed.junit[0].get("tests"))
    failing = {name for name, case in cases.items() if case.find("failure") is not None}
    assert failing == {found["check"] for found in failed.new}
    case = cases[failed.having(line=QUAY, status="new")[0]["check"]]
    assert f"a.conllu:{QUAY}: " in case.find("failure").text
    assert float(case.find(".//property[@name='model_estimate']").get("value")) > 0
    assert failed.junit.find(".//property[@name='model_estimate.upos']") is not None


def test_github_and_sarif_name_files_from_the_repository_s_root(failed):
    assert f"\n::error file=data/a.conllu,line={QUAY},title=" in failed.printed
    assert f"| a\\.conllu\\:{QUAY} |" in (failed.out.parents[1] / "summary.md").read_text("utf-8")
    [run] = json.loads((failed.out / "findings.sarif").read_bytes())["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert {"artifactLocation": {"uri": "data/a.conllu"}, "region": {"startLine": QUAY}} in places
    assert {r["ruleId"] for r in run["results"]} <= {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }


def test_a_flood_stays_within_what_services_accept(desk, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(desk / "summary.md"))
    desk.write("a.conllu", EXAMPLE * 4)
    desk.own_check("def test_all(words, expect_none): expect_none(words, 'ж' * 700)")
    result = desk.check("-m", "own")
    commands = [line for line in result.printed.splitlines() if line.startswith("::error")]
    assert len(commands) == 10
    assert max(map(len, commands)) < 4_096
    assert f"and {len(result.new) - 5:,} more" in result.printed
    assert (desk / "summary.md").stat().st_size < 2**20
    assert (result.out / "findings.sarif").stat().st_size < 10**7
    assert "more suspects are in findings.jsonl" in desk.read("reports/findings.sarif")


@pytest.mark.parametrize("verbosity", ["-q", "-v"])
def test_corpus_text_stays_text(desk, monkeypatch, verbosity):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(desk / "summary.md"))
    desk.write("a,b $x.conllu", edited(FEW, QUAY, form=HOSTILE, lemma="-$(id) 'q' `id`;"))
    desk.own_check(NAMING)
    result = desk.check(*RULES, verbosity)
    assert not re.search(r"[\x1b\x0b\u2028\u202e]|##\[", result.printed)
    [annotation] = [line for line in result.printed.splitlines() if line.lstrip().startswith("::")]
    assert annotation.startswith(f"::error file=a%2Cb $x.conllu,line={QUAY},")
    assert "100%25" in annotation
    assert r"\<b\>\&\|\[a\]" in desk.read("summary.md")
    assert r"\\[a\\](b)" in desk.read("reports/findings.sarif")
    assert "<b>&" in result.junit.find(".//failure").text
    assert result.new[0]["message"] == HOSTILE
    assert desk.type(*result.command("all of its kind:")).status == 0
    assert desk.check(*RULES).status == 0


texts = st.lists(st.sampled_from(["::", "##", "[", " ", "\n", "--a="]) | st.characters()).map(
    "".join
)


@settings(derandomize=True, database=None, deadline=None)
@given(texts)
def test_plain_text_is_one_inert_line_that_xml_can_hold(text):
    shown = plain(text)
    assert len(shown.splitlines()) <= 1
    assert not shown.lstrip().startswith("::")
    assert "##[" not in shown
    assert plain(shown) == shown
    element = ElementTree.Element("a", b=shown)
    assert ElementTree.fromstring(ElementTree.tostring(element)).get("b") == shown


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(texts))
def test_a_printed_command_has_exactly_its_words(words):
    line = command("treebank-qa", *words)
    assert line is None or shlex.split(line) == ["treebank-qa", *words]

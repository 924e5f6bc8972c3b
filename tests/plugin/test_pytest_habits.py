import subprocess
import sys
from xml.etree import ElementTree

import pytest
from desk import FEW, QUAY, RULES, edited

DAMAGED = edited(FEW, QUAY, head="99")
_LOADED = """
import sys, pytest
pytest.main(["-q", *sys.argv[1:]])
print(*(name for name in ("pandas", "numba", "treebank_qa.engine.plan") if name in sys.modules))
"""


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ([], ""),
        (["--help", "--treebank=."], ""),
        (["--treebank=missing"], "treebank_qa.engine.plan"),
        (["--treebank=.", "--collect-only"], "pandas treebank_qa.engine.plan"),
    ],
)
def test_quick_calls_load_little_and_write_nothing(desk, arguments, allowed):
    desk.write("a.conllu", FEW)
    command = [sys.executable, "-c", _LOADED, *arguments]
    done = subprocess.run(command, cwd=desk.folder, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == allowed
    assert not (desk / "reports").exists()


def test_checks_are_listed_and_selected_by_name_and_marker(desk):
    def listed(*selection):
        printed = desk.check("--collect-only", "-q", *selection).printed
        return [line.rpartition("::")[2] for line in printed.splitlines() if "::" in line]

    desk.write("a.conllu", FEW)
    assert listed()[0] == "test_format"
    assert listed("-k", "nuclei-lemma") == ["test_nuclei[lemma]"]
    assert sorted(listed(*RULES) + listed("-m", "statistical")) == sorted(listed())
    assert "test_ceiling" in set(listed("--treebank-ceiling=5%")) - set(listed())


def test_stopping_early_and_rerunning_the_failed_give_partial_reports(desk):
    desk.write("a.conllu", DAMAGED)
    for option in ("-x", "--lf"):
        result = desk.check(option)
        assert result.status == 1
        assert "This report is partial: 1 of" in result.printed
        assert "This report is partial" in desk.read("reports/index.html")
        assert result.junit.find(".//property[@name='partial']") is not None
    desk.write("a.conllu", FEW)
    assert desk.check("--lf").status == 0


@pytest.mark.parametrize("selection", ["nothing_is_called_so", "erased"])
def test_a_run_that_checked_nothing_is_not_green(desk, selection):
    desk.write("a.conllu", FEW)
    result = desk.check("-k", selection)
    assert result.status == 5
    assert "checked" in result.printed


def test_pytest_s_own_junit_and_verbose_output_have_the_places(desk):
    desk.write("a.conllu", DAMAGED)
    result = desk.check("--junitxml=own.xml", "-v", "-k", "format or heads")
    assert "FAILURES" in result.printed
    report = ElementTree.parse(desk / "own.xml")
    assert f"a.conllu:{QUAY}: HEAD 99" in report.find(".//failure").text
    assert report.find(".//property[@name='suspects']") is not None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--treebank=missing"], "no such file"),
        (["--treebank="], "the value is empty"),
        (["--treebank-since=HEAD"], "needs --treebank PATH"),
        (["--treebank=.", "--treebank-accept", "--treebank-since=HEAD"], "drop --treebank-since"),
        (["--treebank=.", "--treebank-out=a.conllu/x"], "name another folder"),
        (["--treebank=.", "--treebank-scheduler=tcp://127.0.0.1:1", "-n2"], "drop one"),
        (["--treebank=empty.conllu"], "empty.conllu:1: the file holds no sentence"),
    ],
)
def test_a_wrong_call_exits_with_4(desk, arguments, cause):
    desk.write("a.conllu", FEW)
    desk.write("empty.conllu", "")
    desk.type("pytest", *arguments).assert_refused(cause)


def test_a_ud_repository_stays_clean(desk):
    desk.write("xx_test-ud-train.conllu", FEW)
    desk.write("not-to-release/sources/a.conllu", FEW)
    desk.write("README.md", "Lemmas: automatic\nUPOS: automatic with corrections\n")
    desk.commit()
    before = set(desk.folder.iterdir())
    result = desk.type(
        "pytest", "--treebank", ".", *RULES, out="not-to-release/treebank-qa/reports"
    )
    assert "in 6 sentences" in result.printed
    assert '"automatic":["lemma"]' in (result.out / "index.html").read_text(encoding="utf-8")
    assert set(desk.folder.iterdir()) == before
    assert desk.git("status", "--porcelain") == ""


def test_the_encoder_reaches_the_models_only_by_an_option(desk):
    desk.write("a.conllu", FEW)
    (desk / "model").mkdir()
    desk.own_check("def test_show(settings, note): note(f'encoder: {settings.inputs.encoder}')")
    assert "encoder: None" in desk.check("-m", "own").printed
    assert "xlm-roberta" in desk.check("-m", "own", "--treebank-thorough").printed
    assert (
        f"encoder: {desk / 'model'}" in desk.check("-m", "own", "--treebank-encoder=model").printed
    )

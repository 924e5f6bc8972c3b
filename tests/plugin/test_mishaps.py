import errno
import os
import signal
import sys
import time

import pytest
from desk import FEW, QUAY, RULES, edited

from treebank_qa.reporting.folder import REPORTS

BASELINE = "treebank-qa/baseline.txt"
WAITING = """
import time
def test_waiting():
    open("waiting", "w").close()
    time.sleep(600)
"""


def _reports(desk):
    return [name for name in REPORTS if (desk / "reports" / name).exists()]


def _signalled(desk, number):
    desk.write("a.conllu", FEW)
    desk.accept(*RULES)
    baseline = desk.read(BASELINE)
    desk.write("a.conllu", edited(FEW, QUAY, head="99"))
    desk.own_check(WAITING)
    # A shell that runs the tests in the background has them ignore Ctrl-C.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = desk.spawn("--treebank=.", "--treebank-accept", *RULES, preexec_fn=heed)
    while not (desk / "waiting").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(number)
    result = desk.wait(process)
    assert desk.read(BASELINE) == baseline
    return result


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_accepts_nothing_and_says_that_the_report_is_partial(desk):
    result = _signalled(desk, signal.SIGINT)
    assert result.status == 2
    assert "This report is partial" in result.printed
    assert result.junit.find(".//error").text == "the run was stopped"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_a_kill_leaves_no_report(desk):
    _signalled(desk, signal.SIGKILL)
    assert _reports(desk) == []


def test_a_wrong_call_leaves_no_old_report(desk):
    desk.write("a.conllu", FEW)
    desk.check(*RULES)
    assert desk.check("--treebank-out=reports", path="missing").status == 4
    assert _reports(desk) == []


@pytest.mark.parametrize("options", [[], ["--treebank-accept"]])
def test_a_full_disk_loses_no_state_and_is_not_green(desk, monkeypatch, options):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    desk.write("a.conllu", FEW)
    desk.accept(*RULES)
    baseline = desk.read(BASELINE)
    monkeypatch.setattr(os, "fsync", full)
    desk.check(*RULES, *options).assert_refused(os.strerror(errno.ENOSPC))
    assert (desk.read(BASELINE), _reports(desk)) == (baseline, [])
    assert not list(desk.folder.rglob("*.tmp"))


@pytest.mark.parametrize("name", REPORTS)
def test_somebody_else_s_file_in_the_reports_folder_is_kept(desk, name):
    desk.write("a.conllu", FEW)
    desk.write(f"reports/{name}", text := "<title>Our notes on treebank-qa</title>")
    desk.check(*RULES).assert_refused("did not write this")
    assert desk.read(f"reports/{name}") == text


def test_nothing_is_accepted_if_the_reports_fail(desk, monkeypatch):
    monkeypatch.setattr("treebank_qa.reporting.html.render_report", None)
    desk.write("a.conllu", FEW)
    assert "Nothing was accepted" in desk.check("--treebank-accept", *RULES).printed
    assert not (desk / BASELINE).exists()


def test_a_pipe_with_a_western_code_page_gets_utf_8(desk):
    desk.write("a.conllu", edited(FEW, QUAY, head="шесть"))
    process = desk.spawn("--treebank=.", *RULES, env={"PYTHONIOENCODING": "cp1252"})
    assert "HEAD шесть is not" in desk.wait(process).printed


def test_reports_leave_a_ud_folder_that_cannot_take_them(desk):
    desk.write("data/xx_test-ud-test.conllu", FEW)
    desk.write("data/not-to-release", "A file is in the way, which stops root too.")
    assert desk.check(*RULES, path="data").status == 0
    assert _reports(desk) == list(REPORTS)
    refused = desk.check(*RULES, "--treebank-accept", path="data")
    assert refused.status == 4
    assert "cannot be written" in refused.printed


def test_two_runs_at_once_keep_both_acceptances_and_one_whole_report(desk):
    for name in "ab":
        desk.write(f"{name}.conllu", edited(FEW, QUAY, head="99"))
    running = [desk.spawn(f"--treebank={n}.conllu", "--treebank-accept", *RULES) for n in "ab"]
    first, second = map(desk.wait, running)
    assert first.status == second.status == 0
    assert desk.read(BASELINE).count("\nfinding ") == 2
    assert {found["file"] for found in first.findings} == {first.junit[0].get("name")}


def test_an_ascii_locale_and_a_path_outside_ascii(desk):
    desk.write("čeština/věty.conllu", edited(FEW, QUAY, head="šest"))
    ascii_only = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = desk.wait(desk.spawn("--treebank=čeština", *RULES, env=ascii_only))
    assert (result.status, result.new_lines) == (1, {QUAY})
    assert "Traceback" not in result.printed
    assert result.junit.find(".//failure") is not None


def test_a_crash_in_the_models_fails_once_with_its_cause(desk, monkeypatch):
    calls = []

    def crash(*_):
        calls.append(1)
        raise MemoryError("no room")

    monkeypatch.setattr("treebank_qa.scoring.ranking.analyse", crash)
    desk.write("a.conllu", FEW)
    result = desk.check()
    assert (result.status, len(calls)) == (1, 1)
    assert result.printed.count("other checks could not run: MemoryError: no room") == 1

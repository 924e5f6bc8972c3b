import gc
import json
import shutil

import pytest
from desk import FEW, QUAY, RULES, SENTENCES, edited

from treebank_qa.corpus.treebank import Treebank

DAMAGED = edited(FEW, QUAY, head="99")


@pytest.fixture
def release(desk):
    desk.write("ud/UD_Good/a.conllu", FEW)
    desk.write("ud/UD_Damaged/a.conllu", DAMAGED)
    return desk


def test_each_has_its_gate_and_report_and_a_broken_one_stops_no_other(release):
    release.write("ud/UD_Binary/a.conllu", b"\xff")
    release.write("ud/UD_Bare/README.md", "")
    release.write("ud/UD_Misspelt/a.conllu", FEW)
    release.write("ud/UD_Misspelt/treebank-qa/settings.toml", "stricness = 'strict'")
    result = release.check(*RULES, path="ud")
    assert result.status == 1
    assert [(found["treebank"], found["line"]) for found in result.new] == [("UD_Damaged", QUAY)]
    assert {s.get("name"): (s.get("failures"), s.get("errors")) for s in result.junit} == {
        "UD_Good": ("0", "0"),
        "UD_Damaged": ("1", "0"),
        **dict.fromkeys(["UD_Binary", "UD_Bare", "UD_Misspelt"], ("0", "1")),
    }
    assert 'href="UD_Good/index.html"' in release.read("reports/index.html")
    assert (release / "reports/UD_Good/index.html").exists()
    assert "did you mean 'strictness'" in result.printed
    assert (
        "Commit 2 of 5 baselines" in release.check(*RULES, "--treebank-accept", path="ud").printed
    )


def test_stopping_early_names_the_treebanks_left_unchecked(release):
    result = release.check("-x", path="ud")
    assert "UD_Good: the run stopped before it" in result.printed
    assert result.junit.find("*[@name='UD_Good']").get("skipped") == "1"


def test_a_release_may_gain_and_rename_treebanks_but_not_lose_one(release):
    release.write("before/UD_Old-Name/a.conllu", DAMAGED)
    release.write("before/UD_Gone/a.conllu", "".join(SENTENCES[20:30]))
    release.write("ud/UD_Good/a.conllu", "".join(SENTENCES[40:50]))
    result = release.check(*RULES, "--treebank-since=before", path="ud")
    assert (result.status, result.new) == (1, [])
    assert "UD_Gone: before has this treebank, but it is gone" in result.printed
    assert "UD_Good: before has no sentence of it" in result.printed
    assert release.type(*result.command("To excuse all that is new:")).status == 0
    assert release.check(*RULES, "--treebank-since=before", path="ud").status == 0
    assert "Removed 0" in release.type("treebank-qa", "prune", "ud").printed
    shutil.rmtree(release / "before/UD_Gone")
    assert "Removed 1" in release.type("treebank-qa", "prune", "ud").printed


def test_a_release_in_git_that_is_down_to_one_treebank(release):
    release.commit()
    shutil.rmtree(release / "ud/UD_Damaged")
    result = release.check(*RULES, "--treebank-since=HEAD", path="ud")
    assert result.status == 1
    assert "UD_Damaged: HEAD has this treebank" in result.printed


def test_code_scanning_gets_one_run_with_described_rules(release):
    release.check(*RULES, path="ud")
    [run] = json.loads(release.read("reports/findings.sarif"))["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["format"]
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[name]["text"] for name in ("shortDescription", "fullDescription", "help"))


def test_treebanks_of_one_name_get_reports_of_their_own(desk):
    desk.write("x/data/a.conllu", FEW)
    desk.write("y/data/a.conllu", DAMAGED)
    result = desk.check("--treebank=y/data", "--treebank=x/data", *RULES, path="x/data")
    assert [(s.get("name"), s.get("failures")) for s in result.junit] == [
        ("data", "0"),
        ("data-2", "1"),
    ]


def test_only_the_treebank_in_progress_is_in_memory(release):
    def held():
        return sum(type(thing) is Treebank for thing in gc.get_objects())

    release.own_check(
        "import gc\n"
        "def test_held(treebank, note):\n"
        "    note(f'held: {sum(type(o) is type(treebank) for o in gc.get_objects())}.')",
        "ud/UD_Good",
    )
    gc.collect()
    before = held()
    assert f"held: {before + 1}." in release.check("--treebank-own-checks", path="ud").printed


def test_xdist_gives_the_same_reports_and_a_dead_worker_is_not_green(release):
    release.check(*RULES, path="ud")
    alone = release.read("reports/findings.jsonl")
    release.write("ud/UD_Fatal/a.conllu", FEW)
    release.own_check("import os\ndef test_die(): os._exit(1)", "ud/UD_Fatal")
    options = ["--treebank=ud", *RULES, "--treebank-own-checks", "-n2"]
    result = release.wait(release.spawn(*options))
    assert result.status == 1
    assert "UD_Fatal: the process that checked it died" in result.printed
    assert release.read("reports/findings.jsonl") == alone
    assert [suite.get("errors") for suite in result.junit] == ["0", "1", "0"]


def test_a_dask_cluster_gives_the_local_run_s_results_though_a_worker_is_killed(
    release, monkeypatch
):
    from distributed import LocalCluster

    for number in range(2):
        release.write(f"ud/UD_More{number}/a.conllu", "".join(SENTENCES[number * 9 :][:9]))
    release.write("ud/UD_Binary/a.conllu", b"\xff")
    local = release.check(path="ud")
    expected = local.findings
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": None,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        victim = cluster.workers[0].process.process.pid
        kill = f"import os\ndef test_kill(): os.kill({victim}, 9)"
        release.own_check(kill, "ud/UD_Damaged")
        monkeypatch.setattr("treebank_qa.scoring.ranking.analyse", None)  # Not in this process.
        address = f"--treebank-scheduler={cluster.scheduler_address}"
        result = release.check(address, "--treebank-own-checks", path="ud")
    assert (result.status, result.findings) == (local.status, expected)
    assert "not UTF-8" in result.printed

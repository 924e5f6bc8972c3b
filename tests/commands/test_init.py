import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from desk import FEW, QUAY, ROOT, RULES, SENTENCES, edited

DAMAGED = edited(FEW, QUAY, head="99")
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
needs_bash = pytest.mark.skipif(sys.platform == "win32", reason="CI recipes run in bash")


def _recipe(desk, *arguments):
    printed = desk.type("treebank-qa", "init", *arguments).printed
    return printed.partition("in CI:\n\n")[2]


def _bash(desk, script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | variables | {"PATH": path, "PYTEST_ADDOPTS": "-m rule"}
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=desk.folder, env=env, capture_output=True, text=True)


def test_its_example_checks_work_and_a_second_call_keeps_what_is_there(desk):
    desk.write("xx_test-ud-test.conllu", edited(FEW, QUAY, feats="Number=Sing|Case=Acc", head="9"))
    assert "allows no .github/" in _recipe(desk)
    state = "not-to-release/treebank-qa"
    result = desk.check(*RULES, out=f"{state}/reports")
    assert {(found["check"], found["line"]) for found in result.new} == {
        ("features-are-sorted", QUAY),
        ("punctuation-has-no-dependents", QUAY),
    }
    desk.write(f"{state}/settings.toml", "# Ours.")
    assert desk.type("treebank-qa", "init").status == 0
    assert desk.read(f"{state}/settings.toml") == "# Ours."


@pytest.mark.parametrize(
    ("ci", "path"), [("github", "my: data"), ("github-beside", "treebank/my: data")]
)
def test_github_recipes_call_the_action_as_it_is_declared(desk, ci, path):
    desk.write("my: data/a.conllu", FEW)
    desk.commit()
    given = yaml.safe_load(_recipe(desk, "my: data", f"--ci={ci}"))["jobs"]["gate"]["steps"][-1][
        "with"
    ]
    assert given["path"] == path
    assert given.keys() <= ACTION["inputs"].keys()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_passes_the_recipes_with_the_action(desk):
    desk.write("a.conllu", FEW)
    desk.write("qa/action.yml", (ROOT / "action.yml").read_bytes())
    for ci in ("github", "github-beside"):
        recipe = _recipe(desk, f"--ci={ci}").replace("OWNER/treebank-qa@main", "./qa")
        desk.write(f".github/workflows/{ci}.yml", recipe)
    desk.commit()
    done = subprocess.run(["actionlint"], cwd=desk.folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def _action(desk, folder, **event):
    [script] = [step["run"] for step in ACTION["runs"]["steps"] if "env" in step]
    head = desk.git("rev-parse", "HEAD", cwd=folder).strip()
    usual = {"OPTIONS": "-q\n-x", "RUNNER_TEMP": str(desk.folder), "SINCE": "", "GITHUB_SHA": head}
    names = {"DEFAULT_BRANCH": "master", "GITHUB_REF": "refs/heads/master"}
    event = usual | names | {"GITHUB_REF_NAME": "master", "GITHUB_EVENT_NAME": "push"} | event
    return _bash(desk, script, TREEBANK=folder, **event)


def _commit(desk, name, text):
    desk.write(f"origin/{name}", text)
    desk.commit("origin")
    return desk.git("rev-parse", "HEAD", cwd="origin").strip()


@needs_bash
@pytest.mark.parametrize("since", ["", "origin/master"])
def test_the_action_gates_a_push_in_a_shallow_clone(desk, since):
    desk.write("pytest.ini", "[pytest]\naddopts = --cov=ours")
    desk.write("conftest.py", "import ours")
    before = _commit(desk, "a.conllu", FEW)
    _commit(desk, "a.conllu", DAMAGED)
    desk.git("clone", "--depth=1", (desk / "origin").as_uri(), "clone")
    done = _action(desk, "clone", BEFORE=before, SINCE=since)
    assert done.returncode == 1
    assert f"Since {before}: 1 new" in done.stdout
    assert (desk / "treebank-qa-reports/junit.xml").exists()


@needs_bash
def test_the_action_does_not_compare_a_first_push_with_itself(desk):
    _commit(desk, "a.conllu", DAMAGED)
    desk.git("clone", "origin", "clone")
    assert _action(desk, "clone", BEFORE="0" * 40).returncode == 1
    assert _action(desk, "clone", BEFORE="").returncode == 4


@needs_bash
def test_the_action_does_not_blame_a_pull_request_for_what_its_base_gained(desk):
    base = _commit(desk, "a.conllu", FEW)
    desk.git("checkout", "-b", "request", cwd="origin")
    _commit(desk, "b.conllu", SENTENCES[9])
    desk.git("checkout", "master", cwd="origin")
    parent = _commit(desk, "a.conllu", DAMAGED)
    desk.git("merge", "request", "--message=Merge", cwd="origin")
    desk.git("clone", "--depth=1", (desk / "origin").as_uri(), "clone")
    done = _action(desk, "clone", BEFORE=base, GITHUB_EVENT_NAME="pull_request")
    assert (done.returncode, f"Since {parent}: 0 new" in done.stdout) == (0, True)


@needs_bash
def test_the_gitlab_recipe_s_script_gates_a_merge_request(desk):
    desk.write("a.conllu", FEW)
    desk.commit()
    job = yaml.safe_load(_recipe(desk, "--ci=gitlab"))["treebank-qa"]
    desk.write("a.conllu", DAMAGED)
    done = _bash(
        desk, "\n".join(job["script"]), **job["variables"], CI_MERGE_REQUEST_DIFF_BASE_SHA="HEAD"
    )
    assert done.returncode == 1
    assert (desk / job["artifacts"]["reports"]["junit"]).exists()


@needs_bash
def test_the_hook_sees_what_is_being_committed_and_no_draft(desk):
    def commit(*arguments):
        return _bash(
            desk,
            f"git -c user.name=m -c user.email=m@example.org commit -m Save {' '.join(arguments)}",
        )

    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    desk.write("a.conllu", FEW)
    desk.write("b.conllu", SENTENCES[9])
    desk.write("conftest.py", "import ours")
    desk.commit()
    desk.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook['entry']} {shlex.join(hook['args'])}\n")
    (desk / ".git/hooks/pre-commit").chmod(0o755)
    desk.write("draft.conllu", "1\tunfinished\n")
    assert "passed" not in commit("--allow-empty").stderr
    desk.write("a.conllu", FEW + SENTENCES[10])
    assert "passed" in commit("-a").stderr
    desk.write("a.conllu", edited(FEW, QUAY, upos="NOUNS") + SENTENCES[10])
    assert "unknown-upos" in commit("-a").stderr
    desk.git("checkout", "a.conllu")
    (desk / "b.conllu").unlink()
    refused = commit("-a")
    assert (refused.returncode, "b.conllu is gone" in refused.stderr) == (1, True)

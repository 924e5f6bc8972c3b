"""A maintainer's desk: a folder with treebanks, and the commands run there in this process."""

import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

from treebank_qa.cli import main
from treebank_qa.corpus.layers import COLUMNS
from treebank_qa.rules import validator

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "examples" / "harbour" / "harbour.conllu").read_text(encoding="utf-8")
SENTENCES = [f"{block}\n\n" for block in EXAMPLE.strip().split("\n\n")]
FEW = "".join(SENTENCES[:6])
QUAY = 46
"""The line of a NOUN that eight like sentences vouch for."""
RULES = ("-m", "rule")

_ACCEPTED = {}
"""Baselines by their treebanks, since many tests start from the same one."""

# Plugins that only cost time here.
_LEAN = [f"-pno:{name}" for name in ("hypothesispytest", "unraisableexception", "faulthandler")]


def edited(text, line, **cells):
    lines = text.split("\n")
    row = lines[line - 1].split("\t")
    for column, value in cells.items():
        row[COLUMNS.index(column)] = value
    lines[line - 1] = "\t".join(row)
    return "\n".join(lines)


def swept(text, where, part=slice(None), **cells):
    """With these cells in the chosen words. A cell may be a function of the word."""
    rows = [line.split("\t") for line in text.split("\n")]
    words = [(row, dict(zip(COLUMNS, row, strict=False))) for row in rows if row[0].isdigit()]
    chosen = [(row, word) for row, word in words if where.items() <= word.items()][part]
    assert chosen
    for row, word in chosen:
        for column, value in cells.items():
            row[COLUMNS.index(column)] = value(word) if callable(value) else value
    return "\n".join(map("\t".join, rows))


def slipped(text):
    """With an edit that no model could take for right."""
    return edited(text, QUAY, upos="VERB")


@dataclass
class Result:
    status: int
    printed: str
    out: Path

    @property
    def findings(self):
        lines = (self.out / "findings.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]

    def having(self, **fields):
        return [found for found in self.findings if fields.items() <= found.items()]

    @property
    def new(self):
        return self.having(status="new")

    @property
    def new_lines(self):
        return {found["line"] for found in self.new}

    @property
    def junit(self):
        return ElementTree.parse(self.out / "junit.xml").getroot()

    def assert_refused(self, cause):
        assert self.status == 4, self.printed
        assert cause in self.printed

    def assert_passed(self):
        assert (self.status, self.new) == (0, []), self.printed

    def assert_fails_once(self, check, *phrases):
        assert self.status == 1, self.printed
        assert "could not run" not in self.printed
        assert [found["check"] for found in self.new] == [check], self.printed
        for phrase in phrases:
            assert phrase in self.new[0]["message"]

    def command(self, after):
        """The command printed after these words."""
        return shlex.split(self.printed.partition(after)[2].strip().split("\n")[0])


class Desk:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, content):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self / name).read_text(encoding="utf-8")

    def own_check(self, code, treebank="."):
        self.write(f"{treebank}/treebank-qa/checks/ours.py", code)

    def be_strict(self, treebank="."):
        """With no earlier value to go by, so small a treebank leaves a slip near the line."""
        self.write(f"{treebank}/treebank-qa/settings.toml", 'strictness = "strict"')

    def type(self, program, *arguments, out="reports", cwd="."):
        printed = io.StringIO()
        with chdir(self / cwd), redirect_stdout(printed), redirect_stderr(printed):
            try:
                if program == "pytest":
                    status = pytest.main([*_LEAN, "--capture=sys", *arguments])
                else:
                    status = main(arguments)
            except SystemExit as stop:
                status = stop.code
        return Result(status, printed.getvalue(), self / out)

    def check(self, *options, path=".", **where):
        return self.type("pytest", f"--treebank={path}", *options, **where)

    def accept(self, *options, **where):
        result = self.check("--treebank-accept", *options, **where)
        assert result.status == 0, result.printed
        return result

    def gate(self, before, now, *options, by_baseline=False):
        """The run on a change. Each state is a text, or texts by their files' names."""
        for folder, state in (("old", before), ("new", now)):
            for name, text in ({"a.conllu": state} if isinstance(state, str) else state).items():
                self.write(f"{folder}/{name}", text)
        if not by_baseline:
            return self.check("--treebank-since=old", *options, path="new")
        if repr(before) not in _ACCEPTED:
            # Over an older baseline, accepting the rules alone would keep its sentences.
            (self / "old/treebank-qa/baseline.txt").unlink(missing_ok=True)
            self.accept(*RULES, path="old")
            _ACCEPTED[repr(before)] = self.read("old/treebank-qa/baseline.txt")
        self.write("new/treebank-qa/baseline.txt", _ACCEPTED[repr(before)])
        return self.check(*options, path="new")

    def spawn(self, *arguments, env=(), **details):
        """Pytest as a process of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "pytest", *_LEAN, *arguments],
            cwd=self.folder,
            env=os.environ | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **details,
        )

    def wait(self, process, out="reports"):
        printed = process.communicate(timeout=600)[0].decode(errors="replace")
        return Result(process.returncode, printed, self / out)

    def git(self, *arguments, cwd="."):
        identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.org"]
        done = subprocess.run(
            ["git", *identity, *arguments], cwd=self / cwd, check=True, capture_output=True
        )
        return done.stdout.decode()

    def commit(self, cwd="."):
        if not (self / cwd / ".git").exists():
            self.git("init", "--initial-branch=master", cwd=cwd)
        self.git("add", ".", cwd=cwd)
        self.git("commit", "--message=Save", cwd=cwd)


@pytest.fixture(scope="session", autouse=True)
def _plain_environment():
    """What is meant for this run of the tests must not reach the runs that they start."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "PYTEST_ADDOPTS"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _validator_answers_once():
    """It takes long to start, and many tests give it the same sentences."""
    run, answers = validator._run, {}

    def remembering(folder, files, options):
        question = (*options, *(Path(folder, str(n)).read_bytes() for n in range(files)))
        if question not in answers:
            answers[question] = run(folder, files, options)
        return answers[question]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(validator, "_run", remembering)
        yield


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "desk").mkdir()
    return Desk(tmp_path / "desk")

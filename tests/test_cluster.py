"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import re
import shlex
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import treebank_qa
from treebank_qa import cluster
from treebank_qa.cli import main
from treebank_qa.parsebank import files as parsebank_files
from treebank_qa.parsebank.counts import count_parsebank
from treebank_qa.parsebank.saved import load_counts

ROOT = Path(__file__).parents[1]
HARBOUR = (ROOT / "examples" / "harbour" / "harbour.conllu").read_text(encoding="utf-8")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Dask:
    def __init__(self, folder):
        self._folder, self.processes = folder, {}
        self.workers = []

    def start(self, name, *arguments):
        with (self._folder / f"{name}.log").open("wb") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            self.processes[name] = subprocess.Popen(command, cwd=self._folder, stderr=log)

    def start_scheduler(self):
        file = self._folder / "scheduler.json"
        self.start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file))
        until(lambda: file.exists() and file.read_bytes().endswith(b"}"))
        self.address = json.loads(file.read_bytes())["address"]
        self.client = Client(self.address, set_as_default=False)

    def have_two_workers(self):
        while len(self.workers) < 2:
            self.workers.append(name := f"worker-{len(self.processes)}")
            self.start(name, "worker", self.address, "--name", name, "--nthreads=1", "--no-nanny")
        until(lambda: sorted(self._names().values()) == sorted(self.workers))

    def kill_a_busy_worker(self):
        names = self._names()
        busy = until(lambda: [worker for worker, jobs in self.client.processing().items() if jobs])
        self.processes[names[busy[0]]].kill()
        self.workers.remove(names[busy[0]])

    def _names(self):
        return {at: about["name"] for at, about in self.client.scheduler_info()["workers"].items()}


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    try:
        dask.start_scheduler()
        with dask.client:
            yield dask
    finally:
        for process in dask.processes.values():
            process.kill()
            process.wait()


@pytest.fixture
def dask(scheduler):
    scheduler.have_two_workers()
    return scheduler


@pytest.fixture(autouse=True)
def _data(tmp_path, monkeypatch):
    """The folders that the docs name."""
    monkeypatch.chdir(tmp_path)
    sentences = HARBOUR.strip().split("\n\n")
    texts = {
        "my-treebank": HARBOUR,
        "sister": HARBOUR.replace("\tADP\t", "\tPART\t"),
        "parsed": 5 * HARBOUR.replace("\tobl\t", "\tobj\t"),
        **{f"release/UD_{n}": "\n\n".join(sentences[n::3]) + "\n\n" for n in range(3)},
    }
    for folder, text in texts.items():
        Path(folder).mkdir(parents=True)
        Path(folder, "a.conllu").write_text(text, encoding="utf-8")


def test_a_scheduler_without_workers_is_not_waited_for(scheduler, monkeypatch):
    scheduler.client.retire_workers(list(scheduler.client.nthreads()), close_workers=True)
    scheduler.workers.clear()
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 1)
    with pytest.raises(treebank_qa.InputError, match="has no worker"):
        cluster.connect(scheduler.address)


def test_the_commands_in_the_docs(dask):
    docs = (ROOT / "docs" / "scale.md").read_text(encoding="utf-8")
    commands = re.findall(r"^(treebank-qa|pytest) (.+)", docs.replace("\\\n", ""), re.MULTILINE)
    assert any("--scheduler" in arguments for _, arguments in commands)
    for program, arguments in commands:
        words = shlex.split(arguments.replace("tcp://HOST:8786", dask.address))
        if program == "pytest":
            assert pytest.main(words) in (0, 1), arguments
        else:
            assert main(words) == 0, arguments


def test_counts_equal_the_local_ones_when_a_worker_is_killed_halfway(dask, monkeypatch):
    Path("parsed", "b.conllu").write_text(150 * HARBOUR, encoding="utf-8")
    assert main(["count", "my-treebank", "parsed", "--out", "local.npz"]) == 0
    monkeypatch.setattr(parsebank_files, "_SMALLEST_JOB", 2**16)
    options = ["--out", "cluster.npz", "--scheduler", dask.address]
    assert main(["count", "my-treebank", "parsed", *options]) == 0
    assert Path("cluster.npz").read_bytes() == Path("local.npz").read_bytes()

    def kill_halfway(_, done, total):
        if done == total // 2:
            dask.processes[dask.workers.pop()].kill()

    with cluster.connect(dask.address) as workers:
        treebank = treebank_qa.read("my-treebank")
        counts = count_parsebank(treebank, [Path("parsed")], workers, kill_halfway)
    local, _ = load_counts(Path("local.npz"))
    assert len(dask.workers) == 1
    assert counts.words == local.words == 155 * len(treebank.words)
    assert np.array_equal(np.sort(counts.rows), np.sort(local.rows))


def test_a_release_equals_the_local_run_when_a_worker_is_killed_in_a_job(dask):
    Path("release", "UD_broken").mkdir()
    Path("release", "UD_broken", "a.conllu").write_bytes(b"\xff")

    def run(out, *options):
        status = pytest.main(["--treebank", "release", "--treebank-out", out, *options])
        files = sorted(Path(out).rglob("findings.jsonl"))
        return status, {file.relative_to(out): file.read_bytes() for file in files}

    with ThreadPoolExecutor(1) as thread:
        killing = thread.submit(dask.kill_a_busy_worker)
        on_cluster = run("cluster", "--treebank-scheduler", dask.address)
        killing.result()
    assert on_cluster == run("local")
    assert sum(map(bool, on_cluster[1].values())) >= 3


def test_a_worker_with_another_version_is_refused(scheduler, monkeypatch):
    if not scheduler.workers:
        scheduler.have_two_workers()
    monkeypatch.setattr(cluster, "_own_version", lambda: "0.0.0")
    with pytest.raises(treebank_qa.InputError, match=r"needs treebank-qa 0\.0\.0, and has"):
        cluster.connect(scheduler.address)


def test_an_address_that_does_not_answer_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        for given, cause in ((address, "cannot reach"), (" ", "is empty")):
            options = ["--out", "counts.npz", "--scheduler", given]
            assert main(["count", "my-treebank", "parsed", *options]) == 4
            assert cause in capsys.readouterr().err


def test_only_a_few_jobs_run_ahead_of_the_one_asked_for():
    started = []
    with cluster.connect(None) as workers:
        jobs = workers.ahead({n: partial(started.append, n) for n in range(10 * workers.slots)})
        jobs.result(0)
        workers.executor.shutdown()
        assert sorted(started) == list(range(2 * workers.slots + 1))

"""`treebank-qa review` as a process."""

import json
import re
import shlex
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from treebank_qa.api import read
from treebank_qa.cli import main
from treebank_qa.state.verdicts import cleared_cells

COMMAND = [sys.executable, "-c", "import sys, treebank_qa.cli as c; sys.exit(c.main())"]


@pytest.fixture
def start(harbour):
    """Starts the server, and gives its process and each reviewer's link."""
    processes = []

    def started(*options):
        call = [*COMMAND, "review", str(harbour), "--no-browser", *options]
        processes.append(
            process := subprocess.Popen(call, stdout=subprocess.PIPE, encoding="utf-8")
        )
        links = {}
        while link := re.fullmatch(r"(.+): (http://\S+)\n", process.stdout.readline()):
            links[link[1]] = link[2]
        return process, links

    yield started
    for process in processes:
        process.kill()
        process.communicate()


def fetch(address, body=None):
    data = body and json.dumps(body).encode()
    request = Request(address, data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
        return reply.read().decode()


def test_a_kill_in_the_middle_of_saving_loses_no_verdict_shown_as_saved(harbour, start):
    process, links = start("--reviewer", "ana", "--reviewer", "Jiří")
    confirmed, busy = set(), threading.Event()

    def keep_judging(link, rows):
        with suppress(OSError, HTTPException):
            for row in rows:
                verdict = {"row": row, "correct": ["upos"], "wrong": {}, "note": "long " * 300}
                fetch(f"{link}verdicts", {"verdicts": [verdict]})
                confirmed.add((row, "upos"))
                if len(confirmed) >= 40:
                    busy.set()

    with ThreadPoolExecutor(4) as threads:
        for number, link in enumerate([*links.values()] * 2):
            threads.submit(keep_judging, link, range(number, 1600, 4))
        was_busy = busy.wait(60)
        process.kill()
    assert was_busy
    assert len(confirmed) < 1600
    assert confirmed <= cleared_cells(read(harbour))

    _, again = start("--reviewer", "ana")
    assert again["ana"].split("/")[3] not in {link.split("/")[3] for link in links.values()}
    verdict = {"row": 1650, "correct": ["upos"], "wrong": {}, "note": ""}
    fetch(f"{again['ana']}verdicts", {"verdicts": [verdict]})
    assert confirmed | {(1650, "upos")} <= cleared_cells(read(harbour))


def test_the_commands_in_the_docs(harbour, start, page, desk):
    text = (Path(__file__).parents[2] / "docs" / "review.md").read_text(encoding="utf-8")
    lines = re.findall(r"^treebank-qa .*", text.replace("PATH", shlex.quote(str(harbour))), re.M)
    review, diff, apply, team, sample, blind, sources = (
        shlex.split(line, comments=True) for line in lines
    )
    file = harbour / "harbour.conllu"
    source = harbour / "not-to-release" / "sources" / "all.conllu"
    source.parent.mkdir(parents=True)
    source.write_bytes(original := file.read_bytes())

    [link] = start(*review[3:])[1].values()
    page.goto(link)
    page.get_by_role("link", name="Likeliest errors").click()
    page.get_by_role("button", name="Accept").first.click()
    page.get_by_text("✓ Saved").wait_for()
    assert "Add --apply" in desk.type(*diff).printed
    assert "Corrected 1 word" in desk.type(*apply).printed
    assert "Corrected 1 word" in desk.type(*sources).printed
    assert source.read_bytes() == file.read_bytes() != original

    assert desk.type(*sample).status == 0
    # The later options keep the team's server on loopback.
    _, links = start(*team[3:], *blind[3:], "--host", "127.0.0.1", "--port", "0")
    assert list(links) == ["NAME1", "NAME2"]
    assert "0 of 100" in fetch(links["NAME2"])


def test_it_listens_on_loopback_and_heeds_settings_and_exceptions(harbour, start):
    state = harbour / "treebank-qa"
    state.mkdir()
    text = (harbour / "harbour.conllu").read_text(encoding="utf-8")
    (state / "parsed.conllu").write_text(text.replace("\tobj", "\tiobj") * 5, encoding="utf-8")
    (state / "settings.toml").write_text(
        'skip-checks = ["nuclei-form"]\nparsebank = "treebank-qa/parsed.conllu"\n', encoding="utf-8"
    )
    (state / "exceptions.toml").write_text(
        '[[exception]]\ncheck = "nuclei-delex"\nreason = "too many"\n', encoding="utf-8"
    )
    [link] = start()[1].values()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{22}/", link)
    checks = set(re.findall(r'data-check="(.+?)"', fetch(link)))
    assert {"nuclei-lemma", "parsebank"} <= checks
    assert not {"nuclei-form", "nuclei-delex"} & checks


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "lab.example"], "name each member with --reviewer"),
        (["--reviewer", "../ana"], "cannot name a file"),
        (["--reviewer", "ana", "--reviewer", "Ana"], "two reviewers have one name"),
        (["--port", "70000"], "cannot listen"),
    ],
)
def test_a_wrong_call_is_refused(harbour, capsys, options, cause):
    assert main(["review", str(harbour), *options]) == 4
    assert cause in capsys.readouterr().err


def test_a_port_in_use_is_named(harbour, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["review", str(harbour), "--port", str(port)]) == 4
    assert f"cannot listen on 127.0.0.1, port {port}" in capsys.readouterr().err

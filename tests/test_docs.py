"""The manual's links, and what its pages on the checks, the library and the architecture show."""

import re
import shlex
import shutil

import pytest
from desk import EXAMPLE, ROOT, SENTENCES
from manual import blocks, page

import treebank_qa
from treebank_qa.corpus.blocks import MOST_LINE_CHARACTERS
from treebank_qa.corpus.lines import MOST_SENTENCE_LINES
from treebank_qa.corpus.text import MOST_BYTES
from treebank_qa.detectors.registry import DETECTORS

PAGES = sorted(path for glob in ("*.md", "docs/*.md", "examples/*.md") for path in ROOT.glob(glob))


def prose(path):
    return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(path):
    headings = re.findall(r"^#+ (.+)", prose(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_links_resolve(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(path)):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    for path in ROOT.glob("docs/*.md"):
        assert f"(docs/{path.name})" in prose(ROOT / "README.md")


@pytest.fixture
def clone(desk):
    shutil.copytree(ROOT / "examples", desk / "examples")
    return desk


def test_the_commands_for_choosing_checks(clone):
    for line in "".join(blocks("checks.md", "sh")).splitlines():
        result = clone.type(*shlex.split(line))
        assert result.status == 0, f"{line}\n{result.printed}"


def test_every_check_and_limit_is_described():
    described = page("checks.md").partition("## Messages")[0]
    for check in DETECTORS:
        assert f"`{check}`" in described
    for limit in (
        f"{MOST_SENTENCE_LINES:,}",
        f"{MOST_LINE_CHARACTERS:,}",
        f"{MOST_BYTES >> 20} MiB",
    ):
        assert f"| {limit} |" in page("checks.md")


def test_the_messages_are_the_examples_but_for_the_models_chances():
    def vague(message):
        return re.sub(r"(under |over )?\d+%", "%", message)

    found = treebank_qa.findings(ROOT / "examples" / "harbour")
    given = set(zip(found["check"], map(vague, found["message"]), strict=True))
    table = page("checks.md").partition("## Messages")[2].partition("Other checks")[0]
    shown = re.findall(r"^\| `(.+?)` \| (.+) \|$", table, re.MULTILINE)
    assert len(shown) > 10
    assert not {(check, vague(message)) for check, message in shown} - given


def test_the_dictionary_and_the_votes(desk):
    desk.write("a.conllu", "".join(SENTENCES[:10]))
    desk.write("tagged/mine.conllu", SENTENCES[1])
    desk.write("words.tsv", *blocks("checks.md", "tsv"))
    desk.write("treebank-qa/settings.toml", *blocks("checks.md", "toml"))
    result = desk.check("-k", "taggers")
    assert result.status == 0, result.printed
    assert "own: mine.conllu" in desk.read("reports/index.html")


def test_the_library(clone, monkeypatch, capsys):
    [line] = blocks("api.md", "sh")
    command, output = line.split(">")
    clone.write(output.strip(), clone.type(*shlex.split(command)).printed)
    monkeypatch.chdir(clone.folder)
    names = {}
    exec("\n".join(blocks("api.md", "python")), names)
    assert re.search(r"harbour-086 +leaves +leaf +leave", capsys.readouterr().out)
    assert names["heads"]["upos"].mode().item() == "VERB"
    for column in (*names["scores"], *names["found"]):
        assert f"`{column}`" in page("api.md")


def test_a_detector_added_as_the_architecture_page_says(desk, monkeypatch):
    detector, check = blocks("architecture.md", "python")
    exec(detector, names := {})
    monkeypatch.setitem(DETECTORS, "roles", names["unusual_role"])
    desk.write("a.conllu", EXAMPLE)
    desk.own_check(check)
    [found] = desk.check("-k", "roles").having(check="roles", sent_id="harbour-060", word=5)
    assert found["suggestion"] == "obl:unmarked"


def test_the_architecture_page_names_what_exists():
    text, package = page("architecture.md"), ROOT / "treebank_qa"
    for part in package.glob("[!_]*"):
        assert part.name == "py.typed" or f"`{part.stem}`" in text
    for name in re.findall(r"`([\w/]+\.py)`", text):
        assert "roles" in name or (package / name).exists() or (ROOT / name).exists(), name

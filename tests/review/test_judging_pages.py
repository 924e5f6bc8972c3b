"""Judging suspects in a real browser."""

import re
import socket
import threading
from contextlib import contextmanager

import pytest
from flask import Flask
from playwright.sync_api import expect

from treebank_qa.api import read
from treebank_qa.cli import main
from treebank_qa.finding.table import pool, word_findings
from treebank_qa.state import journal
from treebank_qa.state.verdicts import Ledger, cleared_cells


@pytest.fixture
def morning(review):
    """The example's planted `obj`, a minority among like arcs."""
    return review.row("harbour-060", 5)


class Line:
    """The way from a page to the server, on which saves can be held up or cut off.

    Not Playwright's routes: one that is added to an open page lets a request by now and then.
    """

    def __init__(self, app):
        self.app, self.cut, self.clear = app, False, threading.Event()
        self.clear.set()

    def __call__(self, environ, start_response):
        if environ["REQUEST_METHOD"] == "POST":
            self.clear.wait()
            if self.cut:
                environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
                raise ConnectionAbortedError
        return self.app(environ, start_response)

    @contextmanager
    def held(self):
        self.clear.clear()
        try:
            yield
        finally:
            self.clear.set()


@pytest.fixture
def line(review):
    return Line(review.app)


@pytest.fixture
def address(line, served):
    return served(line)


@pytest.fixture
def pair(review, morning, address):
    return lambda reviewer: f"{address}/{reviewer}/pattern/{review.key('nuclei-delex', morning)}"


def stored(review, reviewer="ana"):
    verdicts = Ledger(review.treebank.source).verdicts()
    return [by[reviewer] for by in verdicts.values() if reviewer in by]


def keys(page, typed):
    page.wait_for_load_state()  # A new page shows its text before its scripts listen.
    for key in typed.split():
        page.keyboard.press(key)


def saved(page):
    return page.locator(".card[data-state=saved]")


def test_from_the_list_to_a_fix_by_keyboard(page, review, address, morning, capsys):
    page.goto(f"{address}/ana/?check=nuclei-delex")
    keys(page, "/")
    page.keyboard.type("NOUN Number=Sing ~ VERB Mood=Ind|Number=Sing|Person=3|Tense=Pres\n")
    expect(page.locator("#patterns tbody a")).to_have_count(1)
    page.wait_for_load_state()
    keys(page, "j Enter")
    expect(page.locator(".group h2").first).to_have_text("obj, governor before it")
    expect(page.locator(".group", has_text="obl:unmarked, governor")).to_have_count(1)
    expect(page.locator(".card.current .tree .word.focus .form")).to_have_text("morning")
    expect(page.locator(".card.current .tree .word.second .form")).to_have_text("sails")
    keys(page, "s k n")
    page.keyboard.type("a time, <b>not</b> an object\n")
    expect(saved(page)).to_contain_text("obl:unmarked (a time, <b>not</b> an object)")

    page.reload()
    expect(saved(page)).to_have_attribute("data-row", str(morning))
    expect(saved(page).locator("[name=deprel]")).to_have_value("obl:unmarked")
    expect(saved(page).locator("[name=note]")).to_have_value("a time, <b>not</b> an object")
    assert main(["fix", str(review.folder), "--apply"]) == 0
    assert read(review.folder).words["deprel"].iat[morning] == "obl:unmarked"
    page.reload()
    expect(page.get_by_text("files have changed since this server read them")).to_be_visible()


def test_a_group_is_judged_at_once_and_undone(page, review, pair):
    page.goto(pair("ana"))
    others = page.locator(".group").nth(1).locator(".card").count()
    assert others > 1
    keys(page, "j Shift+C")
    expect(saved(page)).to_have_count(others)
    assert len(cleared_cells(review.treebank)) >= others
    keys(page, "Shift+R")
    page.keyboard.type("nmod\n")
    expect(page.get_by_text("Saved: wrong in relation → nmod")).to_have_count(others)
    keys(page, "u u")
    expect(page.get_by_text("Saved: correct")).to_have_count(others)
    keys(page, "u")
    expect(page.locator(".card[data-state=open]")).to_have_count(page.locator(".card").count())
    assert stored(review) == []


def test_a_returning_save_leaves_the_field_in_use_alone(page, pair, line):
    page.goto(pair("ana"))
    with line.held():
        keys(page, "f ArrowRight")
        expect(page.locator(".card.current")).to_contain_text("Saving…")
    expect(saved(page).locator("[name=feats]")).to_have_value("Number=Sing")


def test_several_faults_in_one_verdict(page, review, pair):
    page.goto(pair("ana"))
    keys(page, "r Enter p")
    page.keyboard.type("NUON\n")
    keys(page, "f ArrowRight End")
    page.keyboard.type("|Case=Acc\n")
    keys(page, "l Escape")
    expect(saved(page)).to_contain_text("lemma")
    expect(saved(page)).to_contain_text("The treebank never uses NUON")
    [verdict] = stored(review)
    feats = "Case=Acc|Number=Sing"
    assert verdict.wrong == {
        "deprel": "obl:unmarked",
        "upos": "NUON",
        "feats": feats,
        "lemma": None,
    }
    keys(page, "Delete")
    expect(page.locator(".card.current")).to_have_attribute("data-state", "open")


def test_shortcuts_work_on_a_cyrillic_keyboard_and_with_caps_lock(page, review, pair):
    page.goto(pair("ana"))
    for key in ("с", "C"):
        page.dispatch_event(".card.current", "keydown", {"key": key, "code": "KeyC"})
    expect(page.locator("#progress")).to_contain_text("2 of")
    assert len(stored(review)) == 2


def test_the_border_is_green_only_once_the_verdict_is_on_disk(page, review, pair, line):
    page.goto(pair("ana"))
    card = page.locator(".card").first
    green = page.locator(".card .suggestion").first.evaluate("e => getComputedStyle(e).color")
    with line.held():
        keys(page, "c")
        expect(card).to_contain_text("Saving…")
        expect(card).not_to_have_css("border-top-color", green)
        assert stored(review) == []
    expect(card).to_have_css("border-top-color", green)
    assert len(stored(review)) == 1


@pytest.mark.parametrize("fault", ["server", "disk"])
def test_a_failed_save_is_plain_and_can_be_repeated(page, review, pair, line, fault):
    page.goto(pair("ana"))
    obstacle = review.folder / "treebank-qa"
    if fault == "server":
        line.cut = True
    else:
        obstacle.touch()
    keys(page, "c")
    cause = "does not answer" if fault == "server" else "cannot be written"
    expect(page.get_by_role("alert")).to_contain_text(re.compile(f"1 verdict not saved.*{cause}"))
    expect(page.locator(".card").first).to_have_attribute("data-state", "failed")
    line.cut = False
    obstacle.unlink(missing_ok=True)
    page.get_by_role("button", name="Try again").click()
    expect(saved(page)).to_have_count(1)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_two_reviewers_at_once(new_page, review, pair, address):
    ana, ben = new_page(), new_page()
    ana.goto(pair("ana"))
    ben.goto(pair("ben"))
    total = ana.locator(".card").count()
    keys(ana, "s")
    keys(ben, "c")
    for _ in range(total - 1):
        keys(ana, "c")
        keys(ben, "c")
    for page in (ana, ben):
        expect(saved(page)).to_have_count(total)
    files = journal.journals(review.folder / "treebank-qa" / "verdicts")
    assert {name: len(list(journal.read(path))) for name, path in files.items()} == {
        "ana": total,
        "ben": total,
    }
    ben.get_by_role("link", name="Disagreements").click()
    expect(ben.locator(".card")).to_have_count(1)
    expect(ben.locator(".opinion")).to_have_text("ana: wrong in relation → obl:unmarked")
    ben.keyboard.type("robl:unmarked\n")
    expect(saved(ben)).to_contain_text("Saved: wrong in relation → obl:unmarked")
    ana.goto(f"{address}/ana/judged?disputed")
    expect(ana.locator("#groups")).to_have_text("There are none.")


def test_measuring_precision(page, review, address):
    page.goto(f"{address}/ana/")
    page.get_by_text("Precision of the checks").click()
    page.locator("[data-check=nuclei-delex] a").click()
    expect(page.get_by_text("These verdicts count toward the precision")).to_be_visible()
    page.wait_for_load_state()
    first, total = page.locator("h1").inner_text(), page.locator(".card").count()
    keys(page, "o Escape j" + " c" * (total - 1) + " .")
    expect(page.locator("h1")).not_to_have_text(first)
    page.wait_for_load_state()
    keys(page, "b")
    expect(page.locator("[data-check=nuclei-delex] td").nth(3)).to_have_text("100% (2%–100%)")


def test_a_new_root_is_given_on_the_page_of_the_sentence(page, review, pair, morning):
    sails = morning - 2
    page.goto(pair("ana"))
    keys(page, "g 0 Enter r r o o t Enter")
    expect(saved(page)).to_contain_text("only with a new governor for another word")
    page.locator(".card.current .word.second").click()
    expect(page.locator(".card.current")).to_have_attribute("data-row", str(sails))
    keys(page, "g 5 Enter r a c l Enter")
    expect(page.get_by_text("Saved: wrong in relation → acl, governor → 5")).to_be_visible()
    assert main(["fix", str(review.folder), "--apply"]) == 0
    assert read(review.folder).words["head"][[sails, morning]].tolist() == [5, 0]


def test_one_mistake_on_several_layers(page, review, open_review, served):
    def doubt(layer, suggestion, probability):
        return word_findings(
            review.treebank,
            "own",
            layer,
            [1],
            **{"suggestion": suggestion, "probability": probability, "pattern": layer},
            message="odd",
        )

    found = [doubt("upos", "VERB", 0.9), doubt("xpos", "VB", 0.6), doubt("lemma", "x", 0.01)]
    own = open_review(review.treebank, pool(found))
    address = served(own.app)
    page.goto(f"{address}/ana/words")
    keys(page, "a")
    expect(saved(page)).to_have_count(1)
    assert stored(own)[0].wrong == {"upos": "VERB", "xpos": "VB"}
    keys(page, "c")
    expect(saved(page)).to_contain_text("correct in part of speech, XPOS")
    page.goto(f"{address}/ana/?search=lemma")
    page.click("#patterns tbody a")
    expect(saved(page)).to_contain_text("Not yet judged in lemma")
    expect(page.locator("#progress")).to_have_text("0 of 1 judged")


def test_another_site_can_neither_read_nor_post(page, review, address, served):
    other = Flask("other")
    other.add_url_rule("/", view_func=lambda: "<p>another site")
    page.goto(served(other))
    outcomes = page.evaluate(
        """async (link) => {
          const body = '{"verdicts": [{"row": 1, "correct": ["upos"], "wrong": {}, "note": ""}]}';
          const headers = {"Content-Type": "application/json"};
          const tried = await Promise.allSettled([
            fetch(link),
            fetch(link + "verdicts", {method: "POST", body, headers}),
            fetch(link + "verdicts", {method: "POST", body, headers, mode: "no-cors"}),
          ]);
          return tried.map(({status}) => status);
        }""",
        f"{address}/ana/",
    )
    assert outcomes == ["rejected"] * 3
    assert stored(review) == []

"""The report and the overview, in a real browser."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from treebank_qa.api import read
from treebank_qa.cli import main
from treebank_qa.engine.outcome import CheckResult, Outcome, Summary
from treebank_qa.estimation.answers import save_answer
from treebank_qa.finding.table import Finding, pool, rule_findings, word_findings
from treebank_qa.reporting import html
from treebank_qa.scoring.analysis import Rate
from treebank_qa.state.samples import list_samples

EXAMPLE = Path(__file__).parents[2] / "examples" / "harbour" / "harbour.conllu"
MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def harbour():
    return read(EXAMPLE)


def treebank_of(path, *sentences):
    """Each word hangs under the one before it."""
    lines = []
    for forms in sentences:
        for n, form in enumerate(forms, 1):
            lines.append(
                f"{n}\t{form}\t{form}\tX\t_\t_\t{n - 1}\t{'dep' if n > 1 else 'root'}\t_\t_"
            )
        lines.append("")
    path.write_text("\n".join(lines), encoding="utf-8")
    return read(path)


def doubts(treebank, rows, check="tags", layer="upos", status="minor", **columns):
    columns = {"probability": 0.3, "pattern": "a pattern", "message": "odd here"} | columns
    found = word_findings(treebank, check, layer, np.array(rows), **columns)
    return found.assign(status=status, reason=None)


def report(treebank, *tables, **fields):
    findings = pool(tables or [doubts(treebank, [0])[:0]])
    checks = (CheckResult("tags", "Tags fit.", "passed"),)
    return html.render_report(Outcome(treebank, None, checks, findings, **fields))


@pytest.fixture
def show(page, tmp_path):
    def shown(text, target=page):
        (file := tmp_path / "shown.html").write_text(text, encoding="utf-8")
        target.goto(file.as_uri())
        return target.locator(".suspect")

    return shown


@pytest.fixture(scope="module")
def varied(harbour):
    query = 'pattern { X [upos="NOUN"] }'
    return report(
        harbour,
        doubts(harbour, [1], probability=0.9, suggestion="VERB", example=12, query=query),
        doubts(harbour, [1], "own", "xpos", probability=0.8, message="XPOS too", calibrated=False),
        doubts(harbour, [1], "lemmas", "lemma", probability=0.01, message="a faint doubt"),
        doubts(harbour, range(20, 40), "heads", "head", pattern="many", suggestion="0"),
        doubts(harbour, [50], "edits", "deprel", "new", pattern="zigzag", former="iobj"),
        automatic=frozenset({"upos"}),
    )


def test_a_run_writes_one_offline_page_with_the_reviewed_estimate_first(page, desk):
    (file := desk / "harbour.conllu").write_bytes(EXAMPLE.read_bytes())
    assert main(["sample", str(file), "--layer", "deprel", "--size", "20"]) == 0
    source = read(file).source
    [sample] = list_samples(source)
    for number, value in enumerate(sample.values, 1):
        save_answer(source, sample, "ana", number, value)
    out = desk.check().out
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((out / "index.html").as_uri())

    expect(page.locator(".rate").first).to_contain_text(re.compile("DEPREL.*reviewed", re.DOTALL))
    expect(page.locator(".rate:not(.reviewed) .range")).to_have_count(6)
    expect(page.locator("#overall")).to_contain_text("Model estimate")
    expect(page.locator(".partition")).to_have_count(3)
    page.get_by_text("with the model estimate of each").click()
    expect(page.locator("[data-check=nuclei-delex]")).to_contain_text("%")
    page.get_by_label("Search").fill("harbour-060 morning obj")
    page.get_by_label("Check", exact=True).select_option("nuclei-delex")
    page.locator(".suspect summary").first.click()
    expect(page.locator(".arc.focus text")).to_have_text(["obj", "obl:unmarked"])
    assert len(requested) == 1


def test_a_word_is_one_entry_that_opens_to_its_evidence_from_the_keyboard(page, show, varied):
    entry = show(varied).nth(1)
    expect(page.locator("#shown")).to_have_text("22 suspects in 3 patterns.")
    expect(entry.locator(".verdict")).to_have_text("uposNOUN → VERB automatic + xpos")
    page.keyboard.type("jjjk\n")
    expect(entry.locator(".tree")).to_have_count(2)
    expect(entry.locator(".finding:visible .layer")).to_have_text(["upos", "xpos"])
    expect(entry.get_by_text("uncalibrated")).to_be_visible()
    entry.get_by_text("1 more finding").click()
    expect(entry.get_by_text("a faint doubt")).to_be_visible()


def test_sorting_filtering_and_searching(page, show, varied):
    entries, patterns = show(varied), page.locator(".pattern h3")
    expect(patterns).to_have_text(["zigzag", "a pattern", "many"])
    page.get_by_label("Order").select_option("size")
    expect(patterns.first).to_have_text("many")
    page.get_by_label("Order").select_option("name")
    expect(patterns).to_have_text(["a pattern", "many", "zigzag"])
    page.get_by_label("Layer").select_option("head")
    page.get_by_text("more suspects").click()
    expect(entries).to_have_count(20)
    page.get_by_label("Layer").select_option("")
    page.get_by_label("Status").select_option("new")
    entries.click()
    expect(entries).to_contain_text("was iobj")
    page.get_by_label("Status").select_option("")
    page.get_by_label("Group by pattern").uncheck()
    expect(entries).to_have_count(22)
    page.keyboard.type("/FAINT")
    expect(entries).to_have_count(1)
    page.keyboard.type("er")
    expect(page.locator("#shown")).to_have_text("No suspect on this page matches.")


def test_a_patterns_grew_query_is_copied(new_page, show, varied):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    show(varied, page)
    page.get_by_role("button", name="Grew", exact=True).click()
    expect(page.get_by_text("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == 'pattern { X [upos="NOUN"] }'


def test_dark_mode_on_a_narrow_screen(new_page, show, varied):
    page = new_page(color_scheme="dark", viewport={"width": 360, "height": 700})
    show(varied, page).nth(1).click()
    expect(page.locator(".tree")).to_have_count(2)
    colours = page.evaluate(
        "['backgroundColor', 'color'].map((name) => getComputedStyle(document.body)[name])"
    )
    paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
    assert paper < 60 < 200 < ink
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_right_to_left_sentences_run_from_the_right(page, show, tmp_path):
    treebank = treebank_of(tmp_path / "he.conllu", ["Linux", "הוא", "מערכת", "הפעלה"])
    entry = show(report(treebank, doubts(treebank, [2], pattern="הוא → מערכת")))
    entry.click()
    expect(entry.locator(".tree")).to_be_visible()

    def lefts(selector):
        return [found.bounding_box()["x"] for found in page.locator(selector).all()]

    assert lefts(".tree .form") == sorted(lefts(".tree .form"), reverse=True)
    assert lefts(".concordance .before") > lefts(".concordance .after")
    before, after = lefts("h3 bdi")
    assert before < after


def test_a_suspects_misc_is_shown(show, tmp_path):
    (file := tmp_path / "a.conllu").write_bytes(
        b"1\tteh\tthe\tX\t_\t_\t0\troot\t_\tCorrectForm=the\n"
    )
    treebank = read(file)
    entry = show(report(treebank, doubts(treebank, [0])))
    entry.click()
    expect(entry.locator(".misc")).to_have_text("MISC CorrectForm=the")


def test_corpus_text_stays_text(page, show, tmp_path):
    treebank = treebank_of(tmp_path / "a&b.conllu", [MARKUP, "{{7*7}}"])
    texts = dict.fromkeys(("pattern", "message", "suggestion", "query"), MARKUP)
    entry = show(report(treebank, doubts(treebank, [0], MARKUP, **texts), notes=(MARKUP,)))
    entry.click()
    expect(entry.locator(".sentence > .corpus")).to_have_text(f"{MARKUP} {{{{7*7}}}}")
    expect(page.locator(".note")).to_have_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_a_counter_example_from_a_sister_treebank(show, harbour, tmp_path):
    sister = treebank_of(tmp_path / "sister.conllu", ["un", "quai"], ["deux", "bateaux"])
    found = doubts(harbour, [1], example=3, elsewhere=np.array([sister], object))
    entry = show(report(harbour, found))
    entry.click()
    expect(entry.locator(".example figcaption")).to_contain_text("In sister.conllusister.conllu:5")
    expect(entry.locator(".example .word.focus .form")).to_have_text("bateaux")


def test_findings_on_no_word_and_no_findings_at_all(page, show, harbour):
    found = [Finding("harbour.conllu", 1, "a bad comment"), Finding("other.conllu", 9, "not UTF-8")]
    entries = show(
        report(harbour, rule_findings(harbour, "format", found).assign(status="new", reason=None))
    )
    expect(entries).to_contain_text(["harbour.conllu:1 a bad comment", "other.conllu:9 not UTF-8"])
    entries.first.click()
    expect(entries.first.locator(".tree .word")).to_have_count(int(harbour.starts[1]))
    entries.last.click()
    expect(entries.last.locator(".message")).to_contain_text("not UTF-8")
    show(report(harbour))
    expect(page.locator("#shown")).to_have_text("No suspects.")
    expect(page.locator("#left-out")).to_contain_text("leaves out no suspect")


def test_a_page_keeps_to_its_size_and_says_what_it_leaves_out(page, show, harbour):
    rows = range(len(harbour.words))
    long = [doubts(harbour, rows, f"check-{n}", message="ж" * 1500) for n in range(3)]
    text = report(harbour, *long, doubts(harbour, rows[-1:], status="new", probability=0.001))
    assert 3_000_000 < len(text.encode()) <= 5_000_000
    expect(show(text).first.locator("summary .badge")).to_have_text("new")
    shown = int(page.locator("#shown").inner_text().split()[0])
    expect(page.locator("#left-out")).to_contain_text(
        f"out {len(rows) - shown:,} of {len(rows):,} suspects; the likeliest of those has 30%"
    )


def test_a_flood_of_new_suspects_hides_no_check(page, show, harbour):
    flood = doubts(harbour, range(1, len(harbour.words)), status="new", probability=0.9)
    entries = show(report(harbour, flood, doubts(harbour, [0], "quiet")))
    expect(page.locator("#left-out")).to_contain_text("of them new")
    page.get_by_label("Check", exact=True).select_option("quiet")
    expect(entries).to_have_count(1)


def test_the_overview_sorts_filters_and_names_what_broke(page, show):
    def summary(name, words, errors):
        rate = Rate("upos", words, errors, errors / words / 2, errors / words * 2, True)
        link = f"{name}/index.html"
        return Summary(name, "passed", link=link, words=words, overall=rate, rates={"upos": rate})

    broken = Summary("UD_C", "broken", reason=MARKUP)
    show(html.render_overview([summary("UD_A", 900, 9), broken, summary("UD_B", 10_000, 50)]))
    names = page.locator("tbody tr:visible th")
    expect(page.locator(".reason")).to_have_text(MARKUP)
    high, low = (dot.bounding_box()["x"] for dot in page.locator(".range circle").all())
    assert high > low
    page.get_by_role("button", name="Words").click()
    expect(names).to_have_text(["UD_B", "UD_A", "UD_C"])
    page.get_by_role("button", name="Any error").click()
    expect(names).to_have_text(["UD_A", "UD_B", "UD_C"])
    page.keyboard.type("/_b")
    expect(names).to_have_text(["UD_B"])
    expect(names.get_by_role("link")).to_have_attribute("href", "UD_B/index.html")

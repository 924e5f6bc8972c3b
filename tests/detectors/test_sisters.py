"""`treebank-qa compare`, and the check `sisters`."""

import json
import re
import sys
from pathlib import Path

import pytest

import treebank_qa
from treebank_qa.cli import main
from treebank_qa.sisters.disagreements import compare

HARBOUR = Path(__file__).parents[2] / "examples" / "harbour" / "harbour.conllu"
FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL = range(1, 8)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy(name, *changes):
    """The example, with each change applied to each word's cells."""
    lines = [line.split("\t") for line in HARBOUR.read_text(encoding="utf-8").split("\n")]
    for cells in (cells for cells in lines if cells[0].isdigit()):
        for change in changes:
            change(cells)
    Path(name).write_text("\n".join("\t".join(cells) for cells in lines), encoding="utf-8")
    return name


def where(column, value, target, new):
    def change(cells):
        if cells[column] == value:
            cells[target] = new

    return change


def translated(cells):
    if cells[UPOS] != "PUNCT":
        cells[FORM], cells[LEMMA] = cells[FORM] + "ø", cells[LEMMA] + "ø"


def compared(*changes):
    return compare(treebank_qa.read(HARBOUR), treebank_qa.read(copy("b.conllu", *changes)))


def test_treebanks_annotated_alike_do_not_disagree():
    comparison = compared()
    assert comparison.lexical
    assert not comparison.disagreements
    assert {distance.share for distance in comparison.inventory.distances()} == {0}


def test_two_halves_of_one_treebank_do_not_disagree():
    sentences = HARBOUR.read_text(encoding="utf-8").strip().split("\n\n")
    for half in (0, 1):
        Path(f"{half}.conllu").write_text("\n\n".join(sentences[half::2]), encoding="utf-8")
    assert not compare(*map(treebank_qa.read, ["0.conllu", "1.conllu"]), True).disagreements


@pytest.mark.parametrize(
    ("change", "title", "name"),
    [
        (where(FORM, "on", UPOS, "ADV"), "UPOS: ADP here, ADV there", "on"),
        (where(FORM, "is", LEMMA, "is"), "lemma of AUX: be here, the form itself there", "is"),
        (where(FORM, "ferry", FEATS, "_"), "Number: Sing here, none there", "ferry (NOUN)"),
        (where(FORM, "on", DEPREL, "mark"), "relation: case here, mark there", "on before NOUN"),
    ],
)
def test_a_word_annotated_another_way(change, title, name):
    comparison = compared(change)
    found = comparison.disagreements[0]
    assert (found.title, found.cases[0].name) == (title, name)
    for treebank, side in ((comparison.here, found.here), (comparison.there, found.there)):
        assert treebank.texts("form", side.rows)[0] == name.split()[0]


def test_one_convention_is_one_entry_and_the_largest_comes_first():
    changes = where(UPOS, "ADP", UPOS, "PART"), where(FORM, "ferry", LEMMA, "boat")
    comparison = compared(*changes)
    first, second = comparison.disagreements
    assert first.title == "UPOS: ADP here, PART there"
    assert {"on", "in", "at"} <= set(comparison.here.texts("form", first.here.rows))
    assert second.layer == "lemma"
    words = comparison.here.words
    upos = comparison.inventory.distances()[0]
    assert upos.share == pytest.approx((words["upos"] == "ADP").mean())


def test_a_feature_that_one_never_uses_is_said_once():
    def without_tense(cells):
        kept = [pair for pair in cells[FEATS].split("|") if not pair.startswith("Tense=")]
        cells[FEATS] = "|".join(kept) or "_"

    comparison = compared(without_tense)
    assert not comparison.disagreements
    assert "Tense on VERB" in comparison.inventory.used_only(0)


def test_across_languages_only_constructions_are_compared():
    comparison = compared(translated, where(DEPREL, "amod", DEPREL, "acl"))
    (found,) = comparison.disagreements
    assert not comparison.lexical
    assert (found.title, found.cases[0].name) == (
        "relation: amod here, acl there",
        "ADJ under NOUN",
    )


def test_the_language_is_told_by_file_names_or_by_an_option(capsys):
    files = copy("aa_one-ud-test.conllu"), copy("bb_two-ud-test.conllu")
    assert main(["compare", *files]) == 0
    assert "two languages" in capsys.readouterr().out
    assert main(["compare", *files, "--same-language"]) == 0
    assert "one language" in capsys.readouterr().out


@pytest.mark.parametrize("blank", [[FORM], [LEMMA, FEATS], [HEAD, DEPREL], range(2, 8)])
def test_a_missing_layer_is_no_disagreement(blank, capsys):
    def blanked(cells):
        for column in blank:
            cells[column] = "_"

    assert main(["compare", copy("a.conllu"), copy("b.conllu", blanked), "--html", "c.html"]) == 0
    assert "\n0 disagreements" in capsys.readouterr().out


def test_the_terminal_gives_counts_and_an_example_from_each_side(capsys):
    sister = copy("b.conllu", where(FORM, "on", UPOS, "\x1b[2J"))
    assert main(["compare", copy("a.conllu"), sister, copy("c.conllu")]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"“on”: ADP \((\d+) of \1\) \| \\x1b\[2J \(\1 of \1\)", printed)
    for file in ("a.conllu", sister):
        line = int(re.search(rf"{file}:(\d+): .*\[on\]", printed)[1])
        assert "\ton\t" in Path(file).read_text(encoding="utf-8").split("\n")[line - 1]
    assert "There: c.conllu" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
def test_a_file_name_that_the_locale_cannot_spell(capsys):
    sister = copy("\udcfe.conllu", where(FORM, "on", UPOS, "ADV"))
    assert main(["compare", copy("a.conllu"), sister, "--html", "page.html"]) == 0
    assert "1. UPOS: ADP here, ADV there" in capsys.readouterr().out


def test_wrong_calls_are_refused(capsys):
    for arguments, cause in [
        (["."], "in both treebanks"),
        (["nowhere"], "no such file"),
        ([copy("b.conllu"), "--html", "b.conllu"], "must end in .html"),
    ]:
        assert main(["compare", copy("a.conllu"), *arguments]) == 4
        assert cause in capsys.readouterr().err


def test_the_page_draws_a_tree_from_each_side(page):
    markup = "<img/src=x>"
    sister = copy("b.conllu", where(UPOS, "ADP", UPOS, markup), where(FORM, "is", LEMMA, "is"))
    assert main(["compare", copy("a.conllu"), sister, "--html", "page.html"]) == 0
    page.goto(Path("page.html").resolve().as_uri())
    first, second = page.locator(".disagreement").all()
    assert markup in first.locator("summary").inner_text()
    second.locator("summary").click()
    for entry in (first, second):
        entry.locator("svg").nth(1).wait_for()
        assert entry.locator("figcaption b").all_inner_texts() == ["a.conllu", "b.conllu"]
    assert second.locator(".word.focus .form").all_text_contents() == ["is", "is"]
    assert page.locator("img").count() == 0


def test_the_check_reports_without_failing(capsys):
    sisters = [copy(f"{tag}.conllu", where(UPOS, "ADP", UPOS, tag)) for tag in ("ADV", "X")]
    options = [f"--treebank-sister={sister}" for sister in ["a.conllu", *sisters]]
    options += ["--treebank-out", "out", "-k", "sisters"]
    assert pytest.main(["--treebank", copy("a.conllu"), *options]) == 0
    assert "Distance between the tag distributions" in " ".join(capsys.readouterr().out.split())
    findings = list(map(json.loads, Path("out", "findings.jsonl").read_bytes().splitlines()))
    assert {(f["check"], f["status"], f["value"]) for f in findings} == {
        ("sisters", "minor", "ADP")
    }
    for sister in sisters:
        assert any(f"in {sister}" in finding["message"] for finding in findings)
        assert sister in Path("out", "index.html").read_text(encoding="utf-8")

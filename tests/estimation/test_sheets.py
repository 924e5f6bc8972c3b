"""From sheets, as people save them, to `treebank-qa estimate`."""

import csv
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import treebank_qa
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.estimation.answers import save_answer
from treebank_qa.estimation.reviewed import reviewed_estimates

DOCS = Path(__file__).parents[2] / "docs" / "error-rates.md"
AWKWARD = ["=1+1", "+A1", "-2", "@x", '"', '"a"', "'tis", "007", "TRUE", "a;b", "#N/A", "\x1b[2Jž"]


def answering(rows, *answers):
    """The first rows get these answers."""
    changed = [row | {"answer": answer} for row, answer in zip(rows, answers, strict=False)]
    return changed + rows[len(answers) :]


def counts(found):
    return [found[verdict]["count"] for verdict in ("correct", "incorrect", "vague")]


def test_the_commands_in_the_docs(desk):
    commands = re.findall(r"^treebank-qa (.+)", DOCS.read_text(encoding="utf-8"), re.MULTILINE)
    Path("harbour").rename("my-treebank")
    desk.file = Path("my-treebank", desk.file.name)
    for command in map(shlex.split, commands):
        for sheet in command[2:] * (command[0] == "estimate"):
            if sheet.endswith(".tsv"):
                desk.save(sheet, desk.agreeing(desk.rows("sheet.tsv"), "upos"))
        printed = desk.run(*command)
    assert printed.startswith("UPOS reviewed estimate: 0.00%")


@pytest.mark.parametrize("layer", LAYERS)
def test_repeating_the_treebank_is_correct_on_every_layer(desk, layer):
    found = desk.estimate(desk.save("ann.tsv", desk.agreeing(desk.draw(layer), layer)))
    assert counts(found) == [40, 0, 0]
    assert found["incorrect"]["low"] == found["incorrect"]["rate"] == 0 < found["incorrect"]["high"]
    assert found["agreement"] == {"ann": 1}


def test_three_annotators(desk):
    rows = desk.agreeing(desk.draw("upos"), "upos")
    sheets = [
        desk.save("ann.tsv", answering(rows, "SYM", "X", "X", "X")),
        desk.save("bob.tsv", answering(rows, "SYM", "X", "#?")),
        desk.save("cy.tsv", answering(rows, "SYM")),
    ]
    found = desk.estimate(*sheets)
    assert counts(found) == [37, 1, 2]
    assert [(c["line"], c["answer"]) for c in found["corrections"]] == [
        (int(rows[0]["line"]), "SYM")
    ]
    hints = {tuple(hint["values"]) for hint in found["hints"]}
    assert hints == {(row["answer"], "X") for row in rows[1:3]}
    assert found["agreement"]["ann"] < found["agreement"]["bob"] < found["agreement"]["cy"] < 1
    assert 0.9 < found["alpha"] < 1
    assert sum(stratum["answered"] for stratum in found["strata"]) == 40
    printed = desk.run("estimate", "harbour")
    assert "annotated by ann, bob, cy" in printed
    assert f"harbour.conllu:{rows[0]['line']}: " in printed
    assert "never has as UPOS (slips?): SYM, X" in printed


@pytest.mark.parametrize(
    ("change", "dialect"),
    [
        (lambda row: row, {"delimiter": ";", "encoding": "utf-8-sig"}),
        (lambda row: row, {"delimiter": ",", "quoting": csv.QUOTE_ALL, "lineterminator": "\r"}),
        (lambda row: row | {"line": f"{int(row['line']):,.2f}"}, {}),
        (lambda row: row | {"answer": f" {row['answer'].capitalize()}. "}, {}),
        (lambda row: row | {"remark": "two\nlines"}, {}),
        (lambda row: {name.title(): row[name] for name in sorted(row) if name != "after"}, {}),
        (
            lambda row: (
                row | {"answer": re.search(rf"(#\d+) {row['answer']}", row["candidates"])[1]}
            ),
            {},
        ),
    ],
    ids=["semicolons", "quoted", "number-format", "typed", "own-column", "columns", "by-number"],
)
def test_a_sorted_and_saved_sheet_gives_the_same(desk, change, dialect):
    rows = desk.agreeing(desk.draw("upos"), "upos")
    saved = [change(row) for row in sorted(rows, key=lambda row: row["word"])]
    assert counts(desk.estimate(desk.save("ann.csv", saved, **dialect))) == [40, 0, 0]


@pytest.mark.parametrize(
    ("layer", "cells", "cause"),
    [
        ("upos", {"answer": "#99"}, "no candidate #99"),
        ("upos", {"answer": "#NAME?"}, "the spreadsheet turned the answer into"),
        ("upos", {"line": "1"}, "is not in sample"),
        ("upos", {"line": "1.23E+04"}, "plain whole number"),
        ("upos", {"sample": "upos-000000"}, "has no sample 'upos-000000'"),
        ("head", {"answer": "999"}, "not 0 or the number of another word"),
        ("lemma", {"answer": "2"}, "write #2 for that candidate"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(desk, layer, cells, cause):
    first, *rows = desk.agreeing(desk.draw(layer), layer)
    message = desk.refusal("estimate", "harbour", desk.save("ann.tsv", [first | cells, *rows]))
    assert "ann.tsv:2: " in message
    assert cause in message


def test_unusable_sheets_are_refused(desk):
    def refusal(*sheets):
        return desk.refusal("estimate", "harbour", *sheets)

    assert "draw one with" in refusal()
    earlier = desk.save("earlier.tsv", desk.agreeing(desk.draw("upos", seed=1), "upos"))
    rows = desk.agreeing(desk.draw("upos"), "upos")
    sheet = desk.save("ann.tsv", rows)
    assert "give the filled sheets" in refusal()
    assert "the answers are missing" in refusal("blank.tsv")
    assert "named twice" in refusal(sheet, f"./{sheet}")
    assert "earlier.tsv:2: a row of sample" in refusal(sheet, earlier)
    assert "no header row" in refusal(str(desk.file))
    assert "CSV UTF-8" in refusal(desk.save("ann.xlsx", rows))
    assert "UTF-8" in refusal(desk.save("wide.txt", rows, "utf-16"))
    assert ":42: a second, different" in refusal(desk.save("b.tsv", rows + answering(rows, "X")))
    desk.saved.write_bytes(desk.saved.read_bytes().replace(b'"NOUN"', b'"VERB"', 1))
    assert "changed since it was drawn" in refusal(sheet)


def test_corpus_text_stays_text(desk):
    sentences = [f"1\t{form}\t{form}\tX\t_\t_\t0\troot\t_\t_\n\n" for form in AWKWARD]
    desk.file.unlink()
    desk.file = Path("harbour", "=ž.conllu")
    desk.file.write_text("".join(sentences), encoding="utf-8")
    desk.run("sample", "harbour", "--layer", "lemma", "--sheet", "sheet.tsv")
    rows = desk.rows("sheet.tsv")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple('=+-@"'))]
    rows = desk.agreeing(rows, "lemma")
    assert counts(desk.estimate(desk.save("ann.tsv", rows))) == [len(AWKWARD), 0, 0]
    # A spreadsheet makes 7 of a typed 007.
    mangled = [row | {"answer": row["answer"].lstrip("0")} for row in rows]
    assert "made of 007" in desk.refusal("estimate", "harbour", desk.save("ann.tsv", mangled))
    wrong = [row | {"answer": "z"} if "ž" in row["word"] else row for row in rows]
    printed = desk.run("estimate", "harbour", desk.save("ann.tsv", wrong))
    assert "\\x1b[2Jž" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")
@pytest.mark.parametrize("name", ["z\u030c.conllu", "\udcfe.conllu"], ids=["decomposed", "bytes"])
def test_file_names_as_other_systems_spell_them(desk, name):
    desk.file = desk.file.rename(desk.file.with_name(name))
    rows = desk.agreeing(desk.draw("upos"), "upos")
    assert counts(desk.estimate(desk.save(f"{name}.tsv", rows))) == [40, 0, 0]


def test_it_says_when_answers_are_missing(desk):
    rows = desk.agreeing(desk.draw("upos"), "upos")
    sheets = desk.save("ann.tsv", answering(rows, "", "")), desk.save("bob.tsv", rows[5:])
    printed = desk.run("estimate", "harbour", *sheets)
    assert "38 of 40 sampled words" in printed
    assert "Answers are missing for 2 of 40 words" in printed
    assert "Answers of bob are missing for 5 of 40 words" in printed


def test_it_says_when_the_treebank_has_changed(desk):
    sheet = desk.save("ann.tsv", desk.agreeing(desk.draw("upos"), "upos"))

    def after(old, new):
        desk.file.write_bytes(desk.file.read_bytes().replace(old, new, 1))
        found = desk.estimate(sheet)
        assert counts(found) == [40, 0, 0]
        return found["stale"], [note for note in found["notes"] if "has changed" in note]

    assert after(b"# sent_id", b"# every line moves\n# sent_id") == (False, [])
    stale, (note,) = after(b"\tobj\t", b"\tobl\t")
    assert not stale
    assert "but not its words or their UPOS" in note
    stale, (note,) = after(b"\tNOUN\t", b"\tVERB\t")
    assert stale
    assert "as it was then" in note


def test_a_renamed_sheet_counts_once_and_joins_the_browsers_answers(desk):
    desk.estimate(desk.save("ann.tsv", desk.agreeing(desk.draw("upos"), "upos")))
    save_answer(treebank_qa.read("harbour").source, desk.sample, "bob", 1, "X")
    found = desk.estimate(shutil.move("ann.tsv", "anna.tsv"))
    assert found["annotators"] == ["anna", "bob"]
    assert "Earlier sheets no longer count (ann)" in found["notes"][-1]


def test_a_sample_just_begun_does_not_displace_a_finished_one(desk):
    finished = desk.estimate(desk.save("ann.tsv", desk.agreeing(desk.draw("upos"), "upos")))
    desk.estimate(desk.save("ann.tsv", desk.agreeing(desk.draw("upos", seed=1), "upos")[:5]))
    assert reviewed_estimates(treebank_qa.read("harbour"))["upos"].sample == finished["sample"]
    assert reviewed_estimates(treebank_qa.read(desk.file))["upos"].sample == finished["sample"]


def test_a_run_shows_the_reviewed_estimate_before_the_models(desk, capsys):
    desk.estimate(desk.save("ann.tsv", desk.agreeing(desk.draw("upos"), "upos")))
    pytest.main(["--treebank", "harbour", "-k", "taggers", "-p", "no:cacheprovider"])
    printed = capsys.readouterr().out.lower()
    assert printed.index("upos reviewed estimate: 0.00%") < printed.index("model estimate")

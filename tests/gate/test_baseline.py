import re
from pathlib import Path

import pytest
from desk import EXAMPLE, FEW, QUAY, RULES, SENTENCES, edited, slipped, swept

BASELINE = "treebank-qa/baseline.txt"
CYCLE = edited(FEW, 4, head="1")


def test_a_first_run_fails_and_its_last_line_accepts(desk):
    desk.be_strict()
    desk.write("a.conllu", slipped(EXAMPLE))
    first = desk.check()
    assert first.status == 1
    assert QUAY in first.new_lines
    assert "--treebank-accept" in first.printed.splitlines()[-1]
    assert desk.type(*first.command("only on new ones:")).status == 0
    again = desk.check()
    assert (again.status, again.new) == (0, [])
    assert again.having(line=QUAY, layer="upos", status="known")


def test_an_edit_fails_until_it_is_accepted_and_changes_one_line_of_the_baseline(desk):
    desk.write("a.conllu", EXAMPLE)
    desk.accept()
    before = desk.read(BASELINE).splitlines()
    desk.write("a.conllu", slipped(EXAMPLE))
    result = desk.check()
    assert (result.status, result.new_lines) == (1, {QUAY})
    assert "Sentences: 1 edited." in result.printed
    desk.accept()
    assert 1 <= len(set(before) - set(desk.read(BASELINE).splitlines())) <= 3


def test_what_is_not_annotation_gives_nothing_new(desk):
    desk.write("a.conllu", slipped(EXAMPLE))
    desk.accept()
    (desk / "a.conllu").unlink()
    moved = slipped(EXAMPLE).replace("= harbour-", "= port-").replace("=No\n", "=No|X=1\n")
    blocks = [f"# checked\n{block}\n\n" for block in moved.strip().split("\n\n")][::-1]
    desk.write("b.conllu", "".join(blocks[:90]).replace("\n", "\r\n"))
    desk.write("c.conllu", "".join(blocks[90:-1]))
    result = desk.check()
    assert result.status == 0
    assert "Sentences: 1 removed." in result.printed


def test_an_added_sentence_fails_when_it_is_clearly_wrong(desk):
    desk.be_strict()
    desk.write("a.conllu", "".join(SENTENCES[:3] + SENTENCES[4:]))
    desk.accept()
    desk.write("a.conllu", slipped(EXAMPLE))
    assert desk.check().new_lines == {QUAY}


def test_known_damage_passes_wherever_it_moves_and_more_of_it_fails(desk):
    desk.write("a.conllu", CYCLE)
    desk.accept()
    desk.write("a.conllu", SENTENCES[20] + CYCLE)
    assert desk.check(*RULES).status == 0
    desk.write("a.conllu", edited(CYCLE, QUAY, head="99"))
    assert desk.check(*RULES).new_lines == {QUAY}
    desk.write("a.conllu", FEW)
    assert "0 new, 1 fixed" in desk.check(*RULES).printed


@pytest.mark.parametrize("selection", [RULES, ("-k", "nuclei")])
@pytest.mark.parametrize("content", [b"\xff\xfe1", f"<<<<<<< HEAD\n{SENTENCES[9]}".encode()])
def test_hidden_sentences_are_never_accepted(desk, content, selection):
    desk.write("a.conllu", FEW)
    desk.write("b.conllu", content)
    result = desk.check("--treebank-accept", *selection)
    assert result.status == 1
    assert "b.conllu:1" in result.printed
    assert "Nothing was accepted" in result.printed
    assert not (desk / BASELINE).exists()


def test_accepting_a_part_leaves_the_rest_alone(desk):
    desk.write("a.conllu", FEW)
    desk.write("b.conllu", "".join(SENTENCES[6:]))
    desk.accept()
    before = desk.read(BASELINE)
    desk.write("a.conllu", edited(slipped(FEW), 4, head="1"))
    assert "only a full run accepts the changed" in desk.accept("-k", "format").printed
    assert set(before.splitlines()) < set(desk.read(BASELINE).splitlines())
    assert desk.check().new_lines == {QUAY}
    desk.accept(path="a.conllu")
    assert desk.read(BASELINE).endswith(before[before.index('file "b.conllu"') :])
    assert desk.check().status == 0


def test_erased_annotation_fails_even_on_a_layer_that_is_not_gated(desk):
    desk.write("a.conllu", FEW)
    desk.write("treebank-qa/settings.toml", 'layers = ["head"]')
    desk.accept()
    desk.write("a.conllu", edited(FEW, QUAY, upos="_"))
    [finding] = desk.check(*RULES).new
    assert (finding["check"], finding["line"], finding["layer"]) == ("erased", QUAY, "upos")


def test_two_branches_that_accept_merge(desk):
    desk.write("a.conllu", "".join(SENTENCES[:12]))
    desk.accept()
    desk.commit()
    for branch, line in (("one", 4), ("two", QUAY)):
        desk.git("checkout", "-b", branch, "master")
        desk.write("a.conllu", edited(desk.read("a.conllu"), line, upos="X"))
        desk.accept()
        desk.commit()
    desk.git("merge", "one", "--message=Merge")
    result = desk.check(*RULES)
    assert result.status == 0
    assert "edited" not in result.printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version 99\n", "baseline.txt:1: format version 99 is newer"),
        ("version 1\n<<<<<<< HEAD\n", "baseline.txt:2: a merge-conflict marker"),
        ("version 1\nnonsense\n", "baseline.txt:2: the baseline is damaged"),
        ("", "the baseline is damaged"),
    ],
)
def test_a_bad_baseline_is_refused_and_kept(desk, text, cause):
    desk.write("a.conllu", FEW)
    desk.write(BASELINE, text)
    desk.check("--treebank-accept").assert_refused(cause)
    assert desk.read(BASELINE) == text


def test_keys_are_those_of_format_version_1(desk):
    desk.write("a.conllu", "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n1\tStop\n\n")
    sentence, finding = "a0f6b72e2f 01ad78293ecf c6cb733c1705cf7 39", "finding 3872873a1e53 format"
    desk.write(BASELINE, f'version 1\ncheck format\nfile "a.conllu"\n{sentence}\n{finding}\n')
    result = desk.check(*RULES)
    assert "0 new, 0 fixed, 1 known.\n" in result.printed


def test_a_first_accept_of_the_rules_alone_records_the_sentences(desk):
    desk.write("a.conllu", EXAMPLE)
    assert "Accepted. Commit" in desk.accept(*RULES).printed
    assert desk.check().status == 0
    desk.write("a.conllu", slipped(EXAMPLE))
    [edit] = desk.check().having(check="edits", status="new")
    assert (edit["line"], edit["former"]) == (QUAY, "NOUN")


def test_a_baseline_is_no_copy_of_the_text(desk):
    desk.write("a.conllu", EXAMPLE)
    desk.accept(*RULES)
    assert not re.search("quay|ferry|fisherm", desk.read(BASELINE))
    assert len(desk.read(BASELINE)) < 0.6 * len(EXAMPLE)


def test_a_baseline_that_lost_a_line_is_refused(desk):
    desk.write("a.conllu", FEW)
    desk.accept(*RULES)
    desk.write(BASELINE, re.sub("analysis .*\n", "", desk.read(BASELINE), count=1))
    desk.check(*RULES).assert_refused("the baseline is damaged")


@pytest.fixture
def released(desk):
    """The example, with the baseline that version 1 wrote for it."""
    desk.write("harbour.conllu", EXAMPLE)
    desk.write(BASELINE, (Path(__file__).parent / "baseline-version-1.txt").read_bytes())
    return desk


def test_version_1_passes_old_data_and_tells_an_edit(released):
    released.write("sources/b.conllu", edited(FEW, QUAY, head="99"))
    released.write("harbour.conllu", EXAMPLE.replace("# text = My", "1-1" + "\t_" * 9 + "\n#", 1))
    assert "left out until you accept" in released.check().printed
    assert released.check().status == 0
    released.write("harbour.conllu", slipped(EXAMPLE))
    assert released.check().new_lines == {QUAY}


def test_version_1_does_not_fail_a_known_suspect_whose_sentence_is_edited(released):
    assert released.check().having(line=1012, layer="lemma", status="known")
    ferry = edited(EXAMPLE, 1011, lemma="ferries")
    for text in (
        ferry,
        edited(ferry, 1014, form="six", upos="ADJ").replace("= The ferry", "= The"),
    ):
        released.write("harbour.conllu", text)
        assert 1012 not in released.check("-m", "statistical").new_lines


def test_version_1_stops_a_mass_change_and_loss_and_is_then_replaced(released):
    released.write("harbour.conllu", "".join(SENTENCES[:100]))
    released.check(*RULES).assert_fails_once("erased", "sentences removed")
    released.write("harbour.conllu", swept(EXAMPLE, {"upos": "NOUN"}, upos="PROPN"))
    released.check().assert_fails_once("mass-changes", "UPOS changed in", "version 1")
    released.accept()
    assert "version 2" in released.read(BASELINE)
    released.write("harbour.conllu", EXAMPLE)
    assert "PROPN → NOUN" in released.check(*RULES).printed

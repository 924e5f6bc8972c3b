"""Changes of many words: each fails as one finding, or passes, and the run says which."""

import json
import re
from random import Random

import pytest
from desk import EXAMPLE, QUAY, RULES, SENTENCES, edited, slipped, swept
from grammar import without

NOUNS, HALF = {"upos": "NOUN"}, slice(0, None, 2)
both_references = pytest.mark.parametrize("by_baseline", [False, True], ids=["since", "baseline"])


def _scrambled(text, part=slice(None)):
    draw = Random(0)
    return swept(text, {}, part, upos=lambda _: draw.choice(["ADJ", "ADV", "NUM", "PRON", "VERB"]))


def _garbled(text):
    return text.replace("o", "ö").encode().decode("cp1252")


def _respelt(text, change):
    text = swept(text, {}, form=lambda word: change(word["form"]))
    return re.sub(r"(?m)(?<=^# text = ).*", lambda found: change(found[0]), text)


def _with_tokens(text):
    return re.sub(
        r"(?m)^1\t(\w+)(\t.*\t_\n)2\t(\w+)(?=\t.*\t_\n)",
        r"1-2\t\1 \3" + r"\t_" * 8 + r"\n\g<0>",
        text,
    )


ACCIDENTS = {
    "200 × UPOS: NOUN → VERB": swept(EXAMPLE, NOUNS, HALF, upos="VERB"),
    "NUON is no UPOS of UD": swept(EXAMPLE, NOUNS, upos="NUON"),
    "UPOS of “the”: DET → PRON, with XPOS": swept(
        EXAMPLE, {"lemma": "the"}, upos="PRON", xpos="PRP"
    ),
    "takes obl:unmarked from all words": swept(EXAMPLE, {"deprel": "obl:unmarked"}, deprel="obl"),
    "HEAD of “.”": swept(EXAMPLE, {"form": "."}, head=lambda word: str(int(word["id"]) - 1)),
    "no word has Definite any more": re.sub(r"Definite=\w+\|", "", EXAMPLE),
    "FEATS of NOUN: Number": swept(EXAMPLE, NOUNS, feats="_"),
    "LEMMA of NOUN": swept(EXAMPLE, {"xpos": "NNS"}, lemma=lambda word: word["form"]),
    "LEMMA of PROPN": swept(EXAMPLE, {"upos": "PROPN"}, lemma=lambda word: word["lemma"].lower()),
    "× FORM: ": _respelt(EXAMPLE, str.lower),
    "UPOS: in various ways": _scrambled(EXAMPLE),
    "as a whole it goes against": _scrambled(EXAMPLE, slice(0, None, 40)),
    "encoded twice": _respelt(EXAMPLE, _garbled),
    "its text is doubled": EXAMPLE + "".join(SENTENCES[:20]).replace("harbour-", "copy-"),
}
LOSSES = {
    "19 sentences removed": "".join(SENTENCES[:-19]),
    "LEMMA blanked in 189 sentences": without(EXAMPLE, "lemma"),
    "FORM blanked": without(EXAMPLE, "form"),
    "MISC SpaceAfter removed": without(EXAMPLE, "misc"),
    "189 × # text removed": re.sub("# text.*\n", "", EXAMPLE),
    "words dropped": re.sub(r"(?m)^\d+\t\.\t.*\n(?=\n)", "", EXAMPLE),
}


@both_references
@pytest.mark.parametrize("phrase", ACCIDENTS)
def test_an_accident_fails_as_one_finding(desk, phrase, by_baseline):
    result = desk.gate(EXAMPLE, ACCIDENTS[phrase], *RULES * by_baseline, by_baseline=by_baseline)
    result.assert_fails_once("mass-changes", phrase)
    assert "1 new, 0 fixed" in result.printed


@both_references
@pytest.mark.parametrize("phrase", LOSSES)
def test_a_loss_fails(desk, phrase, by_baseline):
    result = desk.gate(EXAMPLE, LOSSES[phrase], *RULES, by_baseline=by_baseline)
    assert {found["check"] for found in result.new} == {"erased"}
    assert any(phrase in found["message"] for found in result.new)


@both_references
def test_a_file_of_one_sentence_cannot_vanish_but_can_move(desk, by_baseline):
    old = {"a.conllu": "".join(SENTENCES[:30]), "b.conllu": SENTENCES[30]}
    result = desk.gate(old, old["a.conllu"], *RULES, by_baseline=by_baseline)
    result.assert_fails_once("erased", "b.conllu is gone")
    desk.gate(old, "".join(SENTENCES[:31]), *RULES, by_baseline=by_baseline).assert_passed()


@both_references
def test_a_loss_is_seen_though_the_forms_changed_with_it(desk, by_baseline):
    new = without(_respelt(EXAMPLE, str.upper), "xpos")
    result = desk.gate(_with_tokens(EXAMPLE), new, *RULES, by_baseline=by_baseline)
    lost = " ".join(found["message"] for found in result.having(check="erased", status="new"))
    assert "XPOS blanked in 189" in lost
    assert "multiword tokens removed" in lost


@both_references
def test_sentences_arrive_annotated_and_are_judged_when_they_get_it(desk, by_baseline):
    layers = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps")
    rest, bare = "".join(SENTENCES[4:]), without("".join(SENTENCES[:4]), *layers)
    result = desk.gate(rest, bare + rest, by_baseline=by_baseline)
    result.assert_fails_once("mass-changes", "4 sentences added without LEMMA, UPOS")
    desk.be_strict("new")
    result = desk.gate(bare + rest, slipped(EXAMPLE), by_baseline=by_baseline)
    assert result.having(line=QUAY, layer="upos", status="new")


SOUND = {
    "a clean-up": (swept(EXAMPLE, {"lemma": "the"}, slice(0, None, 4), upos="PRON"), EXAMPLE),
    "a clean-up: ": (swept(EXAMPLE, NOUNS, HALF, upos="PROPN"), EXAMPLE),
    "replaces invalid values": (ACCIDENTS["NUON is no UPOS of UD"], EXAMPLE),
    "it replaces invalid": (EXAMPLE.replace("Definite=", "Defniite="), EXAMPLE),
    "only adds": (ACCIDENTS["no word has Definite any more"], EXAMPLE),
    "obl → obl:unmarked; it only adds": (ACCIDENTS["takes obl:unmarked from all words"], EXAMPLE),
    "× FORM": (ACCIDENTS["encoded twice"], EXAMPLE),
    "20 removed": (ACCIDENTS["its text is doubled"], EXAMPLE),
    "3 removed": (EXAMPLE, "".join(SENTENCES[3:])),
}


@both_references
@pytest.mark.parametrize("phrase", SOUND)
def test_a_sound_change_passes_whole(desk, phrase, by_baseline):
    result = desk.gate(*SOUND[phrase], *RULES * by_baseline, by_baseline=by_baseline)
    result.assert_passed()
    assert phrase in result.printed


def test_joined_sentences_are_not_lost_and_keep_their_old_errors(desk):
    def joined(first, second):
        lines = [line.split("\t") for line in second.split("\n") if line[:1].isdigit()]
        words = [line.split("\t") for line in first.split("\n") if line[:1].isdigit()]
        root = next(word[0] for word in words if word[6] == "0")
        for cells in lines:
            cells[0] = str(int(cells[0]) + len(words))
            cells[6:8] = (
                (root, "parataxis")
                if cells[6] == "0"
                else (str(int(cells[6]) + len(words)), cells[7])
            )
        return "\n".join(map("\t".join, words + lines)) + "\n\n"

    old = re.sub(r"(?m)^(#|\d+-).*\n", "", without(slipped(EXAMPLE), "deps", "misc"))
    sentences = [f"{block}\n\n" for block in old.strip().split("\n\n")]
    new = "".join([*map(joined, sentences[0:16:2], sentences[1:16:2]), *sentences[16:]])
    result = desk.gate(old, new)
    assert not [found for found in result.new if found["layer"] not in ("head", "deprel")]
    assert "Sentences: 8 edited." in result.printed


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ({"xpos": "NNN"}, "NN"),
        ({"deprel": "obl:unmakred"}, "obl:unmarked"),
        ({"feats": "Nubmer=Sing"}, "Number"),
        ({"feats": "Number=Sign"}, "Number=Sing"),
        ({"misc": "SpaceAfter=No|SpaecAfter=No"}, "SpaceAfter"),
    ],
)
def test_a_near_spelling_fails(desk, cells, meant):
    [found] = desk.gate(EXAMPLE, edited(EXAMPLE, QUAY, **cells), "-k", "spelling").new
    assert (found["line"], f"nearly {meant}," in found["message"]) == (QUAY, True)


@pytest.mark.parametrize(
    "cells",
    [
        {"deprel": "csubj"},
        {"feats": "Number[psor]=Sing"},
        {"feats": "Person=4"},
        {"deprel": "obl:loc"},
    ],
)
def test_a_new_label_that_is_no_misspelling_passes(desk, cells):
    desk.gate(EXAMPLE, edited(EXAMPLE, QUAY, **cells), "-k", "spelling").assert_passed()


def test_an_accident_is_red_whichever_checks_are_selected(desk):
    result = desk.gate(EXAMPLE, ACCIDENTS["NUON is no UPOS of UD"], "-k", "validator")
    assert result.status == 1
    assert "mass-changes failed: 400 × UPOS" in result.printed


def test_a_layer_that_the_settings_leave_out_may_change_but_not_go(desk):
    desk.write("new/treebank-qa/settings.toml", 'layers = ["upos"]')
    desk.gate(EXAMPLE, swept(EXAMPLE, {"xpos": "NN"}, xpos="VB"), *RULES).assert_passed()
    assert desk.gate(EXAMPLE, swept(EXAMPLE, {"xpos": "NN"}, xpos="_"), *RULES).status == 1


def test_every_report_says_what_changed(desk, monkeypatch, page):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(desk / "summary.md"))
    new = edited(swept(EXAMPLE, {"lemma": "the"}, upos="PRON"), 1191, upos="ADP", xpos="<b>")
    result = desk.gate(EXAMPLE, new)
    page.goto((result.out / "index.html").as_uri())
    summary = desk.read("summary.md").replace("\\", "")
    for text in (result.printed, summary, page.inner_text("#changes")):
        assert re.search(r"fails\W+\d+ × UPOS of “the”: DET → PRON", text)
        assert "XPOS of “after”: IN → <b>" in text
        assert " edited" in text
    assert "--since=old" in summary
    assert json.loads(desk.read("reports/findings.sarif"))["runs"][0]["results"]


def test_a_small_change_gets_a_verdict_on_each_value_in_place_of_old_suspects(desk):
    new = edited(edited(EXAMPLE, 1012, lemma="leave"), QUAY, misc="SpaceAfter=No|Note=1")
    result = desk.gate(EXAMPLE, new)
    assert re.search(r"fixed +new/a.conllu:1012: LEMMA of “leaves”: leaf → leave", result.printed)
    assert re.search(rf"passes +new/a.conllu:{QUAY}: MISC of “quay”", result.printed)
    assert "0 new, 1 fixed" in result.printed
    assert "a.conllu:1191" not in result.printed

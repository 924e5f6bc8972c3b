"""Treebanks that are tiny, huge in one way, or without some layers."""

from itertools import combinations

import pytest
from desk import SENTENCES
from grammar import correct, findings, having, tree, without, write

import treebank_qa
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.detectors.registry import DETECTORS
from treebank_qa.features.inputs import Inputs
from treebank_qa.gate.thresholds import ADDED
from treebank_qa.scoring.ranking import analyse

_NEEDS = {
    "taggers-upos tags-upos": "upos",
    "taggers-xpos tags-xpos": "xpos",
    "taggers-feats features-value features-missing": "feats",
    "features-agreement": "feats head",
    "lemmas-minority lemmas-rule": "form lemma",
    "heads": "head",
    "relations-context relations-odd relations-doubled": "head deprel",
    "layers-upos": "xpos upos",
    "layers-feats": "xpos feats",
    "layers-enhanced": "deps head deprel",
    "nuclei-form repeats-fixed": "form head deprel",
    "nuclei-lemma": "lemma head deprel",
    "nuclei-delex": "upos head deprel",
    "nuclei-nil": "lemma head",
    "repeats-sentence repeats-sequence": "form",
}
NEEDS = {check: set(needs.split()) for checks, needs in _NEEDS.items() for check in checks.split()}
_COLUMNS = ("form", *LAYERS)
_COMBINATIONS = [blank for n in range(len(_COLUMNS) + 1) for blank in combinations(_COLUMNS, n)]


@pytest.mark.parametrize("blank", [*_COMBINATIONS, ("deps",)], ids="-".join)
def test_checks_skip_just_when_they_lack_a_layer_and_name_it(tmp_path, blank):
    assert NEEDS.keys() == DETECTORS.keys()
    treebank = treebank_qa.read(write(tmp_path, a=without(correct(3), *blank)))
    analysis = analyse(treebank, Inputs())
    missing = {*blank, "deprel"} if "head" in blank else set(blank)
    assert set(analysis.probabilities) == set(LAYERS) - missing
    assert analysis.probabilities.notna().all(axis=None)
    for check, needs in NEEDS.items():
        if check.startswith("taggers") and "lemma" in blank:
            needs = needs | {"form"}
        assert (check in analysis.skipped) == bool(needs & missing), check
        if check in analysis.skipped:
            assert analysis.skipped[check].split()[-1].lower() in needs & missing


def test_pytest_reports_the_reason(desk):
    desk.write("a.conllu", without(correct(20), "xpos"))
    result = desk.check()
    assert result.status == 0
    skipped = result.junit.find(".//testcase[@name='taggers-xpos']/skipped")
    assert skipped.get("message") == "the treebank has no XPOS"


def test_a_blank_layer_in_some_sentences_is_no_value_to_compare(tmp_path):
    bare = without(correct(20, "bare"), "lemma", "upos", "head", "deprel", "deps")
    folder = write(tmp_path, full=correct(60), bare=bare)
    for table in (treebank_qa.score(folder), treebank_qa.findings(folder)):
        assert set(having(table, file="bare.conllu")["layer"]) <= {"xpos", "feats"}
    assert "_" not in set(table[table["layer"] != "feats"]["suggestion"])


@pytest.mark.parametrize(
    "text",
    [tree("boat/0/root"), SENTENCES[0], "".join(SENTENCES[:4]), "".join(SENTENCES[:30])],
    ids=["one word", "one sentence", "four sentences", "thirty sentences"],
)
def test_a_tiny_correct_treebank_passes(desk, text):
    desk.write("a.conllu", text)
    result = desk.check()
    assert result.status == 0, result.printed
    assert all(0 <= found["probability"] < ADDED for found in result.findings)
    estimate = result.junit.find(".//property[@name='model_estimate.any']")
    assert float(estimate.get("value")) < 0.25


@pytest.mark.parametrize("head", [lambda n: n, lambda n: 1], ids=["a chain", "flat"])
def test_a_sentence_of_2000_words(tmp_path, head):
    words = ["boat/0/root", *(f"rope/{head(n)}/conj" for n in range(1, 2000))]
    scores = treebank_qa.score(write(tmp_path, a=correct(20), long=tree(" ".join(words))))
    assert len(having(scores, file="long.conllu")) == 2000 * len(LAYERS)
    assert scores["score"].between(0, 1).all()


def test_one_odd_copy_among_thousands(tmp_path):
    words = "the/2/det boat/3/nsubj lifts/0/root rope/3/{} ./3/punct"
    text = tree(words.format("obj")) * 5000 + tree(words.format("obl"), "odd")
    [found] = having(findings(tmp_path, a=text), check="repeats-sentence").itertuples()
    assert (found.sent_id, found.word, found.suggestion) == ("odd", 4, "obj")
    assert "5,000 cases" in found.message


@pytest.mark.parametrize(
    "mark", ["feats=Number=Sing|Typo=Yes", "feats=Foreign=Yes|Number=Sing", "misc=CorrectForm=x"]
)
def test_a_word_marked_as_meant_to_look_odd_ranks_lower(tmp_path, mark):
    words = "the/2/det {}/3/nsubj lifts/0/root the/5/det {}/3/obj/upos=VERB/lemma=x{} ./3/punct"
    plain, marked = words.format("cook", "goat", ""), words.format("clerk", "duck", f"/{mark}")
    text = correct(200) + tree(plain, "plain") + tree(marked, "marked")
    scores = having(treebank_qa.score(write(tmp_path, a=text)), word=5)
    for layer in ("upos", "lemma"):
        by_sentence = having(scores, layer=layer).set_index("sent_id")["score"]
        assert by_sentence["marked"] < by_sentence["plain"] * 0.7

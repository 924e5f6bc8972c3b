"""Each statistical check finds an error of its kind, shows its evidence and proposes the cure."""

import re
from typing import NamedTuple

import pytest
from desk import ROOT
from evidence import assert_weights_fit_the_evidence
from grammar import correct, findings, having, tree

import treebank_qa
from treebank_qa.detectors.registry import DETECTORS
from treebank_qa.features.inputs import Inputs


class Plant(NamedTuple):
    words: str
    word: int
    layer: str
    right: str | None
    checks: tuple[str, ...]
    """Each with something that its message must show."""


def _with_object(noun, determiner="the", subject="boat"):
    return f"the/2/det {subject}/3/nsubj lifts/0/root {determiner}/5/det {noun} ./3/punct"


_TO_THE_QUAY = (
    "the/2/det {}/3/nsubj pulls/0/root the/5/det rope/3/obj on/8/case the/8/det {} ./3/punct"
)
PLANTS = {
    "upos": Plant(
        _with_object("barrel/3/obj/upos=VERB"),
        5,
        "upos",
        "NOUN",
        ("taggers-upos HMM", "tags-upos NOUN in", "layers-upos XPOS", "repeats-sequence sequence"),
    ),
    "xpos": Plant(
        _with_object("wagon/3/obj/xpos=JJ"),
        5,
        "xpos",
        "NN",
        ("taggers-xpos perceptron", "tags-xpos NN in"),
    ),
    "value": Plant(
        _with_object("ducks/3/obj/feats=Number=Sing"),
        5,
        "feats",
        "Number=Plur",
        ("taggers-feats log-linear", "features-value Number=Plur in", "layers-feats XPOS"),
    ),
    "missing": Plant(
        _with_object("quay/3/obj/feats=_"),
        5,
        "feats",
        "Number=Sing",
        ("features-missing no Number",),
    ),
    "agreement": Plant(
        _with_object("goats/3/obj", "this"),
        4,
        "feats",
        "Number=Plur|PronType=Dem",
        ("features-agreement its head “goats”",),
    ),
    "minority": Plant(
        _with_object("horses/3/obj/lemma=hors"),
        5,
        "lemma",
        "horse",
        ("lemmas-minority horse in",),
    ),
    "rule": Plant(
        _with_object("anchors/3/obj/lemma=anchors/upos=NOUN/xpos=NNS/feats=Number=Plur"),
        5,
        "lemma",
        "anchor",
        ("lemmas-rule give anchor",),
    ),
    "head": Plant(
        _TO_THE_QUAY.format("gull", "quay/3/obl").replace("on/8/", "on/5/"),
        6,
        "head",
        "8",
        ("heads “quay” (8)", "nuclei-nil unlinked here"),
    ),
    "relation": Plant(
        _TO_THE_QUAY.format("cook", "beach/3/obl").replace("on/8/case", "on/8/mark"),
        6,
        "deprel",
        "case",
        ("relations-context case", "relations-odd case in", "nuclei-delex the pair is case"),
    ),
    "pair": Plant(
        _TO_THE_QUAY.format("seal", "bridge/3/obl").replace("the/8/det", "the/8/amod"),
        7,
        "deprel",
        "det",
        ("nuclei-form the pair is det", "nuclei-lemma the pair is det"),
    ),
    "doubled": Plant(
        _with_object("kettle/3/nsubj"), 5, "deprel", None, ("relations-doubled are both nsubj",)
    ),
    "enhanced": Plant(
        _with_object("basket/3/obl/deps=3:obj"),
        5,
        "deprel",
        "obj",
        ("layers-enhanced 3:obj in DEPS",),
    ),
}
_EXPECTED = {
    check: (name, shown)
    for name, plant in PLANTS.items()
    for check, _, shown in (entry.partition(" ") for entry in plant.checks)
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    errors = "".join(tree(plant.words, name) for name, plant in PLANTS.items())
    return findings(tmp_path_factory.mktemp("planted"), right=correct(800), wrong=errors)


def test_every_check_has_a_plant_here_or_among_the_trackers_cases():
    assert set(DETECTORS) - set(_EXPECTED) == {"repeats-sentence", "repeats-fixed"}


@pytest.mark.parametrize("check", _EXPECTED)
def test_a_check_finds_its_error(planted, check):
    name, shown = _EXPECTED[check]
    plant = PLANTS[name]
    found = having(planted, check=check, sent_id=name, word=plant.word, layer=plant.layer)
    assert len(found), having(planted, sent_id=name)[["check", "message"]].to_string()
    first = found.iloc[0]
    assert first["suggestion"] == plant.right
    assert shown in first["message"]
    assert f"“{first['form']}”" in first["message"]
    assert first["pattern"]
    assert first["query"].startswith("pattern {")


def test_planted_errors_come_before_correct_sentences(planted):
    cells = planted.drop_duplicates(["sent_id", "word", "layer"])
    assert set(cells["file"][: len(PLANTS) // 2]) == {"wrong.conllu"}
    likeliest = planted.groupby("sent_id")["probability"].max()
    assert likeliest[list(PLANTS)].median() > 3 * likeliest.drop(list(PLANTS)).quantile(0.9)


def test_the_evidence_and_the_weights_name_the_same_inputs():
    assert_weights_fit_the_evidence(Inputs())


def test_all_checks_give_a_cell_one_probability(planted):
    assert planted.groupby(["file", "line", "layer"])["probability"].nunique().eq(1).all()


def test_the_errors_that_the_example_lists_are_near_the_top():
    listed = re.findall(
        r"^\| `(harbour-\d+)` \| (\d+),.*?\| ([A-Z]+)",
        (ROOT / "examples" / "README.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    assert len(listed) == 6
    scores = treebank_qa.score(ROOT / "examples" / "harbour")
    scores["above"] = scores["score"].rank(ascending=False, pct=True)
    for sent_id, word, layer in listed:
        cell = having(scores, sent_id=sent_id, word=int(word), layer=layer.lower())
        assert cell["above"].item() < 0.02, sent_id

"""`treebank_qa.fit`: models that are trained once, and then score any sentence."""

import pandas as pd
import pytest
from desk import EXAMPLE, QUAY, ROOT, SENTENCES, edited, slipped
from grammar import correct, having, tree, without, write
from hypothesis import given, settings
from hypothesis import strategies as st

import treebank_qa
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.models import log_linear_loops

HARBOUR = ROOT / "examples" / "harbour"
_CELL = ["sent_id", "word", "layer"]
quick = settings(max_examples=8, derandomize=True, database=None, deadline=None)


@pytest.fixture(scope="module")
def models():
    return treebank_qa.fit(HARBOUR)


def assert_scored_alike(scores, before):
    both = scores.merge(before, "left", _CELL)
    assert both["score_x"].tolist() == pytest.approx(both["score_y"].tolist(), abs=2e-5)


def test_they_give_what_a_run_without_them_gives(models):
    pd.testing.assert_frame_equal(models.score(), treebank_qa.score(HARBOUR))
    pd.testing.assert_frame_equal(models.findings(), treebank_qa.findings(HARBOUR))
    assert_scored_alike(models.score(HARBOUR), models.score())
    found = ["check", *_CELL, "message"]
    again, first = (
        set(map(tuple, f[found].values)) for f in (models.findings(HARBOUR), models.findings())
    )
    assert again == first


@quick
@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4, unique=True))
def test_an_unchanged_sentence_keeps_its_score_beside_any_other(models, sentences):
    stranger = tree("ahoy/0/root/upos=INTJ/feats=New=Yes there/1/vocative", "stranger")
    scores = models.score(text=stranger + "".join(sentences))
    assert_scored_alike(scores[scores["sent_id"] != "stranger"], models.score())
    assert_scored_alike(models.score(text=stranger), scores)


def test_a_slip_is_found_without_training_again(models, monkeypatch):
    monkeypatch.setattr(log_linear_loops, "train", None)
    [changed] = set(slipped(EXAMPLE).split("\n\n")) - set(EXAMPLE.split("\n\n"))
    first = models.findings(text=changed.replace("\n", "\r\n")).iloc[0]
    assert (first["form"], first["layer"], first["suggestion"]) == ("quay", "upos", "NOUN")
    assert (
        first["probability"] > 20 * having(models.score(), line=QUAY, layer="upos")["score"].item()
    )


_VALUES = {
    "form": ["Ζεύς", "The", "7", "x" * 90],
    "lemma": ["ζεύς", "_", "boat"],
    "upos": ["NEW", "PUNCT", "_"],
    "xpos": ["NEW", "_"],
    "feats": ["New=Yes", "Number=Dual|Zero=Yes", "_"],
    "deprel": ["new:sub", "fixed", "goeswith", "nsubj:new"],
}
_EDITS = st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in _VALUES.items()})


@quick
@given(st.sampled_from(SENTENCES), _EDITS, st.sets(st.sampled_from(["form", *LAYERS]), max_size=3))
def test_new_words_and_labels_and_missing_layers_are_scored(models, sentence, cells, blank):
    first_word = next(n for n, line in enumerate(sentence.split("\n"), 1) if line[:2] == "1\t")
    text = without(edited(sentence, first_word, **cells), *blank, "deps")
    scores = models.score(text=text)
    assert scores["score"].between(0, 1).all()
    assert set(scores["layer"]) >= set(LAYERS) - blank - {"deprel", "feats"}
    assert models.findings(text=text)["message"].notna().all()


@pytest.mark.parametrize("blank", [("feats",), ("lemma",), ("form",), ("head", "deprel"), LAYERS])
def test_one_word_against_a_treebank_without_some_layers(tmp_path, blank):
    fitted = treebank_qa.fit(write(tmp_path, a=without(correct(5), *blank, "deps")))
    assert set(fitted.score(text=tree("on/0/root"))["layer"]) == set(LAYERS) - set(blank)


def test_they_learn_from_others_and_report_only_on_their_own(tmp_path):
    wrong = tree("the/2/det goat/3/nsubj/upos=ADJ lifts/0/root rope/3/obj ./3/punct", "wrong")
    own, other = (
        write(tmp_path / "own", a=wrong + correct(2)),
        write(tmp_path / "other", b=correct(200, "b") + wrong),
    )
    alone, taught = (treebank_qa.fit(own, others).findings() for others in ((), [other]))
    assert set(taught["file"]) == {"a.conllu"}
    assert taught.loc[0, [*_CELL, "suggestion"]].tolist() == ["wrong", 2, "upos", "NOUN"]
    assert taught.loc[0, "probability"] > 3 * alone["probability"].max()

"""The thorough mode, with a small real encoder that is downloaded once."""

import shutil
import sys

import pandas as pd
import pytest
from desk import EXAMPLE, QUAY, SENTENCES, slipped
from evidence import assert_weights_fit_the_evidence
from grammar import correct, tree, without, write

import treebank_qa
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.inputs import Inputs
from treebank_qa.scoring import thorough as thorough_mode

pytestmark = pytest.mark.thorough

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def encoded(tmp_path, monkeypatch):
    """The sentences that the model is asked to encode."""
    pytest.importorskip("transformers", reason="needs the extra `thorough`")
    from treebank_qa.models.neural.encoder import Encoder

    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    # Training in full takes most of a minute without bfloat16, and `test_reading.py` does that.
    monkeypatch.setattr("treebank_qa.models.neural.training._epochs", lambda words: 1)
    asked, encode = [], Encoder.vectors

    def noting(encoder, sentences):
        asked.extend(sentences)
        return encode(encoder, sentences)

    monkeypatch.setattr(Encoder, "vectors", noting)
    return asked


def test_the_encoder_informs_every_layer_and_the_gate(desk, encoded):
    desk.write("a.conllu", EXAMPLE)
    thorough = f"--treebank-encoder={SMALL_ENCODER}"
    desk.accept(thorough)
    assert len(encoded) == len(SENTENCES) - 1  # One sentence is there twice.

    encoded.clear()
    desk.write("a.conllu", slipped(EXAMPLE))
    result = desk.check(thorough)
    assert (result.status, result.new_lines, encoded) == (1, {QUAY}, [])
    default, informed = (treebank_qa.score(desk.folder, name) for name in (None, SMALL_ENCODER))
    assert (default["score"] != informed["score"]).groupby(default["layer"]).mean().min() > 0.9


def test_a_deleted_cache_changes_nothing(desk, encoded, tmp_path):
    desk.write("a.conllu", "".join(SENTENCES[:60]))
    call = ("treebank-qa", "score", "a.conllu", "--encoder", SMALL_ENCODER)
    first = desk.type(*call)
    shutil.rmtree(tmp_path / "cache")
    assert (first.status, desk.type(*call).printed) == (0, first.printed)


def test_a_damaged_cache_is_named(desk, encoded, tmp_path):
    desk.write("a.conllu", SENTENCES[0])
    (tmp_path / "cache" / "vectors").mkdir(parents=True)
    (tmp_path / "cache" / "vectors" / "cache.db").write_bytes(b"not a database" * 100)
    desk.type("treebank-qa", "score", ".", "--encoder", SMALL_ENCODER).assert_refused("to delete")


def test_a_script_that_the_encoder_does_not_know_gets_the_default_ranking(desk, encoded):
    runes = {ord("a") + n: 0x16A0 + n for n in range(26)} | {
        ord("A") + n: 0x16C0 + n for n in range(26)
    }
    lines = [line.split("\t") for line in EXAMPLE.split("\n")]
    for cells in lines:
        cells[1:3] = [cell.translate(runes) for cell in cells[1:3]]
    desk.write("a.conllu", "\n".join(map("\t".join, lines)))
    pd.testing.assert_frame_equal(
        treebank_qa.score(desk.folder, SMALL_ENCODER), treebank_qa.score(desk.folder)
    )
    assert "knows too little" in desk.check(f"--treebank-encoder={SMALL_ENCODER}").printed


def test_awkward_words_and_a_sentence_longer_than_the_window(desk, encoded):
    forms = [
        "New York",
        "\u200b",
        "antidisestablishmentarianism" * 3,
        "do",
        "n't",
        *["gulls"] * 1100,
    ]
    lines = [
        f"{n}\t{form}\t{form}\tNOUN\t_\t_\t{int(n > 1)}\t{'conj' if n > 1 else 'root'}\t_\t_\n"
        for n, form in enumerate(forms, 1)
    ]
    lines.insert(3, "4-5\tdon't" + "\t_" * 8 + "\n")
    desk.write("a.conllu", EXAMPLE + "".join(lines) + "\n")
    scores = treebank_qa.score(desk.folder, SMALL_ENCODER)
    assert forms in encoded
    assert scores["score"].between(0, 1).all()
    assert (scores["layer"] == "upos").sum() == len(treebank_qa.read(desk.folder).words)


@pytest.fixture
def trusted(encoded, monkeypatch):
    """The vectors are used however little they tell."""
    monkeypatch.setattr(thorough_mode, "_LEAST_GAIN", -float("inf"))


@pytest.mark.parametrize(
    "text",
    [
        tree("boat/0/root"),
        *(without(correct(3), column) for column in ("form", *LAYERS)),
        without(correct(3), "upos", "feats", "head"),
        correct(1, "full") + without(correct(3), *LAYERS),
    ],
    ids=["one word", *(f"no {name}" for name in ("form", *LAYERS)), "no task", "one annotated"],
)
def test_it_scores_the_cells_that_the_default_does(tmp_path, trusted, text):
    folder = write(tmp_path, a=text)
    default, informed = (treebank_qa.score(folder, name) for name in (None, SMALL_ENCODER))
    pd.testing.assert_frame_equal(default.drop(columns="score"), informed.drop(columns="score"))
    assert informed["score"].between(0, 0.5).all()
    assert not informed["score"].equals(default["score"])


def test_fitted_models_score_a_sentence_as_before_and_a_new_one_too(tmp_path, trusted):
    models = treebank_qa.fit(write(tmp_path, a=correct(30)), encoder=SMALL_ENCODER)
    again = models.score(text=correct(1))
    had = models.score().merge(again[["line", "layer"]])
    assert again["score"].tolist() == pytest.approx(had["score"].tolist(), abs=0.003)
    new = models.score(text=tree("ahoy/0/root/upos=INTJ/feats=New=Yes there/1/vocative"))
    assert new["score"].between(0, 1).all()


def test_the_evidence_and_the_weights_name_the_same_inputs(trusted):
    assert_weights_fit_the_evidence(Inputs(encoder=SMALL_ENCODER))


def test_the_networks_see_few_shapes_since_each_costs_time_and_memory(tmp_path, trusted):
    import torch

    heights = set()

    def note(layer, inputs):
        if isinstance(layer, torch.nn.Linear) and inputs[0].dim() == 2:
            heights.add(len(inputs[0]))

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        treebank_qa.score(write(tmp_path, a="".join(SENTENCES[:70])), SMALL_ENCODER)
    assert 1 < len(heights) < 10


def test_a_folder_without_a_model_is_refused_with_the_cure(desk, encoded):
    desk.write("a.conllu", SENTENCES[0])
    desk.write("model/README.md", "")
    desk.check("--treebank-encoder=model", path="a.conllu").assert_refused("give its folder")


def test_a_model_that_brings_its_own_code_is_not_run(desk, encoded):
    desk.write("a.conllu", SENTENCES[0])
    desk.write("model/config.json", '{"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}')
    desk.write("model/own.py", f"open({str(desk / 'ran')!r}, 'w').close()")
    desk.type("treebank-qa", "score", ".", "--encoder", "model").assert_refused("cannot load")
    assert not (desk / "ran").exists()


def test_a_named_model_without_safetensors_is_refused_and_not_converted(desk, encoded, monkeypatch):
    def lacking(name, file, **options):
        return None if "safetensors" in file else fetch(name, file, **options)

    from transformers.modeling_utils import cached_file as fetch

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("transformers.modeling_utils.cached_file", lacking)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", pytest.fail)
    desk.write("a.conllu", SENTENCES[0])
    desk.type("treebank-qa", "score", ".", "--encoder", SMALL_ENCODER).assert_refused("safetensors")


def test_a_missing_extra_is_refused_with_the_cure(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "treebank_qa.models.neural.encoder", raising=False)
    desk.write("a.conllu", SENTENCES[0])
    desk.check("--treebank-thorough").assert_refused("[thorough]")

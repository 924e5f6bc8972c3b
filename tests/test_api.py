"""The library and `treebank-qa score` give what a run of pytest gives."""

import io
import subprocess
import sys

import pandas as pd
import pytest
from desk import QUAY, SENTENCES, edited, slipped
from grammar import correct, having, tree, without, write

import treebank_qa
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.inputs import Inputs
from treebank_qa.scoring.ranking import analyse

TEXT = slipped("".join(SENTENCES[:40]))


def printed_table(result):
    assert result.status == 0, result.printed
    text = io.StringIO(result.printed)
    return pd.read_csv(text, sep="\t", keep_default_na=False, dtype={"value": str})


def test_score_has_every_word_and_layer_and_the_command_prints_it(desk):
    desk.write("a.conllu", edited(edited(TEXT, 3, form='"The'), 4, form="NA"))
    treebank = treebank_qa.read(desk.folder)
    scores = treebank_qa.score(treebank)
    cells = {(line, layer) for line in treebank.words["line"] for layer in LAYERS}
    assert sorted(zip(scores["line"], scores["layer"], strict=True)) == sorted(cells)
    assert scores["score"].between(0, 1).all()
    printed = printed_table(desk.type("treebank-qa", "score", "."))
    pd.testing.assert_frame_equal(printed, scores, check_dtype=False)


def test_findings_are_those_of_pytest_with_the_scores_of_score(desk):
    desk.write("a.conllu", edited(TEXT, 3, head="99"))
    found = treebank_qa.findings(str(desk.folder))
    reported = pd.DataFrame(desk.check().findings)
    columns = ["check", "file", "line", "sent_id", "probability", "pattern", "message"]
    pd.testing.assert_frame_equal(found[columns], reported[columns], check_dtype=False)
    assert found["probability"].is_monotonic_decreasing
    assert found.loc[0, ["check", "line"]].tolist() == ["format", 3]
    assert len(having(found, line=QUAY, layer="upos", suggestion="NOUN"))
    scored = found[1:].merge(treebank_qa.score(desk.folder), "left", ["file", "line", "layer"])
    assert scored["probability"].equals(scored["score"])


def test_a_treebank_with_no_layer_gives_empty_tables(desk):
    desk.write("a.conllu", without(correct(2), *LAYERS, "deps"))
    assert treebank_qa.findings(desk.folder).empty
    printed = printed_table(desk.type("treebank-qa", "score", "."))
    assert printed.empty
    assert {"file", "line", "layer", "score"} <= set(printed)


def test_score_tells_of_the_sentences_that_it_leaves_out(desk):
    desk.write("a.conllu", edited(TEXT, QUAY, head="99"))
    result = desk.type("treebank-qa", "score", ".")
    assert result.status == 0
    assert f"a.conllu:{QUAY}: HEAD 99" in result.printed


def test_the_partition_is_out_of_fold(tmp_path):
    words = "the/2/det {}/3/nsubj/upos={} lifts/0/root rope/3/obj ./3/punct"
    odd, unseen = tree(words.format("goat", "ADJ")), tree(words.format("anchor", "NOUN"))
    treebank = treebank_qa.read(write(tmp_path, a=odd + unseen * 2, b=correct(200)))
    analysis = analyse(treebank, Inputs())
    parts = analysis.parts["upos"]
    assert parts[[0, 1]].tolist() == ["trivial", "problematic"]
    assert "trivial" not in parts[[6, 11]].tolist(), "a copy of its sentence is no other use"
    tagging = analysis.tagging["upos"]
    assert tagging.partition == parts.value_counts().to_dict()
    assert tagging.accuracy.keys() == {"HMM", "perceptron", "log-linear", "vote"}
    assert all(0.95 < accuracy < 1 for accuracy in tagging.accuracy.values())


@pytest.mark.parametrize(
    ("code", "unloaded"),
    [
        ("import treebank_qa.plugin", "numpy"),
        ("import treebank_qa.cli as c; c._parser()", "pandas"),
        ("import treebank_qa as q; q.read", "numba"),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(code, unloaded):
    probe = f"{code}; import sys; sys.exit({unloaded!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0

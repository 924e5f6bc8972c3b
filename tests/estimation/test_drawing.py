"""`treebank-qa sample`."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.estimation.design import plan_by_score
from treebank_qa.estimation.drawing import draw_sample

SAMPLE = ("sample", "harbour", "--layer", "upos")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 3000), st.integers(3, 600), st.sampled_from([0, 0.01, 1]))
def test_every_word_has_a_chance_and_none_is_drawn_twice(words, size, highest):
    generator = np.random.default_rng(0)
    plan = plan_by_score(highest * generator.random(words) ** 8, size)
    drawn, _ = plan.draw(generator)
    assert sorted(np.concatenate(plan.members)) == list(range(words))
    assert plan.sizes.min() > 0
    assert len(drawn) == len(set(drawn)) == min(size, words)


@pytest.mark.parametrize("layer", LAYERS)
def test_candidates_hold_the_value_without_marking_it(analysed, layer):
    sample = draw_sample(*analysed, layer, 200, 0)
    pairs = list(zip(sample.questions, sample.values, strict=True))
    assert all(value in question.candidates for question, value in pairs)
    order = int if layer == "head" else str
    assert all(list(q.candidates) == sorted(q.candidates, key=order) for q in sample.questions)
    if layer != "head":
        assert len({len(question.candidates) for question in sample.questions}) == 1
    for ordering in (list(sample.memberships), [question.line for question in sample.questions]):
        assert ordering != sorted(ordering)


def test_a_word_comes_with_the_sentence_before_and_after(desk):
    (row,) = [row for row in desk.draw("upos", 5000) if row["line"] == "46"]
    sentences = [
        " ".join(line.split("\t")[1] for line in block.split("\n") if line[0] != "#")
        for block in desk.file.read_text(encoding="utf-8").split("\n\n")[2:5]
    ]
    assert [row["before"], row["after"]] == sentences[::2]
    assert row["sentence"] == sentences[1].replace("quay", "[[quay]]")
    assert (row["file"], row["answer"]) == ("harbour.conllu", "")


def test_the_papers_design_also_samples_trivial_words(analysed):
    sample = draw_sample(*analysed, "upos", 40, 0, "paper")
    drawn = Counter(sample.strata[index].name for index in sample.memberships)
    assert drawn == {"problematic": 20, "easy": 10, "trivial": 10}
    assert sum(stratum.words for stratum in sample.strata) == len(analysed[0].words)


def test_the_seed_decides_the_words_and_the_order_of_sentences_does_not(desk):
    def sentences(sheet, seed):
        desk.run(*SAMPLE, "--size", "30", "--seed", seed, "--sheet", sheet)
        return [row["sentence"] for row in desk.rows(sheet)]

    first = sentences("first.tsv", "1")
    assert sentences("other.tsv", "2") != first
    blocks = desk.file.read_text(encoding="utf-8").strip().split("\n\n")
    desk.file.write_text("\n\n".join(reversed(blocks)) + "\n\n", encoding="utf-8")
    assert sentences("again.tsv", "1") == first


def test_a_filled_sheet_is_not_overwritten(desk):
    Path("ann.tsv").write_text("a day's work", encoding="utf-8")
    assert "may hold answers" in desk.refusal(*SAMPLE, "--sheet", "ann.tsv")
    assert Path("ann.tsv").read_text(encoding="utf-8") == "a day's work"
    assert not list(Path("harbour").rglob("sample.json"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--size", "2"], "3 to 50,000 words"),
        (["--size", "50001"], "3 to 50,000 words"),
        (["--seed", "-1"], "negative"),
        (["--layer", "head", "--design", "paper"], "upos, xpos, feats"),
    ],
)
def test_a_wrong_request_is_refused(desk, options, cause):
    assert cause in desk.refusal(*SAMPLE, *options)


def test_a_missing_layer_is_refused(desk):
    desk.file.write_text("1\tHi\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n", encoding="utf-8")
    assert "has no LEMMA" in desk.refusal(*SAMPLE, "--layer", "lemma")

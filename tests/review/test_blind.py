"""A blind sample, from the draw through the browser to its estimate."""

import json

import pytest
from playwright.sync_api import expect

from treebank_qa.api import read
from treebank_qa.cli import main
from treebank_qa.estimation.answers import load_answers
from treebank_qa.review.app import create_app
from treebank_qa.state.samples import list_samples


@pytest.fixture
def draw(harbour, capsys):
    def drawn(layer, size):
        assert main(["sample", str(harbour), "--layer", layer, "--size", str(size)]) == 0
        capsys.readouterr()
        treebank = read(harbour)
        [sample] = list_samples(treebank.source)
        return sample, create_app(treebank, None, {"ana": "secret"}, local=True)

    return drawn


def test_a_sample_is_answered_through_to_its_estimate(page, harbour, served, draw, capsys):
    sample, app = draw("upos", 20)
    page.goto(f"{served(app)}/secret/")
    page.get_by_role("link", name=sample.name).click()
    answers = ["SYM" if sample.values[0] != "SYM" else "X", *sample.values[1:]]
    for question, answer in zip(sample.questions, answers, strict=True):
        expect(page.locator(".card mark.focus")).to_have_text(question.form)
        if question.number == 1:
            expect(page.locator("[aria-pressed=true]")).to_have_count(0)
            page.keyboard.press("t")
            page.keyboard.type(f"{answer}\n")
        else:
            page.keyboard.press(page.locator(f"[data-value={answer}] kbd").inner_text())
        if question.number == 10:
            expect(page.locator("#progress")).to_have_text("10 of 20 saved")
            expect(page.locator("#latest")).to_contain_text("Saved: word 10")
            page.reload()
    page.get_by_role("link", name="See the estimate").click()
    expect(page.locator("#incorrect li")).to_have_count(1)
    assert main(["estimate", str(harbour), "--json"]) == 0
    rate = json.loads(capsys.readouterr().out)["incorrect"]["rate"]
    assert rate > 0
    expect(page.locator("#strata tbody tr").last).to_contain_text(f"{rate:.2%}")


def test_heads_are_typed_or_clicked_and_can_be_undone(page, harbour, served, draw):
    sample, app = draw("head", 20)
    page.goto(f"{served(app)}/secret/samples/{sample.name}")
    page.keyboard.type("0\n")
    page.locator(".asked button").first.click()
    page.keyboard.type("??u")
    expect(page.locator("#progress")).to_have_text("3 of 20 saved")
    page.keyboard.type("999\n")
    expect(page.locator("[name=answer]:invalid")).to_have_value("999")
    expect(page.locator("#question .card")).to_have_attribute("data-state", "open")
    clicked = sample.questions[1].candidates[1]
    assert load_answers(read(harbour).source, sample) == {"ana": {1: "0", 2: clicked, 3: "#?"}}


def test_a_blind_server_gives_nothing_away(draw):
    sample, app = draw("deprel", 20)
    client = app.test_client()
    for hidden in ("words", "sentence/1", "judged"):
        assert client.get(f"/secret/{hidden}").status_code == 404
    questions = client.get(f"/secret/samples/{sample.name}").text
    assert not any(told in questions for told in ('"values"', "memberships", "probability"))
    assert "left to answer" in client.get(f"/secret/samples/{sample.name}/estimate").text

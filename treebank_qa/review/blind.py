"""The pages on which annotators answer a sample without seeing the treebank's values."""

from dataclasses import asdict

from flask import Blueprint, abort, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.estimation.answers import load_answers, save_answer, value_of
from treebank_qa.estimation.estimate import estimate
from treebank_qa.estimation.wording import hint_text
from treebank_qa.state.samples import UNDECIDED, Sample, list_samples


def blind_pages(treebank: Treebank) -> Blueprint:
    pages = Blueprint("blind", __name__)
    source = treebank.source
    known: dict[str, Sample] = {}

    def sample_called(name: str) -> Sample:
        if name not in known:
            known.update({sample.name: sample for sample in list_samples(source)})
        return known.get(name) or abort(404, "The treebank has no such sample.")

    def own_answers(sample: Sample) -> dict[int, str]:
        return load_answers(source, sample).get(g.reviewer, {})

    @pages.get("/samples")
    def samples() -> str:
        listed = [(sample, len(own_answers(sample))) for sample in list_samples(source)]
        return render_template("samples.html", samples=listed)

    @pages.get("/samples/<name>")
    def questions(name: str) -> str:
        sample = sample_called(name)
        data = {
            "questions": [asdict(question) for question in sample.questions],
            "answers": own_answers(sample),
            "undecided": UNDECIDED,
            "saveUrl": url_for(".answer", name=name),
        }
        return render_template("questions.html", sample=sample, data=data)

    @pages.post("/samples/<name>/answers")
    def answer(name: str) -> ResponseReturnValue:
        sample = sample_called(name)
        match request.get_json():
            case {"number": int(number), "answer": str() | None as typed}:
                save_answer(source, sample, g.reviewer, number, typed)
                return {"answer": typed and value_of(sample.questions[number - 1], typed)}
        raise BadRequest("That is not an answer.")

    @pages.get("/samples/<name>/estimate")
    def result(name: str) -> str:
        sample = sample_called(name)
        # Watching the rate move would tell an annotator which answers the treebank shares.
        missing = len(sample.questions) - len(own_answers(sample))
        found = None if missing else estimate(sample, load_answers(source, sample), treebank)
        return render_template(
            "estimate.html", sample=sample, missing=missing, found=found, hint_text=hint_text
        )

    return pages

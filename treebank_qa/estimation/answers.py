"""Annotators' answers to a sample, kept beside it."""

import unicodedata
from pathlib import Path

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.feats import features_of, joined
from treebank_qa.errors import InputError
from treebank_qa.state import journal
from treebank_qa.state.samples import UNDECIDED, Question, Sample, sample_folder

MOST_ANSWER_CHARACTERS = 1000

Answers = dict[str, dict[int, str]]
"""By annotator and question number."""


def value_of(question: Question, typed: str) -> str:
    """The value that an answer stands for, spelt as its candidate is if it has one."""
    answer = unicodedata.normalize("NFC", typed).strip()
    if answer == UNDECIDED or answer in question.candidates:
        return answer
    if not 0 < len(answer) <= MOST_ANSWER_CHARACTERS or set(answer) & set("\t\r\n"):
        raise InputError(f"an answer is one line of 1 to {MOST_ANSWER_CHARACTERS:,} characters")
    if question.layer == "head":
        raise InputError(f"{answer!r} is not 0 or the number of another word of the sentence")
    if question.layer == "lemma":
        return answer
    if question.layer == "feats":
        answer = joined(answer.replace("|", " ").split())
    alike = [value for value in question.candidates if _loosely(value) == _loosely(answer)]
    return alike[0] if len(alike) == 1 else answer


def _loosely(value: str) -> list[str]:
    return sorted(features_of(unicodedata.normalize("NFKC", value).casefold().removesuffix(".")))


def save_answer(
    source: Source, sample: Sample, annotator: str, number: int, answer: str | None
) -> None:
    """None withdraws the annotator's answer. It is on disk when this returns."""
    if not 1 <= number <= len(sample.questions):
        raise InputError(f"sample {sample.name} has no word {number}")
    value = None if answer is None else value_of(sample.questions[number - 1], answer)
    path = journal.journal_path(sample_folder(source, sample.name) / "answers", annotator)
    journal.append(path, [{"number": number, "answer": value}])


def load_answers(source: Source, sample: Sample, sheets: Answers | None = None) -> Answers:
    """From the browser and from sheets, by default the recorded ones. A name is one annotator."""
    answers: Answers = {}
    for annotator, path in journal.journals(sample_folder(source, sample.name) / "answers").items():
        given = answers[annotator] = {}
        for line, record in journal.read(path):
            number, answer = record.get("number"), record.get("answer")
            if answer is None and isinstance(number, int):
                given.pop(number, None)
            else:
                given.update([_checked(sample, number, answer, f"{path}:{line}")])
    for annotator, given in (sheets or recorded_sheets(source, sample)).items():
        answers[annotator] = answers.get(annotator, {}) | given
    return {annotator: given for annotator, given in sorted(answers.items()) if given}


def record_sheets(source: Source, sample: Sample, sheets: Answers) -> None:
    """They replace the sheets recorded before, so that a renamed one does not count twice."""
    if sheets != recorded_sheets(source, sample):
        pairs = {annotator: sorted(given.items()) for annotator, given in sheets.items()}
        journal.append(_sheets_path(source, sample), [{"sheets": pairs}])


def recorded_sheets(source: Source, sample: Sample) -> Answers:
    path = _sheets_path(source, sample)
    if not path.exists() or not (records := list(journal.read(path))):
        return {}
    line, record = records[-1]
    try:
        return {
            annotator: dict(_checked(sample, n, answer, f"{path}:{line}") for n, answer in pairs)
            for annotator, pairs in record["sheets"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}:{line}: not a record of sheets; delete the line") from error


def _sheets_path(source: Source, sample: Sample) -> Path:
    return sample_folder(source, sample.name) / f"sheets{journal.SUFFIX}"


def _checked(sample: Sample, number: object, answer: object, place: str) -> tuple[int, str]:
    if isinstance(number, int) and 1 <= number <= len(sample.questions) and isinstance(answer, str):
        try:
            return number, value_of(sample.questions[number - 1], answer)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
    raise InputError(f"{place}: not an answer to sample {sample.name}; delete the line")

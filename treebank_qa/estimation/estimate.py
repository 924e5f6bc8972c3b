"""From a sample and its answers to the reviewed error rate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treebank_qa.corpus.feats import features_of, joined
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.estimation import agreement
from treebank_qa.estimation.agreement import INCORRECT, VAGUE
from treebank_qa.estimation.answers import Answers
from treebank_qa.estimation.drawing import fingerprint
from treebank_qa.estimation.intervals import Share, share
from treebank_qa.state.samples import UNDECIDED, Question, Sample


@dataclass(frozen=True)
class Rates:
    """Of one stratum or of all, weighted so that they speak of the treebank, not the sample."""

    name: str
    words: int
    size: int
    answered: int
    correct: Share
    incorrect: Share
    vague: Share
    agreement: dict[str, float]
    """Each annotator's, with the treebank."""
    voted_agreement: float | None


@dataclass(frozen=True)
class Hint:
    """Vague words that hover between the same values: a gap in the guidelines, perhaps."""

    values: tuple[str, ...]
    count: int
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Correction:
    file: str
    line: int
    form: str
    value: str
    answer: str


@dataclass(frozen=True)
class Estimate(Rates):
    sample: str
    layer: str
    annotators: tuple[str, ...]
    strata: tuple[Rates, ...]
    """Those with an answer."""
    alpha: float | None
    """Krippendorff's, among the annotators, on the sample as drawn."""
    hints: tuple[Hint, ...]
    corrections: tuple[Correction, ...]
    stale: bool
    notes: tuple[str, ...]

    @property
    def headline(self) -> str:
        caveat = "; the layer has changed since" * self.stale
        words = f"{self.answered:,}" + f" of {self.size:,}" * (self.answered < self.size)
        return (
            f"{self.layer.upper()} reviewed estimate: {self.incorrect} incorrect, "
            f"{self.vague} vague (95% intervals, {words} sampled words{caveat})"
        )


class _Case(NamedTuple):
    question: Question
    value: str
    stratum: int
    given: dict[str, str]
    verdict: str


def estimate(sample: Sample, answers: Answers, treebank: Treebank) -> Estimate:
    cases = list(_cases(sample, answers))
    if not cases:
        raise InputError(f"sample {sample.name} has no answer yet")
    annotators = tuple(sorted({annotator for case in cases for annotator in case.given}))
    answered = sorted({case.stratum for case in cases})
    strata = [_rates(sample, sample.strata[stratum].name, [stratum], cases) for stratum in answered]
    corrections = [
        Correction(q.file, q.line, q.form, value, Counter(given.values()).most_common(1)[0][0])
        for q, value, _, given, verdict in cases
        if verdict == INCORRECT
    ]
    return Estimate(
        **vars(_rates(sample, "all", range(len(sample.strata)), cases)),
        sample=sample.name,
        layer=sample.layer,
        annotators=annotators,
        strata=tuple(strata),
        alpha=agreement.krippendorff_alpha(list(case.given.values()) for case in cases),
        hints=_hints([case for case in cases if case.verdict == VAGUE]),
        corrections=tuple(sorted(corrections, key=lambda c: (c.file, c.line))),
        stale=fingerprint(treebank, sample.layer).layer != sample.fingerprint.layer,
        notes=(*_gaps(sample, annotators, cases), *_doubts(sample, treebank, cases)),
    )


def _cases(sample: Sample, answers: Answers) -> Iterator[_Case]:
    asked = zip(sample.questions, sample.values, sample.memberships, strict=True)
    for question, value, stratum in asked:
        number = question.number
        if given := {name: own[number] for name, own in answers.items() if number in own}:
            verdict = agreement.verdict(value, list(given.values()))
            yield _Case(question, value, stratum, given, verdict)


def _rates(sample: Sample, name: str, strata: Sequence[int], cases: Sequence[_Case]) -> Rates:
    groups = [[case for case in cases if case.stratum == stratum] for stratum in strata]
    words = [sample.strata[stratum].words for stratum in strata]
    answered = [len(group) for group in groups]

    def share_of(*verdicts: str) -> Share:
        return share(words, answered, [sum(c.verdict in verdicts for c in g) for g in groups])

    def weighted(scores: Sequence[Sequence[float]]) -> float:
        known = [(size, own) for size, own in zip(words, scores, strict=True) if own]
        return sum(size * sum(own) / len(own) for size, own in known) / sum(s for s, _ in known)

    annotators = sorted({annotator for g in groups for case in g for annotator in case.given})
    voted = [[agreement.voted_agreement(c.value, [*c.given.values()]) for c in g] for g in groups]
    return Rates(
        name=name,
        words=sum(words),
        size=sum(stratum in strata for stratum in sample.memberships),
        answered=sum(answered),
        # The gamma interval is for rare things, so it is the others' that is computed.
        correct=share_of(INCORRECT, VAGUE).rest(sum(answered)),
        incorrect=share_of(INCORRECT),
        vague=share_of(VAGUE),
        agreement={
            who: weighted([[c.given[who] == c.value for c in g if who in c.given] for g in groups])
            for who in annotators
        },
        voted_agreement=weighted(voted) if len(annotators) > 1 else None,
    )


def _hints(vague: Sequence[_Case]) -> tuple[Hint, ...]:
    groups: dict[tuple[str, ...], list[str]] = {}
    for question, value, _, given, _ in sorted(vague, key=lambda c: (c[0].file, c[0].line)):
        values = _contested(question, {value, *given.values()} - {UNDECIDED})
        groups.setdefault(values, []).append(f"{question.file}:{question.line} {question.form}")
    ordered = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    return tuple(Hint(values, len(places), tuple(places)) for values, places in ordered)


def _contested(question: Question, values: set[str]) -> tuple[str, ...]:
    """What differs between the values, in terms that other words can share."""
    if question.layer == "head":
        values = {f"{int(v) - question.word:+}" if int(v) else "root" for v in values}
    elif question.layer == "feats" and len(values) > 1:
        bundles = [set(features_of(value)) for value in values]
        values = {joined(bundle - set.intersection(*bundles)) for bundle in bundles}
    return tuple(sorted(values))


def _gaps(sample: Sample, annotators: Sequence[str], cases: Sequence[_Case]) -> Iterator[str]:
    size = len(sample.questions)
    if len(cases) < size:
        yield (
            f"Answers are missing for {size - len(cases):,} of {size:,} words. The estimate holds "
            f"only if words were left out by chance; answer {UNDECIDED} where you cannot decide."
        )
    for annotator in annotators:
        if (count := sum(annotator in case.given for case in cases)) < len(cases):
            yield f"Answers of {annotator} are missing for {size - count:,} of {size:,} words."
    for index in sorted(set(sample.memberships) - {case.stratum for case in cases}):
        yield (
            f"No word of the stratum '{sample.strata[index].name}' is answered: "
            "the rates leave it out, and the intervals allow it any rate."
        )
    if len(annotators) == 1:
        yield "With one annotator, that annotator's own slips count as errors of the treebank."


def _doubts(sample: Sample, treebank: Treebank, cases: Sequence[_Case]) -> Iterator[str]:
    now, layer = fingerprint(treebank, sample.layer), sample.layer.upper()
    changed = f"The treebank has changed since the draw on {sample.drawn[:10]}"
    if now.layer != sample.fingerprint.layer:
        yield f"{changed}: the rates and lines are those of {layer} as it was then."
    elif now != sample.fingerprint:
        yield f"{changed}, but not its words or their {layer}."
    if sample.layer not in ("lemma", "head"):
        used = {UNDECIDED, *treebank.words[sample.layer].cat.categories, *sample.values}
        if novel := sorted({answer for case in cases for answer in case.given.values()} - used):
            yield f"Answers that the treebank never has as {layer} (slips?): {', '.join(novel)}"

"""How like cases are annotated: evidence for the ranking, and the count that a message cites."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treebank_qa.features.column import Column, Texts
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import Evidence, Explanation, Opinion, count_evidence
from treebank_qa.finding.wording import NO_RIVAL, like_cases, percent, quotes, spelled
from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.folds import Folds
from treebank_qa.query import grew

_WIDE_PENALTY = 8


class Likeness(NamedTuple):
    """One way in which cases can be alike."""

    name: str
    wording: str
    """Follows "cases with"."""
    keys: Keys
    lexical: bool = True
    """It is about this very word, so its findings are grouped by form."""


@dataclass(frozen=True)
class Precedents:
    """For each case, the likeness that speaks most clearly against its value."""

    counts: Counts
    likeness: Ints
    wordings: Texts
    lexical: Mask
    evidence: Evidence

    def outnumber(self, least: int, share: float) -> Mask:
        """The rival value has at least so many cases, and the annotated one at most this share."""
        counts = self.counts
        return np.asarray(
            (counts.rival >= least) & (counts.same <= share * (counts.same + counts.others))
        )


def survey(
    likenesses: Iterable[Likeness], value: Ints | Mask, folds: Folds, wanted: Ints | None = None
) -> Precedents:
    """With `wanted`, only likenesses whose commonest other value is that one are cited."""
    size = len(value)
    same, others, rival, chosen = np.zeros((4, size), np.int32)
    example, clearest = np.full(size, -1, np.int32), np.zeros(size, np.float32)
    evidence: Evidence = {}
    described = []
    for number, likeness in enumerate(likenesses):
        counts = count(likeness.keys, value, folds)
        evidence |= count_evidence(likeness.name, counts)
        described.append((likeness.wording, likeness.lexical))
        cases = np.flatnonzero(counts.rival)
        if wanted is not None:
            cases = cases[value[counts.example[cases]] == wanted[cases]]
        # A narrower likeness comes first, and a wider one must do clearly better.
        clarity = counts.rival[cases] / (counts.same[cases] + counts.others[cases] + 1)
        clarity = clarity ** (1 if likeness.lexical else _WIDE_PENALTY) * 0.97**number
        better = clarity > clearest[cases]
        cases = cases[better]
        clearest[cases], chosen[cases] = clarity[better], number
        same[cases], others[cases] = counts.same[cases], counts.others[cases]
        rival[cases], example[cases] = counts.rival[cases], counts.example[cases]
    wordings, lexical = zip(*described, strict=True)
    return Precedents(
        Counts(same, others, rival[:, None], example[:, None]),
        chosen.astype(np.int8),
        np.array(wordings, object),
        np.array(lexical),
        evidence,
    )


def explain_values(
    study: Study,
    layer: str,
    values: Column,
    precedents: Precedents,
    cases: Ints,
    opinion: Opinion | None = None,
    owners: Ints | None = None,
) -> Explanation:
    """Set each value against its rival. `owners` gives the words if cases are not words."""
    counts, likeness = precedents.counts, precedents.likeness[cases]
    same, outnumbering, lexical = (
        counts.same[cases],
        counts.rival[cases],
        precedents.lexical[likeness],
    )
    # That most words of a wide class have another value is no news; the model says more.
    cited = outnumbering > same * np.where(lexical, 1, 10) * (opinion is not None)
    examples = np.where(counts.rival[cases] > 0, counts.example[cases], -1)
    rivals = np.where(examples >= 0, values.codes[examples], -1)
    if opinion is not None:
        rivals = np.where(cited, opinion.rival[cases], opinion.serious_rival[cases])
        examples = np.where(rivals >= 0, examples, -1)
    words = cases if owners is None else owners[cases]
    examples = examples if owners is None else np.where(examples < 0, -1, owners[examples])
    on_arc = layer == "deprel"
    heads, example_heads = study.governor[words], study.governor[examples]
    suggestions = np.where(rivals >= 0, values.labels[rivals], np.array(None))
    chances = (opinion.fit[cases], opinion.rival_chance[cases]) if opinion else (same, same)
    messages, patterns, queries = [], [], []
    for form, value, rival, head, is_cited, is_lexical, ours, theirs, n, rival_n, *citation in zip(
        *(spelled(study, words), values[cases], suggestions),
        np.where(on_arc & (heads >= 0), np.array(spelled(study, heads), object), ""),
        *(column.tolist() for column in (cited, lexical, *chances, same, outnumbering)),
        precedents.wordings[likeness],
        quotes(study, examples, example_heads if on_arc else None),
        strict=True,
    ):
        if is_cited:
            reason = like_cases(value, n, rival, rival_n, *citation)
        elif opinion and rival:
            reason = f"the context gives {rival} {percent(theirs)} and {value} {percent(ours)}"
        else:
            reason = NO_RIVAL
        subject = f"has the lemma {value}" if layer == "lemma" else f"is {value}"
        messages.append(f"“{form}” {subject}{head and f' of “{head}”'} here; {reason}")
        word = form.lower() if is_cited and is_lexical else None
        patterns.append(pattern_name(layer, value, rival, word))
        queries.append(grew.word_request(layer, value, word))
    return Explanation(
        messages,
        patterns,
        queries,
        suggestions,
        examples,
        heads if on_arc else None,
        np.where(examples >= 0, example_heads, -1) if on_arc else None,
    )


def pattern_name(layer: str, value: str, rival: str | None, word: str | None = None) -> str:
    subject = layer.upper() + (f" of “{word}”" if word else "")
    return f"{subject}: {value}" + (f" → {rival}" if rival else "")

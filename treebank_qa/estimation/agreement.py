"""What several answers say about one word, and how far annotators agree."""

from collections import Counter
from collections.abc import Iterable, Sequence

from treebank_qa.state.samples import UNDECIDED

CORRECT, INCORRECT, VAGUE = "correct", "incorrect", "vague"


def verdict(value: str, answers: Sequence[str]) -> str:
    """Correct: more than half give the value. Incorrect: more than two thirds give one other.

    With three answers this is the rule of Spoustová et al.; one or two must be unanimous.
    """
    votes = _votes(answers)
    if 2 * votes.pop(value, 0) > len(answers):
        return CORRECT
    return INCORRECT if 3 * max(votes.values(), default=0) > 2 * len(answers) else VAGUE


def voted_agreement(value: str, answers: Sequence[str]) -> float:
    """The chance that the commonest answer is the value, when lots decide a tie."""
    votes = _votes(answers)
    winners = [answer for answer, count in votes.items() if count == max(votes.values())]
    return 1 / len(winners) if value in winners else 0.0


def krippendorff_alpha(words: Iterable[Sequence[str]]) -> float | None:
    """Nominal. None where it is undefined: no word with two answers, or one value throughout."""
    totals: Counter[str] = Counter()
    observed = 0.0
    for votes in map(_votes, words):
        if votes.total() > 1:
            totals += votes
            observed += _disagreement(votes)
    return 1 - observed / _disagreement(totals) if len(totals) > 1 else None


def _votes(answers: Sequence[str]) -> Counter[str]:
    return Counter(answer for answer in answers if answer != UNDECIDED)


def _disagreement(votes: Counter[str]) -> float:
    return (votes.total() ** 2 - sum(count**2 for count in votes.values())) / (votes.total() - 1)

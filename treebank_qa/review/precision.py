"""A check's precision as de Marneffe et al. measure it: of patterns drawn at random, the share
that holds an erroneous tree."""

from collections import Counter
from dataclasses import dataclass

from scipy.special import betaincinv

from treebank_qa.review.catalogue import Catalogue, Pattern
from treebank_qa.state.verdicts import Draw, Verdicts


@dataclass(frozen=True)
class Precision:
    judged: int
    erroneous: int

    @property
    def rate(self) -> float:
        return self.erroneous / self.judged

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's, at 95%."""
        hits, misses = self.erroneous, self.judged - self.erroneous
        low = betaincinv(hits, misses + 1, 0.025) if hits else 0
        high = betaincinv(hits + 1, misses, 0.975) if misses else 1
        return float(low), float(high)


def finished_draws(verdicts: Verdicts, seed: int) -> dict[tuple[str, str], bool]:
    """By check and pattern, for those judged to the end in turn: whether a tree is wrong.

    Stale verdicts count too, or fixing the errors found would lower the precision.
    """
    judged: Counter[Draw] = Counter()
    erroneous = set()
    for opinions in verdicts.values():
        for draw in {draw for verdict in opinions.values() for draw in verdict.draws}:
            votes = [bool(v.wrong) for v in opinions.values() if draw in v.draws]
            judged[draw] += 1
            if 2 * sum(votes) > len(votes):
                erroneous.add(draw)
    return {
        (draw.check, draw.pattern): draw in erroneous
        for draw, trees in judged.items()
        if draw.seed == seed and trees >= draw.trees
    }


def precisions(verdicts: Verdicts, seed: int) -> dict[str, Precision]:
    finished = finished_draws(verdicts, seed)
    judged = Counter(check for check, _ in finished)
    erroneous = Counter(check for (check, _), wrong in finished.items() if wrong)
    return {check: Precision(count, erroneous[check]) for check, count in judged.items()}


def next_in_turn(catalogue: Catalogue, verdicts: Verdicts, check: str) -> str | None:
    """The key of the first unfinished pattern in the check's random order."""
    finished = finished_draws(verdicts, catalogue.seed)
    names = catalogue.listed("random", check)["pattern"].items()
    return next((str(key) for key, name in names if (check, name) not in finished), None)


def draw_of(catalogue: Catalogue, verdicts: Verdicts, pattern: Pattern) -> Draw | None:
    """What verdicts on a pattern count toward; nothing if an earlier pattern was passed over."""
    lots = catalogue.patterns["lot"]
    due = next_in_turn(catalogue, verdicts, pattern.check)
    if due is not None and lots[pattern.key] > lots[due]:
        return None
    return Draw(catalogue.seed, pattern.check, pattern.name, int(pattern.trees["drawn"].sum()))

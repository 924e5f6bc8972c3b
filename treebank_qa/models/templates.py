"""How like cases are annotated, by several context templates."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treebank_qa.hashing import Ints, Keys, Mask
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.evidence import Evidence, count_evidence
from treebank_qa.models.folds import Folds
from treebank_qa.models.store import Models

_WIDE_PENALTY = 8
_LATER_PENALTY = 0.97


class ContextTemplate(NamedTuple):
    """One way in which cases can be alike."""

    name: str
    wording: str
    """Follows "cases with"."""
    keys: Keys
    lexical: bool = True
    """It is about this very word, so its findings are grouped by form."""


@dataclass(frozen=True)
class ClearestCounts:
    """For each case, the counts of the template that speaks most clearly against its value."""

    counts: Counts
    template: Ints
    wordings: tuple[str, ...]
    lexical: Mask
    """Per case, of its template."""
    evidence: Evidence
    """From all the templates."""

    def outnumber(self, least: int, share: float) -> Mask:
        """The alternative has at least so many cases, and the own value at most this share."""
        counts = self.counts
        return np.asarray((counts.alternative >= least) & (counts.same <= share * counts.total))

    def wording(self, case: int) -> str:
        return self.wordings[self.template.item(case)]


def clearest_counts(
    models: Models,
    templates: Iterable[ContextTemplate],
    value: Ints | Mask,
    folds: Folds,
    wanted: Ints | None = None,
    prefix: str = "",
) -> ClearestCounts:
    """With `wanted`, only templates whose commonest other value is that one are cited.

    `prefix` tells the models apart where a detector uses one template on several layers.
    """
    size = len(value)
    same, others, alternative = np.zeros((3, size), np.int32)
    example, clearest = np.full(size, -1, np.int32), np.zeros(size, np.float32)
    chosen, lexical = np.zeros(size, np.int8), []
    evidence: Evidence = {}
    wordings = []
    for number, template in enumerate(templates):
        counts = count(models, f"counts of {prefix}{template.name}", template.keys, value, folds)
        evidence |= count_evidence(template.name, counts)
        wordings.append(template.wording)
        lexical.append(template.lexical)
        cases = np.flatnonzero(counts.alternative)
        if wanted is not None:
            cases = cases[counts.values_at(counts.example[cases]) == wanted[cases]]
        # A narrower template comes first, and a wider one must do clearly better.
        clarity = counts.alternative[cases] / (counts.same[cases] + counts.others[cases] + 1)
        clarity = clarity ** (1 if template.lexical else _WIDE_PENALTY) * _LATER_PENALTY**number
        better = clarity > clearest[cases]
        cases = cases[better]
        clearest[cases], chosen[cases] = clarity[better], number
        same[cases], others[cases] = counts.same[cases], counts.others[cases]
        alternative[cases], example[cases] = counts.alternative[cases], counts.example[cases]
    counts = Counts(same, others, alternative[:, None], example[:, None], counts.training_values)
    return ClearestCounts(counts, chosen, tuple(wordings), np.array(lexical)[chosen], evidence)

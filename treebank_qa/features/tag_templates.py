"""Models that choose a word's label from all that the treebank uses, and their stock features."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce

import numpy as np

from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.finding.result import Evidence, Opinion, compact
from treebank_qa.hashing import Floats, Ints, Keys, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.log_linear import Feature, Problem, Vectors, choose

Features = Iterable[Feature | Keys]


def consult(
    study: Study,
    layer: str,
    problem: Problem,
    views: Mapping[str, Features],
    both: Features,
    *words: Ints,
    cues: Features = (),
) -> tuple[Opinion, Evidence]:
    """A model for each view, then one that corrects their joint opinion by features of both.

    In the thorough mode the encoder has half the say: the network's reading of the layer, and a
    linear model of the vectors of each case's `words` and of its `cues`.
    """
    evidence: Evidence = {}
    heard = partial(hear, evidence, problem)

    def view(name: str) -> Floats:
        chances = choose(problem, views[name])
        heard(name, chances)
        return chances

    joint = choose(problem, both, blend(problem.candidates, *map(view, views)))
    opinion = heard("all", joint)
    if study.vectors is not None:
        probed, read = probe(study, problem, *words, cues=cues), study.readings[layer]
        heard("encoder", probed)
        heard("network", read)
        encoded = blend(problem.candidates, probed, read)
        opinion = heard("informed", blend(problem.candidates, joint, encoded))
    return opinion, evidence


def hear(evidence: Evidence, problem: Problem, name: str, chances: Floats) -> Opinion:
    """A model's opinion, which is also added to the evidence under its name."""
    opinion = Opinion.of(problem.candidates, chances, problem.answers)
    evidence.update(opinion.evidence(name))
    return opinion


def probe(study: Study, problem: Problem, *words: Ints, cues: Features = ()) -> Floats:
    assert study.vectors is not None
    return choose(
        problem, [Feature(), *cues], vectors=Vectors(study.vectors, np.column_stack(words))
    )


def blend(candidates: Candidates, *chances: Floats) -> Floats:
    """The geometric mean of several models' chances."""
    return candidates.normalised(reduce(np.multiply, chances) ** np.float32(1 / len(chances)))


def label_evidence(labels: Column, opinion: Opinion, universal: Sequence[str]) -> Evidence:
    """Which of UD's universal labels a word has and might have: some get corrected more often."""
    evidence: Evidence = {}
    for label in universal:
        named = np.append(labels.labels == label, False)
        rival = named[opinion.rival] * opinion.rival_chance
        evidence |= compact({f"is.{label}": named[labels.codes], f"rival.{label}": rival})
    return evidence


def spelling_features(study: Study) -> Features:
    yield from (study.lower.keys, study.form.keys, *study.suffixes.values())
    yield from study.prefixes.values()
    yield combined_hash(study.shape, study.position == 1)
    yield Feature()


def window_features(study: Study) -> Features:
    form = study.lower.keys
    yield from (study.near(form, offset) for offset in (-2, -1, 1, 2))
    for offset in (-1, 1):
        yield combined_hash(form, study.near(form, offset))
        yield study.near(study.suffixes[2], offset)
        yield combined_hash(study.shape, study.near(study.shape, offset))


def neighbour_features(study: Study, tags: Keys, own: Keys) -> Features:
    """The tags around a word, alone and together with `own`."""
    before, after = study.near(tags, -1), study.near(tags, 1)
    yield from (before, after, combined_hash(before, after))
    yield from (
        combined_hash(before, study.near(tags, -2)),
        combined_hash(after, study.near(tags, 2)),
    )
    yield from (combined_hash(own, before), combined_hash(own, after))


def dependent_features(study: Study, keys: Keys, own: Keys, family: int) -> Features:
    """A bag of the outermost and the innermost dependent on each side."""
    spoken = ~study.relation.among("punct")
    for side in (-1, 1):
        chosen = spoken & (study.side == side)
        first, last = study.dependent(chosen), study.dependent(chosen, last=True)
        for words in (first, np.where(last == first, -1, last)):
            yield Feature(combined_hash(own, study.at(keys, words)), family=2 * family + (side > 0))

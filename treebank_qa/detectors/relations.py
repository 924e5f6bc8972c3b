"""Relations that do not suit the two words that they join."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import UNIVERSAL_RELATIONS
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import relation_problem
from treebank_qa.features.tag_templates import (
    Features,
    consult,
    dependent_features,
    hear,
    label_evidence,
    neighbour_features,
    probe,
)
from treebank_qa.finding.precedents import Likeness, explain_values, survey
from treebank_qa.finding.result import Doubt, Explanation, compact
from treebank_qa.finding.wording import spelled
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.log_linear import Feature
from treebank_qa.query import grew


def given_the_head(study: Study) -> Iterator[Doubt]:
    study.require("deprel")
    relation, problem = study.relation, relation_problem(study)
    views = {"words": _words(study), "headless": _headless(study)}
    words = study.words, study.governor_or_self, *study.forest.edges
    cues = [
        combined_hash(study.side),
        combined_hash(np.clip(study.offset, -4, 4)),
        study.marker,
        study.valency,
    ]
    opinion, evidence = consult(study, "deprel", problem, views, _both(study), *words, cues=cues)
    if study.vectors is not None:
        hear(evidence, problem, "encoder.word", probe(study, problem, study.words))
    evidence |= label_evidence(relation, opinion, UNIVERSAL_RELATIONS)
    precedents = survey(_likenesses(study), relation.codes, problem.folds, opinion.rival)
    explain = partial(explain_values, study, "deprel", relation, precedents, opinion=opinion)
    yield Doubt("deprel", opinion.disagrees, explain, evidence | precedents.evidence, opinion.fit)


def odd_for_the_words(study: Study) -> Iterator[Doubt]:
    study.require("deprel")
    relation, deprel, folds = study.relation, study.deprel, study.folds_for("deprel")
    tag, stem = study.upos.keys, study.stem
    tags = combined_hash(tag, study.above(tag), study.side)
    likenesses = [
        Likeness("pair", "the same two lemmas", combined_hash(stem, study.above(stem), study.side)),
        Likeness("tags", "the same two tags in that order", tags, False),
    ]
    precedents = survey(likenesses, relation.codes, folds)
    explain = partial(explain_values, study, "deprel", relation, precedents)
    yield Doubt("deprel", precedents.outnumber(4, 0.005), explain, precedents.evidence)

    keys = combined_hash(relation.keys, stem, study.marker, study.above(tag))
    subtypes = survey(
        [Likeness("subtype", "the same lemma, marker and head tag", keys)], deprel.codes, folds
    )
    explain = partial(explain_values, study, "deprel", deprel, subtypes)
    yield Doubt("deprel", subtypes.outnumber(3, 0.1), explain, unjudged=subtypes.counts)


def doubled(study: Study) -> Iterator[Doubt]:
    study.require("deprel")
    deprel, attached = study.deprel, study.governor >= 0
    places, _ = pd.factorize(combined_hash(study.governor, deprel.codes))
    twice = attached & (np.bincount(places)[places] > 1)
    counts = count(deprel.keys, twice, study.folds_for("deprel"))
    first, last = np.empty((2, places.max() + 1), int)
    last[places], first[places[::-1]] = study.words, study.words[::-1]
    twin = np.where(first[places] == study.words, last[places], first[places])

    def explain(words: Ints) -> Explanation:
        forms = (spelled(study, w) for w in (words, twin[words], study.governor[words]))
        same, total = counts.same[words], (counts.same + counts.others)[words]
        return Explanation(
            [
                f"“{form}” and “{other}” are both {value} of “{head}”; "
                f"elsewhere {value} is doubled in {n or 'none'} of {of:,} cases"
                for form, other, head, value, n, of in zip(
                    *forms, deprel[words], same, total, strict=True
                )
            ],
            [f"two {value} under one head" for value in deprel[words]],
            [grew.request(grew.arc("H", v, "X"), grew.arc("H", v, "Y")) for v in deprel[words]],
            [None] * len(words),
            counts.example[words],
            twin[words],
        )

    rarity = np.log((counts.others + 1) / (counts.same + 1)) * twice
    flagged = twice & (counts.others >= 20 + 50 * counts.same)
    yield Doubt("deprel", flagged, explain, compact({"doubled": np.maximum(rarity, 0)}))


def _likenesses(study: Study) -> Iterator[Likeness]:
    stem, tag, side, marker = study.stem, study.upos.keys, study.side, study.marker
    head_tag, head_stem = study.above(tag), study.above(stem)
    yield Likeness(
        "lemma+head-tag",
        "the same lemma, marker and head tag",
        combined_hash(stem, tag, marker, head_tag, side),
    )
    yield Likeness(
        "head+tag",
        "the same head, tag and marker",
        combined_hash(head_stem, tag, marker, side),
        False,
    )
    yield Likeness("form", "the same form", study.lower.keys)
    yield Likeness("lemma+tag", "the same lemma and tag", combined_hash(stem, tag))
    yield Likeness(
        "feats+head-tag",
        "the same tag, features, marker and head tag",
        combined_hash(tag, study.feats.keys, marker, head_tag, side),
        False,
    )
    yield Likeness(
        "dependents",
        "the same two tags and dependents",
        combined_hash(tag, study.valency, head_tag, side),
        False,
    )
    yield Likeness(
        "head-relation",
        "the same tag under a head with the same relation",
        combined_hash(tag, study.above(study.relation.keys)),
        False,
    )


def _words(study: Study) -> Features:
    """Leaves out the word's own tags, which a wrong relation often goes with."""
    form, side, marker = study.lower.keys, study.side, study.marker
    head_tag, head_stem = study.above(study.upos.keys), study.above(study.stem)
    head = combined_hash(head_tag, side)
    yield from (
        combined_hash(side),
        form,
        combined_hash(form, head),
        combined_hash(study.stem, head_stem),
        combined_hash(head_stem, side),
    )
    yield from (combined_hash(study.suffixes[n], head) for n in (2, 3))
    yield from (
        combined_hash(study.shape, head),
        combined_hash(marker, head),
        combined_hash(marker, head_stem),
    )
    yield from (
        combined_hash(study.valency, head),
        combined_hash(head_tag, np.clip(study.offset, -4, 4)),
    )
    yield combined_hash(study.above(study.relation.keys), head)
    yield from (combined_hash(study.near(form, offset), side) for offset in (-1, 1))


def _headless(study: Study) -> Features:
    """Leaves out the head, which a wrong relation often goes with too."""
    tag, stem, marker = study.upos.keys, study.stem, study.marker
    yield from (
        Feature(),
        tag,
        combined_hash(stem, tag),
        combined_hash(tag, study.feats.keys),
        study.xpos.keys,
    )
    yield from (
        combined_hash(tag, marker),
        combined_hash(stem, marker),
        combined_hash(tag, study.valency),
    )
    yield from neighbour_features(study, tag, tag)
    left, right = study.forest.edges
    for edge, offset in ((left, -1), (right, 1)):
        yield combined_hash(tag, study.near(tag, offset)[edge])
        yield combined_hash(tag, marker, study.near(tag, offset)[edge])
        yield combined_hash(tag, study.near(stem, offset)[edge])
        yield combined_hash(tag, stem[edge])
    yield from dependent_features(study, study.relation.keys, tag, 0)


def _both(study: Study) -> Features:
    tag, stem, side, marker = study.upos.keys, study.stem, study.side, study.marker
    feats, relation = study.feats.keys, study.relation.keys
    head_tag, head_stem = study.above(tag), study.above(stem)
    tags = combined_hash(tag, head_tag, side)
    yield from (Feature(), combined_hash(stem, tags))
    yield from (
        tags,
        combined_hash(tags, feats),
        combined_hash(tags, study.above(feats)),
        combined_hash(tags, marker),
    )
    yield from (
        combined_hash(tags, np.clip(study.offset, -4, 4)),
        combined_hash(tags, study.valency),
    )
    yield from (combined_hash(tag, side, head_stem), combined_hash(tag, marker, side, head_stem))
    yield from (
        combined_hash(tags, study.above(relation)),
        combined_hash(tags, feats == study.above(feats)),
    )
    yield combined_hash(study.xpos.keys, study.above(study.xpos.keys), side)
    cased = study.dependent(study.relation.among("case")) >= 0
    # Which of the head's core slots other words fill.
    for core in (("nsubj", "csubj", "expl"), ("obj", "ccomp", "xcomp"), ("cop",), ("aux",)):
        filler = study.relation.among(*core) & (study.governor >= 0)
        fillers = np.bincount(study.governor[filler], minlength=study.size)
        yield combined_hash(tags, fillers[study.governor] - filler > 0, cased)

"""Attachments that a parser, out of fold, would make otherwise.

The main parser is blind to the tree, since the rest of a wrong tree makes its arcs look right.
Three more parsers then revise its shortlist, each with another view of the sentence.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from treebank_qa.features import head_templates
from treebank_qa.features.head_candidates import SIDES, surface_pairs, tree_pairs
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.problems import head_problem
from treebank_qa.finding.heads import explain_head
from treebank_qa.finding.result import DetectorResult
from treebank_qa.hashing import Floats, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import count
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import Evidence, Prediction, compact, count_evidence
from treebank_qa.models.log_linear import LogLinear, PairFeatures, Problem
from treebank_qa.models.projective import within_tree
from treebank_qa.models.store import Models

_SHORTLISTED = 0.002
"""Heads that the main parser finds less likely than this are not looked at again."""
_FAINT = 0.15
"""A prior to this power is nearly flat, so a parser that starts from it has a mind of its own."""
_CONFIDENT = 0.5
_SMOOTHING = 0.3


def attachments(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("head")
    prediction, evidence, shortlist, prior = _main_parser(corpus, models)

    revised = Ensemble(models, shortlist)
    by_words = head_templates.words(corpus, corpus.form_uses(models))
    revised.train("words", by_words, LogLinear(epochs=2), prior**_FAINT)
    revised.train("labelled", head_templates.labelled(corpus), LogLinear(epochs=2), prior)
    revised.train("in-tree", head_templates.in_tree(corpus), LogLinear(epochs=2), prior)
    labelled, in_tree = revised.predictions["labelled"], revised.predictions["in-tree"]

    other_head, pairs = prediction.alternative, shortlist.pair_features
    agreed = (other_head == labelled.alternative) & (other_head == in_tree.alternative)
    crossing = pairs.values[shortlist.annotated, pairs.names.index("crossing")] // SIDES
    evidence |= revised.evidence | compact({"crossing": crossing, "alternative.agreed": agreed})
    evidence |= _tree_evidence(corpus, shortlist.candidates, prior, prediction)
    evidence |= _usage_evidence(corpus, models)
    flagged = (prediction.alternative_probability > _CONFIDENT) & in_tree.disagrees
    explain = partial(explain_head, corpus, prediction)
    yield DetectorResult("head", flagged, explain, evidence, prediction.probability)


def _main_parser(
    corpus: IndexedCorpus, models: Models
) -> tuple[Prediction, Evidence, Problem, Floats]:
    """Its prediction and evidence, then its shortlist with each candidate's probability."""
    problem = head_problem(corpus)
    problem = replace(problem, pair_features=surface_pairs(corpus, problem.candidates))
    parser = Ensemble(models, problem)
    probabilities = parser.train(
        "surface", head_templates.surface(corpus), LogLinear(epochs=2, rate=0.08)
    )
    probabilities = parser.inform("head", probabilities)
    prediction = parser.latest
    parser.add("parsed", within_tree(problem.candidates, probabilities, corpus.order.bounds))
    shortlist, prior = _shortlist(corpus, problem, probabilities)
    return prediction, parser.evidence, shortlist, prior


def _shortlist(
    corpus: IndexedCorpus, problem: Problem, probabilities: Floats
) -> tuple[Problem, Floats]:
    """The likely heads and the annotated one, now also described by their place in the tree."""
    kept = (probabilities > _SHORTLISTED) | problem.candidates.matching(problem.answers)
    heads = problem.candidates.keep(kept)
    surface, in_tree = problem.pair_features, tree_pairs(corpus, heads)
    pairs = PairFeatures(
        [*surface.names, *in_tree.names], np.hstack([surface.values[kept], in_tree.values])
    )
    return replace(problem, candidates=heads, pair_features=pairs), probabilities[kept]


def _tree_evidence(
    corpus: IndexedCorpus, heads: Candidates, probabilities: Floats, prediction: Prediction
) -> Evidence:
    """How the parser's doubts lie in the annotated tree: a wrong head seldom comes alone."""
    tree, size = corpus.tree, corpus.size
    governor, attached, doubt = tree.governor, tree.attached, 1 - prediction.probability
    other_head = np.where(prediction.alternative >= 0, prediction.alternative, corpus.order.words)

    # Per candidate arc, leaving out the choice of being the root.
    word, head = heads.cases(), heads.options
    probabilities = probabilities * (head != word)
    turned = probabilities * (governor[head] == word)

    # Per word: the parser would give it more dependents than it has, or doubts those of its head.
    dependents = np.bincount(governor[attached], minlength=size)
    pull = np.log((np.bincount(head, probabilities, size) + _SMOOTHING) / (dependents + _SMOOTHING))
    doubt_of_siblings = np.bincount(governor[attached], doubt[attached], size)[governor] - doubt
    return compact(
        {
            "upside-down": heads.total(probabilities * tree.dominates(word, head)),
            "turned.dependent": heads.total(turned),
            "turned.head": np.bincount(head, turned, size),
            "pull": pull,
            "pull.head": pull[governor] * attached,
            "siblings.doubt": doubt_of_siblings / np.maximum(dependents[governor], 1) * attached,
            "distance": np.log1p(np.abs(tree.offset)),
            "root": ~attached,
            "alternative.doubt": doubt[other_head],
            "alternative.nearer": np.abs(other_head - corpus.order.words) < np.abs(tree.offset),
            "alternative.grandparent": attached & (other_head == governor[governor]),
            "alternative.sibling": governor[other_head] == governor,
        }
    )


def _usage_evidence(corpus: IndexedCorpus, models: Models) -> Evidence:
    """How often words like this one are attached in this way."""
    udeprel, tag, tree = corpus.udeprel, corpus.upos, corpus.tree
    word, side = combined_hash(corpus.lemma_keys, tag.keys), tree.side + 1
    head_tag_and_side = SIDES * tag.codes[tree.governor_or_self] + side
    contexts_and_values = {
        "side": (udeprel.keys, side),
        "head-tag": (combined_hash(udeprel.keys, tag.keys), head_tag_and_side),
        "lemma": (word, head_tag_and_side),
        "head-relation": (udeprel.keys, udeprel.codes[tree.governor_or_self]),
        "head-lemma": (tree.above(corpus.lemma_keys), udeprel.codes),
        "leaf": (word, tree.subtree_size > 1),
    }
    evidence: Evidence = {}
    for name, (context, value) in contexts_and_values.items():
        evidence |= count_evidence(name, count(models, name, context, value, corpus.folds("head")))
    return evidence

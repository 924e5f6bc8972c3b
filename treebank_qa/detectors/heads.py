"""Attachments that a parser, out of fold, would make otherwise."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from treebank_qa.features import head_templates as head_features
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import head_problem
from treebank_qa.features.tag_templates import blend, hear
from treebank_qa.finding.result import (
    Doubt,
    Evidence,
    Explanation,
    Opinion,
    compact,
    count_evidence,
)
from treebank_qa.finding.wording import NO_RIVAL, percent, quotes, spelled, times
from treebank_qa.hashing import Floats, Ints, combined_hash
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import count
from treebank_qa.models.log_linear import Problem, choose
from treebank_qa.models.projective import within_tree
from treebank_qa.models.trees import SURFACE_LINKS, TREE_LINKS
from treebank_qa.query import grew

_SHORTLISTED = 0.002


def attachments(study: Study) -> Iterator[Doubt]:
    """The main parser is blind to the tree: the rest of a wrong tree makes its arcs look right."""
    study.require("head")
    forest, tag, problem = study.forest, study.upos, head_problem(study)
    heads, answers, folds = problem.candidates, problem.answers, problem.folds
    kinds = tag.among("VERB", "AUX") + 2 * tag.among("PUNCT") + 3 * tag.among("CCONJ")
    links = forest.surface_links(heads, tag.codes, kinds)
    problem = replace(problem, links=links, link_names=SURFACE_LINKS)
    evidence: Evidence = {}
    heard = partial(hear, evidence, problem)

    chances = choose(problem, head_features.surface(study), epochs=2, rate=0.08)
    opinion = heard("surface", chances)
    if study.vectors is not None:
        read = study.readings["head"]
        heard("network", read)
        chances = blend(heads, chances, read, read)
        opinion = heard("informed", chances)
    heard("parsed", within_tree(heads, chances, study.bounds))

    kept = (chances > _SHORTLISTED) | heads.matching(answers)
    heads, chances = heads.keep(kept), chances[kept]
    links = np.hstack([links[kept], forest.tree_links(heads, study.relation.codes, study.marker)])
    problem = Problem(heads, answers, folds, False, links, (*SURFACE_LINKS, *TREE_LINKS))
    heard = partial(hear, evidence, problem)
    heard("words", choose(problem, head_features.words(study), chances**0.15, epochs=2))
    labelled = heard("labelled", choose(problem, head_features.labelled(study), chances, epochs=2))
    in_tree = heard("in-tree", choose(problem, head_features.in_tree(study), chances, epochs=2))
    crossing = links[heads.place_of(answers), problem.link_names.index("crossing")] // 3
    agreed = (opinion.rival == labelled.rival) & (opinion.rival == in_tree.rival)
    evidence |= compact({"crossing": crossing, "rival.agreed": agreed})
    evidence |= _tree_evidence(study, heads, chances, opinion) | _usage_evidence(study, answers)
    flagged = (opinion.rival_chance > 0.5) & in_tree.disagrees
    explain = partial(_explain, study, opinion)
    yield Doubt("head", flagged, explain, evidence, opinion.fit)


def _tree_evidence(study: Study, heads: Candidates, chances: Floats, opinion: Opinion) -> Evidence:
    """How the parser's doubts lie in the annotated tree: a wrong head seldom comes alone."""
    governor, rival = study.governor, np.maximum(opinion.rival, 0)
    words, attached, doubt = heads.cases(), governor >= 0, 1 - opinion.fit
    chances = chances * (heads.options != words)
    turned = chances * (governor[heads.options] == words)
    dependents = np.bincount(governor[attached], minlength=study.size)
    pull = np.log((np.bincount(heads.options, chances, study.size) + 0.3) / (dependents + 0.3))
    sisters = np.bincount(governor[attached], doubt[attached], study.size)[governor] - doubt
    return compact(
        {
            "upside-down": heads.total(chances * study.forest.dominates(words, heads.options)),
            "turned.dependent": heads.total(turned),
            "turned.head": np.bincount(heads.options, turned, study.size),
            "pull": pull,
            "pull.head": pull[governor] * attached,
            "sisters": sisters / np.maximum(dependents[governor], 1) * attached,
            "distance": np.log1p(np.abs(study.offset)),
            "root": ~attached,
            "rival.doubt": doubt[rival],
            "rival.nearer": np.abs(rival - study.words) < np.abs(study.offset),
            "rival.grandparent": attached & (rival == governor[governor]),
            "rival.sister": governor[rival] == governor,
        }
    )


def _usage_evidence(study: Study, answers: Ints) -> Evidence:
    relation, tag, stem = study.relation, study.upos, study.stem
    placed = 3 * tag.codes[answers] + study.side + 1
    evidence: Evidence = {}
    for name, keys, value in (
        ("side", relation.keys, study.side + 1),
        ("head-tag", combined_hash(relation.keys, tag.keys), placed),
        ("lemma", combined_hash(stem, tag.keys), placed),
        ("head-relation", relation.keys, relation.codes[answers]),
        ("head-lemma", study.above(stem), relation.codes),
        ("leaf", combined_hash(stem, tag.keys), study.forest.size > 1),
    ):
        evidence |= count_evidence(name, count(keys, value, study.folds_for("head")))
    return evidence


def _explain(study: Study, opinion: Opinion, words: Ints) -> Explanation:
    heads, rivals = study.governor[words], opinion.serious_rival[words]
    examples, precedents = _precedents(study, words, rivals)
    example_heads = np.where(examples >= 0, study.governor[examples], -1)
    suggestions = study.head_suggestions(words, rivals)
    nearer = np.abs(rivals - words) < np.abs(heads - words)
    moves = np.select(
        [rivals < 0, rivals == words, study.forest.dominates(words, rivals), nearer],
        ["nothing else", "the root", "a word below it", "a nearer "],
        "a further ",
    )
    messages, patterns, queries = [], [], []
    for form, head, rival, head_id, rival_id, ours, theirs, move, quote, uses, *labels in zip(
        *(spelled(study, rows) for rows in (words, heads, rivals)),
        *(study.head[words].tolist(), study.position[rivals].tolist()),
        *(map(percent, p[words].tolist()) for p in (opinion.fit, opinion.rival_chance)),
        *(moves.tolist(), quotes(study, examples, example_heads), precedents.tolist()),
        *(study.deprel[words], study.upos[heads], study.upos[rivals]),
        strict=True,
    ):
        relation, head_tag, rival_tag = labels
        here = f"{relation} of “{head}” ({head_id})" if head_id else "the root"
        there = {
            "the root": f"its being the root {theirs}",
            "a word below it": f"“{rival}” ({rival_id}), which now hangs below it, {theirs}",
        }.get(move, f"“{rival}” ({rival_id}) {theirs}")
        usage = f"; those two are joined {times(uses, 'time')}, as in “{quote}”" if uses else ""
        reason = NO_RIVAL if move == "nothing else" else f"the parser gives that {ours} and {there}"
        messages.append(f"“{form}” is {here} here; {reason}{usage}")
        target = move + rival_tag if move.endswith(" ") else move
        patterns.append(f"HEAD of {relation}: {head_tag if head_id else 'none'} → {target}")
        queries.append(_request(relation, head_tag if head_id else None))
    return Explanation(messages, patterns, queries, suggestions, examples, heads, example_heads)


@cache
def _request(relation: str, head_tag: str | None) -> str:
    return grew.request(grew.node("H", upos=head_tag), grew.arc("H", relation, "X"))


def _precedents(study: Study, words: Ints, heads: Ints) -> tuple[Ints, Ints]:
    """An arc elsewhere like each proposed one, and how many there are between the same lemmas."""
    arcs = np.flatnonzero(study.folds.teaches & (study.governor >= 0))
    examples, uses = np.full(len(words), -1), np.zeros(len(words), int)
    tag, stem = study.upos.keys, study.stem
    for own, theirs in ((combined_hash(tag, study.marker), tag), (stem, tag), (stem, stem)):
        keys = combined_hash(own[arcs], theirs[study.governor[arcs]], study.side[arcs])
        wanted = combined_hash(own[words], theirs[heads], np.sign(heads - words))
        codes, known = pd.factorize(keys)
        place = pd.Index(known).get_indexer(pd.Index(wanted))
        last = np.full(len(known) + 1, -1)
        last[codes] = arcs
        example = last[place]
        found = (example >= 0) & (study.folds.group[example] != study.folds.group[words])
        found &= (heads >= 0) & (heads != words)
        examples[found], uses = example[found], np.append(np.bincount(codes), 0)[place] * found
    return examples, uses

"""Features with an odd value, features that are missing, and agreement that is broken."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from treebank_qa.corpus.layers import BLANK
from treebank_qa.features.feature_cases import FeatureCells, feature_cells, parse, unparse
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.problems import value_problem
from treebank_qa.features.tag_templates import Features, consult
from treebank_qa.finding.precedents import Likeness, pattern_name, survey
from treebank_qa.finding.result import Doubt, Explanation, compact
from treebank_qa.finding.wording import like_cases, quotes, spelled
from treebank_qa.hashing import Floats, Ints, Keys, combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.log_linear import Feature
from treebank_qa.query import grew


def odd_value(study: Study) -> Iterator[Doubt]:
    cells = study.once(feature_cells)
    problem = value_problem(cells)
    word, context = list(_word(cells)), list(_context(cells))
    views, both = {"word": word, "context": context}, [*word, *context, *_both(cells)]
    opinion, evidence = consult(study, "feats", problem, views, both, cells.word)
    precedents = survey(_likenesses(cells), cells.value.codes, cells.folds, opinion.rival)
    worst = cells.worst(opinion.loss)
    evidence = cells.per_word(evidence | precedents.evidence)
    evidence |= compact({"features": np.log1p(np.bincount(cells.word, minlength=study.size))})
    explain = partial(cells.explain, precedents, worst, opinion=opinion)
    fit = np.where(worst >= 0, opinion.fit[worst], np.nan)
    yield Doubt("feats", cells.any(opinion.disagrees), explain, evidence, fit)


def missing(study: Study) -> Iterator[Doubt]:
    study.require("feats")
    feats = study.feats
    names = feats.map(lambda label: "|".join(sorted(parse(label))))
    tags = combined_hash(study.upos.keys, study.xpos.keys)
    likenesses = [
        Likeness("form", "the same form and tags", combined_hash(study.lower.keys, tags)),
        Likeness(
            "tags", "the same tags and relation", combined_hash(tags, study.relation.keys), False
        ),
    ]
    precedents = survey(likenesses, names.codes, study.folds_for("feats"))
    counts = precedents.counts

    def lacking(words: Ints) -> Iterator[dict[str, str]]:
        for own, theirs in zip(feats[words], feats[counts.example[words]], strict=True):
            has, usual = parse(own), parse(theirs)
            fewer = has.keys() < usual.keys()
            yield {name: usual[name] for name in usual if fewer and name not in has}

    lexical = precedents.lexical[precedents.likeness]
    flagged = np.where(lexical, precedents.outnumber(3, 0.15), precedents.outnumber(20, 0.02))
    suspects = np.flatnonzero(flagged)
    flagged[suspects] = [bool(absent) for absent in lacking(suspects)]

    def explain(words: Ints) -> Explanation:
        messages, patterns, queries, suggestions = [], [], [], []
        examples = counts.example[words]
        # Only the same form tells what the value should be.
        twins = count(likenesses[0].keys, feats.codes, study.folds_for("feats")).example[words]
        for word, form, own, absent, quote, twin in zip(
            *(words, spelled(study, words), feats[words], lacking(words), quotes(study, examples)),
            map(parse, np.where(twins >= 0, feats[twins], BLANK)),
            strict=True,
        ):
            wording, listed = precedents.wordings[precedents.likeness[word]], ", ".join(absent)
            usage = like_cases(
                "absent", counts.same[word], "present", counts.rival[word], wording, quote
            )
            messages.append(f"“{form}” has no {listed} here; {usage}")
            spelling = form.lower() if lexical[word] else None
            patterns.append(pattern_name("feats", f"no {listed}", None, spelling))
            tag = study.upos.labels[study.upos.codes[word]]
            has_it = grew.node("X", feats=unparse(absent))
            queries.append(
                f"{grew.request(grew.node('X', form=spelling, upos=tag))} without {{ {has_it} }}"
            )
            known = {name: twin[name] for name in absent if name in twin}
            suggestions.append(unparse(parse(own) | known) if len(known) == len(absent) else None)
        return Explanation(messages, patterns, queries, suggestions, examples)

    yield Doubt("feats", flagged, explain, unjudged=counts)


def agreement(study: Study) -> Iterator[Doubt]:
    study.require("head")
    cells = study.once(feature_cells)
    word, heads = cells.word, study.governor[cells.word]
    theirs = cells.value_on(heads)
    broken = (theirs >= 0) & (theirs != cells.value.codes)
    tag = study.upos.keys
    kind = combined_hash(
        cells.name.keys, combined_hash(study.deprel.keys, tag, study.above(tag))[word]
    )
    counts = count(kind, broken, cells.folds.where(theirs >= 0))
    kept = np.where(broken, counts.others, counts.same) / (counts.same + counts.others + 2)
    surprise = -np.log1p(-kept) * (theirs >= 0)
    worst = cells.worst(surprise * broken)

    def strongest(words: Ints, chosen: Ints) -> Floats:
        found = np.zeros(study.size)
        np.maximum.at(found, words[chosen], surprise[chosen])
        return found

    clashes, accords = np.flatnonzero(broken), np.flatnonzero(~broken & (theirs >= 0))
    evidence = compact(
        {
            "clash.head": strongest(word, clashes),
            "clash.dependent": strongest(heads, clashes),
            "accord.head": strongest(word, accords),
            "accord.dependent": strongest(heads, accords),
        }
    )

    def explain(words: Ints) -> Explanation:
        cases = worst[words]
        examples = np.where(counts.example[cases] >= 0, word[counts.example[cases]], -1)
        messages, patterns, queries, suggestions = [], [], [], []
        for case, form, head, relation, feats, quote in zip(
            *(cases, spelled(study, words), spelled(study, heads[cases])),
            *(study.deprel[words], study.feats[words]),
            quotes(study, examples, study.governor[examples]),
            strict=True,
        ):
            own, rival = cells.value.labels[[cells.value.codes[case], theirs[case]]]
            name, total = own.partition("=")[0], counts.same[case] + counts.others[case]
            messages.append(
                f"“{form}” is {own} but its head “{head}” is {rival}; such a {relation} agrees "
                f"in {counts.others[case]:,} of {total:,} cases, such as “{quote}”"
            )
            patterns.append(f"{name} disagrees along {relation}")
            queries.append(grew.disagreement_request(relation, name))
            suggestions.append(unparse(parse(feats) | parse(rival)))
        return Explanation(
            *(messages, patterns, queries, suggestions),
            *(examples, heads[cases], study.governor[examples]),
        )

    yield Doubt("feats", cells.any(broken & (kept > 0.85)), explain, evidence)


def _other_features(cells: FeatureCells) -> Keys:
    total = np.zeros(cells.study.size, np.uint64)
    np.add.at(total, cells.word, cells.value.keys)
    return total[cells.word] - cells.value.keys


def _likenesses(cells: FeatureCells) -> Iterator[Likeness]:
    study = cells.study
    form, tag, relation = study.lower.keys, study.upos.keys, study.deprel.keys

    def alike(*columns: Keys) -> Keys:
        return combined_hash(cells.name.keys, combined_hash(*columns)[cells.word])

    yield Likeness(
        "form+relation", "the same form and relation", alike(form, relation, study.marker)
    )
    yield Likeness("form", "the same form and tag", alike(form, tag))
    yield Likeness("lemma", "the same lemma and tag", alike(study.stem, tag))
    yield Likeness("ending", "the same ending and tag", alike(study.suffixes[3], tag), False)
    place = alike(tag, relation, study.marker)
    yield Likeness("place", "the same tag, relation and marker", place, False)
    rest = combined_hash(alike(tag), _other_features(cells))
    yield Likeness("rest", "the same tag and other features", rest, False)


def _word(cells: FeatureCells) -> Features:
    study = cells.study
    tag, form = study.upos.keys, study.lower.keys
    for keys in (form, study.stem, *study.suffixes.values(), study.prefixes[2], study.shape):
        yield combined_hash(tag, keys)[cells.word]
    yield from (tag[cells.word], form[cells.word], Feature())
    yield combined_hash(tag, form == study.lemma.map(str.lower).keys, study.suffixes[1])[cells.word]
    yield combined_hash(tag, study.lemma.map(lambda lemma: lemma[-2:]).keys, study.suffixes[2])[
        cells.word
    ]


def _context(cells: FeatureCells) -> Features:
    study, word = cells.study, cells.word
    tag, relation, stem = study.upos.keys, study.deprel.keys, study.stem
    role = combined_hash(tag, relation)
    yield from (Feature(), tag[word], role[word], combined_hash(tag, study.marker)[word])
    for keys in (study.marker, study.above(stem), study.valency, study.above(study.marker)):
        yield combined_hash(role, keys)[word]
    yield combined_hash(role, study.above(relation))[word]
    yield combined_hash(role[word], cells.key_on(study.governor[word]))
    yield combined_hash(relation[word], cells.key_on(study.governor[word]))
    for offset, inside in ((-1, study.position > 1), (1, study.words < study.forest.last)):
        neighbour = np.where(inside, study.words + offset, -1)
        yield combined_hash(
            combined_hash(tag, study.at(tag, neighbour))[word], cells.key_on(neighbour[word])
        )
        yield combined_hash(tag, study.near(study.lower.keys, offset))[word]
    for group in (
        ("det",),
        ("amod", "nummod"),
        ("nsubj",),
        ("aux", "cop"),
        ("conj", "appos", "flat"),
    ):
        dependent = study.dependent(study.relation.among(*group))
        yield combined_hash(tag[word], cells.key_on(dependent[word]))
        yield combined_hash(tag, study.at(study.lower.keys, dependent))[word]
    subject = study.dependent(study.relation.among("nsubj"))
    sister = np.where(study.governor >= 0, subject[study.governor], -1)
    yield combined_hash(role[word], cells.key_on(np.where(sister == study.words, -1, sister)[word]))


def _both(cells: FeatureCells) -> Features:
    study = cells.study
    for keys in (study.lower.keys, combined_hash(study.upos.keys, study.suffixes[2])):
        yield combined_hash(keys, study.relation.keys)[cells.word]
        yield combined_hash(keys, study.marker)[cells.word]

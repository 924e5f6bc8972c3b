"""Features with an odd value, features that are missing, and agreement that is broken."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from treebank_qa.corpus.feats import feats_text, feature_values, with_features
from treebank_qa.features import feature_templates as templates
from treebank_qa.features.feature_cases import feature_cases
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.problems import value_problem
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.values import explain_features
from treebank_qa.finding.wording import like_cases, pattern_name
from treebank_qa.hashing import Floats, Ints, Mask, combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import compact
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ContextTemplate, clearest_counts
from treebank_qa.query import grew

_USUALLY_AGREES = 0.85


def odd_value(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    cases = feature_cases(corpus)
    ensemble = Ensemble(models, value_problem(cases, models))
    views = {"word": templates.of_word(cases), "context": templates.of_context(cases)}
    everything = chain(
        templates.of_word(cases), templates.of_context(cases), templates.of_both(cases)
    )
    stacked = ensemble.stack(views, everything)
    ensemble.inform("feats", stacked, ensemble.probe("encoder", [cases.word]))
    prediction = ensemble.latest
    clearest = clearest_counts(
        models, templates.contexts(cases), cases.value.codes, cases.folds, prediction.alternative
    )
    worst = cases.worst(prediction.loss)
    evidence = cases.per_word(ensemble.evidence | clearest.evidence)
    evidence |= compact({"features": np.log1p(np.bincount(cases.word, minlength=corpus.size))})
    explain = explain_features(cases, worst, clearest, prediction)
    probability = np.append(prediction.probability, np.float32("nan"))[worst]
    yield DetectorResult("feats", cases.any(prediction.disagrees), explain, evidence, probability)


def missing(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("feats")
    feats, training, folds = corpus.feats, corpus.training, corpus.folds("feats")
    names = feats.map(lambda label: "|".join(sorted(feature_values(label))))
    tags = combined_hash(corpus.upos.keys, corpus.xpos.keys)
    form, role = (
        combined_hash(corpus.spelling.lower.keys, tags),
        combined_hash(tags, corpus.udeprel.keys),
    )
    contexts = [
        ContextTemplate("form", "the same form and tags", form),
        ContextTemplate("tags", "the same tags and relation", role, lexical=False),
    ]
    clearest = clearest_counts(models, contexts, names.as_in_training(models, "names").codes, folds)
    counts = clearest.counts
    # Only the same form tells what the value should be.
    twins = count(models, "twins", form, feats.codes, folds).example

    def lacking(word: int) -> dict[str, str]:
        has, usual = (
            feature_values(feats[word]),
            feature_values(training.feats[counts.example[word]]),
        )
        return {
            name: usual[name] for name in usual if name not in has and has.keys() < usual.keys()
        }

    def explain(word: int) -> Explanation:
        absent, example, text = lacking(word), counts.example[word], corpus.spelling.text[word]
        listed, named = ", ".join(absent), text.lower() if clearest.lexical[word] else None
        quote, context = training.spelling.quote(example), clearest.wording(word)
        usage = like_cases(
            "absent", counts.same[word], "present", counts.alternative[word], context, quote
        )
        like_it = grew.request(grew.node("X", form=named, upos=corpus.upos[word]))
        twin = feature_values(training.feats[twins[word]]) if twins[word] >= 0 else {}
        known = {name: twin[name] for name in absent if name in twin}
        return Explanation(
            message=f"“{text}” has no {listed} here; {usage}",
            pattern=pattern_name("feats", f"no {listed}", None, named),
            query=f"{like_it} without {{ {grew.node('X', feats=feats_text(absent))} }}",
            suggestion=with_features(feats[word], feats_text(known))
            if len(known) == len(absent)
            else None,
            example=example,
        )

    by_form, by_tags = (
        clearest.outnumber(least=3, share=0.15),
        clearest.outnumber(least=20, share=0.02),
    )
    flagged = np.where(clearest.lexical, by_form, by_tags)
    flagged[flagged] = [bool(lacking(word)) for word in np.flatnonzero(flagged).tolist()]
    yield DetectorResult("feats", flagged, explain, uncalibrated=counts.of(flagged))


def agreement(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("head")
    cases, tag, training = feature_cases(corpus), corpus.upos.keys, corpus.training
    heads = corpus.tree.governor[cases.word]
    on_head = cases.value_on(heads)
    shared = on_head >= 0
    broken = shared & (on_head != cases.value.codes)
    arc = combined_hash(corpus.deprel.keys, tag, corpus.tree.above(tag))
    context = combined_hash(cases.name.keys, arc[cases.word])
    counts = count(models, "agreement", context, broken, cases.folds.where(shared))
    agreeing = np.where(broken, counts.others, counts.same) / (counts.total + 2)
    surprise = -np.log1p(-agreeing) * shared
    worst = cases.worst(surprise * broken)

    def strongest(words: Ints, chosen: Mask) -> Floats:
        found = np.zeros(corpus.size)
        np.maximum.at(found, words[chosen], surprise[chosen])
        return found

    def explain(word: int) -> Explanation:
        case, text, deprel = worst[word], corpus.spelling.text, corpus.deprel[word]
        name, theirs = cases.name[case], cases.value.labels[on_head[case]]
        example = cases.training.word[counts.example[case]]
        example_head, agree = training.tree.governor[example], counts.others[case]
        return Explanation(
            message=f"“{text[word]}” is {cases.value[case]} but its head “{text[heads[case]]}” is "
            f"{theirs}; such a {deprel} agrees in {agree:,} of {agree + counts.same[case]:,} "
            f"cases, such as “{training.spelling.quote(example, example_head)}”",
            pattern=f"{name} disagrees along {deprel}",
            query=grew.disagreement_request(deprel, name),
            suggestion=with_features(corpus.feats[word], theirs),
            other=heads[case],
            example=example,
            example_other=example_head,
        )

    evidence = {
        "clash.head": strongest(cases.word, broken),
        "clash.dependent": strongest(heads, broken),
        "accord.head": strongest(cases.word, shared & ~broken),
        "accord.dependent": strongest(heads, shared & ~broken),
    }
    flagged = cases.any(broken & (agreeing > _USUALLY_AGREES))
    yield DetectorResult("feats", flagged, explain, compact(evidence))

"""Relations that do not suit the two words that they join."""

from collections.abc import Iterator

import numpy as np

from treebank_qa.corpus.layers import UNIVERSAL_RELATIONS
from treebank_qa.features import relation_templates as templates
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.problems import label_problem
from treebank_qa.finding.result import DetectorResult, Explanation
from treebank_qa.finding.values import explain_labels
from treebank_qa.hashing import combined_hash
from treebank_qa.models.context_counts import count
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import compact, label_evidence
from treebank_qa.models.key_index import index_keys
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ContextTemplate, clearest_counts
from treebank_qa.query import grew

_LEAST_SINGLE, _SINGLE_PER_DOUBLED = 20, 50


def given_the_head(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("deprel")
    udeprel, tree, words = corpus.udeprel, corpus.tree, corpus.order.words
    problem = label_problem(corpus, models, "udeprel")
    ensemble = Ensemble(models, problem)
    views = {"words": templates.words(corpus), "headless": templates.headless(corpus)}
    stacked = ensemble.stack(views, templates.both(corpus))
    arc = [words, tree.governor_or_self, tree.left_edge, tree.right_edge]
    ensemble.inform(
        "deprel", stacked, ensemble.probe("encoder", arc, templates.beside_the_encoder(corpus))
    )
    prediction = ensemble.latest
    ensemble.probe("encoder.word", [words])
    clearest = clearest_counts(
        models, templates.contexts(corpus), udeprel.codes, problem.folds, prediction.alternative
    )
    evidence = ensemble.evidence | clearest.evidence
    evidence |= label_evidence(udeprel.labels, udeprel.codes, prediction, UNIVERSAL_RELATIONS)
    explain = explain_labels(corpus, "udeprel", clearest, prediction)
    yield DetectorResult("deprel", prediction.disagrees, explain, evidence, prediction.probability)


def odd_for_the_words(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("deprel")
    tag, lemma, tree, folds = (
        corpus.upos.keys,
        corpus.lemma_keys,
        corpus.tree,
        corpus.folds("deprel"),
    )
    lemmas, tags = (combined_hash(keys, tree.above(keys), tree.side) for keys in (lemma, tag))
    pairs = [
        ContextTemplate("pair", "the same two lemmas", lemmas),
        ContextTemplate("tags", "the same two tags in that order", tags, lexical=False),
    ]
    clearest = clearest_counts(models, pairs, corpus.udeprel.codes, folds)
    flagged = clearest.outnumber(least=4, share=0.005)
    yield DetectorResult(
        "deprel", flagged, explain_labels(corpus, "udeprel", clearest), clearest.evidence
    )

    keys = combined_hash(corpus.udeprel.keys, lemma, corpus.marker, tree.above(tag))
    subtype = ContextTemplate("subtype", "the same lemma, marker and head tag", keys)
    clearest = clearest_counts(models, [subtype], corpus.deprel.codes, folds)
    flagged = clearest.outnumber(least=3, share=0.1)
    explain = explain_labels(corpus, "deprel", clearest)
    yield DetectorResult("deprel", flagged, explain, uncalibrated=clearest.counts.of(flagged))


def doubled(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("deprel")
    deprel, tree, words, text = corpus.deprel, corpus.tree, corpus.order.words, corpus.spelling.text
    _, slot = index_keys(combined_hash(tree.governor, deprel.codes))
    twice = tree.attached & (np.bincount(slot)[slot] > 1)
    counts = count(models, "doubled", deprel.keys, twice, corpus.folds("deprel"))
    first, last = np.empty((2, slot.max() + 1), int)
    last[slot], first[slot[::-1]] = words, words[::-1]
    twin = np.where(first[slot] == words, last[slot], first[slot])

    def explain(word: int) -> Explanation:
        value, same = deprel[word], counts.same[word]
        return Explanation(
            message=f"“{text[word]}” and “{text[twin[word]]}” are both {value} of "
            f"“{text[tree.governor[word]]}”; elsewhere {value} is doubled in {same or 'none'} "
            f"of {same + counts.others[word]:,} cases",
            pattern=f"two {value} under one head",
            query=grew.request(grew.arc("H", value, "X"), grew.arc("H", value, "Y")),
            other=twin[word],
            example=counts.example[word],
        )

    rarity = np.log((counts.others + 1) / (counts.same + 1)) * twice
    flagged = twice & (counts.others >= _LEAST_SINGLE + _SINGLE_PER_DOUBLED * counts.same)
    yield DetectorResult("deprel", flagged, explain, compact({"doubled": np.maximum(rarity, 0)}))

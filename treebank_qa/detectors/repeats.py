"""Sentences and runs of words that recur with another annotation."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult, Explain, Explanation
from treebank_qa.finding.values import explain_labels
from treebank_qa.finding.wording import like_cases
from treebank_qa.hashing import Ints, Mask, combined_hash
from treebank_qa.models.folds import Folds
from treebank_qa.models.key_index import total_by_key
from treebank_qa.models.store import Models
from treebank_qa.models.templates import ClearestCounts, ContextTemplate, clearest_counts
from treebank_qa.query import grew

_ENDLESS = 1 << 24


class _Window(NamedTuple):
    """How many words before a word, and how many after it, are part of its run."""

    before: int
    after: int

    def holds(self, offset: Ints | int) -> Mask:
        return np.asarray((offset != 0) & (-self.before <= offset) & (offset <= self.after))

    def template(self, corpus: IndexedCorpus) -> ContextTemplate:
        offsets = range(-self.before, self.after + 1)
        keys = combined_hash(*(corpus.order.near(corpus.spelling.lower.keys, at) for at in offsets))
        return ContextTemplate(
            f"run{self.before}-{self.after}", f"the same {len(offsets)}-word sequence", keys
        )


_LEAST_REPEATS = {_Window(2, 2): 1, _Window(1, 1): 3, _Window(2, 0): 3, _Window(0, 2): 3}


def sentences(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("form")
    keys = combined_hash(corpus.sentences.folds.group, corpus.order.position)
    template = ContextTemplate("twin", "the same sentence", keys)
    folds = Folds(corpus.sentences.slot, corpus.sentences.seen & corpus.has["form"])
    for layer, clearest, explain in _compare(
        corpus, models, template, _Window(_ENDLESS, _ENDLESS), folds
    ):
        yield DetectorResult(layer, clearest.counts.outnumbered, explain, clearest.evidence)


def sequences(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    corpus.require("form")
    for window, least in _LEAST_REPEATS.items():
        for layer, clearest, explain in _compare(
            corpus, models, window.template(corpus), window, corpus.folds("form")
        ):
            yield DetectorResult(
                layer, clearest.outnumber(least, share=0.2), explain, clearest.evidence
            )


def fixed_expressions(corpus: IndexedCorpus, models: Models) -> Iterator[DetectorResult]:
    """Two words that are `fixed` somewhere are compared wherever they stand together."""
    corpus.require("form", "deprel")
    fixed = (
        corpus.udeprel.among("fixed") & (corpus.tree.offset == -1) & corpus.sentences.folds.training
    )
    second = total_by_key(models, "fixed", _Window(1, 0).template(corpus).keys, fixed) > 0
    for window, chosen in ((_Window(1, 0), second), (_Window(0, 1), np.roll(second, -1))):
        for layer, clearest, explain in _compare(
            corpus, models, window.template(corpus), window, corpus.folds("form")
        ):
            yield DetectorResult(
                layer, chosen & clearest.counts.outnumbered, explain, clearest.evidence
            )


def _compare(
    corpus: IndexedCorpus, models: Models, template: ContextTemplate, window: _Window, folds: Folds
) -> Iterator[tuple[str, ClearestCounts, Explain]]:
    offset, inside = corpus.tree.offset, window.holds(corpus.tree.offset)
    for layer in filter(corpus.annotates, LAYERS):
        alike = template
        if layer == "deprel":
            # Only an arc that lies within the run has the same two words at its ends.
            keys = np.where(inside, combined_hash(template.keys, offset), corpus.sentences.place)
            alike = template._replace(keys=keys)
        # Heads outside the run are all one.
        values = offset * inside + _ENDLESS if layer == "head" else corpus.column(layer).codes
        clearest = clearest_counts(
            models, [alike], values, folds.where(corpus.has[layer]), prefix=layer
        )
        if layer == "head":
            yield layer, clearest, partial(_explain_head, corpus, clearest, window)
        else:
            yield layer, clearest, explain_labels(corpus, layer, clearest)


def _explain_head(
    corpus: IndexedCorpus, clearest: ClearestCounts, window: _Window, word: int
) -> Explanation:
    counts, text, training = clearest.counts, corpus.spelling.text, corpus.training
    head, example = corpus.tree.governor[word], counts.example[word]
    example_head, offset = training.tree.governor[example], training.tree.offset[example]
    other = word + offset if window.holds(offset) else -1
    here = f"under “{text[head]}”" if head >= 0 else "the root"
    there = f"under “{text[other]}”" if other >= 0 else "under a word outside the sequence"
    there = there if example_head >= 0 else "the root"
    quote = training.spelling.quote(example, example_head)
    usage = like_cases(
        "as here", counts.same[word], there, counts.alternative[word], clearest.wording(word), quote
    )
    return Explanation(
        message=f"“{text[word]}” is {here} here; {usage}",
        pattern=f"HEAD of “{text[word].lower()}” in a repeated sequence",
        query=grew.request(grew.node("X", form=text[word])),
        suggestion=corpus.tree.head_id(word, other),
        other=head,
        example=example,
        example_other=example_head,
    )

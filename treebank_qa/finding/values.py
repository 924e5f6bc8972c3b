"""Messages that set a word's value against the one that like cases have, or a model prefers."""

from dataclasses import dataclass
from typing import NamedTuple

from treebank_qa.corpus.feats import with_features
from treebank_qa.corpus.layers import LAYERS
from treebank_qa.features.column import Column
from treebank_qa.features.feature_cases import FeatureCases
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import Explain, Explanation
from treebank_qa.finding.wording import NO_ALTERNATIVE, like_cases, pattern_name, percent
from treebank_qa.hashing import Ints
from treebank_qa.models.evidence import Prediction
from treebank_qa.models.templates import ClearestCounts
from treebank_qa.query import grew

_NEWSWORTHY = 10
"""That most words of a wide class have another value is no news, unless by this many times."""


def explain_labels(
    corpus: IndexedCorpus,
    column: str,
    clearest: ClearestCounts,
    prediction: Prediction | None = None,
) -> Explain:
    own, training = (_Values(c.order.words, c.column(column)) for c in (corpus, corpus.training))
    layer = "deprel" if column == "udeprel" else column
    return _Comparison(corpus, layer, own, training, clearest, prediction).explain


def explain_features(
    cases: FeatureCases, worst: Ints, clearest: ClearestCounts, prediction: Prediction | None = None
) -> Explain:
    """A word is explained by its `worst` case."""
    own, training = (_Values(c.word, c.value) for c in (cases, cases.training))
    comparison = _Comparison(cases.corpus, "feats", own, training, clearest, prediction)

    def explain(word: int) -> Explanation:
        found = comparison.explain(worst.item(word))
        feats = found.suggestion and with_features(cases.corpus.feats[word], found.suggestion)
        return found._replace(suggestion=feats)

    return explain


class _Values(NamedTuple):
    word: Ints
    value: Column


@dataclass(frozen=True)
class _Comparison:
    corpus: IndexedCorpus
    layer: str
    own: _Values
    training: _Values
    clearest: ClearestCounts
    prediction: Prediction | None

    def explain(self, case: int) -> Explanation:
        corpus, layer, counts, prediction = (
            self.corpus,
            self.layer,
            self.clearest.counts,
            self.prediction,
        )
        word, value = self.own.word.item(case), self.own.value[case]
        same, outnumbering = counts.same.item(case), counts.alternatives.item(case, 0)
        lexical, example = self.clearest.lexical.item(case), counts.examples.item(case, 0)
        if prediction is None:
            cited = outnumbering > 0
            other = self.training.value[example] if cited else None
        else:
            cited = outnumbering > same * (1 if lexical else _NEWSWORTHY)
            code = (prediction.alternative if cited else prediction.suggestion).item(case)
            other = self.own.value.labels[code] if code >= 0 else None
        example = self.training.word.item(example) if other and example >= 0 else -1
        head = example_head = -1
        if LAYERS[layer].on_arc:
            head = corpus.tree.governor.item(word)
            example_head = corpus.training.tree.governor.item(example) if example >= 0 else -1

        reason = NO_ALTERNATIVE
        if other and cited:
            quote = corpus.training.spelling.quote(example, example_head)
            reason = like_cases(
                value, same, other, outnumbering, self.clearest.wording(case), quote
            )
        elif other and prediction:
            theirs, ours = (
                prediction.alternative_probability.item(case),
                prediction.probability.item(case),
            )
            reason = f"the context gives {other} {percent(theirs)} and {value} {percent(ours)}"
        form = corpus.spelling.text[word]
        subject = LAYERS[layer].phrase.format(value)
        if head >= 0:
            subject += f" of “{corpus.spelling.text[head]}”"
        named = form.lower() if cited and lexical else None
        return Explanation(
            message=f"“{form}” {subject} here; {reason}",
            pattern=pattern_name(layer, value, other, named),
            query=grew.word_request(layer, value, named),
            suggestion=other,
            other=head,
            example=example,
            example_other=example_head,
        )

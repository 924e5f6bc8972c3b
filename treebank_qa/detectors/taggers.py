"""Tagger disagreement (Spoustová et al. 2008): three taggers against the annotation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from treebank_qa.corpus.feats import differences
from treebank_qa.features import outside
from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.tag_templates import spelling_features, text_features, window_features
from treebank_qa.finding.result import DetectorResult, Explain, Explanation
from treebank_qa.finding.tagging import EASY, PARTS, PROBLEMATIC, TRIVIAL, Tagging
from treebank_qa.finding.wording import pattern_name
from treebank_qa.hashing import Ints, Mask, combined_hash
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.ensemble import Ensemble
from treebank_qa.models.evidence import compact
from treebank_qa.models.hmm import HiddenMarkovTagger, Tagged
from treebank_qa.models.lexicon import Entries, Lexicon, Words
from treebank_qa.models.log_linear import (
    Feature,
    Features,
    LogLinear,
    PairFeatures,
    Problem,
    hash_column,
    side_by_side,
)
from treebank_qa.models.perceptron import Described, PerceptronTagger
from treebank_qa.models.store import Models
from treebank_qa.query import grew

_STEPS_PER_NAT, _MOST_STEPS = 1.5, 12
_LIKELY = 0.1


@dataclass(frozen=True, kw_only=True)
class TaggerResult(DetectorResult):
    parts: Ints
    tagging: Tagging


def disagreement(corpus: IndexedCorpus, models: Models, layer: str) -> Iterator[DetectorResult]:
    corpus.require(layer)
    if not corpus.annotates("lemma"):
        corpus.require("form")
    tags, words = _words(corpus, models, layer)
    entries = models.predict("lexicon", Lexicon(), words)
    candidates = entries.candidates
    problem = Problem(candidates, tags.codes, words.folds, pair_features=_lexicon_features(entries))
    ensemble = Ensemble(models, problem)
    features = _log_linear_features(corpus, entries, tags)
    probabilities = ensemble.train("tagger", features, LogLinear(epochs=2, rate=0.1))
    ensemble.probe("tagger.encoder", [corpus.order.words])
    tagged = Tagged(entries, tags.codes, words.folds, corpus.order.bounds)
    votes = {
        "HMM": models.predict("HMM", HiddenMarkovTagger(), tagged),
        "perceptron": models.predict(
            "perceptron", PerceptronTagger(), Described(tagged, _text_hashes(corpus))
        ),
        "log-linear": candidates.options[candidates.best(probabilities)],
    }
    votes |= {
        name: tags.codes_of(texts) for name, texts in corpus.once(outside.votes)[layer].items()
    }

    # A row per tagger, a column per word.
    ballots = np.stack(list(votes.values()))
    cast = ballots >= 0
    against = cast & (ballots != tags.codes)
    backing = np.stack([(ballots == ballot).sum(axis=0) for ballot in ballots]) * cast
    parts = np.where(entries.known & (candidates.lengths == 1), TRIVIAL, EASY).astype(np.int8)
    parts[against.any(axis=0)] = PROBLEMATIC
    judged = corpus.has[layer] & corpus.sentences.reported
    tagging = _tagging(votes | {"vote": _winner(ballots, backing)}, tags.codes, parts, judged)
    explain = _explainer(
        corpus, layer, tags, entries.uses, votes, _winner(ballots, backing * against)
    )
    evidence = ensemble.evidence | compact(
        {
            "tagger.against": against.sum(axis=0) / cast.sum(axis=0),
            "tagger.united": (backing * against).max(axis=0) == cast.sum(axis=0),
            "tagger.candidates": np.log(candidates.lengths),
        }
    )
    yield TaggerResult(layer, parts == PROBLEMATIC, explain, evidence, parts=parts, tagging=tagging)


def _words(corpus: IndexedCorpus, models: Models, layer: str) -> tuple[Column, Words]:
    """The layer with the tags that only users' inputs have, and what the lexicon learns from."""
    listed = corpus.once(outside.dictionary).reindex(columns=["word", layer]).dropna()
    listed = listed[listed[layer] != ""].drop_duplicates()
    annotated, spelling = corpus.column(layer).used(), corpus.spelling
    labels = {*annotated.labels, *listed[layer]}.union(*corpus.once(outside.votes)[layer].values())
    tags = annotated.coded_as(Column.of(list(labels - {None})).as_in_training(models, "tagset"))
    has_letters = corpus.form.test(lambda form: any(map(str.isalpha, form)))
    kind = combined_hash(corpus.form.test(str.istitle), has_letters)
    return tags, Words(
        tags=tags.codes,
        folds=corpus.folds(layer),
        spellings=[combined_hash(corpus.form.keys, spelling.lower.keys), spelling.lower.keys],
        endings=[
            *(combined_hash(kind, spelling.suffixes[n]) for n in (4, 3, 2, 1)),
            spelling.shape,
        ],
        dictionary=(listed["word"].to_numpy(int), tags.codes_of(listed[layer].to_numpy())),
    )


def _text_hashes(corpus: IndexedCorpus) -> Ints:
    """Made anew for each layer: shared through `once`, they would stay in memory to the end."""
    features = [*spelling_features(corpus), *window_features(corpus)]
    return side_by_side(
        [hash_column(keys, salt, corpus.size) for salt, keys in enumerate(features)]
    )


def _lexicon_features(entries: Entries) -> PairFeatures:
    """How likely a tag is for the form, in steps, and whether the form is known."""
    steps = np.minimum(-_STEPS_PER_NAT * np.log(entries.probabilities), _MOST_STEPS).astype(
        np.uint16
    )
    known = entries.candidates.spread(entries.known.astype(np.uint16))
    return PairFeatures(["lexicon"], np.asarray(2 * steps + known)[:, None])


def _log_linear_features(corpus: IndexedCorpus, entries: Entries, tags: Column) -> Features:
    candidates, near = entries.candidates, corpus.order.near
    likely = tags.label_keys[candidates.options] * (entries.probabilities > _LIKELY)
    ambiguity_class = np.add.reduceat(likely, candidates.bounds[:-1])
    likeliest = tags.label_keys[candidates.options[candidates.best(entries.probabilities)]]
    yield Feature(option=np.ones(len(tags.labels), np.uint64), pair="lexicon")
    yield from text_features(corpus)
    yield ambiguity_class
    for keys in (ambiguity_class, likeliest):
        before, after = near(keys, -1), near(keys, 1)
        yield before
        yield after
        yield ambiguity_class, before
        yield ambiguity_class, after
    yield before, after
    yield before, near(likeliest, -2)
    yield after, near(likeliest, 2)


def _winner(ballots: Ints, support: Ints) -> Ints:
    """A tie goes to the later tagger: the user's own, or else the log-linear one."""
    return np.asarray(ballots[::-1][support[::-1].argmax(axis=0), np.arange(ballots.shape[1])])


def _tagging(votes: dict[str, Ints], tags: Ints, parts: Ints, judged: Mask) -> Tagging:
    right = {name: (vote == tags)[judged & (vote >= 0)] for name, vote in votes.items()}
    sizes = np.bincount(parts[judged], minlength=len(PARTS)).tolist()
    accuracy = {name: float(hits.mean()) for name, hits in right.items() if len(hits)}
    return Tagging(accuracy, dict(zip(PARTS, sizes, strict=True)))


def _explainer(
    corpus: IndexedCorpus,
    layer: str,
    tags: Column,
    uses: Counts,
    votes: dict[str, Ints],
    proposed: Ints,
) -> Explain:
    shorten = differences if layer == "feats" else list
    ballots = np.column_stack([tags.codes, proposed, *votes.values()])
    is_proposed = uses.values_at(uses.examples) == proposed[:, None]
    examples = np.where(is_proposed, uses.examples, -1).max(axis=1)

    @cache
    def describe(tag: int, other: int, *ballot: int) -> tuple[str, str, str]:
        voters: dict[int, list[str]] = {}
        for name, vote in zip(votes, ballot, strict=True):
            if vote >= 0:
                voters.setdefault(vote, []).append(name)
        value, *said = shorten(tags.labels[[tag, *voters]].tolist())
        listed = [f"{x} ({', '.join(by)})" for x, by in zip(said, voters.values(), strict=True)]
        annotated, alternative = shorten(tags.labels[[tag, other]].tolist())
        return value, " or ".join(listed), pattern_name(layer, annotated, alternative)

    def explain(word: int) -> Explanation:
        value, said, pattern = describe(*ballots[word].tolist())
        same = uses.same.item(word)
        seen = same + uses.others.item(word)
        usage = f" and in {same or 'none'} of its {seen} other uses"
        if seen < 2:
            usage = f" {'and' if same else 'but not'} in its one other use" * seen
        return Explanation(
            message=f"“{corpus.spelling.text[word]}” is {value} here{usage}; "
            f"the taggers say {said}",
            pattern=pattern,
            query=grew.word_request(layer, tags[word]),
            suggestion=tags.labels[proposed.item(word)],
            example=examples.item(word),
        )

    return explain

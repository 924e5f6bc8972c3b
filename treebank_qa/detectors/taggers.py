"""Tagger disagreement (Spoustová et al. 2008): three taggers against the annotation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from treebank_qa.features import outside
from treebank_qa.features.column import Column
from treebank_qa.features.feature_cases import differences
from treebank_qa.features.indexed_corpus import Study
from treebank_qa.features.tag_templates import Features, probe, spelling_features, window_features
from treebank_qa.finding.precedents import pattern_name
from treebank_qa.finding.result import Doubt, Explanation, Opinion, compact
from treebank_qa.finding.wording import spelled
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.models.context_counts import Counts
from treebank_qa.models.hmm import tag_with_hmm
from treebank_qa.models.lexicon import Lexicon, build_lexicon
from treebank_qa.models.log_linear import Feature, Problem, choose
from treebank_qa.models.perceptron import tag_with_perceptron
from treebank_qa.query import grew
from treebank_qa.scoring.analysis import PARTS, Tagging

TRIVIAL, EASY, PROBLEMATIC = range(3)


@dataclass(frozen=True, kw_only=True)
class TaggerDoubt(Doubt):
    parts: Ints
    tagging: Tagging


def disagreement(study: Study, layer: str) -> Iterator[Doubt]:
    study.require(layer)
    if not study.has["lemma"].any():
        study.require("form")
    own_votes = study.once(outside.votes)[layer]
    tags, listed = _with_outside_tags(study, layer)
    folds = study.folds_for(layer)
    kind = combined_hash(study.form.test(str.istitle), study.form.test(_has_letter))
    endings = [combined_hash(kind, study.suffixes[n]) for n in (4, 3, 2, 1)] + [study.shape]
    spellings = [combined_hash(study.form.keys, study.lower.keys), study.lower.keys]
    lexicon = build_lexicon(tags.codes, folds, spellings, endings, listed)
    candidates = lexicon.candidates

    problem = Problem(candidates, tags.codes, folds, True, _lexicon_links(lexicon), ("chance",))
    chances = choose(problem, _log_linear_features(study, lexicon, tags), epochs=2, rate=0.1)
    plain = [*spelling_features(study), *window_features(study)]
    keys = (feature for feature in plain if not isinstance(feature, Feature))
    votes = {
        "HMM": tag_with_hmm(lexicon, tags.codes, folds, study.bounds),
        "perceptron": tag_with_perceptron(
            candidates, lexicon.chances, tags.codes, folds, study.bounds, keys
        ),
        "log-linear": candidates.options[candidates.best(chances)],
    }
    for name, texts in own_votes.items():
        votes[name] = pd.Index(tags.labels).get_indexer(pd.Index(texts, dtype=object))
    ballots = np.stack(list(votes.values()))
    cast = ballots >= 0
    against = cast & (ballots != tags.codes)
    backing = np.stack([(ballots == ballot).sum(axis=0) for ballot in ballots]) * cast
    # A tie goes to the later tagger: the user's own, or else the log-linear one.
    majority, rival = (
        ballots[len(ballots) - 1 - support[::-1].argmax(axis=0), study.words]
        for support in (backing, backing * against)
    )
    parts = np.where(lexicon.known & (candidates.lengths == 1), TRIVIAL, EASY)
    parts[against.any(axis=0)] = PROBLEMATIC
    judged = study.has[layer] & study.present
    tagging = Tagging(
        {
            name: float((vote == tags.codes)[judged & (vote >= 0)].mean())
            for name, vote in {**votes, "vote": majority}.items()
            if (judged & (vote >= 0)).any()
        },
        dict(zip(PARTS, np.bincount(parts[judged], minlength=3).tolist(), strict=True)),
    )
    explain = partial(_explain, study, layer, tags, lexicon.uses, votes, rival)
    evidence = Opinion.of(candidates, chances, tags.codes).evidence("tagger") | compact(
        {
            "tagger.against": against.sum(axis=0) / cast.sum(axis=0),
            "tagger.united": (backing * against).max(axis=0) == cast.sum(axis=0),
            "tagger.candidates": np.log(candidates.lengths),
        }
    )
    if study.vectors is not None:
        encoded = probe(study, problem, study.words)
        evidence |= Opinion.of(candidates, encoded, tags.codes).evidence("tagger.encoder")
    yield TaggerDoubt(layer, parts == PROBLEMATIC, explain, evidence, parts=parts, tagging=tagging)


def _explain(
    study: Study,
    layer: str,
    tags: Column,
    uses: Counts,
    votes: dict[str, Ints],
    rival: Ints,
    words: Ints,
) -> Explanation:
    shorten = differences if layer == "feats" else list

    @cache
    def describe(tag: int, proposed: int, *ballot: int) -> tuple[str, str, str]:
        voters: dict[int, list[str]] = {}
        for name, vote in zip(votes, ballot, strict=True):
            if vote >= 0:
                voters.setdefault(vote, []).append(name)
        value, *said = shorten(tags.labels[[tag, *voters]].tolist())
        listed = [f"{x} ({', '.join(by)})" for x, by in zip(said, voters.values(), strict=True)]
        annotated, other = shorten(tags.labels[[tag, proposed]].tolist())
        return value, " or ".join(listed), pattern_name(layer, annotated, other)

    ballots = np.column_stack([codes[words] for codes in (tags.codes, rival, *votes.values())])
    messages, patterns = [], []
    for form, ballot, same, seen in zip(
        *(spelled(study, words), ballots.tolist(), uses.same[words].tolist()),
        (uses.same[words] + uses.others[words]).tolist(),
        strict=True,
    ):
        value, said, pattern = describe(*ballot)
        usage = f" and in {same or 'none'} of its {seen} other uses"
        if seen < 2:
            usage = f" {'and' if same else 'but not'} in its one other use" * seen
        messages.append(f"“{form}” is {value} here{usage}; the taggers say {said}")
        patterns.append(pattern)
    is_rival = tags.codes[uses.examples[words]] == rival[words, None]
    return Explanation(
        messages,
        patterns,
        [grew.word_request(layer, value) for value in tags[words]],
        tags.labels[rival[words]],
        np.where(is_rival, uses.examples[words], -1).max(axis=1),
    )


def _has_letter(form: str) -> bool:
    return any(map(str.isalpha, form))


def _with_outside_tags(study: Study, layer: str) -> tuple[Column, tuple[Ints, Ints]]:
    """The layer with the tags that only users' inputs have, and the dictionary's entries."""
    entries = study.once(outside.dictionary).reindex(columns=["word", layer]).dropna()
    entries = entries[entries[layer] != ""].drop_duplicates()
    column = study.column(layer)
    labels = {*column.labels, *entries[layer]}
    labels.update(*study.once(outside.votes)[layer].values())
    index = pd.Index(sorted(labels - {None}), dtype=object)
    tags = Column(index.get_indexer(pd.Index(column.labels))[column.codes], index.to_numpy())
    return tags, (entries["word"].to_numpy(int), index.get_indexer(pd.Index(entries[layer])))


def _lexicon_links(lexicon: Lexicon) -> Ints:
    steps = np.minimum(-1.5 * np.log(lexicon.chances), 12).astype(np.uint16)
    return np.asarray(2 * steps + lexicon.candidates.spread(lexicon.known.astype(np.uint16)))[
        :, None
    ]


def _log_linear_features(study: Study, lexicon: Lexicon, tags: Column) -> Features:
    candidates = lexicon.candidates
    likely = tags.label_keys[candidates.options] * (lexicon.chances > 0.1)
    ambiguity = np.add.reduceat(likely, candidates.bounds[:-1])
    likeliest = tags.label_keys[candidates.options[candidates.best(lexicon.chances)]]
    yield Feature(option=np.ones(len(tags.labels), np.uint64), link="chance")
    yield from spelling_features(study)
    yield from window_features(study)
    yield ambiguity
    for keys in (ambiguity, likeliest):
        before, after = study.near(keys, -1), study.near(keys, 1)
        yield from (
            before,
            after,
            combined_hash(ambiguity, before),
            combined_hash(ambiguity, after),
        )
    yield from (combined_hash(before, after), combined_hash(before, study.near(likeliest, -2)))
    yield combined_hash(after, study.near(likeliest, 2))

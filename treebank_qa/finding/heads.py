"""Messages about a word's head."""

from functools import lru_cache
from typing import Any

import numpy as np

from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import Explanation
from treebank_qa.finding.wording import NO_ALTERNATIVE, percent, times
from treebank_qa.hashing import Keys, Mask, combined_hash
from treebank_qa.models.evidence import Prediction
from treebank_qa.query import grew


def explain_head(corpus: IndexedCorpus, prediction: Prediction, word: int) -> Explanation:
    tree, text, training = corpus.tree, corpus.spelling.text, corpus.training
    head, other, deprel = (
        tree.governor.item(word),
        prediction.suggestion.item(word),
        corpus.deprel[word],
    )
    head_tag = corpus.upos[head] if head >= 0 else None
    here = f"{deprel} of “{text[head]}” ({tree.head[word]})" if head_tag else "the root"
    target, reason, example, uses = "nothing else", NO_ALTERNATIVE, -1, 0
    if other >= 0:
        target, there = _describe_move(corpus, word, other)
        ours, theirs = (
            prediction.probability.item(word),
            prediction.alternative_probability.item(word),
        )
        reason = f"the parser gives that {percent(ours)} and {there} {percent(theirs)}"
    if other not in (-1, word):
        example, uses = training.once(_Arcs).like(corpus, word, other)
    example_head = training.tree.governor.item(example) if example >= 0 else -1
    if uses:
        quote = training.spelling.quote(example, example_head)
        reason += f"; those two are joined {times(uses, 'time')}, as in “{quote}”"
    return Explanation(
        message=f"“{text[word]}” is {here} here; {reason}",
        pattern=f"HEAD of {deprel}: {head_tag or 'none'} → {target}",
        query=_request(deprel, head_tag),
        suggestion=tree.head_id(word, other),
        other=head,
        example=example,
        example_other=example_head,
    )


def _describe_move(corpus: IndexedCorpus, word: int, other: int) -> tuple[str, str]:
    """The new head, as a pattern and as a message name it."""
    if other == word:
        return "the root", "its being the root"
    named = f"“{corpus.spelling.text[other]}” ({corpus.order.position[other]})"
    if corpus.tree.dominates(word, other):
        return "a word below it", f"{named}, which now hangs below it,"
    nearer = abs(other - word) < abs(corpus.tree.governor.item(word) - word)
    return f"a {'nearer' if nearer else 'further'} {corpus.upos[other]}", named


@lru_cache(maxsize=4096)
def _request(deprel: str, head_tag: str | None) -> str:
    return grew.request(grew.node("H", upos=head_tag), grew.arc("H", deprel, "X"))


def _ends(corpus: IndexedCorpus) -> list[tuple[Keys, Keys]]:
    """Ways to describe a dependent and a head, the closest first."""
    tag, lemma = corpus.upos.keys, corpus.lemma_keys
    return [(lemma, lemma), (lemma, tag), (combined_hash(tag, corpus.marker), tag)]


class _Arcs:
    """The training arcs, sorted by each way to describe them."""

    def __init__(self, corpus: IndexedCorpus) -> None:
        tree, self._group = corpus.tree, corpus.sentences.folds.group
        words = np.flatnonzero(corpus.sentences.folds.training & tree.attached)
        self._sorted = []
        for dependent, head in corpus.once(_ends):
            keys = _arc_key(dependent[words], head[tree.governor[words]], tree.side[words] > 0)
            order = np.argsort(keys, kind="stable")
            self._sorted.append((keys[order], words[order].astype(np.int32)))

    def like(self, corpus: IndexedCorpus, word: int, head: int) -> tuple[int, int]:
        """An arc elsewhere like this one, or -1, and how many join the same two lemmas."""
        for number, (dependents, heads) in enumerate(corpus.once(_ends)):
            keys, words = self._sorted[number]
            pair = _arc_key(dependents.item(word), heads.item(head), head > word)
            wanted = np.uint64(pair % 2**64)
            start, end = int(keys.searchsorted(wanted)), int(keys.searchsorted(wanted, "right"))
            if end > start and self._group[words[end - 1]] != corpus.sentences.folds.group[word]:
                return words.item(end - 1), end - start if number == 0 else 0
        return -1, 0


def _arc_key(dependent: Any, head: Any, rightward: Mask | bool) -> Any:
    """Of arrays, or of single numbers."""
    return 3 * dependent + head + rightward

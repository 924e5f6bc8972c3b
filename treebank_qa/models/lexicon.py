"""Each word's candidate tags: those of its form elsewhere, or a guess from its ending."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treebank_qa.hashing import Floats, Ints, Keys, Mask
from treebank_qa.models.candidates import Candidates
from treebank_qa.models.context_counts import Counts, count
from treebank_qa.models.folds import Folds

MOST_CANDIDATES = 8
WELL_KNOWN = 4
"""A form with fewer uses than this probably has tags that it has not shown yet."""
RARE = 10
"""Unknown forms behave like those with at most this many uses."""
_FORM_DOUBT, _ENDING_DOUBT = 0.3, 4.0
_LEAST_GUESS = 0.004


@dataclass(frozen=True)
class Lexicon:
    candidates: Candidates
    chances: Floats
    """Of each candidate, given the form alone."""
    known: Mask
    """Per word: its form occurs in other sentences or in the dictionary."""
    uses: Counts


def build_lexicon(
    tags: Ints,
    folds: Folds,
    spellings: Sequence[Keys],
    endings: Sequence[Keys],
    dictionary: tuple[Ints, Ints],
) -> Lexicon:
    """`spellings` and `endings` run from specific to general. `dictionary` pairs words and tags."""
    size = len(tags)
    listed_words, listed_tags = dictionary
    entries = np.bincount(listed_words, minlength=size)
    parts = [(listed_words, listed_tags, 0.1 / entries[listed_words])]
    unspent = np.ones(size)

    def draw(counts: Counts, words: Ints, wanted: Mask, doubt: float) -> None:
        uses = np.column_stack([counts.same, counts.rivals])
        cases, places = np.nonzero((uses > 0) & wanted[:, None])
        examples = np.where(places == 0, cases, counts.examples[cases, places - 1])
        share = unspent[words] / (counts.same + counts.others + doubt)
        parts.append((words[cases], tags[words[examples]], uses[cases, places] * share[cases]))
        unspent[words] = share * doubt

    by_form = [count(keys, tags, folds, MOST_CANDIDATES) for keys in spellings]
    seen = [counts.same + counts.others for counts in by_form]
    for number, counts in enumerate(by_form):
        draw(counts, np.arange(size), (seen[0] < WELL_KNOWN) | (number == 0), _FORM_DOUBT)
    attested = sum(len(words) for words, _, _ in parts)
    rare = np.flatnonzero(seen[-1] <= RARE)
    guessed = ((seen[-1] < WELL_KNOWN) & (entries == 0))[rare]
    for keys in endings:
        counts = count(keys[rare], tags[rare], folds.of(rare), MOST_CANDIDATES)
        draw(counts, rare, guessed, _ENDING_DOUBT)
    known = (seen[-1] > 0) | (entries > 0)
    # When nothing is like a word, the commonest tag is its guess.
    unknown = np.flatnonzero(~known)
    commonest = np.bincount(tags[folds.teaches], minlength=1).argmax()
    parts.append((unknown, np.full(len(unknown), commonest), unspent[unknown] + 1e-9))

    words, options, weights = map(np.concatenate, zip(*parts, strict=True))
    keys, merged = np.unique((words.astype(np.int64) << 32) + options, return_inverse=True)
    chances = np.bincount(merged, weights).astype(float)
    candidates = Candidates.listed(keys >> 32, keys & 0xFFFFFFFF)
    ranks = candidates.ranks(chances)
    kept = (chances >= _LEAST_GUESS) | (ranks == 0)
    kept[merged[:attested]] = True
    kept &= ranks < candidates.spread(np.maximum(entries, MOST_CANDIDATES))
    return Lexicon(candidates.keep(kept), chances[kept], known, by_form[-1])

"""The values offered for a word: the present one, hidden among its likeliest alternatives."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.hashing import Ints, Keys, combined_hash, hash_texts

_WHOLE_TAGSET = 20
"""A tagset up to this size is offered in full."""
_OFFERED = 8
_OFFERED_LEMMAS = 4


def candidates(
    treebank: Treebank, layer: str, rows: Ints, suggested: Mapping[int, Sequence[str]]
) -> list[tuple[str, ...]]:
    """Sorted, and as many for a plain word as for a suspect, so that they give nothing away."""
    if layer == "head":
        lengths = treebank.sentences["length"].to_numpy()[treebank.numbers("sentence")[rows]]
        return [
            tuple(str(head) for head in range(length + 1) if head != word)
            for length, word in zip(lengths, treebank.numbers("id")[rows], strict=True)
        ]
    annotated = treebank.annotated(layer)
    tagset = sorted(treebank.words[layer][annotated].unique())
    if layer != "lemma" and len(tagset) <= _WHOLE_TAGSET:
        return [tuple(tagset)] * len(rows)
    cells = zip(rows.tolist(), treebank.texts(layer, rows), strict=True)
    offers = [dict.fromkeys([value, *suggested.get(row, ())]) for row, value in cells]
    if layer == "lemma":
        for offer, form in zip(offers, treebank.texts("form", rows), strict=True):
            offer.update(dict.fromkeys([form, form.lower()]))
    wanted = _OFFERED_LEMMAS if layer == "lemma" else _OFFERED
    for likeness in _likenesses(treebank, layer):
        alike = annotated & np.isin(likeness, likeness[rows])
        seen = pd.DataFrame({"key": likeness[alike], "value": treebank.words[layer][alike]})
        counts = seen.groupby(["key", "value"], observed=True).size()
        commonest: dict[int, list[str]] = {}
        for key, value in counts.sort_values(ascending=False, kind="stable").index:
            commonest.setdefault(key, []).append(value)
        for offer, key in zip(offers, likeness[rows].tolist(), strict=True):
            offer.update(dict.fromkeys(commonest[key][:wanted]))
    return [tuple(sorted(list(offer)[:wanted])) for offer in offers]


def _likenesses(treebank: Treebank, layer: str) -> Iterator[Keys]:
    """Keys that like words share, from the most alike to all words."""
    forms = [form.lower() for form in treebank.words["form"].cat.categories]

    def spelling(part: slice) -> Keys:
        return hash_texts(form[part] for form in forms)[treebank.numbers("form")]

    upos, whole = treebank.keys("upos"), spelling(slice(None))
    if layer == "deprel":
        heads = treebank.governors
        attachment = combined_hash(upos[heads], heads < 0, heads < np.arange(len(heads)))
        # A root's relation is offered to no other word, until there is nothing else to offer.
        yield from (
            combined_hash(whole, attachment),
            combined_hash(upos, attachment),
            combined_hash(upos, heads < 0),
        )
        yield combined_hash(heads < 0)
    elif layer == "lemma":
        yield from (whole, *(spelling(slice(letters)) for letters in (5, 3, 1)))
    else:
        yield from (whole, spelling(slice(-3, None)), spelling(slice(-1, None)))
    yield np.zeros(len(whole), np.uint64)

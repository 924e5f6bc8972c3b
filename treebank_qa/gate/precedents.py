"""How often the earlier treebank gave like words the old value, and how often the new one."""

from collections.abc import Callable
from functools import cached_property
from os.path import commonprefix

import numpy as np
import pandas as pd

from treebank_qa.corpus.feats import feature_values
from treebank_qa.corpus.layers import BLANK
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.comparison import Comparison
from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash, hash_texts

_PRIOR_WEIGHT = 2.0
"""A wider context counts as so many words of a narrower one."""

View = tuple[Keys, list[Keys]]
"""Each word's value, and its contexts from the widest to the narrowest."""


class Contexts:
    """The ways in which a guideline could say which words get which value."""

    def __init__(self, treebank: Treebank) -> None:
        self._treebank, self._keys = treebank, treebank.keys

    def views(self, column: str, feature: str) -> list[View]:
        """One goes by the word itself, and one by its place in the sentence."""
        form, upos, relation = self._form, self._keys("upos"), self._udeprel
        place = combined_hash(self._of_head(upos), self._side)
        if column == "head":
            value = combined_hash(place, self._distance)
            return [
                (value, [combined_hash(upos, relation), combined_hash(form, relation)]),
                (
                    combined_hash(self._of_head(relation), self._side),
                    [relation, combined_hash(relation, self._next)],
                ),
            ]
        value = self._feature(feature) if feature else self._keys(column)
        if column == "form":
            return [(value, [np.zeros_like(upos), self._keys("lemma")])]
        if column == "lemma":
            return [
                (value, [form, combined_hash(form, upos)]),
                (self._lemma_rule, [upos, combined_hash(upos, self._suffix)]),
            ]
        if column == "deprel":
            return [
                (value, [upos, combined_hash(form, upos), combined_hash(form, place)]),
                (
                    value,
                    [
                        combined_hash(upos, place),
                        combined_hash(upos, place, self._marker),
                        self._construction,
                    ],
                ),
            ]
        if column == "upos":
            return [
                (value, [self._suffix, form, combined_hash(form, relation)]),
                (
                    value,
                    [
                        relation,
                        combined_hash(relation, place),
                        combined_hash(relation, self._keys("xpos")),
                    ],
                ),
            ]
        alike = self._keys("feats") if column == "xpos" else self._of_head(value)
        return [
            (value, [upos, combined_hash(upos, self._suffix), combined_hash(upos, form)]),
            (value, [upos, combined_hash(upos, relation), combined_hash(upos, relation, alike)]),
        ]

    def _mapped(self, column: str, change: Callable[[str], str]) -> Keys:
        labels = self._treebank.words[column].cat.categories.tolist()
        return hash_texts(map(change, labels))[self._treebank.numbers(column)]

    def _feature(self, name: str) -> Keys:
        return self._mapped("feats", lambda feats: feature_values(feats).get(name, BLANK))

    def _of_head(self, keys: Keys) -> Keys:
        return keys[self._treebank.governors] * (self._treebank.governors >= 0)

    @cached_property
    def _form(self) -> Keys:
        return self._mapped("form", str.lower)

    @cached_property
    def _suffix(self) -> Keys:
        return self._mapped("form", lambda form: f"{form[:1].isupper()}{form[-3:].lower()}")

    @cached_property
    def _udeprel(self) -> Keys:
        return self._mapped("deprel", lambda deprel: deprel.partition(":")[0])

    @cached_property
    def _next(self) -> Keys:
        return np.roll(self._keys("upos"), -1)

    @cached_property
    def _offset(self) -> Ints:
        governors = self._treebank.governors
        return np.where(governors < 0, 0, governors - np.arange(len(governors)))

    @cached_property
    def _side(self) -> Ints:
        return np.sign(self._offset)

    @cached_property
    def _distance(self) -> Ints:
        return np.digitize(np.abs(self._offset), [2, 4])

    def _of_dependents(self, keys: Keys, *relations: str) -> Keys:
        governors = self._treebank.governors
        chosen = np.isin(self._udeprel, hash_texts(relations)) & (governors >= 0)
        total = np.zeros_like(keys)
        np.add.at(total, governors[chosen], keys[chosen])
        return total

    @cached_property
    def _marker(self) -> Keys:
        return self._of_dependents(self._form, "case", "mark")

    @cached_property
    def _construction(self) -> Keys:
        """A word's tag, side and marker, with its head's tag and auxiliaries."""
        upos, auxiliaries = (
            self._keys("upos"),
            self._of_dependents(self._keys("deprel"), "aux", "cop"),
        )
        return combined_hash(
            upos, self._side, self._marker, self._of_head(combined_hash(upos, auxiliaries))
        )

    @cached_property
    def _lemma_rule(self) -> Keys:
        treebank = self._treebank
        pairs, _ = pd.factorize(combined_hash(treebank.numbers("form"), treebank.numbers("lemma")))
        rows = np.unique(pairs, return_index=True)[1]
        return hash_texts(
            map(respelling, treebank.texts("form", rows), treebank.texts("lemma", rows))
        )[pairs]


def respelling(form: str, lemma: str) -> str:
    """What is cut from the end of one text and put there, to make another."""
    kept = len(commonprefix([form.lower(), lemma.lower()]))  # noqa: RUF071 - words, not paths
    return f"{form.lower()[kept:]}>{lemma.lower()[kept:]} {lemma[:1].isupper()}"


def with_precedents(comparison: Comparison, values: pd.DataFrame) -> pd.DataFrame:
    """The changed values with these shares of like words in the earlier treebank:

    - `old_share`, `new_share`: of all but the word itself, those with each value;
    - `old_in_rest`, `new_in_rest`: the same of the words that the change left alone;
    - `usual_in_rest`: what `old_in_rest` is for the words that keep the old value, and `kept`
      how many those are.
    """
    earlier, present = Contexts(comparison.earlier), Contexts(comparison.treebank)
    tables = []
    for (column, feature), changed in values.groupby(["column", "feature"]):
        then, now = (side.views(str(column), str(feature)) for side in (earlier, present))
        rows, former_rows = changed["row"].to_numpy(), changed["former_row"].to_numpy()
        annotated = comparison.earlier.annotated(str(column))
        rest = annotated.copy()
        rest[former_rows] = False
        shares = {
            "old_share": _shares(then, annotated, then, former_rows, former_rows),
            "new_share": _shares(then, annotated, now, rows, former_rows),
            "old_in_rest": _shares(then, rest, then, former_rows, former_rows),
            "new_in_rest": _shares(then, rest, now, rows, former_rows),
        }
        labels = then[0][0]
        keeping = np.flatnonzero(rest & pd.Index(labels).isin(labels[former_rows]))
        usual = pd.Series(_shares(then, rest, then, keeping, keeping)).groupby(labels[keeping])
        tables.append(
            changed.assign(
                **shares,
                usual_in_rest=usual.mean().reindex(labels[former_rows]).to_numpy(),
                kept=usual.size().reindex(labels[former_rows], fill_value=0).to_numpy(),
            )
        )
    return pd.concat(tables).sort_index()


def _shares(counted: list[View], mask: Mask, views: list[View], rows: Ints, own: Ints) -> Floats:
    """For these rows of `views`: the share of like words with their value, among those counted.

    `own` has each row's earlier row, which is never counted for it.
    """
    total = np.zeros(len(rows))
    for (counted_values, counted_contexts), (values, contexts) in zip(counted, views, strict=True):
        share = np.zeros(len(rows))
        for counted_context, context in zip(counted_contexts, contexts, strict=True):
            uses, wanted = (
                combined_hash(counted_context, counted_values),
                combined_hash(context[rows], values[rows]),
            )
            same = _counts(uses, mask, wanted, own)
            like = _counts(counted_context, mask, context[rows], own)
            share = (same + _PRIOR_WEIGHT * share) / (like + _PRIOR_WEIGHT)
        total += share
    return total / len(views)


def _counts(keys: Keys, mask: Mask, wanted: Keys, own: Ints) -> Ints:
    codes, distinct = pd.factorize(wanted)
    found = pd.Index(distinct).get_indexer(pd.Index(keys[mask]))
    counts = np.bincount(found[found >= 0], minlength=len(distinct))[codes]
    return np.asarray(counts - (mask[own] & (keys[own] == wanted)))

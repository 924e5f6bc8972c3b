"""The distinct analyses of forms: a case for each form, lemma, tag and features, in lower case."""

from operator import itemgetter

import numpy as np
import pandas as pd

from treebank_qa.features.column import Column
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.hashing import Floats, Ints, Keys, Mask, combined_hash
from treebank_qa.models.evidence import Evidence
from treebank_qa.models.folds import Folds
from treebank_qa.models.inflection import rule_between
from treebank_qa.models.key_index import total_by_key
from treebank_qa.models.store import Models


class Analyses:
    """A form's analyses are one group. New words come with the training analyses of their forms."""

    def __init__(
        self, corpus: IndexedCorpus, models: Models, tag: Keys, feats: Keys, xpos: Keys
    ) -> None:
        self._models = models
        form, lemma = corpus.spelling.lower, corpus.lemma.map(str.lower)
        keys, training = (
            combined_hash(form.keys, lemma.keys, tag, feats),
            corpus.folds("form", "lemma").training,
        )
        order = np.lexsort((~training, form.codes))
        words = order[~pd.Index(keys[order]).duplicated()]
        table = pd.DataFrame(
            {
                "key": keys[words],
                "form": pd.Series(form.texts(words), dtype=object),
                "lemma": pd.Series(lemma.texts(words), dtype=object),
                "group": form.keys[words],
                "tag": tag[words],
                "tags": combined_hash(tag, feats, xpos)[words],
                "upos": corpus.upos.codes[words],
                "shape": corpus.spelling.shape[words],
                "word": words,
                "uses": total_by_key(models, "uses", keys, training, keys[words]).astype(int),
            }
        )
        vectors = (
            np.zeros((len(words), 0), np.int8)
            if models.reading is None
            else models.reading.vectors[words]
        )
        known, known_vectors = models.remember("analyses", (table, vectors))
        if known is not table:
            same_forms = np.isin(known["group"].to_numpy(), form.keys)
            new = ~np.isin(keys[words], known["key"].to_numpy()[same_forms])
            table = pd.concat([known[same_forms], table[new]])
            vectors = np.concatenate([known_vectors[same_forms], vectors[new]])
        self.vectors, self.training_words = vectors, known["word"].to_numpy()
        self.of_word = pd.Index(table["key"]).get_indexer(pd.Index(keys))
        self.uses, self.upos = table["uses"].to_numpy(), table["upos"].to_numpy()
        self.folds = Folds(table["group"].to_numpy(), self.uses > 0)
        self.form, self.lemma = (
            Column.of(table["form"].to_numpy()),
            Column.of(table["lemma"].to_numpy()),
        )
        rules = Column.of(list(map(rule_between, self.form.texts(), self.lemma.texts())))
        self.rule = rules.as_in_training(models, "rules")
        self.inflected = self.form.keys != self.lemma.keys
        self.tag, self.tags, self.shape = (
            table[name].to_numpy() for name in ("tag", "tags", "shape")
        )
        self.ending = {n: endings(self.form, n).keys for n in (1, 2, 3, 4)}
        self.beginning = {n: self.form.map(itemgetter(slice(n))).keys for n in (2, 4)}

    def per_word(self, evidence: Evidence) -> Evidence:
        return {name: values[self.of_word] for name, values in evidence.items()}

    def having(self, name: str, keys: Keys, wanted: Keys, among: Mask | bool = True) -> Floats:
        """How many training analyses have each wanted key."""
        return total_by_key(self._models, name, keys, self.folds.training & among, wanted)

    def others_having(
        self, name: str, keys: Keys, wanted: Keys, cases: Ints | slice = slice(None)
    ) -> Floats:
        """The same, over the forms other than that of the case that wants it."""
        form = self.folds.group
        own = total_by_key(
            Models(),
            name,
            combined_hash(keys, form),
            self.folds.training,
            combined_hash(wanted, form[cases]),
        )
        return self.having(name, keys, wanted) - own


def endings(texts: Column, length: int) -> Column:
    return texts.map(itemgetter(slice(-length, None)))

"""The other arcs of a nucleus. Only minority arcs are findings, but the majority may be wrong."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.detectors.nuclei import KEY_COLUMNS
from treebank_qa.features.nuclei import arc_keys
from treebank_qa.hashing import Ints, combined_hash


def nucleus_numbers(treebank: Treebank) -> dict[str, Ints]:
    """By check: for each word a number shared by the arcs of one pair and context, or -1."""
    lemma = np.where(treebank.annotated("lemma"), treebank.keys("lemma"), treebank.keys("form"))
    rest = (lemma, treebank.keys("deprel"), treebank.governors, treebank.numbers("id") == 1)
    numbers = {}
    for key, columns in KEY_COLUMNS.items():
        arcs = arc_keys(combined_hash(*map(treebank.keys, columns)), *rest)
        own = numbers[f"nuclei-{key}"] = np.full(len(lemma), -1)
        own[arcs.rows] = pd.factorize(combined_hash(arcs.pair, arcs.context))[0]
    return numbers

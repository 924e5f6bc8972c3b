"""A word as the eight bytes that a baseline keeps of it. Baselines store them: never change them.

Its tags, relation and head can be read back. Of its form and lemma there are only marks, so a
baseline is no copy of the text.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterable

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.contents import contents
from treebank_qa.hashing import Ints, Keys, combined_hash, hash_texts
from treebank_qa.state.baseline import ANALYSIS_BITS, WordTags
from treebank_qa.state.keys import hashed

_BITS = {"form": 12, "lemma": 14, "analysis": ANALYSIS_BITS, "head": 14}
_TAGS = ("upos", "xpos", "feats", "deprel")


def marks(keys: Keys, column: str) -> Ints:
    return (keys >> np.uint64(64 - _BITS[column])).astype(np.int64)


def encode_words(treebank: Treebank, analyses: dict[int, WordTags]) -> list[str]:
    """Each sentence's words in Base64. The analyses that are new are added to `analyses`."""
    fields = {
        "form": marks(treebank.keys("form"), "form"),
        "lemma": marks(treebank.keys("lemma"), "lemma"),
        "analysis": _number_analyses(treebank, analyses),
        "head": treebank.numbers("head") + 1,
    }
    codes = np.zeros(len(treebank.words), np.uint64)
    for name, bits in _BITS.items():
        codes = codes << np.uint64(bits) | fields[name].astype(np.uint64)
    sentences = np.split(codes.astype(">u8"), treebank.starts[1:])
    return [b64encode(sentence.tobytes()).decode() for sentence in sentences]


def decode_words(sentences: Iterable[str]) -> pd.DataFrame:
    """Per word, its `sentence`'s number, its `form` and `lemma` marks, `analysis` and `head`."""
    data = [b64decode(words) for words in sentences]
    codes = np.frombuffer(b"".join(data), ">u8").astype(np.uint64)
    fields = {"sentence": np.repeat(np.arange(len(data)), [len(words) // 8 for words in data])}
    for name, bits in reversed(_BITS.items()):
        fields[name] = (codes & np.uint64((1 << bits) - 1)).astype(np.int64)
        codes >>= np.uint64(bits)
    return pd.DataFrame(fields).assign(head=fields["head"] - 1)


def _number_analyses(treebank: Treebank, analyses: dict[int, WordTags]) -> Ints:
    carried = contents(treebank)
    names = np.zeros(len(treebank.words), np.uint64)
    np.add.at(names, carried["row"].to_numpy(), hashed(carried["name"]))
    kinds, _ = pd.factorize(combined_hash(*map(treebank.numbers, _TAGS), names))
    examples = np.unique(kinds, return_index=True)[1]
    listed = carried[carried["row"].isin(examples)].groupby("row")["name"].agg(sorted).to_dict()
    tags = zip(*(treebank.texts(column, examples) for column in _TAGS), strict=True)
    used = [
        WordTags(upos, xpos, feats, deprel, tuple(listed.get(row, ())))
        for (upos, xpos, feats, deprel), row in zip(tags, examples.tolist(), strict=True)
    ]
    numbers = {analysis: number for number, analysis in analyses.items()}
    # Numbers come from the content, so that two branches give a new analysis the same one.
    for analysis in sorted(set(used).difference(numbers)):
        number = int(marks(hash_texts([repr(tuple(analysis))]), "analysis")[0])
        while number in analyses:
            number = (number + 1) % (1 << ANALYSIS_BITS)
        analyses[number], numbers[analysis] = analysis, number
    return np.array([numbers[analysis] for analysis in used])[kinds]

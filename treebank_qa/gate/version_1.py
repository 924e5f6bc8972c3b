"""The sentences that a baseline of version 1 recorded: digests and suspects, but no words."""

from base64 import b64encode

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import BLANK, STORED_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.word_codes import encode_words
from treebank_qa.hashing import Ints, Mask, combined_hash
from treebank_qa.state import keys
from treebank_qa.state.baseline import FINDING_OF_VERSION_1, WordTags

_NO_WORD = b64encode(bytes(8)).decode()


def stand_in_words(
    before: pd.DataFrame, treebank: Treebank, former: Ints, analyses: dict[int, WordTags]
) -> list[str]:
    """The recorded words of each sentence, or else those of its present version, or else one."""
    words = before["words"].tolist()
    if all(words):
        return list(words)
    analyses.setdefault(0, WordTags(BLANK, BLANK, BLANK, BLANK, ()))
    present = dict(zip(former.tolist(), encode_words(treebank, analyses), strict=True))
    return [own or present.get(number, _NO_WORD) for number, own in enumerate(words)]


def unknown_values(
    before: pd.DataFrame, now: pd.DataFrame, former: Ints, treebank: Treebank
) -> dict[str, Mask]:
    """By column, the words of the sentences in which it changed somewhere."""
    paired = (former >= 0) & (before["words"].to_numpy()[former] == "")
    changed = {"form": before["text"].to_numpy()[former] != now["text"].to_numpy()}
    for layer in STORED_LAYERS:
        changed[layer] = keys.layer_marks(before, layer)[former] != keys.layer_marks(now, layer)
    sentence = treebank.numbers("sentence")
    return {column: (paired & differs)[sentence] for column, differs in changed.items()}


def vouched_values(before: pd.DataFrame, former: Ints, treebank: Treebank) -> dict[str, Mask]:
    """By layer, the words that were suspects: by their number, or else by their neighbours."""
    notes = before.loc[before["words"] == "", "notes"]
    suspects = pd.DataFrame(
        [
            (sentence, int(word), letter, int(left, 16), int(right, 16))
            for sentence, text in notes.items()
            for word, letter, left, right in FINDING_OF_VERSION_1.findall(text)
        ],
        columns=["sentence", "word", "letter", "left", "right"],
    )
    if suspects.empty:
        return {}
    sentence, vouched = former[treebank.numbers("sentence")], {}
    for layer in STORED_LAYERS:
        own = suspects[suspects["letter"] == layer[0]]
        then = combined_hash(own["sentence"].to_numpy(), own["word"].to_numpy())
        vouched[layer] = pd.Index(combined_hash(sentence, treebank.numbers("id"))).isin(then)
        gone = own[~own["sentence"].isin(former)]
        for side, place in zip(("left", "right"), keys.places(treebank), strict=True):
            vouched[layer] |= (sentence < 0) & np.isin(keys.cell_keys(place, layer), gone[side])
    return vouched

"""How the gate judges edits in other languages and in small treebanks.

    python benchmarks/edits.py

Each treebank gets its later corrections, and then loses them again in a fifth of its sentences.
That change should be caught, and its reverse let through. Only sentences count in which the labels
judge every change of UPOS, HEAD and DEPREL; in the others a correction is known only in part.
"""

import tempfile
from pathlib import Path

import corrections
import numpy as np
import pandas as pd

import treebank_qa
from treebank_qa.corpus.changes import edited_sentences
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.features.inputs import Inputs
from treebank_qa.gate import thresholds
from treebank_qa.gate.edits import weighed
from treebank_qa.scoring.ranking import analyse

SMALL_SENTENCES = 300


def fully_judged(treebank: Treebank, folder: Path) -> set[str]:
    ignored = corrections.outcomes(treebank, folder) == corrections.IGNORED
    doubtful = (
        ignored["upos"] | ignored["deprel"] | ignored["head"] & (treebank.words["upos"] != "PUNCT")
    )
    return set(treebank.sentences["sent_id"].drop(treebank.words.loc[doubtful, "sentence"]))


def start_of(folder: Path) -> Treebank:
    sentences = min(folder.iterdir()).read_text(encoding="utf-8").split("\n\n")[:SMALL_SENTENCES]
    small = folder.with_suffix(".conllu")
    small.write_text("\n\n".join(sentences) + "\n\n", encoding="utf-8")
    return treebank_qa.read(small)


def measure(good: Treebank, broken: Treebank, judged: set[str]) -> dict[str, int]:
    edited = edited_sentences(good.digests, broken.digests) >= 0
    sent_ids = judged.intersection(broken.sentences["sent_id"][edited])
    counts = {"edits": len(sent_ids), "words": len(good.words)}
    for name, before, after in (("caught", good, broken), ("blocked", broken, good)):
        analysis = analyse(after, Inputs(), before)
        edits = weighed(
            analysis.edits.assign(part=after.numbers("sentence")[analysis.edits["row"]])
        )
        failing = after.sentences["sent_id"][
            edits["part"][edits["worsening"] >= thresholds.WORSENED]
        ]
        counts[name] = len(sent_ids.intersection(failing))
    return counts | {"confident": np.sum(analysis.probabilities.to_numpy() >= thresholds.ADDED)}


def main() -> None:
    rows = {}
    for folder in corrections.folders():
        old = treebank_qa.read(folder)
        judged = fully_judged(old, folder)
        with tempfile.TemporaryDirectory() as scratch:
            states = [
                corrections.write_corrected(old, folder, Path(scratch, name), left)
                for name, left in (("good", 0), ("broken", 5))
            ]
            rows["whole", folder.name] = measure(*map(treebank_qa.read, states), judged)
            rows["small", folder.name] = measure(*map(start_of, states), judged)
    table = pd.DataFrame(rows).T.sort_index()
    totals = table.groupby(level=0).sum()
    shares = totals[["caught", "blocked"]].div(totals["edits"], axis=0)
    shares["confident cells per 1,000 words"] = 1000 * totals["confident"] / totals["words"]
    print(table, totals, shares.round(3), sep="\n\n")


if __name__ == "__main__":
    main()

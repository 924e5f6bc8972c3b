"""Quality and speed of some encoders in the thorough mode, on three small treebanks.

    python benchmarks/encoders.py

All use the shipped weights, which were fitted on these treebanks with the default encoder.
"""

import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import corrections
import pandas as pd
from ranking import LEAST_CORRECTIONS, quality

import treebank_qa
from treebank_qa.features.inputs import DEFAULT_ENCODER, Inputs
from treebank_qa.scoring.ranking import analyse

TREEBANKS = ("German-GSD", "Indonesian-GSD", "Portuguese-Bosque")
ENCODERS = (
    None,
    DEFAULT_ENCODER,
    "google-bert/bert-base-multilingual-cased",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


def measure(encoder: str | None) -> dict[str, float]:
    precisions, words, seconds = [], 0, 0.0
    for name in TREEBANKS:
        folder = corrections.CORRECTIONS / name
        treebank, start = treebank_qa.read(folder), time.perf_counter()
        scores = analyse(treebank, Inputs(encoder=encoder)).probabilities
        words, seconds = words + len(scores), seconds + time.perf_counter() - start
        for layer, outcome in corrections.outcomes(treebank, folder).items():
            if (outcome == corrections.CORRECTED).sum() >= LEAST_CORRECTIONS:
                precisions.append(
                    quality(scores[layer].fillna(0).to_numpy(), outcome.to_numpy())["ap"]
                )
    return {
        "average precision": sum(precisions) / len(precisions),
        "words a second": words / seconds,
    }


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as empty,
        patch("platformdirs.user_cache_path", return_value=Path(empty)),
    ):
        print(pd.DataFrame({str(name): measure(name) for name in ENCODERS}).T.round(3).to_string())

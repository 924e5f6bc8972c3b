"""Refit the ranking, and judge it with each treebank left out of the fit.

    python benchmarks/ranking.py [--thorough] [--write] [--scores DIR]

It needs the extra `thorough`, for torch. `--write` replaces the weights that ship.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import corrections
import numpy as np
import pandas as pd
from fitting import Cells, fit

import treebank_qa
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.features.inputs import DEFAULT_ENCODER, Inputs
from treebank_qa.finding.tagging import PARTS
from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.evidence import expanded
from treebank_qa.scoring import ranker
from treebank_qa.scoring.detecting import Detectors
from treebank_qa.scoring.ranker_features import RankerFeatures

PART_SENTENCES = (2, 2, 2, 6, 6, 6, 20, 20, 60, 60, 200, 500)
"""Parts of each treebank, so that the calibration knows small treebanks too."""
PIECES, PIECE_WORDS = 5, 4000
"""Pieces of each treebank, to judge the ranking on small treebanks."""
LEAST_CORRECTIONS = 30
PROBABILITY_BINS = [0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1]


@dataclass
class Detected:
    name: str
    treebank: Treebank
    rows: Ints
    features: dict[str, RankerFeatures]
    outcomes: pd.DataFrame
    """In the order of `rows`."""
    taggers: dict[str, float]
    pieces: list["Detected"] = field(default_factory=list)


def detect(name: str, treebank: Treebank, outcomes: pd.DataFrame, inputs: Inputs) -> Detected:
    corpus = IndexedCorpus.of([treebank], inputs)
    [detection] = Detectors(worded=False).run([corpus])
    outcomes = outcomes.iloc[corpus.sentences.rows]
    taggers = {"informed": detection.informed}
    for result in detection.results.get("taggers-upos", []):
        wrong = outcomes["upos"].to_numpy() == corrections.CORRECTED
        for number, part in enumerate(PARTS):
            taggers[f"{part} words"] = (result.parts == number).mean()
            taggers[f"{part} errors"] = (result.parts == number)[wrong].sum() / max(wrong.sum(), 1)
    return Detected(name, treebank, corpus.sentences.rows, detection.features, outcomes, taggers)


def parts(treebank: Treebank, random: np.random.Generator) -> Iterator[Ints]:
    """The rows of runs of sentences, of many lengths."""
    for length in PART_SENTENCES:
        first = random.integers(max(len(treebank.sentences) - length, 1))
        yield np.flatnonzero(treebank.words["sentence"].between(first, first + length - 1))


def pieces(treebank: Treebank) -> Iterator[Ints]:
    """The rows of runs of sentences, of one size and evenly spread."""
    starts = treebank.sentences["start"].to_numpy()[treebank.words["sentence"]]
    for first in np.arange(PIECES) * len(starts) // PIECES:
        yield np.flatnonzero((first <= starts) & (starts < first + PIECE_WORDS))


def excerpt(treebank: Treebank, rows: Ints) -> Treebank:
    words = treebank.words.iloc[rows][list(treebank_qa.corpus.layers.COLUMNS)].astype(str)
    lines = [("\n" if cells[0] == "1" else "") + "\t".join(cells) for cells in words.to_numpy()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "part.conllu").write_text("\n".join(lines)[1:] + "\n\n", encoding="utf-8")
        return treebank_qa.read(folder)


def sample(
    detected: Detected, novelty: pd.DataFrame | None, random: np.random.Generator
) -> list[Cells]:
    """All corrections, and the other cells the likelier the more they are doubted."""
    samples = []
    for layer in sorted(detected.features.keys() & detected.outcomes):
        features, outcome = detected.features[layer], detected.outcomes[layer].to_numpy()
        corrected = outcome == corrections.CORRECTED
        losses = [expanded(v) for name, v in features.evidence.items() if name.endswith(".loss")]
        place = pd.Series(sum(losses, np.zeros(len(outcome)))).rank(ascending=False).to_numpy()
        kept = np.maximum(max(800, 2 * corrected.sum()) / place, 3000 / len(place)).clip(0, 1)
        kept[corrected] = 1
        rows = np.flatnonzero((random.random(len(kept)) < kept) & (outcome != corrections.IGNORED))
        if len(rows):
            evidence = {name: values[rows] for name, values in features.evidence.items()}
            fresh = (
                np.ones(len(kept)) if novelty is None else novelty[layer].to_numpy()[detected.rows]
            )
            about = detected.name, layer, features.words, features.difficulty, novelty is not None
            samples.append(
                Cells(*about, evidence, 1.0 * corrected[rows], 1 / kept[rows], fresh[rows])
            )
    return samples


def gather(inputs: Inputs) -> tuple[list[Detected], list[Cells]]:
    wholes, samples = [], []
    for folder in corrections.folders():
        random = np.random.default_rng(0)
        treebank = treebank_qa.read(folder)
        outcomes = corrections.outcomes(treebank, folder)
        wholes.append(detect(folder.name, treebank, outcomes, inputs))
        samples += sample(wholes[-1], corrections.novelty(treebank, folder), random)
        for rows in parts(treebank, random):
            detected = detect(folder.name, excerpt(treebank, rows), outcomes.iloc[rows], inputs)
            if detected.taggers["informed"] == bool(inputs.encoder):
                samples += sample(detected, None, random)
        wholes[-1].pieces = [
            detect(folder.name, excerpt(treebank, rows), outcomes.iloc[rows], inputs)
            for rows in pieces(treebank)
        ]
    return wholes, samples


def leave_out(wholes: list[Detected], samples: list[Cells]) -> Iterator[tuple[Detected, dict]]:
    """Treebanks of one language are left out together."""
    for language in dict.fromkeys(whole.name.partition("-")[0] for whole in wholes):
        weights = {"layers": fit([c for c in samples if not c.treebank.startswith(language)])}
        yield from ((whole, weights) for whole in wholes if whole.name.startswith(language))


def quality(scores: Floats, outcome: Ints) -> dict[str, float]:
    order = np.random.default_rng(0).permutation(np.flatnonzero(outcome != corrections.IGNORED))
    hit = outcome[order[np.argsort(-scores[order], kind="stable")]] == corrections.CORRECTED
    precision = hit.cumsum() / np.arange(1, len(hit) + 1)
    recall = hit[: len(hit) // 20].sum() / hit.sum()
    return {"ap": precision[hit].mean(), "p_at_100": precision[99], "recall_at_5pct": recall}


def judge_pieces(whole: Detected, weights: dict) -> dict[str, float]:
    """By layer, the average precision of all the pieces' cells in one list."""
    tables = []
    for piece in whole.pieces:
        for layer in sorted(piece.features.keys() & piece.outcomes):
            probability = ranker.error_probabilities(layer, piece.features[layer], weights).overall
            outcome = piece.outcomes[layer].to_numpy()
            tables.append(
                pd.DataFrame({"layer": layer, "probability": probability, "outcome": outcome})
            )
    return {
        str(layer): quality(cells["probability"].fillna(0).to_numpy(), cells["outcome"].to_numpy())[
            "ap"
        ]
        for layer, cells in pd.concat(tables).groupby("layer")
        if (cells["outcome"] == corrections.CORRECTED).sum() >= LEAST_CORRECTIONS
    }


def judge(wholes: list[Detected], samples: list[Cells], scores: Path | None) -> dict[str, list]:
    """Print the figures. Returns, by layer, the range of observed over predicted errors."""
    peer = pd.read_csv(corrections.CORRECTIONS / "peer.tsv", sep="\t", index_col=[0, 1])["ap"]
    cells, pairs, totals, small = [], [], [], {}
    for whole, weights in leave_out(wholes, samples):
        judged, tables = {}, []
        small[whole.name] = judge_pieces(whole, weights)
        for layer, features in whole.features.items():
            calibrated, probability = ranker.error_probabilities(layer, features, weights)
            places = whole.treebank.words[["file", "line"]].iloc[whole.rows]
            tables.append(places.assign(layer=layer, score=probability).dropna())
            if layer in whole.outcomes:
                outcome = whole.outcomes[layer].to_numpy()
                judged[layer] = np.where(outcome == corrections.IGNORED, np.nan, calibrated)
                pairs.append(pd.DataFrame({"predicted": judged[layer], "observed": outcome}))
                totals.append((whole.name, layer, np.nansum(judged[layer]), (outcome > 0).sum()))
            if (whole.name, layer) in peer:
                figures = quality(np.nan_to_num(probability), whole.outcomes[layer].to_numpy())
                about = {"treebank": whole.name, "layer": layer, "peer": peer[whole.name, layer]}
                cells.append(about | figures)
        predicted = (1 - (1 - pd.DataFrame(judged)).prod(axis=1)).sum()
        totals.append((whole.name, "any", predicted, (whole.outcomes > 0).any(axis=1).sum()))
        if scores:
            scores.mkdir(parents=True, exist_ok=True)
            pd.concat(tables).to_csv(scores / f"{whole.name}.tsv", sep="\t", index=False)
    table = pd.DataFrame(cells)
    means = table.groupby("layer").mean(numeric_only=True)
    means.loc["all"] = table.mean(numeric_only=True)
    by_piece = pd.DataFrame(small).T
    means["ap_small"] = pd.Series({**by_piece.mean(), "all": by_piece.stack().mean()})
    pooled = pd.concat(pairs).dropna()
    bins = pooled.groupby(pd.cut(pooled["predicted"], PROBABILITY_BINS), observed=True)
    errors = pd.DataFrame(totals, columns=["treebank", "layer", "predicted", "observed"])
    errors["ratio"] = (errors["observed"] + 0.5) / errors["predicted"]
    ranges = errors.groupby("layer")["ratio"].quantile(np.array([0.1, 0.9])).unstack().round(2)
    ranges.loc["xpos"] = ranges.loc["upos"]
    for shown in (
        table.pivot(index="treebank", columns="layer", values="ap"),
        means.assign(ratio=means["ap"] / means["peer"]),
        bins.mean().assign(cells=bins.size()),
        errors[errors["layer"] == "any"],
        ranges,
        pd.DataFrame([whole.taggers for whole in wholes]).mean(),
    ):
        print(shown.round(4).to_string(), end="\n\n")
    return {str(layer): row.tolist() for layer, row in ranges.iterrows()}


def write(weights: dict, thorough: bool) -> None:
    text = json.dumps(weights, indent=1)
    one_line_lists = re.sub(r"\[[^]]*]", lambda found: "".join(found[0].split()), text)
    name = "thorough.json" if thorough else "default.json"
    path = Path(ranker.__file__).with_name("weights") / name
    path.write_text(one_line_lists + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--thorough", action="store_true")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--scores", type=Path, help="a folder for the left-out scores")
    options = parser.parse_args()
    wholes, samples = gather(Inputs(encoder=DEFAULT_ENCODER if options.thorough else None))
    ranges = judge(wholes, samples, options.scores)
    if options.write:
        write({"ranges": ranges, "layers": fit(samples)}, options.thorough)


if __name__ == "__main__":
    main()

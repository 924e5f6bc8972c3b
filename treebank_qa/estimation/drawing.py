"""Draw a stratified random sample of one layer."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from treebank_qa.corpus.layers import TAG_LAYERS
from treebank_qa.corpus.treebank import Treebank
from treebank_qa.errors import InputError
from treebank_qa.estimation.candidates import candidates
from treebank_qa.estimation.design import plan_by_part, plan_by_score
from treebank_qa.hashing import Ints, combined_hash
from treebank_qa.scoring.analysis import Analysis
from treebank_qa.state.samples import Fingerprint, Question, Sample, Stratum, portable

SMALLEST_SAMPLE, LARGEST_SAMPLE = 3, 50_000


def check_request(treebank: Treebank, layer: str, size: int, seed: int, design: str) -> None:
    """Refuse before the models are trained."""
    if not SMALLEST_SAMPLE <= size <= LARGEST_SAMPLE:
        raise InputError(f"a sample has {SMALLEST_SAMPLE} to {LARGEST_SAMPLE:,} words, not {size}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, as {seed} is")
    if not treebank.annotated(layer).any():
        raise InputError(f"{treebank.name} has no {layer.upper()} to sample")
    if design == "paper" and layer not in TAG_LAYERS:
        raise InputError(f"the paper's design needs a taggers' layer: {', '.join(TAG_LAYERS)}")


def draw_sample(
    treebank: Treebank, analysis: Analysis, layer: str, size: int, seed: int, design: str = "score"
) -> Sample:
    """A size beyond the treebank's takes every word. `design` is `score` or `paper`."""
    check_request(treebank, layer, size, seed, design)
    if layer not in (analysis.parts if design == "paper" else analysis.probabilities):
        raise InputError(f"{treebank.name}: no model judges {layer.upper()}, so it has no strata")
    sentence = treebank.digests["annotation"].to_numpy()[treebank.numbers("sentence")]
    # Ordered by content, so that the order of files and sentences does not matter.
    population = np.lexsort((treebank.numbers("id"), sentence))
    population = population[treebank.annotated(layer)[population]]
    if design == "paper":
        plan = plan_by_part(analysis.parts[layer].to_numpy(object)[population], size)
    else:
        plan = plan_by_score(analysis.probabilities[layer].fillna(0).to_numpy()[population], size)
    state = fingerprint(treebank, layer)
    # An old seed must not bring back the very words that were corrected after the last sample.
    positions, memberships = plan.draw(np.random.default_rng([seed, int(state.layer, 16)]))
    rows = population[positions]
    return Sample(
        layer=layer,
        design=design,
        seed=seed,
        drawn=datetime.now(UTC).isoformat(),
        files=tuple(map(portable, treebank.source.files)),
        whole_folder=treebank.source.whole_folder,
        fingerprint=state,
        strata=tuple(map(Stratum, plan.names, map(len, plan.members))),
        questions=tuple(_questions(treebank, analysis, layer, rows)),
        values=tuple(treebank.texts(layer, rows)),
        memberships=tuple(memberships.tolist()),
    )


def fingerprint(treebank: Treebank, layer: str) -> Fingerprint:
    digests = treebank.digests
    on_layer = combined_hash(digests["text"].to_numpy(), digests[layer].to_numpy())
    return Fingerprint(f"{digests['annotation'].to_numpy().sum():016x}", f"{on_layer.sum():016x}")


def _questions(
    treebank: Treebank, analysis: Analysis, layer: str, rows: Ints
) -> Iterator[Question]:
    suggested: dict[int, list[str]] = {}
    for _, found in sorted(analysis.found.items()):
        found = found[(found["layer"] == layer) & found["row"].isin(rows)]
        for row, value in found[["row", "suggestion"]].dropna().itertuples(index=False):
            suggested.setdefault(row, []).append(value)
    lengths, files = (treebank.sentences[column].to_numpy() for column in ("length", "file"))

    def forms(sentence: int, file: str) -> tuple[str, ...]:
        if not 0 <= sentence < len(files) or files[sentence] != file:
            return ()
        return tuple(
            treebank.texts("form", treebank.starts[sentence] + np.arange(lengths[sentence]))
        )

    columns = ("sentence", "file", "line", "id", "head")
    places = zip(*(treebank.words[column].iloc[rows].tolist() for column in columns), strict=True)
    offers = candidates(treebank, layer, rows, suggested)
    for index, (sentence, file, line, word, head) in enumerate(places):
        yield Question(
            number=index + 1,
            layer=layer,
            file=portable(file),
            line=line,
            before=" ".join(forms(sentence - 1, file)),
            words=forms(sentence, file),
            word=word,
            governor=head if layer == "deprel" else None,
            after=" ".join(forms(sentence + 1, file)),
            candidates=offers[index],
        )

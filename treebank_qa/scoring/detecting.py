"""Run every detector, and gather what the ranker needs."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from treebank_qa.detectors.registry import DETECTORS
from treebank_qa.errors import NotApplicable
from treebank_qa.features.indexed_corpus import IndexedCorpus
from treebank_qa.finding.result import DetectorResult
from treebank_qa.memory import release_memory
from treebank_qa.models.store import EncoderReading, Models
from treebank_qa.progress import Progress, unwatched
from treebank_qa.scoring.ranker_features import RankerFeatures, peer_evidence, ranker_features
from treebank_qa.scoring.thorough import encoder_reading

_MOST_THREADS = 4
_Result = TypeVar("_Result")


def thread_count() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


@dataclass(frozen=True)
class Detection:
    """All that the detectors say of one corpus."""

    corpus: IndexedCorpus
    results: dict[str, list[DetectorResult]]
    """By check. Their evidence has gone into `features`."""
    skipped: dict[str, str]
    """The reason, for each check that does not apply."""
    features: dict[str, RankerFeatures]
    """By layer."""
    informed: bool
    """An encoder's vectors are part of the evidence."""

    @property
    def main(self) -> dict[str, DetectorResult]:
        """By layer, the result of its main detector."""
        every = chain.from_iterable(self.results.values())
        return {r.layer: r for r in every if r.probability is not None and r.layer in self.features}


class Detectors:
    """Their models are fitted on the first corpus that they are given, and predict the others.

    Without `keep`, a detector's models are freed as soon as it has run.
    """

    def __init__(self, keep: bool = False, worded: bool = True) -> None:
        self._keep, self._worded = keep, worded
        self._kept: dict[str, Models] = {}

    def run(
        self, corpora: Sequence[IndexedCorpus], progress: Progress = unwatched
    ) -> list[Detection]:
        readings: list[EncoderReading | None] = [None] * len(corpora)
        if corpora[0].inputs.encoder:
            readings = self._each(
                "encoder", partial(encoder_reading, progress=progress), corpora, readings
            )
        found, skipped = {}, {}
        threads = ThreadPoolExecutor(thread_count())
        try:
            running = {
                threads.submit(
                    self._each, check, partial(self._detect, check), corpora, readings
                ): check
                for check in DETECTORS
            }
            for done, future in enumerate(as_completed(running), 1):
                try:
                    found[running[future]] = future.result()
                except NotApplicable as reason:
                    skipped[running[future]] = str(reason)
                release_memory()
                progress("learning from the treebank", done, len(running) + 1)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        results = {
            corpus: {check: found[check][number] for check in DETECTORS if check in found}
            for number, corpus in enumerate(corpora)
        }

        def gather(corpus: IndexedCorpus, models: Models) -> Detection:
            features = ranker_features(
                corpus, models, chain.from_iterable(results[corpus].values())
            )
            bare = {
                check: [replace(result, evidence={}) for result in listed]
                for check, listed in results[corpus].items()
            }
            return Detection(corpus, bare, skipped, features, models.reading is not None)

        return self._each("surroundings", gather, corpora, readings)

    def _each(
        self,
        name: str,
        step: Callable[[IndexedCorpus, Models], _Result],
        corpora: Sequence[IndexedCorpus],
        readings: Sequence[EncoderReading | None],
    ) -> list[_Result]:
        models = self._kept.get(name) or Models(keep=self._keep or len(corpora) > 1)
        results = []
        for corpus, reading in zip(corpora, readings, strict=True):
            results.append(step(corpus, replace(models, reading=reading)))
            models = models.trained()
        if self._keep:
            self._kept[name] = models
        return results

    def _detect(self, check: str, corpus: IndexedCorpus, models: Models) -> list[DetectorResult]:
        wanted = corpus.sentences.reported if self._worded else np.zeros(corpus.size, bool)
        results = []
        for result in DETECTORS[check](corpus, models):
            layer, probability = result.layer, result.probability
            if probability is not None:
                peers = peer_evidence(corpus, models.within(layer), layer, probability)
                result = replace(result, evidence=result.evidence | peers)
            results.append(result.explained(wanted & corpus.has[layer]))
        return results

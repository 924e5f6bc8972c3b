"""Several models on one problem, each of which adds to the evidence."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from treebank_qa.hashing import Floats, Ints
from treebank_qa.models.evidence import Evidence, Prediction, geometric_mean
from treebank_qa.models.log_linear import Choices, Feature, Features, LogLinear, Problem, Vectors
from treebank_qa.models.store import Models


class Ensemble:
    def __init__(self, models: Models, problem: Problem) -> None:
        self.problem, self._models = problem, models
        self.evidence: Evidence = {}
        self.predictions: dict[str, Prediction] = {}

    def add(self, name: str, probabilities: Floats) -> Floats:
        """Records these probabilities of the candidates under a name."""
        prediction = self.predictions[name] = Prediction.of(self.problem, probabilities)
        self.evidence |= prediction.evidence(name)
        return probabilities

    def train(
        self,
        name: str,
        features: Features,
        model: LogLinear | None = None,
        prior: Floats | None = None,
        vectors: Vectors | None = None,
    ) -> Floats:
        """Adds a log-linear model. With a `prior`, it learns how to correct that."""
        choices = Choices(self.problem, features, prior, vectors)
        return self.add(name, self._models.predict(name, model or LogLinear(), choices))

    def stack(self, views: Mapping[str, Features], both: Features) -> Floats:
        """A model for each view, then one that corrects their mean by features of both."""
        apart = (self.train(name, features) for name, features in views.items())
        return self.train("all", both, prior=geometric_mean(self.problem.candidates, apart))

    def probe(self, name: str, words: Sequence[Ints], cues: Features = ()) -> Floats | None:
        """In the thorough mode, adds a model of the vectors of each case's `words`."""
        if (reading := self._models.reading) is None:
            return None
        vectors = Vectors(reading.vectors, np.column_stack(words))
        return self.train(name, chain([Feature()], cues), vectors=vectors)

    def inform(self, layer: str, probabilities: Floats, probed: Floats | None = None) -> Floats:
        """In the thorough mode, gives the encoder half the say with a probe, or else two thirds."""
        if (reading := self._models.reading) is None:
            return probabilities
        candidates, network = self.problem.candidates, self.add("network", reading.network[layer])
        views = [network] * 2 if probed is None else [geometric_mean(candidates, [probed, network])]
        return self.add("informed", geometric_mean(candidates, [probabilities, *views]))

    @property
    def latest(self) -> Prediction:
        return next(reversed(self.predictions.values()))

"""Models by name, so that a detector is written once for training and for new sentences."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, Self, TypeVar

from treebank_qa.hashing import Floats, Ints, Keys

Data = TypeVar("Data")
Result = TypeVar("Result")


class Model(ABC, Generic[Data, Result]):
    """It is fitted out of fold: what it predicts for a case never rests on the case's own group."""

    @abstractmethod
    def fit(self, data: Data) -> Self: ...

    @abstractmethod
    def predict(self, data: Data) -> Result:
        """The data may be what it was fitted on, or new."""

    def cross_val_predict(self, data: Data) -> Result:
        return self.fit(data).predict(data)


class _Memory(Model[Data, Data]):
    def fit(self, data: Data) -> Self:
        self._data = data
        return self

    def predict(self, data: Data) -> Data:
        return self._data


class EncoderReading(NamedTuple):
    """What the thorough mode's pretrained encoder makes of a corpus."""

    vectors: Ints
    """A row per word."""
    network: Mapping[str, Floats]
    """By layer, the network's probabilities of its problem's candidates."""
    tags: Keys
    """Each word's likeliest UPOS."""


@dataclass(frozen=True)
class Models:
    """Each model is fitted on the data that it is first asked about."""

    reading: EncoderReading | None = None
    keep: bool = False
    _fitted: dict[str, Model[Any, Any]] = field(default_factory=dict)
    _training: bool = True
    _prefix: str = ""

    def predict(self, name: str, model: Model[Data, Result], data: Data) -> Result:
        """After training, the fitted model of this name answers in the place of `model`."""
        name = self._prefix + name
        if not self._training:
            result: Result = self._fitted[name].predict(data)
            return result
        if name in self._fitted:
            raise ValueError(f"two models are called {name}")
        if self.keep:
            self._fitted[name] = model
        return model.cross_val_predict(data)

    def remember(self, name: str, value: Data) -> Data:
        """The value that was given under this name in training."""
        return self.predict(name, _Memory[Data](), value)

    def within(self, name: str) -> "Models":
        """The same models, with names of their own for one part of the work."""
        return replace(self, _prefix=f"{self._prefix}{name}/")

    def trained(self) -> "Models":
        """The kept models, for new sentences."""
        return replace(self, _training=False)

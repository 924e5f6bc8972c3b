"""What the taggers say of a layer as a whole."""

from dataclasses import dataclass

PARTS = ("trivial", "easy", "problematic")
TRIVIAL, EASY, PROBLEMATIC = range(len(PARTS))


@dataclass(frozen=True)
class Tagging:
    """How the taggers fared on one layer, out of fold."""

    accuracy: dict[str, float]
    """By tagger, and for their majority `vote`."""
    partition: dict[str, int]
    """The number of words in each of `PARTS`."""

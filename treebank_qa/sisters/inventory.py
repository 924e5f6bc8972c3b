"""Which tags two treebanks use, and how often.

A feature or a subtype that one of them never uses is one decision, not a thousand disagreements.
It is reported once, and the words are compared without it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from treebank_qa.corpus.feats import feature_values, features_of
from treebank_qa.corpus.layers import BLANK, TAGSET_LAYERS
from treebank_qa.corpus.treebank import Treebank

_CHANCE_ABSENCE = 5
"""A tag that should have occurred this often in the other treebank is not absent by chance."""
_SHARED_TAGSET = 0.5


@dataclass(frozen=True)
class Distance:
    """Between two distributions of tags."""

    topic: str
    share: float
    """Total variation: the share of tags that would have to change to make them equal."""
    widest: tuple[tuple[str, float, float], ...]
    """The tags that differ most, with their shares here and there."""


class Inventory:
    """Pairs hold this treebank's value and then the sister's."""

    def __init__(self, here: Treebank, there: Treebank) -> None:
        self._tags = {
            layer: (_counts(here, layer), _counts(there, layer)) for layer in TAGSET_LAYERS
        }
        self._features = (_features(here), _features(there))
        self._upos = self._tags["upos"]
        xpos = self._tags["xpos"]
        self.same_xpos = all(xpos) and _distance("xpos", *xpos).share < _SHARED_TAGSET
        self.subtyped_apart = {d.topic: d for d in self._subtypes() if d.share >= _SHARED_TAGSET}
        """The relations whose subtypes are used so differently that they cannot be compared."""
        ours, theirs = ({name for name, _ in counts} for counts in self._features)
        self.feature_names = ours & theirs
        self.shared_features: dict[str, list[str]] = {}
        """Each feature, with the parts of speech that have it in both treebanks."""
        for name, upos in sorted(self._features[0].keys() & self._features[1].keys()):
            self.shared_features.setdefault(name, []).append(upos)

    def _subtypes(self) -> Iterator[Distance]:
        sides: list[defaultdict[str, Counter[str]]] = [defaultdict(Counter), defaultdict(Counter)]
        for side, counts in zip(sides, self._tags["deprel"], strict=True):
            for deprel, count in counts.items():
                side[deprel.partition(":")[0]][deprel] = count
        for relation in sorted(sides[0].keys() & sides[1].keys()):
            if min(side[relation].total() for side in sides) >= _CHANCE_ABSENCE:
                yield _distance(relation, *(side[relation] for side in sides))

    def shared_relation(self, deprel: str) -> str:
        shared = all(deprel in counts for counts in self._tags["deprel"])
        relation = deprel.partition(":")[0]
        return deprel if shared and relation not in self.subtyped_apart else relation

    def distances(self) -> list[Distance]:
        """Relations are compared without their subtypes, and features value by value."""
        parts = {
            "upos": self._upos,
            "xpos": self._tags["xpos"] if self.same_xpos else (),
            "feats": [_spread(c, features_of) for c in self._tags["feats"]],
            "deprel": [
                _spread(c, lambda label: label.split(":")[:1]) for c in self._tags["deprel"]
            ],
        }
        return [
            _distance(layer.upper(), *pair) for layer, pair in parts.items() if pair and all(pair)
        ]

    def used_only(self, side: int) -> dict[str, int]:
        """The tags, relations and features that side 0 or 1 alone uses, the commonest first."""
        found: Counter[str] = Counter()
        for own, other in (self._upos[:: 1 - 2 * side], self._tags["deprel"][:: 1 - 2 * side]):
            scale = other.total() / max(own.total(), 1)
            found.update(
                {t: n for t, n in own.items() if t not in other and n * scale >= _CHANCE_ABSENCE}
            )
        for (name, upos), count in self._features[side].items():
            scale = self._upos[1 - side][upos] / max(self._upos[side][upos], 1)
            if (name, upos) not in self._features[1 - side] and count * scale >= _CHANCE_ABSENCE:
                found[f"{name} on {upos}"] = count
        return dict(sorted(found.items(), key=lambda item: (-item[1], item[0])))


def _counts(treebank: Treebank, layer: str) -> Counter[str]:
    counts = treebank.words[layer].value_counts()
    return Counter({str(tag): int(n) for tag, n in counts.items() if n and tag != BLANK})


def _features(treebank: Treebank) -> Counter[tuple[str, str]]:
    found: Counter[tuple[str, str]] = Counter()
    bundles = treebank.words.groupby(["feats", "upos"], observed=True).size().reset_index()
    for feats, upos, count in bundles.itertuples(index=False):
        found.update({(name, upos): count for name in feature_values(feats)})
    return found


def _spread(counts: Counter[str], parts: Callable[[str], list[str]]) -> Counter[str]:
    spread: Counter[str] = Counter()
    for tag, count in counts.items():
        spread.update(dict.fromkeys(parts(tag), count))
    return spread


def _distance(topic: str, here: Counter[str], there: Counter[str]) -> Distance:
    ours, theirs = here.total(), there.total()
    shares = [(tag, here[tag] / ours, there[tag] / theirs) for tag in sorted(here | there)]
    shares.sort(key=lambda tag: -abs(tag[1] - tag[2]))
    return Distance(topic, sum(abs(a - b) for _, a, b in shares) / 2, tuple(shares[:3]))

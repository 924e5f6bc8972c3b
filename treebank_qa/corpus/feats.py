"""The FEATS column, taken apart and put together."""

from collections.abc import Iterable, Mapping, Sequence

BLANK = "_"


def features_of(feats: str) -> list[str]:
    """Each `Name=Value`. MISC is written in the same way."""
    return [] if feats == BLANK else feats.split("|")


def feature_values(feats: str) -> dict[str, str]:
    """Each feature's value, by its name."""
    return dict(feature.partition("=")[::2] for feature in features_of(feats) if "=" in feature)


def feats_text(values: Mapping[str, str]) -> str:
    return joined(f"{name}={value}" for name, value in values.items())


def joined(features: Iterable[str]) -> str:
    """In UD's order."""
    return "|".join(sorted(features, key=lambda feature: feature.lower().partition("="))) or BLANK


def with_features(feats: str, changed: str) -> str:
    return feats_text(feature_values(feats) | feature_values(changed))


def differences(bundles: Sequence[str]) -> list[str]:
    """Each bundle less the features that all of them have."""
    features = [feature_values(bundle).items() for bundle in bundles]
    common = set.intersection(*map(set, features))
    own = [dict(set(bundle) - common) for bundle in features]
    lacking = "no " + ", ".join(sorted({name for bundle in own for name in bundle}))
    return [feats_text(bundle) if bundle else lacking for bundle in own]

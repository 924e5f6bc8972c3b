"""Requests for Grew, the search tool that maintainers use. Corpus text stays inside strings."""

import re
from collections.abc import Mapping
from functools import lru_cache

from treebank_qa.corpus.feats import feature_values

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_RELATION = re.compile(r"[a-z]+(:[a-z]+)*")


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def constraint(column: str, value: str) -> str:
    """A test inside a node's brackets. A form matches capitalised or not."""
    if column == "form":
        spellings = sorted({value, value.lower(), value.capitalize(), value.upper()})
        return "form=" + "|".join(map(string, spellings))
    if column != "feats":
        return f"{column}={string(value)}"
    named = ((_feature_name(name), value) for name, value in feature_values(value).items())
    return ", ".join(f"{name}={string(value)}" for name, value in named if name)


def _feature_name(name: str) -> str | None:
    layered = name.replace("[", "__").replace("]", "")
    return layered if _NAME.fullmatch(layered) else None


def node(name: str, **columns: str | None) -> str:
    return f"{name} {_tests(columns)}"


def either_node(name: str, *alternatives: Mapping[str, str]) -> str:
    return f"{name} {'|'.join(sorted(set(map(_tests, alternatives))))}"


def _tests(columns: Mapping[str, str | None]) -> str:
    tests = (constraint(column, value) for column, value in columns.items() if value is not None)
    return f"[{', '.join(filter(None, tests))}]"


def arc(head: str, relation: str, dependent: str) -> str:
    label = f"[{relation}]-" if _RELATION.fullmatch(relation) else ""
    return f"{head} -{label}> {dependent}"


def request(*clauses: str) -> str:
    return "pattern { " + "; ".join(clauses) + " }"


@lru_cache(maxsize=4096)
def word_request(layer: str, value: str, form: str | None = None) -> str:
    """Words with a value on a layer, and with a form if one is given."""
    if layer == "deprel":
        return request(node("X", form=form), arc("H", value, "X"))
    return request(node("X", form=form, **{layer: value}))


def disagreement_request(relation: str, feature: str) -> str:
    name = _feature_name(feature)
    return request(arc("H", relation, "X"), *([f"H.{name} <> X.{name}"] if name else []))

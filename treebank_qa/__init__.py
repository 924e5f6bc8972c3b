"""Find annotation errors in CoNLL-U treebanks."""

from importlib import import_module
from typing import TYPE_CHECKING

from treebank_qa.errors import InputError

if TYPE_CHECKING:
    from treebank_qa.api import check, findings, fit, read, score
    from treebank_qa.finding.table import Finding

__all__ = ["Finding", "InputError", "check", "findings", "fit", "read", "score"]


def __getattr__(name: str) -> object:
    # Every pytest run imports this package, so pandas waits until a name is asked for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "finding.table" if name == "Finding" else "api"
    return getattr(import_module(f"{__name__}.{home}"), name)

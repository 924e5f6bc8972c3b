"""What an excuse would have to cover for a run to pass."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.change import Change
from treebank_qa.gate.gate import NEW, excuse_keys
from treebank_qa.gate.mass_change import listing
from treebank_qa.hashing import Ints, hash_texts
from treebank_qa.state.keys import content_keys


@dataclass(frozen=True)
class Part:
    what: str
    keys: Ints


@dataclass(frozen=True)
class Pending:
    whole: Part | None = None
    """None if nothing is new."""
    masses: Mapping[str, Part] = field(default_factory=dict)
    """The mass changes that fail, by their names."""


def pending(treebank: Treebank, change: Change | None, findings: pd.DataFrame) -> Pending:
    new = findings[findings["status"] == NEW]
    if new.empty:
        return Pending()
    keys = excuse_keys(treebank, new)
    failing = [mass for mass in change.mass_changes if mass.fails] if change else []
    others = new[~new["content"].isin([mass.content for mass in failing])]
    sentences = others["sent_id"].dropna().unique()
    names = [mass.what for mass in failing]
    if len(others):
        where = listing(sentences) if len(sentences) else listing(others["file"].unique())
        names.append(f"findings in {where}")
    if change:
        keys = np.concatenate([keys, change.all_keys()])
        keys = keys[pd.isna(change.excused_keys.reasons(keys))]
    return Pending(Part("; ".join(names), keys), {m.name: Part(m.what, m.keys) for m in failing})


def lost_treebank(name: str) -> Part:
    return Part(f"the treebank {name} removed", content_keys(hash_texts([name])))

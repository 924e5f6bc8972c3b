"""Which of a check's findings it gave on the reference too."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.finding.table import sentences_of
from treebank_qa.gate.comparison import Comparison
from treebank_qa.hashing import Ints, Mask
from treebank_qa.state.keys import SENTENCE_BITS, content_keys, finding_keys, hashed


def named(treebank: Treebank, findings: pd.DataFrame) -> pd.DataFrame:
    """Each finding's `file`, its `key`, a second key `identity`, and its sentence's `text`."""
    key = finding_keys(treebank, findings)
    given = findings["identity"].notna().to_numpy()
    texts = treebank.digests["text"].to_numpy() >> np.uint64(64 - SENTENCE_BITS["text"])
    return pd.DataFrame(
        {
            "file": findings["file"].to_numpy(),
            "key": key,
            "identity": np.where(given, content_keys(hashed(findings["identity"])), key),
            "text": np.append(texts.astype(np.int64), 0)[sentences_of(treebank, findings)],
        }
    )


def match(
    comparison: Comparison, findings: pd.DataFrame, before: pd.DataFrame
) -> tuple[Mask, Mask]:
    """Which findings are among those `named` before, and which of those are gone."""
    if findings.empty or before.empty:
        return np.zeros(len(findings), bool), np.ones(len(before), bool)
    now = named(comparison.treebank, findings)
    # A finding is named by its word's neighbours, whose spelling may have been corrected.
    rows = findings["row"].to_numpy()
    moved = (rows >= 0) & comparison.aligned[rows] & findings["content"].isna().to_numpy()
    as_before = findings[moved].assign(row=comparison.former_row[rows[moved]], line=-1)
    now.loc[moved, "identity"] = finding_keys(comparison.earlier, as_before)
    # Of findings that look alike, those beyond the earlier number are new: the newest ones.
    novelty = np.append(comparison.edited_sentences + 2 * comparison.added_sentences, 3)
    now = now.iloc[np.argsort(novelty[sentences_of(comparison.treebank, findings)], kind="stable")]
    gone = before.reset_index(drop=True)
    gone = gone.iloc[np.argsort(~gone["text"].isin(now["text"]).to_numpy(), kind="stable")]
    for name in ("key", "identity"):
        now, gone = _unmatched(now, gone[name], name), _unmatched(gone, now[name], name)
    return ~np.isin(np.arange(len(findings)), now.index), np.isin(
        np.arange(len(before)), gone.index
    )


def recorded(treebank: Treebank, findings: pd.DataFrame, before: pd.DataFrame) -> Mask:
    """For a baseline that has findings but no sentences."""
    new = _unmatched(named(treebank, findings), before["key"], "key")
    return ~np.isin(np.arange(len(findings)), new.index)


def _unmatched(table: pd.DataFrame, others: "pd.Series[int]", name: str) -> pd.DataFrame:
    allowed = others.value_counts().reindex(table[name], fill_value=0).to_numpy()
    return table[table.groupby(name).cumcount().to_numpy() >= allowed]


def count_fixed(comparison: Comparison, gone: pd.DataFrame, new: Ints) -> int:
    """A finding is not fixed if it went with its sentence, or gave way to one in the `new` ones."""
    stays = comparison.before.loc[~comparison.removed_sentences, "text"]
    stays = stays.drop(comparison.former[new[new >= 0]], errors="ignore")
    # A finding outside the sound sentences was damage, which may have been deleted, not repaired.
    damage = int((gone["text"] == 0).sum())
    if len(comparison.reference.remnants):
        damage = min(damage, int(comparison.repaired_sentences.sum()))
    return int(gone["text"].isin(stays).sum()) + damage

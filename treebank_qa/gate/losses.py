"""Data that the reference had and that is gone; and text that arrived twice, or bare."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from treebank_qa.finding.table import Finding
from treebank_qa.gate import thresholds
from treebank_qa.gate.comparison import Comparison
from treebank_qa.gate.contents import MISC_PREFIX
from treebank_qa.gate.mass_change import (
    ERASED,
    MASS_CHANGES,
    Example,
    MassChange,
    example_at,
    listing,
)
from treebank_qa.gate.remnants import remnants, sentences_among
from treebank_qa.gate.validity import Validity
from treebank_qa.hashing import Ints, Mask
from treebank_qa.state import keys

Judge = Callable[[pd.DataFrame], Iterator[MassChange]]

_LONGEST_WITHOUT_FEATURES = 4  # "Yes , please !" may rightly lose its only feature.
_LONGEST_FORMULA = 3  # Words. "Thank you ." recurs by itself.
_COPIES_BY_CHANCE = 0.25
_NEARLY_ALL = 0.9
_LOST = "data is lost"


class Losses:
    """Each kind is a table of what is affected, with a `key` for each row, and a verdict on it.

    They are apart so that an excuse can take its rows out in between.
    """

    def __init__(self, comparison: Comparison, validity: Validity) -> None:
        self._comparison, self._validity = comparison, validity
        self._treebank, self._earlier = comparison.treebank, comparison.earlier
        self.erased = self._erased_columns()

    def kinds(self) -> list[tuple[pd.DataFrame, Judge]]:
        return [
            (self._removed_sentences(), self._judge_removed),
            (self._dropped_words(), self._judge_dropped),
            (self.erased, self._judge_erased),
            (self._lost_contents(), self._judge_contents),
            (self._copies(), self._judge_copies),
            (self._bare_sentences(), self._judge_bare),
        ]

    def _removed_sentences(self) -> pd.DataFrame:
        comparison, before = self._comparison, self._comparison.before
        # A copy may go, and a sentence that is only damaged is for `format` to report.
        gone = (
            comparison.removed_sentences & ~before["text"].isin(comparison.now["text"]).to_numpy()
        )
        if comparison.reference.is_baseline:
            gone[np.flatnonzero(gone)[: comparison.damaged_sentences]] = False
        else:
            gone &= ~sentences_among(self._earlier, remnants(self._treebank.damage))
        unreadable = [
            fault.file for fault in self._treebank.damage if fault.hides_words and not fault.lines
        ]
        gone &= ~before["file"].isin(unreadable).to_numpy()
        return _keyed(before.loc[gone, ["file", "text"]], "removed")

    def _judge_removed(self, lost: pd.DataFrame) -> Iterator[MassChange]:
        files = self._comparison.before["file"].value_counts()
        shares = (lost["file"].value_counts() / files).dropna()
        whole = sorted(set(shares.index[shares > 0.5]).difference(self._treebank.source.files))
        if not (
            len(lost) > thresholds.FEW_SENTENCES
            or whole
            or ((shares > 0.5).any() and len(lost) > 1)
        ):
            return
        what = f"{_sentences(len(lost))} removed from {listing(sorted(shares.index))}"
        why = f"{listing(whole)} {'is' if len(whole) == 1 else 'are'} gone" if whole else _LOST
        example = self._earlier_example(int(self._earlier.starts[lost.index[0]]))
        yield MassChange(ERASED, what, why, False, example, lost["key"].to_numpy())

    def _earlier_example(self, row: int) -> Example:
        """Its line is of the earlier file, and would point at another word today."""
        return replace(example_at(self._earlier, row), line=1)

    def _dropped_words(self) -> pd.DataFrame:
        """Sentences that are still there, with the `words` that they have fewer."""
        comparison = self._comparison
        paired = comparison.former >= 0
        stays = ~comparison.removed_sentences
        left = np.add.reduceat(comparison.present_row < 0, self._earlier.starts, dtype=int) * stays
        arrived = np.add.reduceat(~comparison.aligned, self._treebank.starts, dtype=int)
        left -= np.bincount(comparison.former[paired], arrived[paired], len(left)).astype(int)
        fewer = comparison.before[["text"]].assign(words=left)
        return _keyed(fewer[left > 0], "dropped")

    def _judge_dropped(self, fewer: pd.DataFrame) -> Iterator[MassChange]:
        if (words := int(fewer["words"].sum())) >= thresholds.MANY_WORDS:
            what = f"{words:,} words dropped or merged in {_sentences(len(fewer))}"
            yield self._in_sentences(
                ERASED, what, _LOST, fewer, self._successors(fewer.index.to_numpy())
            )

    def _erased_columns(self) -> pd.DataFrame:
        """The `sentence` and `column` of each layer that is now blank."""
        comparison, tables = self._comparison, []
        long = self._treebank.sentences["length"].to_numpy() > _LONGEST_WITHOUT_FEATURES
        for column in keys.ERASABLE:
            had = keys.is_filled(comparison.before, column)[comparison.former]
            lost = (comparison.former >= 0) & had & ~keys.is_filled(comparison.now, column)
            sentences = np.flatnonzero(lost & long if column == "feats" else lost)
            text = comparison.now["text"].to_numpy()[sentences]
            table = pd.DataFrame({"sentence": sentences, "column": column, "text": text})
            tables.append(_keyed(table, f"erased {column}"))
        return pd.concat(tables, ignore_index=True)

    def _judge_erased(self, erased: pd.DataFrame) -> Iterator[MassChange]:
        sentences = erased["sentence"].unique()
        if len(sentences) > thresholds.FEW_SENTENCES:
            columns = listing((column.upper() for column in erased["column"].unique()), 8)
            what = f"{columns} blanked in {_sentences(len(sentences))}"
            yield self._in_sentences(ERASED, what, _LOST, erased, sentences)

    def erased_findings(self, erased: pd.DataFrame) -> Iterator[Finding]:
        """For rows of `erased` that are too few to be a mass change."""
        treebank = self._treebank
        for sentence, column in erased[["sentence", "column"]].to_numpy():
            rows = np.flatnonzero((self._comparison.sentence == sentence) & treebank.blank(column))
            row = rows[self._comparison.changed(column)[rows].argmax()]
            place, name = example_at(treebank, row), column.upper()
            message = f"{name} is blank, but {self._comparison.name} has it for this sentence"
            yield Finding(place.file, place.line, message, column, pattern=f"{name} erased")

    def _lost_contents(self) -> pd.DataFrame:
        """The `name` of each thing that an earlier `sentence` had more of than it has now."""
        comparison = self._comparison
        then, now = comparison.reference.contents, comparison.contents
        then = then.assign(sentence=self._earlier.numbers("sentence")[then["row"]])
        changed = np.zeros(len(comparison.before), bool)
        touched = comparison.aligned & comparison.rewritten_sentences[comparison.sentence]
        changed[self._earlier.numbers("sentence")[comparison.former_row[touched]]] = True
        # A word that stays is counted in its earlier sentence, even if that was split or joined.
        rows = now["row"].to_numpy()
        own = self._earlier.numbers("sentence")[comparison.former_row[rows]]
        now = now.assign(
            sentence=np.where(
                comparison.aligned[rows], own, comparison.former[comparison.sentence[rows]]
            )
        )
        counts = [
            t[changed[t["sentence"]] & (t["sentence"] >= 0)].value_counts(["sentence", "name"])
            for t in (then, now)
        ]
        fewer = counts[0].sub(counts[1], fill_value=0).astype(int)
        lost = fewer[fewer > 0].rename("count").reset_index()
        text = comparison.before["text"].to_numpy()[lost["sentence"]]
        lost["key"] = keys.content_keys(text, keys.hashed(lost["name"]))
        # The comments of a sentence that was joined to another go with it, as DEPS takes its arcs.
        joined = ~np.isin(lost["sentence"], comparison.former[comparison.same("text")])
        no_deps = comparison.former[self.erased.loc[self.erased["column"] == "deps", "sentence"]]
        explained = (
            lost["name"].str.startswith("#")
            & joined
            & ~np.isin(lost["sentence"], self._sole_formers())
        )
        explained |= (lost["name"] == "enhanced relations") & lost["sentence"].isin(no_deps)
        return lost[~explained]

    def _sole_formers(self) -> Ints:
        """The earlier sentences that still begin a sentence."""
        first = self._comparison.former_row[self._treebank.starts]
        return np.asarray(self._earlier.numbers("sentence")[first[first >= 0]])

    def _judge_contents(self, lost: pd.DataFrame) -> Iterator[MassChange]:
        counts = lost.groupby("name")["count"].sum().sort_values(ascending=False, kind="stable")
        gone = ~counts.index.isin(self._comparison.contents["name"].unique())
        counts = counts[counts >= np.where(gone, thresholds.GONE_USES, thresholds.MANY_WORDS)]
        counts = counts[[not self._was_misspelt(str(name)) for name in counts.index]]
        if len(counts):
            lost = lost[lost["name"].isin(counts.index)]
            what = listing(f"{count:,} × {name}" for name, count in counts.items()) + " removed"
            yield self._in_sentences(
                ERASED, what, _LOST, lost, self._successors(lost["sentence"].to_numpy())
            )

    def _was_misspelt(self, name: str) -> bool:
        label = name.removeprefix(MISC_PREFIX)
        return label != name and any(self._validity.respellings("misc", label))

    def _copies(self) -> pd.DataFrame:
        """The added sentences whose words the treebank has in another one."""
        comparison = self._comparison
        now = comparison.now[["file", "text"]].assign(added=comparison.added_sentences)
        now = now.sort_values("added", kind="stable")
        now["nth"] = now.groupby("text").cumcount()
        long = self._treebank.sentences["length"] > _LONGEST_FORMULA
        added = now[now["added"] & long[now.index]]
        copied = added["nth"] > 0
        copies = added[
            copied & (copied.groupby(added["file"]).transform("mean") >= _COPIES_BY_CHANCE)
        ]
        return copies.assign(
            key=keys.content_keys(copies["text"].to_numpy(), copies["nth"].to_numpy())
        )

    def _judge_copies(self, copies: pd.DataFrame) -> Iterator[MassChange]:
        if len(copies) > min(thresholds.FEW_SENTENCES, len(self._comparison.before) / 2):
            what = f"{_sentences(len(copies))} added to {listing(sorted(set(copies['file'])))}"
            why = "the treebank has them already, so its text is doubled"
            yield self._in_sentences(MASS_CHANGES, what, why, copies, np.sort(copies.index))

    def _bare_sentences(self) -> pd.DataFrame:
        """The `sentence` and `column` of each usual layer that an added sentence lacks."""
        comparison = self._comparison
        added = comparison.added_sentences & ~comparison.copied_sentences
        columns = ("lemma", "upos", "xpos", "head", "deprel", "deps")
        lacks = {column: ~keys.is_filled(comparison.now, column) for column in columns}
        bare = np.logical_and.reduce(list(lacks.values()))
        tables = []
        for column in columns:
            share = keys.is_filled(comparison.before, column).mean()
            expected: Mask = (share >= _NEARLY_ALL) | bare & (share >= 0.5)
            sentences = np.flatnonzero(added & lacks[column] & expected)
            text = comparison.now["text"].to_numpy()[sentences]
            table = pd.DataFrame({"sentence": sentences, "column": column, "text": text})
            tables.append(_keyed(table, f"bare {column}"))
        return pd.concat(tables, ignore_index=True)

    def _judge_bare(self, bare: pd.DataFrame) -> Iterator[MassChange]:
        sentences = bare["sentence"].unique()
        columns = listing((column.upper() for column in bare["column"].unique()), 8)
        what = f"{_sentences(len(sentences))} added without {columns}"
        yield self._in_sentences(
            MASS_CHANGES, what, "the other sentences have that annotation", bare, sentences
        )

    def _successors(self, earlier_sentences: Ints) -> Ints:
        """The present sentences that hold words of these."""
        rows = self._comparison.present_row[
            np.isin(self._earlier.numbers("sentence"), earlier_sentences)
        ]
        return np.unique(self._comparison.sentence[rows[rows >= 0]])

    def _in_sentences(
        self, check: str, what: str, why: str, items: pd.DataFrame, sentences: Ints
    ) -> MassChange:
        example = example_at(self._treebank, int(self._treebank.starts[sentences.min()]))
        return MassChange(
            check, what, why, False, example, items["key"].to_numpy(), sentences=sentences
        )


def _keyed(sentences: pd.DataFrame, kind: str) -> pd.DataFrame:
    kinds = keys.hashed(np.full(len(sentences), kind))
    return sentences.assign(key=keys.content_keys(sentences["text"].to_numpy(), kinds))


def _sentences(count: int) -> str:
    return f"{count:,} sentence{'s' * (count != 1)}"

"""Recording the present state in the baseline."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from treebank_qa.corpus.treebank import Treebank
from treebank_qa.gate.remnants import remnants
from treebank_qa.gate.word_codes import encode_words
from treebank_qa.rules.validator import universal_violations
from treebank_qa.state import keys
from treebank_qa.state.baseline import (
    VERSION,
    Baseline,
    WordTags,
    baseline_file,
    baseline_lines,
    load_baseline,
    parse_baseline,
    within,
)
from treebank_qa.state.locking import editing
from treebank_qa.state.storage import write_text


def accept(treebank: Treebank, findings: Mapping[str, pd.DataFrame], with_sentences: bool) -> None:
    """Replace the findings of these checks in this treebank's files, and perhaps its sentences."""
    source, path = treebank.source, baseline_file(treebank.source)
    with editing(path.parent):
        old = load_baseline(source) or parse_baseline(path, f"version {VERSION}")
        replaced = within(source, old.findings) & old.findings["check"].isin(findings)
        tables = [table.assign(check=check) for check, table in findings.items() if len(table)]
        sentences, damaged, analyses = old.sentences, old.remnants, dict(old.analyses)
        if with_sentences:
            present = _sentences(treebank, analyses, old)
            sentences = pd.concat([sentences[~within(source, sentences)], present])
            lines = [
                pd.DataFrame({"file": fault.file, "key": remnants([fault])})
                for fault in treebank.damage
                if fault.lines
            ]
            damaged = pd.concat([damaged[~within(source, damaged)], *lines]).drop_duplicates()
        recorded = pd.concat([old.findings[~replaced], *tables])
        new = Baseline(sentences, analyses, recorded, damaged, old.checks.union(findings))
        write_text(path, "".join(f"{line}\n" for line in baseline_lines(new)))


def _sentences(treebank: Treebank, analyses: dict[int, WordTags], old: Baseline) -> pd.DataFrame:
    """A sentence that is written as before keeps its notes, and need not be validated again."""
    sentences = keys.sentence_keys(treebank)
    names = ["annotation", "written"]
    earlier = old.sentences[[*names, "notes"]].drop_duplicates(names)
    notes = sentences[names].merge(earlier, how="left")["notes"].tolist()
    found = universal_violations(treebank, np.flatnonzero(pd.isna(notes)))
    found = found.assign(word=np.where(found["row"] >= 0, treebank.numbers("id")[found["row"]], 0))
    notes = [text if isinstance(text, str) else "" for text in notes]
    for sentence, word, rule in sorted(set(found[["sentence", "word", "rule"]].itertuples(False))):
        notes[sentence] += f" {word}:{rule}"
    return sentences.assign(words=encode_words(treebank, analyses), notes=notes)

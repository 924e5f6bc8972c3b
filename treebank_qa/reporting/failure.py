"""What a failing check says: the places, and how to excuse them."""

import numpy as np
import pandas as pd

from treebank_qa.corpus.layers import FORMAT
from treebank_qa.engine.site import Site
from treebank_qa.finding.suspects import Suspect, gravest, listed
from treebank_qa.finding.table import RULE
from treebank_qa.gate.gate import NEW, never_accepted
from treebank_qa.gate.mass_change import ERASED, MASS_CHANGES
from treebank_qa.hashing import Ints
from treebank_qa.printing import command, counted
from treebank_qa.state.keys import FINDING_BITS, spelled

MOST_PLACES = 100


def failure_text(site: Site, findings: pd.DataFrame) -> str:
    new = gravest(findings, (NEW,))
    lines = [counted(len(new), "new finding"), *map(site.line, listed(findings, new[:MOST_PLACES]))]
    if len(new) > MOST_PLACES:
        lines.append(f"and {len(new) - MOST_PLACES:,} more in findings.jsonl")
    for what, line in excuse_commands(site, findings, new):
        lines += [f"To excuse {what}:", f"  {line}"]
    return "\n".join(lines)


def excuse_commands(site: Site, findings: pd.DataFrame, new: Ints) -> list[tuple[str, str]]:
    """For the first of the `new` findings: what can be excused, and the command that does it."""
    if not len(new) or never_accepted(findings)[new[0]]:
        return []
    # A mass change is excused by its values, so that the excuse covers no later one.
    mass = findings["check"].isin([MASS_CHANGES, ERASED]) & findings["content"].notna()
    if not len(new := new[~mass.to_numpy()[new]]):
        return []
    [first] = listed(findings, new[:1])
    check, pattern = f"--check={first['check']}", f"--pattern={first['pattern']}"
    at = f"--at={site.place(first)}"
    has_pattern = first["pattern"] not in (None, first["check"])
    if first["kind"] != RULE:
        on_word = listed(findings, np.flatnonzero(findings["row"].to_numpy() == first["row"]))
        layers = sorted({f["layer"] for f in on_word if f["status"] == NEW and f["kind"] != RULE})
        one = [at, *(f"--layer={layer}" for layer in layers)]
    elif _has_lasting_place(first):
        one = [at, check, *[pattern] * has_pattern]
    else:
        one = [check, f"--key={spelled(first['key'], FINDING_BITS)}"]
    choices = {"it" if len(new) == 1 else "the first": one}
    if has_pattern:
        choices["all of its kind"] = [check, pattern]
    lines = {
        what: command("treebank-qa", "excuse", site.treebank, *words, "--reason=it is right")
        for what, words in choices.items()
    }
    return [(what, line) for what, line in lines.items() if line]


def _has_lasting_place(finding: Suspect) -> bool:
    """Not so in a damaged sentence, nor on a word that only stands for many."""
    if finding["row"] >= 0:
        return finding["content"] is None
    return finding["check"] != FORMAT and finding["sent_id"] is not None

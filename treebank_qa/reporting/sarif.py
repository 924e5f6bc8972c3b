"""`findings.sarif`: the new and known suspects, for code scanning and editors."""

import json
import os
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from treebank_qa.engine.outcome import Outcome
from treebank_qa.engine.site import Site
from treebank_qa.finding.suspects import Suspect, gravest, listed
from treebank_qa.gate.gate import KNOWN, NEW
from treebank_qa.printing import plain, shortened

MOST_RESULTS = 5_000  # GitHub takes 25,000 and shows these.
MOST_RESULT_BYTES = 9_000_000  # It takes 10 MB.

_HELP = "Correct the annotation or, if it is right, run the excuse command that the run prints."

# In a message, square brackets make a link and braces a placeholder.
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif_report(outcome: Outcome, site: Site) -> str:
    suspects = gravest(outcome.findings, (NEW, KNOWN))
    shown = listed(outcome.findings, suspects[:MOST_RESULTS])
    results = _within_limits(_result(suspect, site) for suspect in shown)
    notices = [outcome.partial] if outcome.partial else []
    if left_out := len(suspects) - len(results):
        notices.append(f"{left_out:,} more suspects are in findings.jsonl.")
    rules = [_rule(check.name, shortened(check.doc or check.name)) for check in outcome.checks]
    invocation = {
        "executionSuccessful": all(check.state != "error" for check in outcome.checks),
        "toolExecutionNotifications": [{"message": {"text": notice}} for notice in notices],
    }
    return _document(rules, invocation, results)


def sarif_joined(files: Sequence[Path]) -> str:
    """The treebanks' results as one run, as code scanning wants it. New ones get the room first."""
    rules: dict[str, object] = {}
    results: list[dict[str, object]] = []
    successful, total = True, 0
    for file in files:
        if not file.exists():  # That treebank could not be checked.
            successful = False
            continue
        [run] = json.loads(file.read_bytes())["runs"]
        rules |= {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        successful &= run["invocations"][0]["executionSuccessful"]
        total += len(run["results"])
        results = _within_limits(sorted([*results, *run["results"]], key=_urgency))
    left_out = [{"message": {"text": "More suspects are in findings.jsonl."}}] * (
        total > len(results)
    )
    invocation = {"executionSuccessful": successful, "toolExecutionNotifications": left_out}
    return _document(list(rules.values()), invocation, results)


def _urgency(result: dict[str, Any]) -> tuple[bool, float]:
    return result["level"] != "error", -result["properties"]["probability"]


def _within_limits(results: Iterable[dict[str, object]]) -> list[dict[str, object]]:
    kept, size = [], 0
    for result in islice(results, MOST_RESULTS):
        if (size := size + len(json.dumps(result))) > MOST_RESULT_BYTES:
            break
        kept.append(result)
    return kept


def _rule(name: str, doc: str) -> dict[str, object]:
    return {
        "id": name,
        "shortDescription": {"text": doc},
        "fullDescription": {"text": f"The check {name} of treebank-qa expects this: {doc}"},
        "help": {"text": f"{doc} {_HELP}"},
    }


def _document(rules: Sequence[object], invocation: object, results: Sequence[object]) -> str:
    driver = {"name": "treebank-qa", "version": version("treebank-qa"), "rules": rules}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"


def _result(suspect: Suspect, site: Site) -> dict[str, object]:
    is_new = suspect["status"] == NEW
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(site.in_repository(suspect["file"])))},
        "region": {"startLine": max(suspect["line"], 1)},
    }
    text = plain(shortened(suspect["message"])).translate(_LITERAL)
    return {
        "ruleId": suspect["check"],
        "level": "error" if is_new else "note",
        "baselineState": "new" if is_new else "unchanged",
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "properties": {"probability": round(suspect["probability"], 4)},
    }

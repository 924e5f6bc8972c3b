"""`junit.xml`: a case per check, with the places in its text and the rates as properties."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, parse, tostring

import numpy as np
import pandas as pd

from treebank_qa.engine.outcome import CheckResult, CheckState, Outcome, Summary
from treebank_qa.engine.site import Site
from treebank_qa.finding.suspects import listed
from treebank_qa.gate.gate import KNOWN, MINOR, NEW
from treebank_qa.printing import plain, plain_lines, shortened
from treebank_qa.reporting.check_rates import Tally, check_rates
from treebank_qa.reporting.failure import failure_text
from treebank_qa.scoring.analysis import Rate

Property = tuple[str, object]

MOST_TEXT_BYTES = 20_000_000  # GitLab takes 30 MB.
_SUSPECTS_OF_A_CHECK = 10
_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def rate_properties(tally: Tally) -> list[Property]:
    estimate = _rate("model_estimate", tally.estimate) if tally.estimate else []
    return [("suspects", tally.suspects), *estimate]


def _rate(name: str, rate: Rate) -> list[Property]:
    figures = {name: rate.rate, f"{name}.low": rate.low, f"{name}.high": rate.high}
    rounded = [(key, f"{value:.6f}") for key, value in figures.items()]
    return [*rounded, (f"{name}.calibrated", str(rate.calibrated).lower())]


def junit_report(outcome: Outcome, site: Site, label: str) -> str:
    found, tallies = outcome.findings, check_rates(outcome)
    new = found[found["status"] == NEW]
    others = np.flatnonzero(found["status"].isin((KNOWN, MINOR)))
    nth = pd.Series(others).groupby(found["check"].to_numpy()[others]).cumcount().to_numpy()
    likeliest: dict[str, list[str]] = {}
    for suspect in listed(found, others[nth < _SUSPECTS_OF_A_CHECK]):
        likeliest.setdefault(suspect["check"], []).append(site.line(suspect))
    suite = _suite(label, outcome.checks)
    _add_properties(suite, _suite_properties(outcome))
    for check in outcome.checks:
        own = new[new["check"] == check.name]
        text = failure_text(site, own) if len(own) else check.reason
        case = _case(suite, check, text, rate_properties(tallies.get(check.name, Tally(0, None))))
        if check.name in likeliest:
            lines = ["The likeliest suspects that are not new:", *likeliest[check.name]]
            SubElement(case, "system-out").text = "\n".join(lines)
    return _document([suite])


def junit_unchecked(label: str, summary: Summary) -> str:
    state: CheckState = "error" if summary.state == "broken" else "skipped"
    check = CheckResult("treebank", "", state, summary.reason)
    suite = _suite(label, [check])
    _case(suite, check, check.reason, [])
    return _document([suite])


def junit_joined(files: Sequence[Path]) -> str:
    """The treebanks' suites in one file, their texts cut to an equal share if they must be."""
    suites = []
    for file in files:
        suite = parse(file).getroot()[0]
        texts = [element for element in suite.iter() if element.text and element.text.strip()]
        room = MOST_TEXT_BYTES // (len(files) * max(len(texts), 1))
        for element in texts:
            if len(data := (element.text or "").encode()) > room:
                kept = data[:room].decode(errors="ignore").rpartition("\n")[0]
                element.text = f"{kept}\nand more in {suite.get('name')}/{file.name}"
        suites.append(suite)
    return _document(suites)


def _suite_properties(outcome: Outcome) -> Iterator[Property]:
    yield from (("words", len(outcome.treebank.words)), *vars(outcome.counts).items())
    if outcome.partial:
        yield "partial", outcome.partial
    if analysis := outcome.analysis:
        for rate in (analysis.overall, *analysis.rates.values()):
            yield from _rate(f"model_estimate.{rate.layer}", rate)
    for layer, estimate in outcome.estimates.items():
        name, found = f"reviewed_estimate.{layer}", estimate.incorrect
        for suffix, value in (("", found.rate), (".low", found.low), (".high", found.high)):
            yield name + suffix, f"{value:.6f}"


def _suite(label: str, checks: Sequence[CheckResult]) -> Element:
    states = Counter(check.state for check in checks)
    return Element(
        "testsuite",
        name=label,
        tests=str(len(checks)),
        failures=str(states["failed"]),
        errors=str(states["error"]),
        skipped=str(states["skipped"]),
        time=f"{sum(check.seconds for check in checks):.3f}",
    )


def _case(suite: Element, check: CheckResult, text: str, properties: Sequence[Property]) -> Element:
    names = {"classname": suite.attrib["name"], "name": plain(check.name)}
    case = SubElement(suite, "testcase", names, time=f"{check.seconds:.3f}")
    _add_properties(case, properties)
    if tag := _TAGS.get(check.state):
        text = plain_lines(shortened(text, 100_000))
        SubElement(case, tag, message=shortened(text.partition("\n")[0])).text = text
    return case


def _add_properties(parent: Element, properties: Iterable[Property]) -> None:
    holder = SubElement(parent, "properties")
    for name, value in properties:
        SubElement(holder, "property", name=name, value=str(value))


def _document(suites: Sequence[Element]) -> str:
    root = Element("testsuites", name="treebank-qa")
    root.extend(suites)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'

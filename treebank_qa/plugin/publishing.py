"""The end of one treebank's run: its baseline and reports are written, and a brief is kept."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from treebank_qa.engine.outcome import CheckResult
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.run import Run
from treebank_qa.errors import InputError
from treebank_qa.plugin.collection import TreebankNode
from treebank_qa.reporting import folder
from treebank_qa.reporting.brief import Brief, brief_of, unchecked_brief
from treebank_qa.state.baseline import baseline_file


def publish(run: Run, results: Sequence[CheckResult], node: TreebankNode, stopped: bool) -> Brief:
    plan, target = run.plan, run.target
    order = {name: number for number, name in enumerate(node.checks)}
    results = sorted(results, key=lambda result: order[result.name])
    partial = None
    if len(results) < len(order):
        partial = f"This report is partial: {len(results)} of {len(order)} checks ran."
    if stopped:
        results.append(CheckResult("the rest", "", "error", "the run was stopped"))
    outcome = run.outcome(results, partial)
    brief = brief_of(run, outcome, node.existing, f"{quote(target.label)}/{folder.PAGE}")
    # The baseline is replaced last, so that a run which fails has accepted nothing.
    folder.write_reports(plan.folder_of(target), outcome, run.site, target.label)
    if plan.accept and outcome.passed:
        with_sentences = run.accept(outcome)
        brief = replace(
            brief, accepted=baseline_file(target.source), only_findings=not with_sentences
        )
    return brief


def publish_unchecked(plan: Plan, target: Target, reason: str, broken: bool = True) -> Brief:
    brief = unchecked_brief(plan, target, reason, broken)
    with suppress(InputError):  # The terminal still gives the first cause, and no report is left.
        folder.write_unchecked(plan.folder_of(target), brief)
    return brief

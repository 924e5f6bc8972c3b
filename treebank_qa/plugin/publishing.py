"""The end of one treebank's run: its baseline and reports are written, and a brief is kept."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from treebank_qa.engine.outcome import CheckResult, Summary
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.run import Run
from treebank_qa.errors import InputError
from treebank_qa.gate.pending import Pending, lost_treebank
from treebank_qa.plugin.collection import TreebankNode
from treebank_qa.reporting import folder
from treebank_qa.reporting.brief import Brief, brief_of
from treebank_qa.reporting.site import Site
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
    stale = run.stale_exceptions(outcome, node.existing)
    link = f"{quote(target.label)}/{folder.PAGE}"
    brief = brief_of(outcome, run.site, target.label, link, stale, run.pending(outcome))
    brief = replace(brief, existing=node.existing, unused_changes=run.unused_changes())
    # The baseline is replaced last, so that a run which fails has accepted nothing.
    folder.write_reports(plan.folder_of(target), outcome, run.site, target.label)
    if plan.accept and outcome.passed:
        skipped = [result.name for result in results if result.state == "skipped"]
        with_sentences = run.accept(partial is None, skipped)
        brief = replace(
            brief, accepted=baseline_file(target.source), only_findings=not with_sentences
        )
    return brief


def publish_unchecked(plan: Plan, target: Target, reason: str, broken: bool = True) -> Brief:
    summary = Summary(target.source.name, "broken" if broken else "unchecked", reason)
    brief = Brief(target.label, Site(target.source, plan.started_in), summary)
    if target.lost:
        brief = replace(brief, pending=Pending(lost_treebank(target.source.name)), acceptable=True)
    with suppress(InputError):  # The terminal still gives the first cause, and no report is left.
        folder.write_unchecked(plan.folder_of(target), brief)
    return brief

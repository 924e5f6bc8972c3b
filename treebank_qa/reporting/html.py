"""`index.html`: a treebank's report, or the overview of many. Each is one offline file."""

from collections.abc import Sequence

from treebank_qa.corpus.layers import LAYERS
from treebank_qa.engine.outcome import Outcome, Summary
from treebank_qa.reporting.check_rates import check_rates
from treebank_qa.reporting.html_page import axis_end, render_page
from treebank_qa.reporting.html_suspects import MOST_SUSPECTS, Suspects

MOST_BYTES = 5_000_000


def render_report(outcome: Outcome) -> str:
    suspects = Suspects(outcome.treebank, outcome.findings)
    rates = outcome.analysis.rates if outcome.analysis else {}
    reviewed = {layer: found.incorrect for layer, found in outcome.estimates.items()}
    context = {
        "outcome": outcome,
        "total": len(suspects),
        "layers": [layer for layer in LAYERS if layer in rates or layer in reviewed],
        "rates": rates,
        "axis": axis_end([*rates.values(), *reviewed.values()]),
        "by_check": check_rates(outcome),
    }
    room = MOST_SUSPECTS
    while True:
        data, left_out = suspects.page_data(room)
        page = render_page(
            "report.html",
            ("base.css", "evidence.css", "report.css"),
            ("dom.js", "tree.js", "evidence.js", "suspect.js", "report.js"),
            data=data | {"automatic": sorted(outcome.automatic)},
            left_out=left_out,
            **context,
        )
        size = len(page.encode(errors="backslashreplace"))
        if size <= MOST_BYTES or not room:
            return page
        room = int(min(room, len(suspects)) * 0.9 * MOST_BYTES / size)


def render_overview(summaries: Sequence[Summary]) -> str:
    overall = [summary.overall for summary in summaries if summary.overall]
    return render_page(
        "overview.html",
        ("base.css", "report.css"),
        ("dom.js", "overview.js"),
        summaries=summaries,
        layers=[layer for layer in LAYERS if any(layer in s.rates for s in summaries)],
        axis=axis_end(overall),
        data=None,
    )

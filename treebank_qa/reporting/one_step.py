"""The commands that excuse a whole change, or one mass change of it."""

from collections.abc import Sequence

from treebank_qa.printing import command, shortened
from treebank_qa.reporting.brief import Brief

_REASON = "--reason=a deliberate change"


def change_commands(
    briefs: Sequence[Brief], paths: Sequence[str], since: str | None, options: Sequence[str]
) -> list[tuple[str, str]]:
    """What each excuses, and the command. `options` are those that give the same checks."""
    failing = [brief for brief in briefs if brief.pending.whole]
    if not all(brief.acceptable for brief in failing):
        return []
    words = [option.replace("--treebank-since=", "--since=", 1) for option in options]
    choices = {}
    if len(briefs) == 1 and failing and (not since or briefs[0].summary.counts.new > 1):
        for name, mass in briefs[0].pending.masses.items():
            place = briefs[0].site.treebank
            choices[f"only {shortened(mass.what, 100)}"] = [place, *words, f"--change={name}"]
    if since and failing:
        places = [briefs[0].site.treebank] if len(briefs) == 1 else paths
        choices["all that is new"] = [*places, *words]
    lines = {
        what: command("treebank-qa", "excuse", *given, _REASON) for what, given in choices.items()
    }
    return [(what, line) for what, line in lines.items() if line]

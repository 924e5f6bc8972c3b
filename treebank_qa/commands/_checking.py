"""The checks' result, for a command that needs it and no reports."""

from collections.abc import Iterator
from pathlib import Path

from treebank_qa.engine.checking import checked
from treebank_qa.engine.options import Options
from treebank_qa.engine.plan import make_plan
from treebank_qa.errors import InputError
from treebank_qa.progress import progress_bar
from treebank_qa.reporting.brief import Brief, brief_of, unchecked_brief


def briefs_of(options: Options) -> Iterator[Brief]:
    plan = make_plan(options, Path.cwd())
    for target in plan.targets:
        try:
            with checked(plan, target, progress=progress_bar) as result:
                brief = brief_of(*result)
        except InputError as error:
            brief = unchecked_brief(plan, target, str(error))
        yield brief

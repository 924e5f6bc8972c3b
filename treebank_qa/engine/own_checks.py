"""A treebank's own checks, for the library and the commands.

They are pytest functions, which may have any fixtures. So pytest runs them, as a program of its
own, and hands over what they found.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from treebank_qa.engine.options import ISOLATED
from treebank_qa.engine.outcome import CheckResult
from treebank_qa.engine.plan import Plan, Target
from treebank_qa.engine.run import Handed
from treebank_qa.errors import InputError

ASKED = "TREEBANK_QA_OWN_CHECKS"
"""The file to answer in. It is named as the treebank is labelled."""
_NONE_COLLECTED = 5


class OwnResults(NamedTuple):
    results: Sequence[CheckResult]
    handed: Mapping[str, Handed]
    notes: Sequence[str]
    existing: Collection[str] | None


def run_own_checks(plan: Plan, target: Target) -> OwnResults:
    with TemporaryDirectory(prefix="treebank-qa-") as private:
        answer = Path(private, target.label)
        paths = [f"--treebank={path}" for path in plan.options.paths]
        options = [*paths, *plan.options.to_repeat(), f"--treebank-out={answer}-reports"]
        environment = os.environ | {
            ASKED: str(answer),
            "PYTEST_ADDOPTS": "",
            "GITHUB_STEP_SUMMARY": "",
        }
        # With -P, a pytest.py in the repository is not taken for pytest.
        program = [sys.executable, "-P", "-m", "pytest", *ISOLATED, *options]
        done = subprocess.run(program, cwd=plan.started_in, env=environment, capture_output=True)
        if answer.exists():
            found: OwnResults = pickle.loads(answer.read_bytes())
            return found
    if done.returncode == _NONE_COLLECTED:
        return OwnResults((), {}, (), None)
    cause = (done.stderr or done.stdout).decode(errors="replace").strip()
    raise InputError(f"the treebank's own checks did not run: {cause}")

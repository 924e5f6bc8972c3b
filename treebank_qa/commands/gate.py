"""Run pytest's checks apart from the repository's own pytest settings, as CI and hooks should."""

import argparse
import subprocess
import sys
from pathlib import Path

from treebank_qa.corpus.discovery import is_conllu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--staged] --treebank=PATH [options of pytest]"
    parser.add_argument(
        "--staged",
        action="store_true",
        help="for a hook: compare what git tracks with HEAD, if a CoNLL-U file is staged",
    )
    parser.set_defaults(passes_on=True)


def run(options: argparse.Namespace) -> int:
    from treebank_qa.engine.options import ISOLATED
    from treebank_qa.errors import InputError
    from treebank_qa.gate import git

    if not any(word.partition("=")[0] == "--treebank" for word in options.others):
        raise InputError("name the treebank: --treebank=PATH")
    hook = []
    if options.staged:
        if not any(is_conllu(Path(file).name) for file in git.staged(Path.cwd())):
            return 0
        hook = ["--treebank-since=HEAD", "--treebank-tracked"]
    # With -P, a pytest.py in the repository is not taken for pytest.
    program = [sys.executable, "-P", "-m", "pytest", *ISOLATED]
    return subprocess.run([*program, *hook, *options.others]).returncode

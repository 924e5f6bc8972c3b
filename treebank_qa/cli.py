"""The `treebank-qa` command: argument parsing and nothing else."""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from treebank_qa import commands
from treebank_qa.errors import InputError
from treebank_qa.printing import use_utf_8

WRONG_CALL = 4  # As pytest has it.
INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        self.exit(WRONG_CALL, f"{self.prog}: {message}\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="treebank-qa",
        description="Find annotation errors in CoNLL-U treebanks.",
        epilog="To run the checks and the gate: pytest --treebank PATH",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        if not found.name.startswith("_"):
            command = import_module(f"{commands.__name__}.{found.name}")
            summary = command.__doc__
            subparser = subparsers.add_parser(found.name, help=summary, description=summary)
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        use_utf_8(stream)
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    if others and not getattr(options, "passes_on", False):
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.others = others
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants; keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f"treebank-qa: {error}", file=sys.stderr)
        return WRONG_CALL
    except KeyboardInterrupt:
        return INTERRUPTED
    return status

"""Set up a treebank's state folder with settings and an example check, and print a CI recipe."""

import argparse
import json
import sys
from importlib.resources import files
from pathlib import Path

from treebank_qa.corpus.discovery import find_source
from treebank_qa.printing import plain
from treebank_qa.state.home import is_ud_release, repository_of, state_folder

_FILES = {"settings.toml": "settings.toml", "checks/house_rules.py": "house_rules.py.txt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, nargs="?", default=Path(), metavar="PATH", help="(default: this folder)"
    )
    parser.add_argument(
        "--ci",
        choices=("github", "github-beside", "gitlab"),
        help="which recipe to print (default: github-beside for a UD repository, else github)",
    )


def run(options: argparse.Namespace) -> None:
    from treebank_qa.state.locking import editing
    from treebank_qa.state.storage import write_text

    source = find_source(options.path)
    folder = state_folder(source)
    with editing(folder):
        for name, template in _FILES.items():
            is_new = not (folder / name).exists()
            if is_new:
                write_text(folder / name, _template(template))
            print(plain(f"{'Wrote' if is_new else 'Kept'} {folder / name}"), file=sys.stderr)
    recipe = options.ci or ("github-beside" if is_ud_release(source) else "github")
    here = source.folder.resolve()
    inside = here.relative_to(repository_of(here) or here)
    if not source.whole_folder:
        inside /= source.files[0]
    if recipe == "github-beside":
        inside = "treebank" / inside
    print("Commit that folder. To run the gate in CI:\n", file=sys.stderr)
    text = _template(f"{recipe}.yml")
    print(text.replace('"TREEBANK_PATH"', json.dumps(inside.as_posix())), end="")


def _template(name: str) -> str:
    return (files("treebank_qa.commands") / "templates" / name).read_text(encoding="utf-8")

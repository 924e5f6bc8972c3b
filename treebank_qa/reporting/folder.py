"""The folder of reports. It holds this run's, or none."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from treebank_qa.errors import InputError
from treebank_qa.state.locking import locked
from treebank_qa.state.storage import remove_drafts, replacing, write_text

if TYPE_CHECKING:
    from treebank_qa.engine.outcome import Outcome
    from treebank_qa.engine.site import Site
    from treebank_qa.reporting.brief import Brief

PAGE, JUNIT, FINDINGS, SARIF = REPORTS = (
    "index.html",
    "junit.xml",
    "findings.jsonl",
    "findings.sarif",
)
_OPENING_BYTES = 4096
_OURS = {
    PAGE: re.compile(" · treebank-qa</title>".encode()),
    # Pytest's own --junitxml may be sent to the same file.
    JUNIT: re.compile(rb'<testsuites name="treebank-qa"|name="test_format"'),
    FINDINGS: re.compile(rb'\A(\{"check":|\Z)'),
    SARIF: re.compile(rb'"driver": \{"name": "treebank-qa"'),
}


def prepare_folder(folder: Path, hide_from_git: bool) -> None:
    """Refuses, before any long work, a folder that cannot take the reports."""
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = f"the reports cannot be written ({error.strerror})"
        raise InputError(f"{folder}: {cause}; name another folder with --treebank-out") from error
    if is_new and hide_from_git:
        write_text(folder / ".gitignore", "*\n")
    with locked(folder):
        clear_reports(folder)


def clear_reports(folder: Path) -> None:
    """Refuses a folder in which a file of one of their names is somebody else's."""
    paths = [folder / name for name in REPORTS if os.path.lexists(folder / name)]
    foreign = []
    for path in paths:
        try:
            with path.open("rb") as stream:
                is_ours = _OURS[path.name].search(stream.read(_OPENING_BYTES))
            foreign += [] if is_ours else [path]
            if is_ours:
                path.unlink()
        except FileNotFoundError:  # Another run was quicker.
            continue
        except OSError as error:
            raise InputError(f"{path}: cannot be replaced: {error.strerror}") from error
    if foreign:
        cure = "move it, or name another folder with --treebank-out"
        raise InputError(
            f"{foreign[0]}: treebank-qa did not write this, and will not replace it; {cure}"
        )


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    """All the files come from one run, even if two end at once or the disk fills."""
    with locked(folder):
        try:
            clear_reports(folder)
            for name in REPORTS:
                remove_drafts(folder / name)
            yield
        except BaseException:
            with suppress(InputError):
                clear_reports(folder)
            raise


def write_reports(folder: Path, outcome: "Outcome", site: "Site", label: str) -> None:
    from treebank_qa.reporting import html, jsonl, junit, sarif

    with _writing(folder):
        with replacing(folder / FINDINGS) as stream:
            stream.writelines(jsonl.jsonl_chunks(outcome, label))
        write_text(folder / SARIF, sarif.sarif_report(outcome, site))
        write_text(folder / PAGE, html.render_report(outcome))
        write_text(folder / JUNIT, junit.junit_report(outcome, site, label))


def write_unchecked(folder: Path, brief: "Brief") -> None:
    from treebank_qa.reporting import html, junit

    with _writing(folder):
        write_text(folder / FINDINGS, "")
        write_text(folder / PAGE, html.render_overview([brief.summary]))
        write_text(folder / JUNIT, junit.junit_unchecked(brief.label, brief.summary))


def write_overview(folder: Path, briefs: Sequence["Brief"]) -> None:
    """From the reports that the treebanks have in their subfolders."""
    from treebank_qa.reporting import html, junit, sarif

    members = [folder / brief.label for brief in briefs]
    with _writing(folder):
        with replacing(folder / FINDINGS) as stream:
            for member in members:
                with (member / FINDINGS).open("rb") as part:
                    shutil.copyfileobj(part, stream)
        write_text(folder / PAGE, html.render_overview([brief.summary for brief in briefs]))
        write_text(folder / SARIF, sarif.sarif_joined([member / SARIF for member in members]))
        write_text(folder / JUNIT, junit.junit_joined([member / JUNIT for member in members]))

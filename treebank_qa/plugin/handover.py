"""Briefs on their way from xdist's workers to its controller."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from treebank_qa.reporting.brief import Brief

KEY = "treebank_qa_handover"
DIED = "the process that checked it died; does it have enough memory?"


@dataclass(frozen=True)
class Handover:
    """A private folder, so that a worker that dies takes no finished treebank with it."""

    folder: Path

    def claim(self, label: str) -> bool:
        """False if a worker had it before: xdist gives a dead worker's tests out again."""
        is_first = not (self.folder / label).exists()
        (self.folder / label).touch()
        return is_first

    def put(self, brief: Brief) -> None:
        (self.folder / brief.label).write_bytes(pickle.dumps(brief))

    def was_claimed(self, label: str) -> bool:
        return (self.folder / label).exists()

    def get(self, label: str) -> Brief | None:
        data = (self.folder / label).read_bytes() if self.was_claimed(label) else b""
        return pickle.loads(data) if data else None

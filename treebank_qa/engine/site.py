"""A treebank's paths as the person or service that reads a report needs them."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from treebank_qa.corpus.discovery import Source
from treebank_qa.finding.suspects import Suspect
from treebank_qa.printing import plain, shortened
from treebank_qa.state.home import repository_of


@dataclass(frozen=True)
class Site:
    source: Source
    started_in: Path

    def shown(self, path: Path) -> str:
        """From the folder where pytest was started, unless that is a long way round."""
        if not path.is_relative_to(self.started_in.parent):
            return str(path)
        relative = Path(os.path.relpath(path, self.started_in)).as_posix()
        return f"./{relative}" if relative.startswith(("-", "~")) else relative

    @property
    def treebank(self) -> str:
        """The PATH that names it in a command."""
        folder = self.source.folder
        return self.shown(folder if self.source.whole_folder else folder / self.source.files[0])

    def place(self, suspect: Suspect) -> str:
        return self.at(suspect["file"], suspect["line"])

    def at(self, file: str, line: int) -> str:
        """The file may be one that is gone."""
        return f"{self._files.get(file) or self.shown(self.source.folder / file)}:{line}"

    def line(self, suspect: Suspect) -> str:
        probability = suspect["probability"]
        sure = suspect["kind"] == "rule" and probability == 1
        about = suspect["check"] if sure else f"{suspect['check']}, {min(probability, 0.99):.0%}"
        return plain(f"{self.place(suspect)}: {shortened(suspect['message'])} [{about}]")

    def in_repository(self, file: str) -> str:
        """As code hosts name it."""
        return (self._from_root / file).as_posix()

    @cached_property
    def _files(self) -> dict[str, str]:
        return {file: self.shown(self.source.folder / file) for file in self.source.files}

    @cached_property
    def _from_root(self) -> Path:
        folder = self.source.folder.resolve()
        return folder.relative_to(repository_of(folder) or folder)

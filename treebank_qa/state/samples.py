"""A drawn sample, frozen with all that its annotation and its estimate need."""

import json
import unicodedata
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from treebank_qa.corpus.discovery import Source
from treebank_qa.errors import InputError
from treebank_qa.hashing import hash_texts
from treebank_qa.state.home import state_folder
from treebank_qa.state.storage import write_text
from treebank_qa.state.versioned import read_json

VERSION = 1
UNDECIDED = "#?"
"""The answer of an annotator who finds no one value right."""

_FILE = "sample.json"
_TASKS = {
    "upos": "Give the marked word's universal part of speech.",
    "xpos": "Give the marked word's language-specific tag.",
    "feats": "Give all the marked word's features, or _ for none.",
    "lemma": "Give the marked word's lemma.",
    "head": "Give the number of the marked word's head, or 0 if it is the root.",
    "deprel": "Give the marked word's relation to the head that is shown.",
}


@dataclass(frozen=True)
class Question:
    """All that an annotator may see. Nothing here tells the present value."""

    number: int
    layer: str
    file: str
    line: int
    before: str
    words: tuple[str, ...]
    word: int
    governor: int | None
    after: str
    candidates: tuple[str, ...]

    @property
    def form(self) -> str:
        return self.words[self.word - 1]

    def label(self, candidate: str) -> str:
        if self.layer != "head":
            return candidate
        return f"{candidate} {self.words[int(candidate) - 1] if int(candidate) else '(root)'}"


@dataclass(frozen=True)
class Stratum:
    name: str
    words: int


@dataclass(frozen=True)
class Fingerprint:
    """Of the whole annotation, and of the text with one layer."""

    treebank: str
    layer: str


@dataclass(frozen=True)
class Sample:
    layer: str
    design: str
    seed: int
    drawn: str
    files: tuple[str, ...]
    whole_folder: bool
    fingerprint: Fingerprint
    strata: tuple[Stratum, ...]
    questions: tuple[Question, ...]
    values: tuple[str, ...]
    """Per question: what the treebank had."""
    memberships: tuple[int, ...]
    """Per question: its stratum's index."""

    @cached_property
    def name(self) -> str:
        """Made from the content, so that no sheet or answer can meet another draw."""
        content = json.dumps(asdict(self) | {"drawn": None}, sort_keys=True)
        return f"{self.layer}-{int(hash_texts([content])[0]) >> 40:06x}"

    @property
    def task(self) -> str:
        return _TASKS[self.layer]


def portable(file: str) -> str:
    """A file's name as other systems spell it too, whatever this one's locale."""
    return unicodedata.normalize(
        "NFC", file.encode(errors="surrogateescape").decode(errors="replace")
    )


def sample_folder(source: Source, name: str) -> Path:
    return state_folder(source) / "samples" / name


def save_sample(source: Source, sample: Sample) -> Path:
    """The same draw made again keeps its date and its answers."""
    path = sample_folder(source, sample.name) / _FILE
    if not path.exists():
        record = {"version": VERSION, **asdict(sample)}
        write_text(path, json.dumps(record, ensure_ascii=False) + "\n")
    return path


def list_samples(source: Source) -> list[Sample]:
    """Newest first. A sample of one file says nothing about its folder, nor the reverse."""
    samples = map(_read, state_folder(source).glob(f"samples/*/{_FILE}"))
    files = tuple(map(portable, source.files))
    own = [s for s in samples if s.files == files or (s.whole_folder and source.whole_folder)]
    return sorted(own, key=lambda sample: (sample.drawn, sample.name), reverse=True)


def load_sample(source: Source, name: str) -> Sample:
    samples = {sample.name: sample for sample in list_samples(source)}
    if name not in samples:
        known = f"it has {', '.join(samples)}" if samples else "draw one with `treebank-qa sample`"
        raise InputError(f"{source.name} has no sample {name!r}; {known}")
    return samples[name]


def _read(path: Path) -> Sample:
    record = read_json(path, VERSION)
    try:
        record = _frozen(record)
        record["fingerprint"] = Fingerprint(**record["fingerprint"])
        record["strata"] = tuple(Stratum(**stratum) for stratum in record["strata"])
        record["questions"] = tuple(Question(**_frozen(q)) for q in record["questions"])
        sample = Sample(**record)
        if sample.name == path.parent.name and isinstance(sample.drawn, str):
            return sample
    except (AttributeError, KeyError, TypeError):
        pass
    raise InputError(f"{path}: changed since it was drawn; restore it, or delete its folder")


def _frozen(record: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in record.items()}

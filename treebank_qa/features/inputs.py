"""What the detectors may be given besides the treebank."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Inputs:
    dictionary: Path | None = None
    """A morphological dictionary: a TSV with the header `form` and any of upos, xpos, feats."""
    votes: tuple[Path, ...] = ()
    """Other taggers' output for the same sentences: each a CoNLL-U file or a folder."""
    dependency_context: bool = False
    """Nuclei also need their heads to have one relation."""
    encoder: str | None = None
    """The thorough mode: a pretrained encoder, by its name on the model hub or its folder."""

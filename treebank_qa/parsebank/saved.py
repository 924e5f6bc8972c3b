"""A parsebank's counts in a file, so that later runs need not read the parsebank."""

import json
import zipfile
import zlib
from pathlib import Path, PurePath

import numpy as np

from treebank_qa.errors import InputError
from treebank_qa.hashing import Keys
from treebank_qa.parsebank.counts import TALLY, ParsebankCounts

VERSION = 1
SUFFIX = ".npz"


def is_saved(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def saved_arrays(counts: ParsebankCounts, groups: Keys) -> dict[str, np.ndarray]:
    """The file's content; `groups` are those that were looked for. The cores do not change it."""
    about = {
        "version": VERSION,
        "relations": sorted(counts.relations),
        "words": counts.words,
        "damaged": counts.damaged,
        "faults": {PurePath(file).name: cause for file, cause in sorted(counts.faults.items())},
    }
    order = np.lexsort([counts.rows[name] for name in ("head_left", "deprel", "above", "group")])
    return {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "groups": np.unique(groups),
        "rows": counts.rows[order],
    }


def load_counts(path: Path) -> tuple[ParsebankCounts, Keys]:
    """The counts, and the groups that were looked for."""
    cure = "save them again with `treebank-qa count`"
    try:
        with path.open("rb") as stream:
            stored = np.lib.npyio.NpzFile(stream)
            about = json.loads(stored["about"].tobytes())
            if (version := about["version"]) != VERSION:
                raise InputError(f"{path}: counts of format {version}, not {VERSION}; {cure}")
            counts = ParsebankCounts(
                stored["rows"].astype(TALLY, casting="equiv"),
                set(about["relations"]),
                int(about["words"]),
                int(about["damaged"]),
                dict(about["faults"]),
            )
            return counts, stored["groups"]
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: not saved counts, or damaged; {cure}") from error

"""Hashes of text and of columns. Baselines store them, so they must never change."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_texts(texts: Iterable[str]) -> Keys:
    digests = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return np.frombuffer(digests, "<u8").astype(np.uint64)


def combined_hash(*columns: Ints | Mask) -> Keys:
    """One key per row, equal where all the columns are."""
    key = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        np.add(key, column, out=key, dtype=np.uint64, casting="unsafe")
        key *= _ODD_MULTIPLIER
        key ^= key >> np.uint64(29)
    return key

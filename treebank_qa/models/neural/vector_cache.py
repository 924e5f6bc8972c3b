"""Words' vectors, kept by sentence text in the user's cache folder. Needs the extra `thorough`."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b

import diskcache
import numpy as np
import platformdirs

from treebank_qa.errors import InputError
from treebank_qa.hashing import Floats
from treebank_qa.models.neural.encoder import Encoder

CACHE_BYTES = 8 << 30
"""Room for 5 million words; the vectors that were stored longest ago make way."""
_BATCH_CHARACTERS = 6000

Sentence = Sequence[str]


def word_vectors(
    encoder: Encoder, sentences: Sequence[Sentence], progress: Callable[[int, int], None]
) -> Floats:
    """A row per word. Only the sentences that the cache lacks are encoded."""
    bounds = np.cumsum([0, *map(len, sentences)])
    vectors = np.empty((bounds[-1], encoder.width), np.float16)
    places: dict[bytes, list[int]] = {}
    for number, words in enumerate(sentences):
        key = blake2b("\t".join([encoder.identity, *words]).encode(), digest_size=16).digest()
        places.setdefault(key, []).append(number)

    def put(key: bytes, stored: bytes) -> None:
        rows = np.frombuffer(stored, np.float16).reshape(-1, encoder.width)
        for number in places[key]:
            vectors[bounds[number] : bounds[number + 1]] = rows

    folder = platformdirs.user_cache_path("treebank-qa") / "vectors"
    try:
        with diskcache.Cache(folder, size_limit=CACHE_BYTES) as cache:
            missing = {}
            for key, (number, *_) in places.items():
                stored = cache.get(key, b"")
                if len(stored) == vectors[bounds[number] : bounds[number + 1]].nbytes:
                    put(key, stored)
                else:
                    missing[key] = sentences[number]
            done, total = 0, sum(map(len, missing.values()))
            for batch in _batches(missing):
                progress(done, total)
                found = encoder.vectors([missing[key] for key in batch])
                for key, rows in zip(batch, found, strict=True):
                    cache[key] = rows.tobytes()
                    put(key, rows.tobytes())
                    done += len(rows)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"{folder}: {error}; this cache is safe to delete") from error
    return vectors


def _batches(sentences: dict[bytes, Sentence]) -> Iterator[list[bytes]]:
    """Sentences of about one length go together, so that little is padded."""
    batch: list[bytes] = []
    for length, key in sorted((len(" ".join(words)), key) for key, words in sentences.items()):
        if batch and (len(batch) + 1) * (length + 8) > _BATCH_CHARACTERS:
            yield batch
            batch = []
        batch.append(key)
    if batch:
        yield batch

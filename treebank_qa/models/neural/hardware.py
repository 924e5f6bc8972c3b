"""Where torch computes, and how precisely. Needs the extra `thorough`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import torch
from torch.nn import functional

_ROWS_STEP = 64


@cache
def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


@cache
def fastest_precision() -> torch.dtype:
    """Half precision is several times as fast on processors that have it, and slow on others."""
    halved = device() == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if halved else torch.float32


def padded(matrix: torch.Tensor) -> torch.Tensor:
    """With rows of zeros up to a round number, as torch compiles and keeps a kernel per shape."""
    return functional.pad(matrix, (0, 0, 0, -len(matrix) % _ROWS_STEP))


@contextmanager
def single_core_threads() -> Iterator[ThreadPoolExecutor]:
    """A thread per core: small products of matrices gain nothing from sharing out the cores."""
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(cores) as threads:
            yield threads
    finally:
        torch.set_num_threads(cores)

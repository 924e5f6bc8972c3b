"""How the inner loops are compiled."""

import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels get their memory from their callers. Without numba's own, they compile and run faster.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_IMPORT = re.compile(rb"^from (treebank_qa\.[\w.]+) import", re.MULTILINE)


def compiled(function: _Function) -> _Function:
    # numba's cache notices changes only in the function's own file, not in what it inlines.
    function.__qualname__ += f"_{_digest(function.__module__).hex()}"
    try:
        return cast(_Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # No folder for compiled code is writable.
        return cast(_Function, numba.njit(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """For a function that only kernels call. It needs no wrapper for Python, nor a cache."""
    return cast(
        _Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


@cache
def _digest(module: str) -> bytes:
    """Of a module's source, and of all that it imports from this package."""
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = [_digest(name.decode()) for name in _IMPORT.findall(source)]
    return blake2b(b"".join([source, *imported]), digest_size=4).digest()

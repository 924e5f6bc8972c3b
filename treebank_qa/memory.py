"""Giving freed memory back to the system."""

import ctypes
import sys


def release_memory() -> None:
    """glibc keeps what a thread frees for that thread alone, which adds a third to a run's peak."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""A crash in a line."""

import traceback
from pathlib import Path


def describe_crash(error: BaseException, check_file: Path | None = None) -> str:
    """The exception, and the line that raised it: in an own check's file, if it went through it."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [*frames, *(frame for frame in frames if Path(frame.filename) == check_file)][-1]
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError):  # It names its own place.
        return cause
    return f"{cause} ({Path(last.filename).name}, line {last.lineno})"

"""Corpus text made safe for a terminal, a CI log and XML, and figures as people write them."""

import io
import os
import re
import shlex
import subprocess

MOST_MESSAGE_CHARACTERS = 600

# Controls, line separators, marks that reverse the text after them, and what XML forbids.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    r"|(?<=##)\[|(?<=##vso)\[|(?<=##teamcity)\["
)
_BARE = re.compile(r"[A-Za-z0-9_./:+-]+")
_ACTIVE_IN_QUOTES = re.compile(r'["$`\\!]')
_COMMAND = re.compile(r"^(\s*):(?=:)")


def plain(text: str) -> str:
    """One line that no terminal or CI service obeys."""
    escaped = _UNSAFE.sub(lambda found: _escape(found[0]), text)
    return _COMMAND.sub(r"\1:\\", escaped)


def _escape(character: str) -> str:
    return "\\[" if character == "[" else character.encode("unicode_escape").decode()


def plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.split("\n")))


def shortened(text: str, most: int = MOST_MESSAGE_CHARACTERS) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def command(*words: str) -> str | None:
    """Ready to paste into a shell, or None if it cannot be shown as it must be typed."""
    line = " ".join(map(_quoted, words))
    return line if plain(line) == line and len(line) <= 2_000 else None


def _quoted(word: str) -> str:
    """In double quotation marks where every shell reads those alike, cmd.exe too."""
    option, sign, value = word.partition("=")
    if sign and word.startswith("--"):
        return f"{option}={_quoted(value)}"
    if _BARE.fullmatch(word):
        return word
    if not _ACTIVE_IN_QUOTES.search(word):
        return f'"{word}"'
    if os.name == "nt":
        # It quotes only a word with a space.
        return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)
    return shlex.quote(word)


def use_utf_8(stream: object) -> None:
    """A pipe on Windows has a code page, in which most scripts cannot be written."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    return "<0.01%" if 0 < share < 0.00005 else f"{share:.2%}"


def between(low: float, high: float) -> str:
    return f"{100 * low:.2f}–{high:.2%}"

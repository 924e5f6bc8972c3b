"""A file's text, within stated limits."""

import gzip
import io
import re
import unicodedata
import zlib
from pathlib import Path

from treebank_qa.errors import InputError

MOST_BYTES = 512 * 2**20
BYTE_ORDER_MARK = "\ufeff"
CONFLICT_MARKER = re.compile(r"^(<{7}|={7}|>{7}|\|{7})( |$)", re.MULTILINE)
_BYTES = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(0x80, 0xA0)}


class Unreadable(InputError):
    """A file that cannot be read at all."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"


def is_garbled(word: str) -> bool:
    """It is UTF-8 that was read in a Western code page and saved again, or that lost a letter."""
    if word.isascii():
        return False
    try:
        return "\N{REPLACEMENT CHARACTER}" in word or bool(
            word.translate(_BYTES).encode("latin-1").decode()
        )
    except UnicodeError:
        return False


def open_unpacked(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_text(path: Path) -> str:
    """UTF-8, plain or gzipped, with every line end as LF and accents composed."""
    try:
        with open_unpacked(path) as stream:
            # Seeking unpacks without keeping anything, so a huge archive costs no memory.
            stream.seek(MOST_BYTES)
            if stream.read(1):
                raise Unreadable(
                    str(path), 1, f"more than {MOST_BYTES >> 20} MiB of text; split the file"
                )
            stream.seek(0)
            with io.TextIOWrapper(stream, encoding="utf-8") as reader:
                text = reader.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"not UTF-8 (byte 0x{error.object[error.start]:02X}); save the file as UTF-8"
        raise Unreadable(str(path), line, cause) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(str(path), 1, f"damaged gzip archive: {error}") from error
    except OSError as error:
        raise Unreadable(str(path), 1, f"cannot be read: {error.strerror or error}") from error
    return tidy(text)


def tidy(text: str) -> str:
    # Files joined with `cat` carry a mark at the start of each part.
    text = text.removeprefix(BYTE_ORDER_MARK).replace("\n" + BYTE_ORDER_MARK, "\n")
    return unicodedata.normalize("NFC", text)

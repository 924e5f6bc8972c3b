"""`findings.jsonl`: every finding, the likeliest first."""

from collections.abc import Iterator

from treebank_qa.engine.outcome import Outcome

FIELDS = [
    "check",
    "kind",
    "status",
    "file",
    "line",
    "sent_id",
    "word",
    "form",
    "layer",
    "value",
    "suggestion",
    "former",
    "probability",
    "calibrated",
    "pattern",
    "message",
    "query",
    "reason",
]

_ROWS_AT_ONCE = 2_000
_LINE_BREAKS = "\x85\u2028\u2029"  # JSON allows them, but some readers split lines there.


def jsonl_chunks(outcome: Outcome, label: str) -> Iterator[bytes]:
    findings = outcome.findings[FIELDS].assign(treebank=label)
    if not all(file.isprintable() for file in outcome.treebank.source.files):
        for column in ("file", "message"):  # A file's name need not be UTF-8.
            findings[column] = [
                t.encode(errors="backslashreplace").decode() for t in findings[column]
            ]
    for start in range(0, len(findings), _ROWS_AT_ONCE):
        rows = findings.iloc[start : start + _ROWS_AT_ONCE]
        text = rows.to_json(orient="records", force_ascii=False, double_precision=6)
        for character in _LINE_BREAKS:
            if character in text:  # Searching is much quicker than replacing nothing.
                text = text.replace(character, f"\\u{ord(character):04x}")
        # Quicker than pandas' `lines`. Inside a text, the quotation marks would be escaped.
        yield from (text.encode()[1:-1].replace(b'},{"check":', b'}\n{"check":'), b"\n")

"""A sample as a sheet for one annotator, and the filled sheets' answers."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from treebank_qa.corpus.discovery import Source
from treebank_qa.corpus.text import read_text
from treebank_qa.errors import InputError
from treebank_qa.estimation.answers import Answers, value_of
from treebank_qa.state.samples import UNDECIDED, Question, Sample, load_sample, portable
from treebank_qa.state.storage import write_text

_HEADER = ("sample", "file", "line", "before", "sentence", "after", "word", "candidates", "answer")
_READ = ("sample", "file", "line", "answer")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_DELIMITERS = "\t,;"
_MOST_CELL_CHARACTERS = 30_000  # Excel holds 32,767.
_FORMULA = re.compile(r"""\s*[-=+@'"＝＋－＠]""")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A|Err:\d+")
_NUMBER = re.compile(r"[-+]?\d{1,30}([.,]\d+)?")


def sheet_text(sample: Sample) -> str:
    text = io.StringIO()
    # Without the mark, Excel reads the file in the system's old code page.
    text.write("\ufeff")
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(_HEADER)
    writer.writerows([sample.name, *map(_inert, _cells(q)), ""] for q in sample.questions)
    return text.getvalue()


def write_sheet(sample: Sample, path: Path) -> None:
    text = sheet_text(sample)
    if path.exists() and path.read_bytes() not in (b"", text.encode()):
        raise InputError(f"{path} exists and may hold answers; delete it or name another file")
    write_text(path, text)


def _cells(question: Question) -> list[str]:
    words, asked = list(question.words), f"[[{question.form}]]"
    words[question.word - 1] = asked
    if question.governor:
        words[question.governor - 1] = head = f"<<{words[question.governor - 1]}>>"
        asked += f" under {head}"
    elif question.governor == 0:
        asked += " under the root"
    if question.layer == "head":
        offers = [f"#{question.label(candidate)}" for candidate in question.candidates]
    else:
        offers = [f"#{number} {value}" for number, value in enumerate(question.candidates, 1)]
    context = [question.before, " ".join(words), question.after]
    return [question.file, str(question.line), *context, asked, "   ".join(offers)]


def _inert(cell: str) -> str:
    """Text that a spreadsheet would compute, or take for a quoted cell, gets an apostrophe."""
    if len(cell) > _MOST_CELL_CHARACTERS:
        cell = cell[:_MOST_CELL_CHARACTERS] + " [cut: too long for a spreadsheet]"
    return f"'{cell}" if _FORMULA.match(cell) else cell


def read_sheets(source: Source, paths: Sequence[Path]) -> tuple[Sample, Answers]:
    """Each sheet is one annotator's, who is known by the file's name."""
    sample: Sample | None = None
    answers: Answers = {}
    for annotator, path in zip(map(portable, _annotators(paths)), paths, strict=True):
        if not (rows := list(_rows(path))):
            raise InputError(f"{path}: the sheet has no rows")
        line, first = rows[0]
        try:
            sample = sample or load_sample(source, first["sample"])
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from error
        answers[annotator] = _answers(sample, path, rows)
    if sample is None:
        raise InputError("no sheet to read")
    return sample, answers


def _annotators(paths: Sequence[Path]) -> list[str]:
    whole = [path.resolve() for path in paths]
    if len(set(whole)) < len(whole):
        raise InputError("a sheet is named twice; give each annotator's once")
    for names in ([p.stem for p in whole], [f"{p.parent.name}/{p.name}" for p in whole]):
        if len(set(names)) == len(names):
            return names
    return [PurePath(path).as_posix() for path in paths]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The filled rows below the header, each with its line. Spreadsheets also save , and ;."""
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f'{path} is a workbook; save the sheet as "CSV UTF-8" and give that file')
    lines = read_text(path).split("\n")
    start, delimiter, header = _header(path, lines)
    reader = csv.reader((line + "\n" for line in lines[start:]), delimiter=delimiter, strict=True)
    try:
        for cells in reader:
            place = start + reader.line_num
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(f"{path}:{place}: more cells than the header has")
            named = dict(zip(header, cells, strict=False))
            row = {name: named.get(name, "").strip() for name in _READ}
            if any(row.values()):
                yield place, row
    except csv.Error as error:
        cause = f'{error}; outside a spreadsheet, give a quotation mark by its number or as ["]'
        raise InputError(f"{path}:{start + reader.line_num}: {cause}") from error


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS * ("answer" in line.lower()):
            names = [cell.strip(' "\ufeff\xa0').lower() for cell in line.split(delimiter)]
            if all(names.count(name) == 1 for name in _READ):
                return number, delimiter, names
    raise InputError(f"{path}:1: no header row with one column each of {', '.join(_READ)}")


def _answers(
    sample: Sample, path: Path, rows: Sequence[tuple[int, dict[str, str]]]
) -> dict[int, str]:
    questions = {(q.file.lstrip("' "), str(q.line)): q for q in sample.questions}
    given: dict[int, str] = {}
    for line, row in rows:
        try:
            if row["sample"] != sample.name:
                raise InputError(f"a row of sample {row['sample']!r}, not of {sample.name}")
            if not (number := _whole_number(row["line"])).isdigit():
                raise InputError(f"`line` is {row['line']!r}; restore it, as a plain whole number")
            question = questions.get((row["file"].lstrip("' "), number))
            if question is None:
                raise InputError(f"{row['file']}:{row['line']} is not in sample {sample.name}")
            if row["answer"]:
                value = _value(question, row["answer"])
                if given.setdefault(question.number, value) != value:
                    raise InputError("a second, different answer for this word")
        except InputError as error:
            raise InputError(f"{path}:{line}: {error}") from error
    return given


def _whole_number(cell: str) -> str:
    """Undo a spreadsheet's number formats: 3.0, 1,234."""
    return re.sub(r"[.,]00?$|[\s.,'](?=\d{3}(\D|$))", "", cell)


def _value(question: Question, cell: str) -> str:
    offered = question.candidates
    if cell in offered or cell == UNDECIDED:
        return cell
    if len(cell) > 2 and cell[0] + cell[-1] == "[]":
        return value_of(question, cell[1:-1])
    if cell[0] == "'" and cell[1:] in offered:
        return cell[1:]
    if _SPREADSHEET_ERROR.fullmatch(cell):
        raise InputError(f"the spreadsheet turned the answer into {cell}; give its number, like #2")
    # Any text can be a lemma or an XPOS; elsewhere a bare number or ? can mean only one thing.
    free = question.layer in ("lemma", "xpos")
    if cell == "?" and not free:
        return UNDECIDED
    if question.layer == "head":
        return value_of(question, _whole_number(cell.removeprefix("#").partition(" ")[0]))
    if chosen := re.fullmatch(r"#(\d{1,9})( .*)?" if free else r"#?(\d{1,9})([.,]0+| .*)?", cell):
        if not 1 <= int(chosen[1]) <= len(offered):
            raise InputError(f"there is no candidate {cell}; this word has {len(offered)}")
        return offered[int(chosen[1]) - 1]
    for number, candidate in enumerate(offered, 1):
        if _as_typed(candidate) == _as_typed(cell):
            raise InputError(
                f"{cell} may be what the spreadsheet made of {candidate}; "
                f"write #{number} for that, or [{cell}] if you mean it"
            )
    if cell.isdigit() and not any(
        character.isdigit() for character in question.form + "".join(offered)
    ):
        raise InputError(f"write #{cell} for that candidate, or [{cell}] if it is the value")
    return value_of(question, cell)


def _as_typed(text: str) -> str | float:
    """What is left of a value that is typed into a spreadsheet."""
    if _NUMBER.fullmatch(number := _whole_number(text)):
        return float(number.replace(",", "."))
    return text.upper() if text.lower() in ("true", "false") else text.removeprefix("'")

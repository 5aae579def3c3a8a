"""The rows of a CSV or TSV case file, as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from runner.cases.files.fields import MAX_ROWS, Row, TableText, check_row_count, column_name
from runner.charsets import read_text
from runner.documents.nodes import Origin
from runner.spec.case import CaseFile
from runner.spec.text import Fault, Place, SpecError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # Rows that are not empty.
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|\Z)', re.IGNORECASE)
_NAME = re.compile(r"[^\W\d][\w.-]*")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOJIBAKE = re.compile("[ÂÃ][\xa0-\xbf]|â€|ï»¿")  # What UTF-8 looks like in Windows-1252.


@dataclass(frozen=True)
class _Record:
    cells: list[str]
    place: Place
    number: int

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells if cell.strip()]

    def fault(self, message: str) -> Fault:
        return Fault(self.place, f"row {self.number}: {message}")


def table_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    if source.at:
        raise SpecError([Fault(source.place, 'a table has one list of rows; remove "at"')])
    text = table_text(data, origin)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separators = "\t" + _SEPARATORS if origin.path.suffix.lower() != ".csv" else _SEPARATORS
    if declared := _DECLARED_SEPARATOR.match(text):
        separators, text = declared[1], text[declared.end() :]
    wanted = {column_name(path) for path in (*source.fields.values(), *source.relevance)}
    if source.columns:
        return _headless_rows(text, origin, separators, source, faults)
    if (layout := _layout(text, origin, separators, wanted)) is None:
        return []
    separator, header = layout
    # "a, b, c" in the header shows that the space belongs to the separator.
    padded = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    records = []
    for record in _records(text, origin, separator, padded=padded, strict=True):
        if record.number >= header.number:
            records.append(record)
            check_row_count(len(records) - 1, Place(origin.shown))
    return _rows(records[0], records[1:], separator, faults)


def _headless_rows(
    text: str, origin: Origin, separators: str, source: CaseFile, faults: list[Fault]
) -> list[Row]:
    def fitting(separator: str) -> int:
        records = islice(_records(text, origin, separator, padded=False, strict=False), _HEADER_WITHIN)
        return sum(len(record.cells) >= len(source.columns) for record in records)

    separator = max(separators, key=fitting)
    records = list(islice(_records(text, origin, separator, padded=False, strict=True), MAX_ROWS + 1))
    check_row_count(len(records), Place(origin.shown))
    return _rows(_Record(list(source.columns), source.place, 0), records, separator, faults)


def table_text(data: bytes, origin: Origin) -> str:
    if data.startswith(_WORKBOOKS):
        raise SpecError([Fault(Place(origin.shown), "this is a workbook or an archive; save it as CSV")])
    read = read_text(data, "cp1252")
    text = str(read or "")
    if read is None:
        at, problem = 0, "the file is not UTF-8, UTF-16 or Windows-1252"
    elif "\0" in text:
        at, problem = text.index("\0"), "this line holds a NUL, or is UTF-16 without a byte order mark"
    elif read.encoding == "cp1252" and (garbled := _MOJIBAKE.search(text)):
        at, problem = garbled.start(), "this line is UTF-8, but another is not"
    else:
        return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    place = Place(origin.shown, text.count("\n", 0, at) + 1)
    raise SpecError([Fault(place, f"{problem}; save it as CSV in UTF-8")])


def _records(text: str, origin: Origin, separator: str, *, padded: bool, strict: bool) -> Iterator[_Record]:
    """The rows that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=padded, strict=strict)
    line = number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield _Record(cells, Place(origin.shown, line), number)
            line, number = reader.line_num + 1, number + 1
    except csv.Error:
        message = (
            f"row {number}: a quote is not closed, or text follows it; "
            'put the whole cell in quotes, and write a quote inside it as ""'
        )
        raise SpecError([Fault(Place(origin.shown, line), message)]) from None


def _layout(text: str, origin: Origin, separators: str, wanted: set[str]) -> tuple[str, _Record] | None:
    """The separator that gives the most convincing header, and that header."""
    choices = []
    for separator in separators:
        records: list[_Record] = []
        with suppress(SpecError):
            records += islice(_records(text, origin, separator, padded=False, strict=False), _HEADER_WITHIN)
        if records:
            header = _header(records, wanted)
            names = header.names
            score = (_known(names, wanted), sum(map(_is_name, names)), len(header.cells))
            choices.append((score, separator, header))
    return max(choices, key=lambda choice: choice[0])[1:] if choices else None


def _header(records: Sequence[_Record], wanted: set[str]) -> _Record:
    """Rows above it are titles. "id" alone proves little, since it may be a query too."""
    for record in records:
        names = record.names
        if (wanted and wanted <= set(names)) or any(name.startswith("expect.") for name in names):
            return record
    width = Counter(len(record.names) for record in records).most_common(1)[0][0]
    for record in records:
        names = record.names
        if _known(names, wanted) or (len(names) >= width and all(map(_is_name, names))):
            return record
        if len(names) >= width > 1 and all(_is_name(name.replace(" ", "")) for name in names):
            return record
    return next(record for record in records if len(record.names) >= width)


def _known(names: Sequence[str], wanted: set[str]) -> int:
    own = (name in ("id", "repo") or (name.startswith("expect.") and _is_name(name)) for name in names)
    return sum(own) + len(wanted.intersection(names))


def _is_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def _rows(header: _Record, records: Sequence[_Record], separator: str, faults: list[Fault]) -> list[Row]:
    columns = [column_name(cell) for cell in header.cells]
    names = header.names
    for name, count in Counter(names).items():
        if count > 1:
            faults.append(
                header.fault(f'the header has {count} columns named "{name}"; rename or remove one')
            )
    # Editors drop empty cells from a row's end, but a row that lacks an input was cut or is a note.
    needed = max(
        (at for at, name in enumerate(columns) if name and not name.startswith("expect.")), default=0
    )
    rows = []
    for record in records:
        cells = record.cells
        stray = [at for at, cell in enumerate(cells) if cell.strip() and not any(columns[at : at + 1])]
        if stray:
            names_from = f"the header (row {header.number})" if header.number else '"columns"'
            problem = f"column {stray[0] + 1} has a value, but no name in {names_from}"
            faults.append(record.fault(f"{problem}; name it, or put text that holds {separator!r} in quotes"))
        elif len(cells) <= needed:
            problem = f'the row ends before the column "{columns[needed]}"'
            faults.append(
                record.fault(f"{problem}; complete it with {separator!r} between cells, or remove it")
            )
        elif len(names) == 1 or record.names != names:  # Files that were joined repeat their header.
            values = {name: TableText(cell) for name, cell in zip(columns, cells, strict=False) if name}
            rows.append(Row(values, record.place, record.number, from_table=True))
    return rows

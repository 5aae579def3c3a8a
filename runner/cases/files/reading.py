"""Reads a file of cases: YAML, JSON, JSON Lines, CSV or TSV."""

from codecs import BOM_UTF8
from collections.abc import Set
from pathlib import Path

from runner.cases.files import table, tree
from runner.cases.files.rows import to_cases
from runner.documents.nodes import Origin
from runner.documents.yaml_file import origin_of, read_bytes
from runner.spec.case import Case, CaseFile, CaseNote
from runner.spec.text import Fault, Place, SpecError

MAX_CASE_FILE_BYTES = 16 * 1024 * 1024

_READERS = {
    ".yaml": tree.yaml_rows,
    ".yml": tree.yaml_rows,
    ".json": tree.json_rows,
    ".jsonl": tree.json_lines_rows,
    ".ndjson": tree.json_lines_rows,
    ".csv": table.table_rows,
    ".tsv": table.table_rows,
}


def read_cases(source: CaseFile, path: Path, used: Set[str], notes: list[CaseNote]) -> tuple[Case, ...]:
    """The cases of the file at `path`, in its order. Raises SpecError with every fault.

    The inputs that tasks use, `used`, stay inputs whatever their names. What is left out is added to `notes`.
    """
    read_rows = _READERS.get(path.suffix.lower())
    if read_rows is None:
        message = f'cannot tell the format of "{source.file}"; save it as one of {", ".join(_READERS)}'
        raise SpecError([Fault(source.place, message)])
    origin, data = _read(source, path)
    if data.removeprefix(BOM_UTF8).lstrip().startswith(b"```"):
        message = "the file is wrapped in a Markdown code fence; remove its first and last line"
        raise SpecError([Fault(Place(origin.shown), message)])
    faults: list[Fault] = []
    try:
        rows = read_rows(data, origin, source, faults)
    except SpecError as error:
        raise SpecError([*faults, *error.faults]) from None
    cases = to_cases(rows, source, used, faults, notes)
    if not faults and not rows:
        faults.append(Fault(Place(origin.shown), "the file holds no cases; add one, or leave the file out"))
    elif not faults and not cases:
        message = f'"where" keeps none of the {len(rows):,} rows of {origin.shown}; loosen its patterns'
        faults.append(Fault(source.place, message))
    if faults:
        raise SpecError(faults)
    return cases


def _read(source: CaseFile, path: Path) -> tuple[Origin, bytes]:
    try:
        if not path.exists() or path.is_file():
            origin = origin_of(path)
            return origin, read_bytes(origin, MAX_CASE_FILE_BYTES)
        reason = "it is not a regular file"
    except OSError as error:
        reason = error.strerror or str(error)
    except (RuntimeError, ValueError) as error:  # A loop of links, or a NUL in the name.
        reason = str(error)
    raise SpecError([Fault(source.place, f'cannot read the case file "{path}": {reason}; check its path')])

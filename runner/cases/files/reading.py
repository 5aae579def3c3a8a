"""Reads a file of cases: YAML, JSON, JSON Lines, CSV, TSV or Parquet."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from runner.cases.files import qrels, table, tree
from runner.cases.files.parquet import MAX_PARQUET_BYTES, parquet_rows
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
    ".parquet": parquet_rows,
}


def read_cases(source: CaseFile, path: Path, used: Set[str], notes: list[CaseNote]) -> tuple[Case, ...]:
    """The cases of the file at `path`, in its order. Raises SpecError with every fault.

    The inputs that tasks use, `used`, stay inputs whatever their names. What is left out is added to `notes`.
    """
    read_rows = _READERS.get(path.suffix.lower(), table.table_rows if source.columns else None)
    if read_rows is None:
        message = f'cannot tell the format of "{source.file}"; save it as one of {", ".join(_READERS)}'
        raise SpecError([Fault(source.place, message)])
    faults = list(_unsound_keys(source, is_table=read_rows is table.table_rows))
    if faults:
        raise SpecError(faults)
    own_notes: list[CaseNote] = []
    try:
        origin, data = _read(source, path)
        rows = read_rows(data, origin, source, faults)
        cases = to_cases(rows, _judgements(source, faults), source, used, faults, own_notes)
    except SpecError as error:
        raise SpecError([*faults, *error.faults]) from None
    if not faults and not rows:
        faults.append(Fault(Place(origin.shown), "the file holds no cases; add one, or leave the file out"))
    elif not faults and not cases:
        faults.append(Fault(source.place, _why_none(f"{len(rows):,} rows of {origin.shown}", own_notes)))
    if faults:
        raise SpecError(faults)
    notes += own_notes
    return cases


def _unsound_keys(source: CaseFile, *, is_table: bool) -> Iterator[Fault]:
    if source.columns and not is_table:
        yield Fault(source.place, '"columns" is for a table without a header; remove it, or use "fields"')
    for pattern in source.paths:
        try:
            re.compile(pattern)
        except re.error as error:
            yield Fault(source.place, f'the "paths" pattern "{pattern}" is not valid: {error}')


def _why_none(rows: str, notes: Sequence[CaseNote]) -> str:
    kinds = {note.kind: note for note in notes}
    if "no-judgement" in kinds:
        unknown = kinds.get("unknown-queries")
        advice = f'"qrels" has other ids, such as "{unknown.names[0]}"' if unknown else "check the judgements"
        return f"none of the {rows} that are asked has a relevant judgement; {advice}"
    if kinds.keys() & {"no-patch", "only-new-files"}:
        return f"none of the {rows} that are asked has a whole patch that changes an existing file"
    if "outside-repo" in kinds:
        return f'each of the {rows} that are asked has a path outside the repo; correct "paths"'
    return f'"where" keeps none of the {rows}; loosen its patterns'


def _judgements(source: CaseFile, faults: list[Fault]) -> list[qrels.Judgement]:
    if not source.qrels:
        return []
    origin, data = _read(source, path := Path(source.qrels))
    read_rows = _READERS.get(path.suffix.lower(), table.table_rows)
    if read_rows is table.table_rows and not qrels.has_header(text := table.table_text(data, origin)):
        rows = qrels.bare_rows(text, origin, faults)
    else:
        rows = read_rows(data, origin, CaseFile(source.qrels, place=source.place), faults)
    return list(qrels.judgements(rows, source, faults))


def _read(source: CaseFile, path: Path) -> tuple[Origin, bytes]:
    origin, data = _read_bytes(source, path)
    if data.removeprefix(BOM_UTF8).lstrip().startswith(b"```"):
        message = "the file is wrapped in a Markdown code fence; remove its first and last line"
        raise SpecError([Fault(Place(origin.shown), message)])
    return origin, data


def _read_bytes(source: CaseFile, path: Path) -> tuple[Origin, bytes]:
    limit = MAX_PARQUET_BYTES if path.suffix.lower() == ".parquet" else MAX_CASE_FILE_BYTES
    try:
        if not path.exists() or path.is_file():
            origin = origin_of(path)
            return origin, read_bytes(origin, limit)
        reason = "it is not a regular file"
    except OSError as error:
        reason = error.strerror or str(error)
    except (RuntimeError, ValueError) as error:  # A loop of links, or a NUL in the name.
        reason = str(error)
    raise SpecError([Fault(source.place, f'cannot read the case file "{path}": {reason}; check its path')])

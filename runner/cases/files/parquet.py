"""The rows of a Parquet file, read as the same data in JSON Lines would be."""

import json
from collections.abc import Iterator

from runner.cases.files.fields import Row, check_row_count
from runner.cases.files.json_file import parse_json
from runner.documents.nodes import Map, Origin
from runner.spec.case import CaseFile
from runner.spec.text import Fault, Place, SpecError

MAX_PARQUET_BYTES = 256 * 1024 * 1024  # Both packed and unpacked.
_BATCH_ROWS = 32  # Few, since a small file may repeat one huge value in every row.


def parquet_rows(data: bytes, origin: Origin, source: CaseFile, faults: list[Fault]) -> list[Row]:
    if source.at:
        raise SpecError([Fault(source.place, 'a Parquet file has one list of rows; remove "at"')])
    rows = []
    for number, record in enumerate(_records(data, Place(origin.shown)), 1):
        values = parse_json(json.dumps(record, default=str, ensure_ascii=False), origin, faults, number)
        assert isinstance(values, Map)
        rows.append(Row(values, values.place, number))
    return rows


def _records(data: bytes, place: Place) -> Iterator[object]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        message = 'reading Parquet needs an extra; run pip install "bench-run[parquet]"'
        raise SpecError([Fault(place, message)]) from None
    try:
        file = ParquetFile(pyarrow.BufferReader(data))
        check_row_count(file.metadata.num_rows, place)
        _check_size(
            sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)), place
        )
        size = 0
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            _check_size(size := size + batch.nbytes, place)
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        problem = f"not a whole Parquet file: {str(error).strip().rstrip('.')}; download it again"
        if data.startswith(b"version https://git-lfs"):
            problem = "this is a Git LFS pointer, not the file; run git lfs pull"
        raise SpecError([Fault(place, problem)]) from None


def _check_size(size: int, place: Place) -> None:
    if size > MAX_PARQUET_BYTES:
        message = f"unpacked, the file is larger than the limit of {MAX_PARQUET_BYTES >> 20} MiB; split it"
        raise SpecError([Fault(place, message)])

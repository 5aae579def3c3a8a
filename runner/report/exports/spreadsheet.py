"""CSV that is safe to open in a spreadsheet."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from runner.spec.text import Json


def write_csv(out: TextIO, header: Sequence[str], records: Iterable[Mapping[str, Json]]) -> None:
    writer = csv.writer(out)
    writer.writerow(map(_spreadsheet_cell, header))
    writer.writerows([_spreadsheet_cell(record[name]) for name in header] for record in records)


def _spreadsheet_cell(value: Json) -> Json:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    ):
        return "'" + value
    return value

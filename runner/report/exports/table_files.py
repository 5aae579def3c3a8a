"""The layout's tables as CSV or JSON: one record for each of their cells, with numbers unformatted."""

import io
import json
from collections.abc import Iterator

from runner.report.document import Report
from runner.report.exports.sample_rows import Row
from runner.report.exports.spreadsheet import write_csv
from runner.report.wording import remarks
from runner.spec.layout import DIMENSIONS, INPUT_PREFIX
from runner.tables.model import Column, Entry

_PLACE = ("section", "table", "column")
_FIGURE = ("metric", "statistic", "state", "value", "low", "high", "verdict", "text", "remarks", "samples")


def to_json(report: Report) -> str:
    return json.dumps(list(records(report)), indent=1) + "\n"


def to_csv(report: Report) -> str:
    found = list(records(report))
    inputs = dict.fromkeys(name for record in found for name in record if name.startswith(INPUT_PREFIX))
    header = (*_PLACE, *DIMENSIONS, *inputs, *_FIGURE)
    out, blank = io.StringIO(), dict.fromkeys(header)
    write_csv(out, header, (blank | record | {"remarks": "; ".join(record["remarks"])} for record in found))
    return out.getvalue()


def records(report: Report) -> Iterator[Row]:
    for chapter in report.chapters:
        for grid in chapter.grids:
            for column, names, entry in grid.placed():
                place = dict(zip(_PLACE, (chapter.title, grid.caption, column.heading), strict=True))
                yield place | dict.fromkeys(DIMENSIONS) | _settled(entry) | names | _figure(column, entry)


def _settled(entry: Entry) -> Row:
    """The names that a filter leaves no choice in, though no row or column shows them."""
    by_dimension = zip(
        ("scenario", "repo", "backend"), map(set, zip(*entry.cells, strict=True)), strict=False
    )
    return {dimension: names.pop() for dimension, names in by_dimension if len(names) == 1}


def _figure(column: Column, entry: Entry) -> Row:
    ends = (entry.interval.low, entry.interval.high) if entry.interval else (None, None)
    numbers = (None if number is None else float(number) for number in (entry.value, *ends))
    kind = (column.metric or None, column.statistic, entry.state)
    fields = (*kind, *numbers, entry.verdict, entry.text, remarks(entry), len(entry.samples))
    return dict(zip(_FIGURE, fields, strict=True))

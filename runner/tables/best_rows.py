"""The rows that a table with `best` shows."""

import math
from collections import defaultdict
from collections.abc import Sequence

from runner.spec.layout import Table
from runner.spec.metrics import metric_of
from runner.tables.model import Row

_Standing = tuple[int, float]


def best_rows(table: Table, rows: Sequence[Row]) -> tuple[list[Row], bool]:
    """Also whether any row was cut that is not n/a. Ties are never cut, so the matrix's order favours nobody."""
    assert table.best
    at = table.rows.index("backend")
    sign = -1 if metric_of(table.values[0]).better == "more" else 1
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    applicable = [row for row in rows if any(entry.state != "na" for entry in row.entries)]
    for row in applicable:
        groups[row.key[:at] + row.key[at + 1 :]].append(row)
    shown = []
    for group in groups.values():
        group.sort(key=lambda row: _standing(row, sign))
        last = _standing(group[: table.best][-1], sign)
        shown += [row for row in group if _standing(row, sign) <= last]
    return shown, len(shown) < len(applicable)


def _standing(row: Row, sign: int) -> _Standing:
    """A score by file is far easier to get, so it comes after every score by line."""
    entry = row.entries[0]
    if entry.value is None:
        return 2, math.inf
    return int(entry.is_by_file), round(sign * entry.value, 9)

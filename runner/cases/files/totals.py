"""Tells the row of totals under a spreadsheet's table from the cases above it."""

import re
from collections.abc import Sequence

from runner.cases.files.fields import Row

_LABEL = re.compile(
    r"(?:grand |sub-?)?(?:total[es]?|sum|summe|gesamt|totaal|count|average)\b:?(?P<count> +\(?\d+\b.*)?|合[計计]",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-–—]?[\d\s.,'%]*|=\w+\(.*\)")  # Or nothing at all.


def total_rows(rows: Sequence[Row]) -> set[int]:
    """Their numbers. "total" is a fair query too, so the label alone proves nothing."""
    suspects = {row.number: label for row in rows if row.from_table and (label := _label(row))}
    others = [row for row in rows if row.number not in suspects]
    if not suspects or not others:
        return set()
    worded = {name for name in others[0].values if not any(_is_figure(row, name) for row in others)}
    sums = {name: _sum(others, name) for name in others[0].values if name != "id"}

    def is_total(row: Row, label: re.Match[str]) -> bool:
        # An expectation may be left out, so its lack counts only beside a spreadsheet's capital.
        lacks = [name for name in worded if _is_figure(row, name)]
        lacks_words = any(not (name.startswith("expect") and label[0].islower()) for name in lacks)
        adds_up = len(others) > 1 and any(
            total and total == _sum([row], name) for name, total in sums.items()
        )
        return lacks_words or adds_up or bool(label["count"] and not label[0][0].islower())

    return {row.number for row in rows if row.number in suspects and is_total(row, suspects[row.number])}


def _label(row: Row) -> re.Match[str] | None:
    words = [cell.strip() for name, cell in row.values.items() if not _is_figure(row, name)]
    return _LABEL.fullmatch(words[0]) if len(words) == 1 else None


def _is_figure(row: Row, column: str) -> bool:
    return _FIGURE.fullmatch(row.values.get(column, "").strip()) is not None


def _sum(rows: Sequence[Row], column: str) -> int:
    cells = (row.values.get(column, "").strip() for row in rows)
    return sum(int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20)

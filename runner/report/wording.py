"""A table as lines of plain text, for renderers whose cells must stay short."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from rich.console import Console
from rich.text import Text

from runner.tables.model import Entry, Grid, Mark

_LONGEST_REASON = 80
_SHORTENED_REASON = 32
_LONGEST_REPEAT = 20
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MEASURE = Console()  # Prints nothing.
_DIRECTION_MARKS = frozenset(map(chr, (*range(0x202A, 0x202F), *range(0x2066, 0x206A))))


@dataclass(frozen=True)
class Worded:
    caption: str
    headings: tuple[str, ...]
    lines: tuple[tuple[str, ...], ...]
    numeric: tuple[bool, ...]  # By column.
    notes: tuple[str, ...]


def one_line(text: str) -> str:
    """Without line breaks, and with each character that could steer a terminal spelled out."""
    line = " ".join(_COLOUR.sub("", text).split())
    if line.isprintable():
        return line
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_MARKS else c
        for c in line
    )


def wrapped(text: str, width: int) -> list[str]:
    return [line.plain.rstrip() for line in Text(one_line(text)).wrap(_MEASURE, max(width, 1))]


def na_marks(grids: Iterable[Grid], known: Iterable[str] = ()) -> dict[str, str]:
    """A short mark for each reason for an n/a, so that a report gives the reason once. `known` ones come first."""
    entries = (entry for grid in grids for row in grid.rows for entry in row.entries)
    reasons = dict.fromkeys(
        (*known, *(entry.reason for entry in entries if entry.state == "na" and entry.reason))
    )
    return {reason: f"n/a{str(number).translate(_SUPERSCRIPTS)}" for number, reason in enumerate(reasons, 1)}


def na_legend(marks: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(f"{mark}: {reason}" for reason, mark in marks.items())


def with_mark(entry: Entry, marks: Mapping[str, str]) -> Entry:
    """With the mark in place of its reason, if it is an n/a that has one."""
    is_marked = entry.state == "na" and entry.reason in marks
    return replace(entry, text=marks[entry.reason], reason="") if is_marked else entry


def remarks(entry: Entry) -> list[str]:
    """Why it has no figure, and its marks, each in full."""
    marks = (f"{mark.text}: {mark.reason}" if mark.reason else mark.text for mark in entry.marks if mark.text)
    return [one_line(text) for text in (entry.reason, *marks) if text]


def word(grid: Grid, marks: Mapping[str, str] | None = None) -> Worded:
    """A long reason is cut in its cell and given in full, once, in a numbered note."""
    footnotes: dict[str, int] = {}
    lines = tuple(
        (*map(one_line, row.key), *_row([with_mark(each, marks or {}) for each in row.entries], footnotes))
        for row in grid.rows
    )
    return Worded(
        one_line(grid.caption),
        tuple(map(one_line, (*grid.dimensions, *(column.heading for column in grid.columns)))),
        lines,
        (*(False for _ in grid.dimensions), *grid.numeric),
        (*(f"Note {number}: {reason}" for reason, number in footnotes.items()), *map(one_line, grid.notes)),
    )


def _row(entries: Sequence[Entry], footnotes: dict[str, int]) -> list[str]:
    texts = []
    said: set[Mark] = set()
    for before, entry in zip((None, *entries), entries, strict=False):
        # How right the two sides of a comparison were needs saying once in a row.
        entry = replace(entry, marks=tuple(mark for mark in entry.marks if mark not in said))
        said.update(mark for mark in entry.marks if mark.kind == "quality_of_each")
        repeated = before is not None and (before.state, before.reason) == (entry.state, entry.reason)
        ditto = repeated and len(entry.reason) > _LONGEST_REPEAT
        texts.append(_entry(entry, "same reason" if ditto else _shorten(entry.reason, footnotes), footnotes))
    return texts


def _entry(entry: Entry, reason: str, footnotes: dict[str, int]) -> str:
    shown = [reason] if reason else []
    for mark in entry.marks:
        if mark.text:
            shown.append(f"{mark.text}: {_shorten(mark.reason, footnotes)}" if mark.reason else mark.text)
    text = entry.with_interval
    return one_line(f"{text} ({'; '.join(shown)})" if shown else text)


def _shorten(reason: str, footnotes: dict[str, int]) -> str:
    reason = one_line(reason)
    if len(reason) <= _LONGEST_REASON:
        return reason
    start = reason[:_SHORTENED_REASON]
    number = footnotes.setdefault(reason, len(footnotes) + 1)
    return f"{start.rpartition(' ')[0].rstrip(',;:.') or start}… see note {number}"

"""A report's summary, tables, failures and warnings on a terminal. Text is wrapped, never cut or read as markup."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from runner.report.decision.lines import ending
from runner.report.document import Chapter, Report
from runner.report.wording import Worded, one_line, word, wrapped
from runner.tables.model import Grid

_GAP = 3  # Between columns.
_NARROWEST_WRAP = 12
_STATE_STYLES = {"na": "dim", "failed": "red", "wrong": "red", "capped": "yellow", "incomplete": "yellow"}


def print_report(report: Report, console: Console | None = None) -> None:
    """The decision is last, where a terminal leaves it in sight."""
    console = console or Console()
    console.print(Text(one_line(report.title), "bold"))
    summary = Chapter("Summary", points=tuple(map(str, report.summary)))
    urgent = (chapter for chapter in report.appendix if chapter.is_urgent)
    chapters = (summary, *report.chapters, *urgent, Chapter("Warnings", points=report.warnings))
    _print_chapter(Chapter("", report.paragraphs), console, {})
    for chapter in _without_repeats(each for each in chapters if each != Chapter(each.title)):
        _print_chapter(chapter, console, report.na_marks)
    if report.decision:
        console.print()
        print_lines(ending(replace(report, warnings=(), appendix=())), console)


def print_lines(lines: Iterable[tuple[str, str]], console: Console | None = None) -> None:
    console = console or Console()
    for text, style in lines:
        console.print(Text(text, style), soft_wrap=True)


def _without_repeats(chapters: Iterable[Chapter]) -> Iterator[Chapter]:
    """Gives each note once."""
    seen: set[str] = set()
    for chapter in chapters:
        grids = []
        for grid in chapter.grids:
            notes = tuple(note for note in grid.notes if note not in seen)
            grids.append(replace(grid, notes=notes))
            seen.update(notes)
        yield replace(chapter, grids=tuple(grids))


def _print_chapter(chapter: Chapter, console: Console, na_marks: Mapping[str, str]) -> None:
    if title := one_line(chapter.title):
        console.print()
        console.print(Text(title, "bold"))
        console.print(Text("=" * min(cell_len(title), console.width)))
    for paragraph in chapter.paragraphs:
        console.print(Text(one_line(paragraph)))
    _print_points(chapter.points, console)
    for grid in chapter.grids:
        _print_grid(grid, console, na_marks)


def _print_points(points: Iterable[str], console: Console, style: str = "") -> None:
    for point in points:
        for number, line in enumerate(wrapped(point, console.width - 2)):
            console.print(Text(("  " if number else "- ") + line, style))


def _print_grid(grid: Grid, console: Console, na_marks: Mapping[str, str]) -> None:
    worded = word(grid, na_marks)
    console.print()
    if worded.caption:
        console.print(Text(worded.caption, "bold"))
    keys = list(range(len(grid.dimensions)))
    least = [_least_width(worded, at) for at in range(len(worded.headings))]
    # Columns that do not fit go in further tables, each with the rows' names.
    parts: list[list[int]] = [[]]
    for at in range(len(keys), len(least)):
        if parts[-1] and sum(least[n] + _GAP for n in (*keys, *parts[-1], at)) - _GAP > console.width:
            parts.append([])
        parts[-1].append(at)
    for number, part in enumerate(parts):
        if number:
            console.print()
        shown = [*keys, *part]
        room = console.width - _GAP * (len(shown) - 1)
        console.print(
            _table(grid, worded, dict(zip(shown, _widths(worded, shown, least, room), strict=True)))
        )
    _print_points(worded.notes, console, "dim")


def _least_width(worded: Worded, at: int) -> int:
    """No word is broken, and a short cell is not wrapped."""
    texts = [line[at] for line in worded.lines]
    words = (word for text in (worded.headings[at], *texts) for word in text.split())
    return max(1, *map(cell_len, words), min(max(map(cell_len, texts), default=0), _NARROWEST_WRAP))


def _widths(worded: Worded, shown: list[int], least: list[int], room: int) -> list[int]:
    """Takes from the widest column that can spare it, and breaks words only when none can."""
    widths = [min(max(cell_len(line[at]) for line in (worded.headings, *worded.lines)), room) for at in shown]
    while sum(widths) > max(room, len(widths)):
        widths[max(range(len(shown)), key=lambda n: (widths[n] > least[shown[n]], widths[n]))] -= 1
    return [max(width, 1) for width in widths]


def _table(grid: Grid, worded: Worded, widths: dict[int, int]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, width in widths.items():
        heading = Text(worded.headings[at])
        table.add_column(
            heading, width=width, overflow="fold", justify="right" if worded.numeric[at] else "left"
        )
    for row, line in zip(grid.rows, worded.lines, strict=True):
        styles = ["" for _ in row.key] + [_STATE_STYLES.get(entry.state, "") for entry in row.entries]
        table.add_row(*(Text(line[at], styles[at]) for at in widths))
    return table

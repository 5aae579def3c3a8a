"""A report before it is laid out. Every string in it is plain text, which a renderer must escape."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from runner.tables.model import Column, Entry, Grid, Row


@dataclass(frozen=True)
class Chapter:
    title: str
    paragraphs: tuple[str, ...] = ()
    points: tuple[str, ...] = ()
    grids: tuple[Grid, ...] = ()
    is_urgent: bool = False  # Shown on the terminal too, though it is in the appendix.


@dataclass(frozen=True)
class Finding:
    subject: str
    sentences: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.subject}: {' '.join(self.sentences)}"


@dataclass(frozen=True)
class Report:
    title: str
    paragraphs: tuple[str, ...]
    warnings: tuple[str, ...]
    chapters: tuple[Chapter, ...]  # The layout's sections.
    appendix: tuple[Chapter, ...]  # What every report states, whatever its layout.
    summary: tuple[Finding, ...] = ()
    overview: tuple[Chapter, ...] = ()  # Which backend does which task.
    methodology: tuple[Chapter, ...] = ()
    page_only: tuple[Chapter, ...] = ()  # Too long for Markdown; the page folds them away.


def text_grid(
    caption: str, headings: Sequence[str], lines: Sequence[Sequence[str]], notes: Iterable[str] = ()
) -> Grid:
    """Without the columns that nothing fills."""
    kept = [at for at in range(1, len(headings)) if any(line[at] for line in lines)]
    rows = tuple(Row((line[0],), tuple(Entry("value", line[at]) for at in kept)) for line in lines)
    return Grid(caption, (headings[0],), tuple(Column(headings[at]) for at in kept), rows, tuple(notes))

"""A report before it is laid out. Every string in it is plain text, which a renderer must escape."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import ClassVar, Literal

from runner.tables.model import Column, Entry, Grid, Row

Sureness = Literal["sure", "not sure", "tie", "alone"]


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
class Choice:
    """The tool to use for one job on some repos. Its rows are those of `grid`."""

    repos: str
    language: str  # If they share one.
    grid: Grid  # Every tool that took part.
    reasons: tuple[str, ...]
    tool: Row | None = None  # None if none was right, or nothing was checked.
    sureness: Sureness = "not sure"
    runner_up: Row | None = None
    baseline: Row | None = None
    pays_back: str = ""  # When the tool's build does, against the baseline.
    shares_engine: bool = False  # With the answer key.

    @property
    def scope(self) -> str:
        return f"{self.repos} ({self.language})" if self.language else self.repos

    @property
    def name(self) -> str:
        return self.tool.key[0] + "†" * self.shares_engine if self.tool else ""

    @property
    def roles(self) -> dict[str, str]:
        """By backend. The baseline may have another role too."""
        roles: dict[str, str] = {}
        for role, row in (("use", self.tool), ("runner-up", self.runner_up), ("baseline", self.baseline)):
            if row:
                roles[row.key[0]] = ", ".join(filter(None, (roles.get(row.key[0]), role)))
        return roles

    @property
    def sentences(self) -> tuple[str, ...]:
        if not (self.baseline and self.pays_back):
            return self.reasons
        return (*self.reasons, f"Against {self.baseline.key[0]}, its build pays back {self.pays_back}.")


@dataclass(frozen=True)
class Job:
    title: str
    choices: tuple[Choice, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Decision:
    BY_JOB: ClassVar = "How often each tool is right"
    LEGEND: ClassVar = (
        "Time and tokens are geometric means over right answers. A build omits a server's start."
    )

    jobs: tuple[Job, ...]
    notes: tuple[str, ...]
    by_job: Grid  # A tool's variants follow it.
    family_of: Mapping[str, str]

    @property
    def has_baseline(self) -> bool:
        return any(choice.baseline for job in self.jobs for choice in job.choices)

    @property
    def families(self) -> list[list[Row]]:
        return [list(rows) for _, rows in groupby(self.by_job.rows, lambda row: self.family_of[row.key[0]])]

    @property
    def titled(self) -> Iterator[tuple[str, Grid]]:
        return ((f"{job.title}, on {each.scope}", each.grid) for job in self.jobs for each in job.choices)

    @property
    def charted(self) -> list[tuple[str, Grid]]:
        return [(title, grid) for title, grid in self.titled if grid.plots]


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
    decision: Decision | None = None
    in_flight: tuple[
        Finding, ...
    ] = ()  # The part of the summary that stands in for a decision, if there is none.
    na_marks: Mapping[str, str] = field(default_factory=dict)  # By reason.


def text_grid(
    caption: str, headings: Sequence[str], lines: Sequence[Sequence[str]], notes: Iterable[str] = ()
) -> Grid:
    """Without the columns that nothing fills."""
    kept = [at for at in range(1, len(headings)) if any(line[at] for line in lines)]
    rows = tuple(Row((line[0],), tuple(Entry("value", line[at]) for at in kept)) for line in lines)
    return Grid(caption, (headings[0],), tuple(Column(headings[at]) for at in kept), rows, tuple(notes))

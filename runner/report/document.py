"""A report before it is laid out. Every string in it is plain text, which a renderer must escape."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import ClassVar, Literal

from runner.tables import formats
from runner.tables.model import Column, Entry, Grid, Row
from runner.tables.verdicts import TaskVerdicts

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

    verdicts: TaskVerdicts
    language: str  # If its repos share one.
    grid: Grid  # Every tool that took part.
    others: Grid  # The rest, with their share by file, or why they have none.
    reasons: tuple[str, ...]
    asides: tuple[tuple[str, str], ...] = ()  # On the baseline and on tokens, each after its subject.
    tool: Row | None = None  # None if none was right, or nothing was checked.
    sureness: Sureness = "not sure"
    runner_up: Row | None = None
    baseline: Row | None = None
    # The questions after which its set-up has, against the baseline. Infinite if its answers are no faster.
    pays_back: float | None = None
    beats_baseline: bool = False  # Surely, in quality.
    shares_engine: bool = False  # With the answer key.
    is_overall: bool = False  # Only the tools that were asked on every repo took part.

    def __hash__(self) -> int:
        return hash((self.verdicts.name, self.verdicts.repos))

    @property
    def repos(self) -> str:
        repos = self.verdicts.repos
        if self.is_overall:
            return f"one tool for all {len(repos)}"
        return formats.listing(repos) if len(repos) < 3 else formats.count(len(repos), "repo")

    @property
    def scope(self) -> str:
        if self.is_overall:
            return f"all {len(self.verdicts.repos)} repos with one tool"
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
    def pays_back_after(self) -> str:
        return (
            formats.rough(self.pays_back, "integer") if self.pays_back and self.pays_back < math.inf else ""
        )

    @property
    def sentences(self) -> tuple[str, ...]:
        return (*self.reasons, *(f"{subject}: {text}" for subject, text in self.asides))


@dataclass(frozen=True)
class Job:
    title: str
    about: str
    verdicts: TaskVerdicts
    choices: tuple[Choice, ...]
    overall: Choice | None = None  # For a reader who wants one tool, where the repos have different choices.
    findings: tuple[str, ...] = ()  # What answers the job's question as much as its choices do.
    notes: tuple[str, ...] = ()

    @property
    def every_choice(self) -> tuple[Choice, ...]:
        return (*self.choices, self.overall) if self.overall else self.choices


@dataclass(frozen=True)
class Decision:
    BY_JOB: ClassVar = "How often each tool is right"
    AGAINST: ClassVar = (
        "Points are the difference in right answers, on the repos that both were asked on. Time and tokens are"
        " those of each one's own right answers, and under 1× is less than the baseline needs."
    )
    LEGEND: ClassVar = (
        "Time and tokens are geometric means over right answers. Set-up is a build and a server's start."
    )

    jobs: tuple[Job, ...]
    notes: tuple[str, ...]
    by_job: Grid  # A tool's variants follow it.
    against: Grid | None  # The same, against the baseline.
    family_of: Mapping[str, str]
    on: Callable[[Collection[str]], "Decision"] = field(compare=False)  # The decision for some of the repos.

    @property
    def baselines(self) -> str:
        rows = (choice.baseline for job in self.jobs for choice in job.choices)
        return formats.listing((row.key[0] for row in rows if row), 3, " or ")

    def only_on(self, backend: str) -> str:
        """Where it took part, if that is on the same few of the repos in every job."""
        tasks = [job.verdicts for job in self.jobs if backend in job.verdicts.standings]
        own = {task.standings[backend].repos for task in tasks}
        if len(own) != 1 or any(task.standings[backend].repos == task.repos for task in tasks):
            return ""
        repos = own.pop()
        return f"{repos[0]} only" if len(repos) == 1 else f"{len(repos)} of {len(tasks[0].repos)} repos"

    def families(self, grid: Grid) -> list[list[Row]]:
        return [list(rows) for _, rows in groupby(grid.rows, lambda row: self.family_of[row.key[0]])]

    @property
    def titled(self) -> dict[Choice, str]:
        return {each: f"{job.title}, on {each.scope}" for job in self.jobs for each in job.every_choice}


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
    in_flight: tuple[Finding, ...] = ()  # The summary's part on several callers, which no decision covers.
    na_marks: Mapping[str, str] = field(default_factory=dict)  # By reason.


def text_grid(
    caption: str, headings: Sequence[str], lines: Sequence[Sequence[str]], notes: Iterable[str] = ()
) -> Grid:
    """Without the columns that nothing fills."""
    kept = [at for at in range(1, len(headings)) if any(line[at] for line in lines)]
    rows = tuple(Row((line[0],), tuple(Entry("value", line[at]) for at in kept)) for line in lines)
    return Grid(caption, (headings[0],), tuple(Column(headings[at]) for at in kept), rows, tuple(notes))

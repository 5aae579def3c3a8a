"""Analysed tables. Every string in them is plain text, which a renderer must escape."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from runner.spec.chart import Kind, Scale
from runner.spec.layout import Format, Table, Value
from runner.stats.pair_marks import PairMark
from runner.store.records import CellName

State = Literal["value", "na", "failed", "wrong", "capped", "incomplete"]
QUANTILES = (0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
MarkKind = Literal[
    # How good the answers behind a figure were.
    "answered", "runs_right", "solved", "wrong", "partly_failed", "precision", "not_accepted", "capped",
    "some_capped", "rival_capped", "hit_a_cap", "ungraded", "unverified", "quality_unknown", "quality_of_each",
    "by_file", "partly_by_file", "rival_by_file", "scripted",
    # What it covers.
    "some_repos", "coverage", "left_out", "unjudged", "unknown", "fewer_runs", "builds", "differing_files",
    # How far it can be trusted.
    "near_floor", "at_floor", "few_samples", "too_few", "few_cases", "largest", "idle_callers",
    "acknowledged", "ready", "acknowledgement_only",
    # What a comparison found.
    "costs", "baseline", "verdict", "trade", "unconfirmed",
    # How it was worked out; these have no text beside the figure.
    "method",
]  # fmt: skip
# Why an entry is n/a.
Cause = Literal[
    # It was not asked, or has no such number. "declared" comes with the words of the spec or of the tool.
    "declared", "not_asked", "not_run", "not_measured", "not_recorded", "not_reported", "not_installed",
    "no_tool_list", "no_traits", "no_index", "no_artifact", "one_build", "no_first_call", "no_repeats",
    "all_left_out", "no_files", "no_file_lists", "not_a_lane", "no_backend", "no_price",
    "no_set_up_time", "no_baseline", "no_right_answer", "one_caller",
    # Nothing checked it.
    "ungraded", "unverified", "not_judged", "no_verdict", "quality_unknown",
    # It may not be compared.
    "scripted", "unlike_agents", "unlike_machines", "unlike_contents", "unlike_levels", "unlike_clocks", "by_file",
    "fewer_right", "control",
    # There is nothing to compare or to work out.
    "no_common_case", "no_pair", "no_rival", "rival_unanswered", "zero", "division_by_zero", "too_large",
]  # fmt: skip
# The kinds which say that not all the answers behind a figure were right.
SHORTFALLS: tuple[MarkKind, ...] = ("answered", "runs_right", "solved", "wrong", "partly_failed")


@dataclass(frozen=True)
class Mark:
    """A qualification of a figure."""

    text: str  # A few words that stand beside it; may be empty.
    meaning: str = ""  # The same wherever the mark appears, so a report gives it once.
    note: str = ""  # A sentence for under its table.
    reason: str = ""  # Any length, and maybe a tool's own words.
    kind: MarkKind = field(kw_only=True)  # Code reads this, never the words.


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    text: str


@dataclass(frozen=True)
class Entry:
    """One cell of a table. (A `Cell` is a scenario, a repo and a backend.)"""

    state: State
    text: str  # The figure with its unit, or the state in words.
    value: float | None = None
    reason: str = ""  # Why there is no figure. Any length, and maybe a tool's own words.
    interval: Interval | None = None
    verdict: PairMark | None = None
    marks: tuple[Mark, ...] = ()
    cells: tuple[CellName, ...] = ()
    # The `seq` of each sample behind the figure, or behind the lack of one.
    samples: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64), compare=False)
    cause: Cause | None = None  # Code reads this, never `reason`.

    def marked(self, *marks: Mark) -> "Entry":
        return replace(self, marks=tuple(dict.fromkeys((*self.marks, *marks))))

    @property
    def is_by_file(self) -> bool:
        """Whether some case that expects lines was scored by file."""
        return any(mark.kind in ("by_file", "partly_by_file") for mark in self.marks)

    @property
    def with_interval(self) -> str:
        return f"{self.text} [{self.interval.text}]" if self.interval else self.text


@dataclass(frozen=True)
class Column:
    heading: str
    key: tuple[tuple[str, str], ...] = ()  # Dimensions and their names.
    metric: str = ""  # Empty for a derived column, and for a fact about the run.
    statistic: str | None = None
    value: Value | None = field(default=None, compare=False)  # What the layout asked for.


@dataclass(frozen=True)
class Row:
    key: tuple[str, ...]
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Grid:
    caption: str
    dimensions: tuple[str, ...]  # What the parts of a row's key are.
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    key: tuple[tuple[str, str], ...] = ()  # The dimensions of `each`, and their names.
    table: Table | None = None  # What the layout asked for.
    plots: tuple["Plot", ...] = ()

    @property
    def numeric(self) -> tuple[bool, ...]:
        """By column."""
        places = range(len(self.columns))
        return tuple(any(row.entries[at].value is not None for row in self.rows) for at in places)

    def names(self, row: Row) -> dict[str, str]:
        return dict(zip(self.table.rows if self.table else self.dimensions, row.key, strict=True))

    def placed(self) -> Iterator[tuple[Column, dict[str, str], Entry]]:
        """Each entry, with its column and its name in every dimension."""
        for row in self.rows:
            names = dict(self.key) | self.names(row)
            for column, entry in zip(self.columns, row.entries, strict=True):
                yield column, names | dict(column.key), entry


@dataclass(frozen=True)
class Axis:
    label: str
    style: Format
    scale: Scale


@dataclass(frozen=True)
class Point:
    """What a chart shows of one row. It is drawn only if each of its entries has a figure."""

    group: str  # Its names, apart from the backend's.
    backend: str
    entries: tuple[Entry, ...]  # One for each axis.
    quantiles: tuple[float, ...] = ()  # For a distribution: those of QUANTILES.

    @property
    def lack(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.value is None), None)

    @property
    def shortfall(self) -> Mark | None:
        marks = (mark for entry in self.entries for mark in entry.marks)
        return next((mark for mark in marks if mark.kind in SHORTFALLS and mark.text), None)


@dataclass(frozen=True)
class Plot:
    kind: Kind
    axes: tuple[Axis, ...]
    points: tuple[Point, ...]
    fronts: tuple[tuple[Point, ...], ...] = ()  # For a scatter: the Pareto front of each group with rivals.

    @property
    def notes(self) -> tuple[str, ...]:
        marks = (mark for point in self.points for entry in point.entries for mark in entry.marks)
        return tuple(dict.fromkeys(mark.note for mark in marks if mark.note))

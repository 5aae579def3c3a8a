"""Which samples belong where in a table."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from runner.results.samples import FAILED, UNGRADED, Array, Columns, Series
from runner.spec.case import Case
from runner.spec.layout import ANY, INPUT_PREFIX, Calls

Key = tuple[str, ...]
NONE = "(none)"  # The name of a case or an input where there is none.


@dataclass(frozen=True, eq=False)
class Slice:
    """Some of a series' cases."""

    series: Series
    picks: Array  # Places in `series.cases`.

    @property
    def rows(self) -> Array:
        """Where all its samples are in the columns, warm-ups and failures too."""
        starts = self.series.starts[self.picks]
        sizes = self.series.ends[self.picks] - starts
        return np.asarray(np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum()))

    @property
    def outcomes(self) -> Array:
        return np.asarray(self.series.outcomes[self.picks])

    @property
    def answered(self) -> Array:
        return np.asarray(self.series.answered[self.picks])

    @property
    def right(self) -> Array:
        """By case: whether it was graded, and accepted in every run."""
        return np.asarray(self.answered & (self.outcomes != UNGRADED))

    def places(self, rows: Array) -> Array:
        """For each of its rows, the place in `picks` of its case."""
        starts, ends = self.series.starts[self.picks], self.series.ends[self.picks]
        order = np.lexsort((starts, ends))
        return np.asarray(order[np.searchsorted(ends[order], rows, side="right")])

    def means(self, rows: Array, numbers: Array) -> Array:
        """By case: the mean of the numbers of these rows, or NaN."""
        places, size = self.places(rows), len(self.picks)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.bincount(places, numbers, size) / np.bincount(places, minlength=size))

    @property
    def ids(self) -> list[str]:
        return [_of_case(self.series.cases[pick], "case") for pick in self.picks]

    @property
    def identity(self) -> object:
        """Equal for slices of the same cases of one series."""
        return self.series, self.picks.tobytes()

    @property
    def was_run(self) -> bool:
        return self.series.na_reason is None and self.series.cell.state != "running"


def whole(series: Series) -> Slice:
    return Slice(series, np.arange(len(series.cases)))


def rows_of(slices: Iterable[Slice]) -> Array:
    return np.concatenate([np.empty(0, np.int64), *(part.rows for part in slices if part.was_run)])


def calls(columns: Columns, slices: Iterable[Slice], which: Calls = "measured") -> Array:
    """The rows of these calls, the failed ones too unless `which` leaves them out."""
    rows = rows_of(slices)
    keep = columns["first"][rows] if which == "first" else ~columns["warmup"][rows]
    if which == "repeats":
        keep &= ~columns["first"][rows]
    elif which in ("finished", "replied"):
        keep &= columns["outcome"][rows] != FAILED
    if which == "finished" and "stopped" in columns:
        keep &= columns["stopped"][rows] != 1
    return np.asarray(rows[keep])


def replies(columns: Columns, slices: Iterable[Slice], which: Calls = "measured") -> Array:
    """The rows of the calls that got a reply, right or wrong."""
    rows = calls(columns, slices, which)
    return np.asarray(rows[columns["outcome"][rows] != FAILED])


def answers(slices: Iterable[Slice]) -> tuple[int, int]:
    """How many cases were right, and how many were graded. Failures alone do not make cases graded."""
    run = [part for part in slices if part.was_run]
    outcomes = np.concatenate([np.empty(0, int), *(part.outcomes for part in run)])
    if UNGRADED in outcomes and np.isin(outcomes, (UNGRADED, FAILED)).all():
        return 0, 0
    return sum(int(part.right.sum()) for part in run), int((outcomes != UNGRADED).sum())


def arrange(
    every: Iterable[Series], where: Mapping[str, tuple[str, ...]], dimensions: Sequence[str]
) -> dict[Key, list[Slice]]:
    """What `where` keeps, by its names in `dimensions`. It keeps a blind control only by name."""
    by_case = [name for name in dimensions if _is_of_case(name)]
    case_filters = {name: wanted for name, wanted in where.items() if _is_of_case(name)}
    arranged: dict[Key, list[Slice]] = defaultdict(list)
    for series in every:
        names = names_of(series)
        if series.backend.blind and series.backend.name not in where.get("backend", ()):
            continue
        if not all(_matches(names[name], wanted) for name, wanted in where.items() if name in names):
            continue
        for case_names, picks in _split_cases(series, case_filters, by_case).items():
            names.update(zip(by_case, case_names, strict=True))
            arranged[tuple(names[name] for name in dimensions)].append(Slice(series, np.array(picks)))
    return dict(arranged)


def names_of(series: Series) -> dict[str, str]:
    cell = series.cell
    return {"scenario": cell.scenario, "repo": cell.repo, "backend": cell.backend, "task": series.task}


def _split_cases(
    series: Series, filters: Mapping[str, tuple[str, ...]], dimensions: Sequence[str]
) -> dict[Key, list[int]]:
    picks = list(range(len(series.cases)))
    # Cases that were never made could have matched, so the failure or n/a must show.
    if not (series.scenario.has_cases and series.cases == (None,)):
        for name, wanted in filters.items():
            picks = [pick for pick in picks if _matches(_of_case(series.cases[pick], name), wanted)]
    if not dimensions:
        return {(): picks} if picks else {}
    groups: dict[Key, list[int]] = defaultdict(list)
    for pick in picks:
        groups[tuple(_of_case(series.cases[pick], name) for name in dimensions)].append(pick)
    return groups


def _is_of_case(dimension: str) -> bool:
    return dimension == "case" or dimension.startswith(INPUT_PREFIX)


def _of_case(case: Case | None, dimension: str) -> str:
    if case is None:
        return NONE
    if dimension == "case":
        return case.id
    value = case.inputs.get(dimension.removeprefix(INPUT_PREFIX), NONE)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _matches(name: str, wanted: tuple[str, ...]) -> bool:
    return name in wanted or (ANY in wanted and name != NONE)

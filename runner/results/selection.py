"""Which samples belong where in a table."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from runner.results.samples import FAILED, Array, Columns, Series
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
    def ids(self) -> list[str]:
        return [_of_case(self.series.cases[pick], "case") for pick in self.picks]

    @property
    def was_run(self) -> bool:
        return self.series.na_reason is None and self.series.cell.state != "running"


def whole(series: Series) -> Slice:
    return Slice(series, np.arange(len(series.cases)))


def replies(columns: Columns, slices: Iterable[Slice], calls: Calls = "measured") -> Array:
    """The rows of the calls that got a reply, right or wrong."""
    rows = np.concatenate([np.empty(0, np.int64), *(part.rows for part in slices if part.was_run)])
    keep = columns["first"][rows] if calls == "first" else ~columns["warmup"][rows]
    if calls == "repeats":
        keep &= ~columns["first"][rows]
    elif calls == "finished" and "stopped" in columns:
        keep &= columns["stopped"][rows] != 1
    return np.asarray(rows[keep & (columns["outcome"][rows] != FAILED)])


def arrange(
    every: Iterable[Series], where: Mapping[str, tuple[str, ...]], dimensions: Sequence[str]
) -> dict[Key, list[Slice]]:
    """What `where` keeps, by its names in `dimensions`."""
    by_case = [name for name in dimensions if _is_of_case(name)]
    case_filters = {name: wanted for name, wanted in where.items() if _is_of_case(name)}
    arranged: dict[Key, list[Slice]] = defaultdict(list)
    for series in every:
        names = names_of(series)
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

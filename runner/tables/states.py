"""Why an entry has no figure, and what qualifies one that it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from runner.results import numbers
from runner.results.samples import CAPPED, FAILED, UNGRADED, Array, Samples
from runner.results.selection import Slice, answers, replies, rows_of
from runner.spec.layout import OUTCOMES, Value
from runner.spec.metrics import MEMORY, READY, TIME, Metric
from runner.tables import formats
from runner.tables.entries import lanes
from runner.tables.model import Entry, Mark
from runner.tables.wording import entries, marks

NEAR_FLOOR = 2.0
LOW_PRECISION = 0.5
MEMORY_FLOOR_BYTES = 12 << 20


def resting_on(entry: Entry, samples: Samples, slices: Sequence[Slice], rows: Array) -> Entry:
    cells = tuple(dict.fromkeys(part.series.cell.name for part in slices))
    return replace(entry, cells=cells, samples=samples.columns["seq"][rows])


def absence(samples: Samples, slices: Sequence[Slice]) -> Entry | None:
    """The entry for slices in which no measured call got a reply."""
    if len(replies(samples.columns, slices)):
        return None
    if run := [part for part in slices if part.was_run]:
        entry = entries.failed(failure(samples, part) or entries.NO_SAMPLE for part in run)
    elif unfinished := [part.series.cell for part in slices if part.series.na_reason is None]:
        is_budgets = all(map(samples.results.ran_out_of_budget, unfinished))
        entry = entries.OUT_OF_BUDGET if is_budgets else entries.INCOMPLETE
    else:
        reasons = formats.listing((part.series.na_reason or "" for part in slices), 2, "; ")
        entry = entries.lacking("declared" if reasons else "not_run", reasons)
    return resting_on(entry, samples, slices, rows_of(run))


def failure(samples: Samples, part: Slice) -> str | None:
    """The cause, if one of the slice's calls failed or its cell failed before all were made."""
    columns, cell, rows = samples.columns, part.series.cell, part.rows
    failed = rows[columns["outcome"][rows] == FAILED]
    if len(failed):
        return samples.reasons[int(columns["reason"][failed[0]])]
    if cell.state != "failed":
        return None
    runs = columns["run"][rows[~columns["warmup"][rows]]]
    # A budget's sessions differ in their runs, but each has a first.
    runs, sessions = (
        (runs[runs == 1], cell.sessions) if cell.in_looks else (runs, part.series.scenario.sessions)
    )
    complete = 0 < int(runs.max(initial=0)) * sessions * len(part.picks) <= len(runs)
    # A cause that no sample of the cell carries could touch any of them.
    return None if complete and cell.name in samples.with_failed_calls else cell.reason or entries.NO_CAUSE


def unanswered(samples: Samples, slices: Sequence[Slice], rows: Array) -> Entry:
    """The entry for replies of which none was accepted."""
    outcomes = np.unique(samples.columns["outcome"][rows])
    if lanes.are_lanes(slices):
        entry = entries.UNSOLVED
    elif len(rows) and (samples.score("never", rows) == 1).all():
        entry = entries.NEVER
    elif (outcomes == CAPPED).all():
        entry = entries.CAPPED
    else:
        names = [OUTCOMES[outcome] for outcome in outcomes]
        entry = entries.wrong(names, _precision(samples, slices) if "extra" in names else None)
    return resting_on(entry.marked(*gaps(samples, slices)), samples, slices, rows)


def gaps(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    """What is missing from a figure: repos that were not measured, and failed calls."""
    run = [part for part in slices if part.was_run]
    repos, measured = ({part.series.repo_family for part in parts} for parts in (slices, run))
    if measured != repos:
        yield marks.some_repos(len(measured), len(repos))
    yield from failures(samples, run)


def failures(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    if causes := [cause for part in slices if part.was_run and (cause := failure(samples, part))]:
        yield marks.partly_failed(causes)


def answer_marks(samples: Samples, slices: Sequence[Slice], *, precision: bool) -> Iterator[Mark]:
    """How good the answers behind a cost were."""
    run = [part for part in slices if part.was_run]
    rows = replies(samples.columns, run)
    if lanes.are_lanes(run):
        yield from lanes.quality(samples, rows)
        return
    accepted = samples.columns["accepted"][rows]
    if not accepted.any():
        yield marks.CAPPED if (samples.columns["outcome"][rows] == CAPPED).all() else marks.WRONG
        return
    right, graded = answers(run)
    if sum(len(part.picks) for part in run) > 1:
        yield from [marks.answered(right, graded)] if right < graded else ()
    elif not accepted.all():
        yield marks.runs_right(int(accepted.sum()), len(accepted))
    share = _precision(samples, run) if precision else None
    if share is not None and (share < LOW_PRECISION or right < graded):
        yield marks.precision(share)
    yield from capped(samples, rows)
    yield from ungraded(run)


def capped(samples: Samples, rows: Array) -> Iterator[Mark]:
    cut = samples.columns["capped"][rows]
    if cut.any():
        yield marks.CAPPED if cut.all() else marks.SOME_CAPPED


def ungraded(slices: Sequence[Slice]) -> Iterator[Mark]:
    unchecked = [part for part in slices if UNGRADED in part.outcomes]
    if any(part.series.is_unverified for part in unchecked):
        yield marks.UNVERIFIED
    if unchecked := [part for part in unchecked if not part.series.is_unverified]:
        cases = sum(int((part.outcomes == UNGRADED).sum()) for part in unchecked)
        yield marks.some_ungraded(cases) if answers(slices)[1] else marks.UNGRADED
    for series in (part.series for part in unchecked):
        yield marks.without_key(series, wholly=bool(np.isin(series.outcomes, (UNGRADED, FAILED)).all()))


def by_file(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    if (level := numbers.level(samples, slices)) != "expected":
        yield marks.BY_FILE if level == "file" else marks.PARTLY_BY_FILE


def fewer_runs(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    for part in slices:
        rows = part.rows
        runs = int(samples.columns["run"][rows[~samples.columns["warmup"][rows]]].max(initial=0))
        if part.was_run and not part.series.cell.in_looks and 0 < runs < part.series.scenario.runs:
            yield marks.fewer_runs(runs)


def readiness(samples: Samples, slices: Sequence[Slice], metric: Metric, rows: Array) -> Iterator[Mark]:
    """Of the two times of a build, the one that the figure is not."""
    if metric not in (TIME, READY) or (
        metric is READY and any(part.series.scenario.changes_repo for part in slices)
    ):
        return
    ready = samples.score(READY.name, rows)
    known = ~np.isnan(ready)
    if known.any() and metric is TIME:
        yield marks.ready(float(np.median(ready[known])))
    elif known.any():
        yield marks.acknowledged(float(np.median(samples.columns[TIME.name][rows[known]])))
    if metric is READY and numbers.lacks_ready_times(samples, slices):
        yield marks.ACKNOWLEDGEMENT_ONLY


def floor(slices: Sequence[Slice], metric: Metric, figure: float) -> Iterator[Mark]:
    """Whether the figure is so small that it may be bench-run's own."""
    if metric in (TIME, READY):
        floors = [part.series.floor.median_ms for part in slices if part.series.floor]
        if floors and figure < NEAR_FLOOR * max(floors):
            yield marks.near_floor(NEAR_FLOOR)
    is_command = any(part.series.transport == "command" for part in slices)
    if metric is MEMORY and is_command and figure < MEMORY_FLOOR_BYTES:
        yield marks.at_floor(MEMORY_FLOOR_BYTES)


def _precision(samples: Samples, slices: Sequence[Slice]) -> float | None:
    if np.isnan(samples.columns["precision"][replies(samples.columns, slices)]).all():
        return None
    return float(numbers.figures(samples, slices, Value("precision")).mean())

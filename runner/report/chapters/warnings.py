"""Signs that a run's figures should not be taken as they stand. One warning for each kind, with advice."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from runner.results.samples import Array, Samples, Series
from runner.results.selection import whole
from runner.tables import formats
from runner.tables.comparing import comparable
from runner.tables.entries import lanes

BUSY_CORES = 0.5
BUSY_SHARE = 0.25  # Of the machine's cores.
NOISY_FLOOR = 0.25
IDLE_CORES = 0.1
IDLE_CPU_MS = 100.0
OUTLIER_FACTOR = 3.0
OUTLIER_SHARE = 0.05
CACHE_FACTOR = 5.0
# Below this, waking a process or a CPU explains a gap as well as anything else.
LEAST_GAP_MS = 1.0


def warnings(samples: Samples) -> Iterator[str]:
    cells = samples.results.cells.values()
    yield from _warning(
        "A script stood in for the model",
        (series.cell.scenario for series in samples.series if lanes.is_scripted(samples, [whole(series)])),
        "Its tokens, costs, times and answers are made up. They test the accounting, and no lane is compared.",
    )
    for state, words, advice in (
        (
            "failed",
            "Failed",
            "The causes are under Failures; once they are fixed, a run on this folder tries again.",
        ),
        ("running", "Incomplete, and left out of every figure", "The same command resumes the run."),
    ):
        labels = (cell.label for cell in cells if cell.state == state)
        yield from _warning(words, labels, advice)
    run = [series for series in samples.series if whole(series).was_run]
    measured = [series.cell for series in run if series.has_samples]
    for words, repos in (
        ("on different content", comparable.repos_with_several_contents(measured)),
        ("on different machines", comparable.repos_on_several_machines(samples.results, measured)),
    ):
        yield from _warning(
            f"Cells of one repo were measured {words}",
            repos,
            "No rank or ratio is drawn between them. Run with --fresh to measure them alike.",
        )
    yield from _warning(
        "The machine was busy", _busy(samples, run), "Close other programs, then run with --fresh."
    )
    yield from _warning(
        "A backend used CPU while its rivals were timed",
        _restless(run),
        "Give it a `ready` check that waits for its background work, or turn that work off.",
    )
    times = _times(samples)
    # An agent's runs differ by their nature, and each starts afresh.
    run = [series for series in run if not series.backend.lane]
    yield from _warning(
        f"Many times are over {OUTLIER_FACTOR:g} times the median of their case",
        (found for series in run for found in _outliers(samples, series, times)),
        "Medians resist this; means and percentiles do not. Try more warm-ups or a quieter machine.",
    )
    yield from _warning(
        "Repeats were far faster than the first call of the same question",
        (found for series in run for found in _replays(samples, series, times)),
        "The tool may cache answers: read the first-call times, or defeat the cache with {{ nonce }}.",
    )


def _warning(words: str, instances: Iterable[str], advice: str) -> Iterator[str]:
    if listed := formats.listing(instances, 4, "; "):
        yield f"{words}: {listed}. {advice}"


def _busy(samples: Samples, run: list[Series]) -> Iterator[str]:
    runs = samples.results.runs
    loads = [
        session.foreign_load
        for series in run
        for session in series.sessions
        if session.foreign_load and series.cell.run in runs
        if session.foreign_load > max(BUSY_CORES, BUSY_SHARE * runs[series.cell.run].machine.cores)
    ]
    if loads:
        yield f"other programs kept up to {max(loads):.1f} cores busy"
    noise = max((series.floor.noise for series in run if series.floor), default=0)
    if noise > NOISY_FLOOR:
        yield f"the time of a call that does nothing varied by {noise:.0%}"


def _restless(run: list[Series]) -> Iterator[str]:
    for series in run:
        used = sum(session.idle_cpu_ms or 0 for session in series.sessions)
        idle = sum(session.idle_ms or 0 for session in series.sessions)
        if used > IDLE_CPU_MS and idle and used / idle > IDLE_CORES:
            yield f"{series.cell.label} ({used / idle:.0%} of a core)"


def _times(samples: Samples) -> tuple[Array, Array]:
    """By sample: whether it is a timed repeat, and the median of its question's repeats in its session."""
    columns = samples.columns
    repeats = columns["accepted"] & ~columns["warmup"] & ~columns["first"] & ~np.isnan(columns["wall_ms"])
    times = pd.Series(np.where(repeats, columns["wall_ms"], np.nan))
    return repeats, times.groupby([columns["question"], columns["session"]]).transform("median").to_numpy()


def _outliers(samples: Samples, series: Series, times: tuple[Array, Array]) -> Iterator[str]:
    repeats, typical = times
    rows = whole(series).rows
    rows = rows[repeats[rows]]
    wall = samples.columns["wall_ms"][rows]
    slow = np.count_nonzero((wall > OUTLIER_FACTOR * typical[rows]) & (wall > typical[rows] + LEAST_GAP_MS))
    if slow > OUTLIER_SHARE * len(rows):
        yield f"{series.cell.label} ({slow} of {len(rows)} in {series.task})"


def _replays(samples: Samples, series: Series, times: tuple[Array, Array]) -> Iterator[str]:
    columns, typical = samples.columns, times[1]
    rows = whole(series).rows
    rows = rows[columns["first"][rows]]
    rows = rows[np.argsort(columns["seq"][rows])]
    # A session's opening call also pays for lazy loading, so it proves nothing.
    rows = np.delete(rows, np.unique(columns["session"][rows], return_index=True)[1])
    rows = rows[columns["accepted"][rows] & (typical[rows] > 0) & ~np.isnan(columns["wall_ms"][rows])]
    if len(rows):
        first = columns["wall_ms"][rows]
        factor = float(np.median(first / typical[rows]))
        if factor > CACHE_FACTOR and np.median(first - typical[rows]) > LEAST_GAP_MS:
            yield f"{series.cell.label} ({formats.write(factor, 'times')} in {series.task})"

"""Signs that something other than the tool shaped its times. Each is found for one task of one cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from runner.results.samples import Array, Samples, Series
from runner.results.selection import whole
from runner.stats.estimates import TIE_MARGIN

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


def foreign_load(samples: Samples, series: Series) -> float | None:
    """The most cores that other programs used in a session, if that made the machine busy."""
    run = samples.results.runs.get(series.cell.run)
    load = max((session.foreign_load or 0 for session in series.sessions), default=0)
    return load if run and load > max(BUSY_CORES, BUSY_SHARE * run.machine.cores) else None


def floor_noise(series: Series) -> float | None:
    """If it is high. An idle machine can have that too, as its cores fall asleep between calls."""
    return series.floor.noise if series.floor and series.floor.noise > NOISY_FLOOR else None


def idle_load(series: Series) -> float | None:
    """The cores that it used while its rivals were timed, if that was much."""
    used = sum(session.idle_cpu_ms or 0 for session in series.sessions)
    idle = sum(session.idle_ms or 0 for session in series.sessions)
    return used / idle if used > IDLE_CPU_MS and idle and used / idle > IDLE_CORES else None


@dataclass(frozen=True)
class Times:
    samples: Samples

    @cached_property
    def _is_repeat(self) -> Array:
        columns = self.samples.columns
        timed = columns["accepted"] & ~np.isnan(columns["wall_ms"])
        return np.asarray(timed & ~columns["warmup"] & ~columns["first"])

    @cached_property
    def _typical(self) -> Array:
        """By sample, the median of its question's repeats in its session."""
        columns = self.samples.columns
        times = pd.Series(np.where(self._is_repeat, columns["wall_ms"], np.nan))
        return times.groupby([columns["question"], columns["session"]]).transform("median").to_numpy()

    def telling_noise(self, series: Series) -> float | None:
        """The floor's noise, if it is large enough to show in these times."""
        times = self.samples.columns["wall_ms"][whole(series).rows]
        times = times[~np.isnan(times)]
        if not (series.floor and (noise := floor_noise(series)) and len(times)):
            return None
        return noise if noise * series.floor.median_ms > TIE_MARGIN * np.median(times) else None

    def outlier_share(self, series: Series) -> float | None:
        """If it is high."""
        rows = whole(series).rows
        rows = rows[self._is_repeat[rows]]
        wall, typical = self.samples.columns["wall_ms"][rows], self._typical[rows]
        slow = np.count_nonzero((wall > OUTLIER_FACTOR * typical) & (wall > typical + LEAST_GAP_MS))
        return float(slow / len(rows)) if slow > OUTLIER_SHARE * len(rows) else None

    def replay_factor(self, series: Series) -> float | None:
        """How many times longer first calls took than their repeats, if that suggests a cache of answers."""
        columns, typical = self.samples.columns, self._typical
        rows = whole(series).rows
        rows = rows[columns["first"][rows]]
        rows = rows[np.argsort(columns["seq"][rows])]
        # A session's opening call also pays for lazy loading, so it proves nothing.
        rows = np.delete(rows, np.unique(columns["session"][rows], return_index=True)[1])
        rows = rows[columns["accepted"][rows] & (typical[rows] > 0) & ~np.isnan(columns["wall_ms"][rows])]
        if not len(rows):
            return None
        first = columns["wall_ms"][rows]
        factor = float(np.median(first / typical[rows]))
        return factor if factor > CACHE_FACTOR and np.median(first - typical[rows]) > LEAST_GAP_MS else None

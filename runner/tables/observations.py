"""Hands samples to the statistics, which know only numbers."""

import numpy as np

from runner.results.numbers import counted, is_read_once
from runner.results.samples import Array, Samples
from runner.results.selection import Slice
from runner.spec.layout import Value
from runner.stats.estimates import Observations


def observe(samples: Samples, part: Slice, value: Value) -> tuple[Array, Observations]:
    """The rows that count, and their numbers with how they were taken."""
    rows, numbers = counted(samples, [part], value)
    cases, batches, sessions, rounds = (
        samples.columns[name][rows] for name in ("question", "batch", "session", "round")
    )
    if part.series.cell.in_looks and len(rows):
        # A session that a budget broke off met its rivals on too few cases to count as interleaved.
        latest = np.zeros(sessions.max() + 1, batches.dtype)
        np.maximum.at(latest, sessions, batches)
        batches = latest[sessions]
    once = is_read_once([part], value)
    return rows, Observations(numbers, cases, batches, sessions, rounds, part.series.shares_process, once)

"""Hands samples to the statistics, which know only numbers."""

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
    once = is_read_once([part], value)
    return rows, Observations(numbers, cases, batches, sessions, rounds, part.series.shares_process, once)

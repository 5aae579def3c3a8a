"""Entries about several callers at once."""

from collections.abc import Sequence

import numpy as np

from runner.results.samples import Array, Samples
from runner.results.selection import Slice, calls
from runner.spec.layout import Value
from runner.spec.metrics import BUSY_MS, TIME, format_of
from runner.tables import formats, states
from runner.tables.model import Entry
from runner.tables.wording import entries, marks

# A figure is marked if less than this share of its callers had a call under way, on average.
_BUSY_CALLERS = 0.5


def under_load(samples: Samples, slices: Sequence[Slice], value: Value) -> tuple[Entry, Array]:
    """`throughput` or `in_flight`, with its rows. The time of wrong answers and of failures is spent too."""
    rows = calls(samples.columns, slices, value.calls)
    callers = max(part.series.scenario.in_flight or 0 for part in slices)
    busy_ms = float(np.nansum(samples.score(BUSY_MS, rows)))
    if not (callers and busy_ms):
        return entries.lacking("not_measured" if callers else "one_caller"), rows
    under_way = float(np.nansum(samples.column(TIME.name, rows))) / busy_ms
    if value.metric == "in_flight":
        return formats.figure(under_way, format_of(value)), rows
    if not (right := int(samples.columns["accepted"][rows].sum())):
        return states.unanswered(samples, slices, rows), rows
    rate = right / busy_ms * 1000
    entry = Entry("value", formats.rough(rate, format_of(value)), rate).marked(
        *states.answer_marks(samples, slices, precision=False),
        *states.floor(slices, TIME, busy_ms / len(rows)),
        *([marks.idle_callers(under_way)] if under_way < _BUSY_CALLERS * callers else []),
    )
    return entry, rows

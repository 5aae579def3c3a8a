"""Entries of one backend that are worked out in a way of their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runner.results import numbers
from runner.results.samples import UNGRADED, Array, Samples
from runner.results.selection import Slice, calls, replies
from runner.spec.layout import Value
from runner.spec.metrics import format_of
from runner.tables import formats, states
from runner.tables.entries import lanes
from runner.tables.entries.callers import under_load
from runner.tables.model import Entry
from runner.tables.wording import entries, marks


def derived(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    rows = replies(samples.columns, slices)
    match value.metric:
        case "determinism":
            # A warm-up is a build like any other.
            rows = np.union1d(rows, replies(samples.columns, slices, "first"))
            entry = _determinism(samples, rows)
        case "endings":
            rows = calls(samples.columns, slices)
            entry = lanes.endings(samples, rows)
        case "calls_by_tool":
            entry = lanes.calls_by_tool(samples, rows)
        case "throughput" | "in_flight":
            entry, rows = under_load(samples, slices, value)
        case _:
            entry, rows = _tokens_per_answer(samples, slices, value)
    return states.resting_on(entry.marked(*states.gaps(samples, slices)), samples, slices, rows)


def _tokens_per_answer(samples: Samples, slices: Sequence[Slice], value: Value) -> tuple[Entry, Array]:
    """Wrong answers' tokens are paid for too. A case counts as the share of its runs that was right."""
    columns = samples.columns
    graded = [Slice(part.series, part.picks[part.outcomes != UNGRADED]) for part in slices if part.was_run]
    replied = replies(columns, graded)
    if not len(replied):
        return entries.lacking("ungraded"), replies(columns, slices)
    rows, tokens = numbers.counted(samples, graded, replace(value, metric="tokens"))
    if not len(rows):
        return entries.lacking("not_measured"), replied
    right = 0.0
    for part in graded:
        asked = calls(columns, [part])
        right += float(np.nansum(part.means(asked, columns["accepted"][asked])))
    if not right:
        return states.unanswered(samples, slices, replied), replied
    entry = formats.figure(float(tokens.sum()) / right, format_of(value))
    return entry.marked(*states.capped(samples, rows), *states.ungraded(slices), marks.FIRST_REPLY), rows


def _determinism(samples: Samples, rows: Array) -> Entry:
    columns = samples.columns
    rows = rows[~np.isnan(columns["digests"][rows])]
    builds, compared = 0, False
    differing: set[str] = set()
    for group in np.split(rows, np.flatnonzero(np.diff(columns["question"][rows])) + 1):
        digests = [
            samples.results.value("digests", int(text)) for text in np.unique(columns["digests"][group])
        ]
        files = {name for build in digests for name in build}
        compared |= bool(files)
        if files and len(group) > 1:
            builds += len(group)
            differing |= {name for name in files if len({build.get(name) for build in digests}) > 1}
    if not builds:
        return entries.lacking("one_build" if compared else "no_artifact")
    entry = entries.determinism(identical=not differing).marked(marks.builds(builds))
    if differing:
        entry = entry.marked(marks.differing_files(sorted(differing)))
    return entry if columns["accepted"][rows].all() else entry.marked(marks.WRONG)

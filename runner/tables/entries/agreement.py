"""How far two backends name the same files, whether or not they are right."""

from collections.abc import Sequence

import numpy as np

from runner.results.samples import Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import Value
from runner.spec.metrics import format_of
from runner.tables import formats, states
from runner.tables.model import Entry
from runner.tables.wording import entries, marks


def jaccard(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value) -> Entry:
    if missing := states.absence(samples, theirs):
        return entries.of_rival(missing, theirs[0].series.cell.backend if theirs else None)
    mine, other = _first_replies(samples, ours), _first_replies(samples, theirs)
    pairs = [(row, other[question]) for question, row in mine.items() if question in other]
    if not pairs:
        return entries.lacking("no_file_lists")
    shares = []
    for pair in pairs:
        left, right = (
            set(samples.results.value("paths", int(samples.columns["paths"][row]))) for row in pair
        )
        shares.append(len(left & right) / len(left | right) if left or right else 1.0)
    rows = np.unique(pairs)
    entry = formats.figure(float(np.mean(shares)), format_of(value)).marked(
        marks.JACCARD, *states.capped(samples, rows)
    )
    if len(pairs) < (asked := sum(len(part.picks) for part in ours)):
        entry = entry.marked(marks.over(len(pairs), asked, "case"))
    return states.resting_on(entry, samples, [*ours, *theirs], rows)


def _first_replies(samples: Samples, slices: Sequence[Slice]) -> dict[tuple[str, ...], int]:
    """The row of each question's first measured reply."""
    found: dict[tuple[str, ...], int] = {}
    for part in slices:
        rows = replies(samples.columns, [part])
        rows = rows[~np.isnan(samples.columns["paths"][rows])]
        series = part.series
        firsts = np.searchsorted(np.sort(rows), series.starts[part.picks])
        ordered = np.append(np.sort(rows), np.iinfo(np.int64).max)
        for case, row, end in zip(part.ids, ordered[firsts], series.ends[part.picks], strict=True):
            if row < end:
                found[series.cell.scenario, series.cell.repo, series.task, case] = int(row)
    return found

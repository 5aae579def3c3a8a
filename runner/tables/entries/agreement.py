"""How far two backends name the same files, whether or not they are right."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from runner.results.samples import Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import Value
from runner.tables import formats, metrics, states
from runner.tables.model import Entry, Mark, not_applicable

_MEANING = (
    "Jaccard: the files that both backends name, as a share of those that either names; the mean over the"
    " cases that both replied to, rightly or not. Two replies that name no file agree."
)


def jaccard(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value) -> Entry:
    if missing := states.absence(samples, theirs):
        rival = theirs[0].series.cell.backend if theirs else "the rival"
        return replace(missing, reason=f"{rival}: {missing.reason}")
    mine, other = _first_replies(samples, ours), _first_replies(samples, theirs)
    pairs = [(row, other[question]) for question, row in mine.items() if question in other]
    if not pairs:
        return not_applicable("no file lists to compare")
    shares = []
    for pair in pairs:
        left, right = (
            set(json.loads(samples.results.text(int(samples.columns["paths"][row])))) for row in pair
        )
        shares.append(len(left & right) / len(left | right) if left or right else 1.0)
    figure, rows = float(np.mean(shares)), np.unique(pairs)
    marks = [Mark("", _MEANING), *states.capped(samples, rows)]
    if len(pairs) < (asked := sum(len(part.picks) for part in ours)):
        marks.append(Mark(f"over {len(pairs)} of {asked} cases"))
    entry = Entry("value", formats.write(figure, metrics.format_of(value)), figure, marks=tuple(marks))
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

"""Entries that count cases by their outcome."""

from collections.abc import Sequence

import numpy as np

from runner.results.samples import Samples
from runner.results.selection import Slice, answers, replies
from runner.spec.layout import OUTCOMES, Value
from runner.tables import formats, states
from runner.tables.model import Entry
from runner.tables.wording import entries, marks


def tally(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    entry = _count([part for part in slices if part.was_run], value).marked(*states.gaps(samples, slices))
    return states.resting_on(entry, samples, slices, replies(samples.columns, slices))


def _count(slices: Sequence[Slice], value: Value) -> Entry:
    outcomes = np.concatenate([part.outcomes for part in slices])
    counts = dict(zip(OUTCOMES, np.bincount(outcomes, minlength=len(OUTCOMES)).tolist(), strict=True))
    asked, (right, graded) = len(outcomes), answers(slices)
    if value.metric == "asked":
        return Entry("value", f"{asked:,}", asked)
    if value.metric == "answered":
        entry = _share(right, graded, f"{right:,}/{graded:,}", value) if graded else None
        return entry.marked(*states.ungraded(slices)) if entry else entries.lacking("ungraded")
    if counts["ungraded"] == asked and value.metric not in ("ungraded", "failed"):
        return entries.lacking("ungraded")
    if value.metric == "grade":
        entry = entries.listed(f"{n} {name}" if asked > 1 else name for name, n in counts.items() if n)
        if asked == 1 and not right and (counts["exact"] or counts["extra"]):
            return entry.marked(marks.NOT_ACCEPTED)
    else:
        entry = _share(counts[value.metric], asked, f"{counts[value.metric]:,}", value)
    return entry.marked(*(mark for mark in states.ungraded(slices) if mark.kind != "ungraded"))


def _share(number: int, every: int, text: str, value: Value) -> Entry:
    return (
        formats.figure(number / every, "percent")
        if value.format == "percent"
        else Entry("value", text, number)
    )

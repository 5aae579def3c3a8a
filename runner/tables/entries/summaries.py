"""Entries that are a statistic of one backend's samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from runner.results import numbers
from runner.results.samples import UNGRADED, Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import PER_SOLVED, Value
from runner.spec.metrics import format_of, metric_of, statistic_of
from runner.stats import estimates
from runner.tables import formats, states
from runner.tables.entries import lanes
from runner.tables.model import Cause, Entry, Mark
from runner.tables.observations import observe
from runner.tables.wording import entries, headings, marks


def summary(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """Of slices that hold at least one reply."""
    if value.statistic == PER_SOLVED:
        return _per_solved(samples, slices, value)
    rows = numbers.counted(samples, slices, value)[0]
    if not len(rows):
        return unmeasured(samples, slices, value)
    statistic, method = statistic_of(value) or "", []
    sessions = np.unique(samples.columns["session"][rows]).tolist() if value.per_session else [None]
    groups = [numbers.figures(samples, slices, value, session) for session in sessions]
    figure = estimates.median_over_sessions(groups, statistic)
    if value.per_session:
        method.append(marks.per_session(headings.label_of(value)))
    needed = estimates.SAMPLES_NEEDED.get(statistic, 0)
    if thin := sum(map(len, groups)) // len(groups) < needed:
        method.append(marks.few_samples(statistic, needed))
    if lanes.are_lanes(slices):
        method += lanes.omissions(samples, slices, value, rows)
    entry = formats.figure(figure, format_of(value))
    entry = entry.marked(*_qualifications(samples, slices, value, rows, figure), *method)
    if value.interval and estimates.has_interval(statistic) and not thin:
        ends, mark = _interval(samples, slices, value, figure)
        entry = replace(entry, interval=ends and formats.interval(*ends, figure, format_of(value))).marked(
            mark
        )
    return states.resting_on(entry, samples, slices, rows)


def unmeasured(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """The entry for replies of which none gives the metric a number."""
    metric, rows = metric_of(value), replies(samples.columns, slices, value.calls)
    needs_right = metric.counts == "right" or (metric.needs and not lanes.are_lanes(slices))
    if not len(rows) and value.calls == "finished":
        entry = entries.lacking("all_left_out", next(lanes.left_out(samples, slices)).text)
    elif not len(rows):
        entry = entries.lacking("no_first_call" if value.calls == "first" else "no_repeats")
    elif metric.is_of_lanes:
        entry = lanes.missing(samples, slices, metric)
    elif needs_right and not samples.columns["accepted"][rows].any():
        return states.unanswered(samples, slices, rows)
    else:
        entry = entries.lacking(_cause(samples, slices, value, rows))
    return states.resting_on(entry, samples, slices, rows)


def _cause(samples: Samples, slices: Sequence[Slice], value: Value, rows: Array) -> Cause:
    metric = metric_of(value)
    if metric.needs:
        return "ungraded" if (samples.columns["outcome"][rows] == UNGRADED).all() else "no_files"
    if metric.given_by == "tool":
        return "not_reported"
    has_index = any(part.series.backend.artifacts for part in slices)
    return "no_index" if metric.name == "artifact_bytes" and not has_index else "not_measured"


def _interval(
    samples: Samples, slices: Sequence[Slice], value: Value, figure: float
) -> tuple[tuple[float, float] | None, Mark]:
    metric, statistic = metric_of(value), statistic_of(value) or ""
    if metric.counts == "cases":
        values = numbers.figures(samples, slices, value)
        cases = np.arange(len(values))
    elif lanes.are_lanes(slices) or numbers.is_read_once(slices, value):
        rows, values = numbers.counted(samples, slices, value)
        cases = samples.columns["question"][rows]
    else:
        parts = [observe(samples, part, value)[1] for part in slices]
        ends = estimates.summary_interval([part for part in parts if len(part.values)], statistic, figure)
        return ends, marks.INTERVAL if ends else marks.TOO_FEW
    ends = estimates.case_interval(values, cases, statistic, figure, of_shares=metric.is_share)
    is_plain = ends or lanes.are_lanes(slices)
    return ends, marks.CASE_INTERVAL if is_plain else marks.few_cases(len(np.unique(cases)), "case")


def _qualifications(
    samples: Samples, slices: Sequence[Slice], value: Value, rows: Array, figure: float
) -> Iterator[Mark]:
    metric = metric_of(value)
    if metric.counts == "cases":
        yield from states.capped(samples, replies(samples.columns, slices, value.calls))
        yield from _unscored(samples, slices, value)
    else:
        yield from states.answer_marks(samples, slices, precision=metric.counts == "right")
        yield from (
            [marks.FIRST_REPLY] if numbers.is_read_once(slices, value) else states.fewer_runs(samples, slices)
        )
    yield from states.gaps(samples, slices)
    yield from states.readiness(samples, slices, metric, rows)
    yield from states.floor(slices, metric, figure)


def _unscored(samples: Samples, slices: Sequence[Slice], value: Value) -> Iterator[Mark]:
    """A reply that names nothing has no precision, and silence must not pass for care."""
    needs, scored, silent = metric_of(value).needs, 0, 0
    if needs and not lanes.are_lanes(slices):
        for part in (part for part in slices if part.was_run):
            lacks = np.isnan(numbers.by_case(samples, part, value))
            scored += int((~lacks).sum())
            silent += int(
                numbers.scorable(Slice(part.series, part.picks[lacks & ~part.answered]), needs).sum()
            )
    if silent:
        yield marks.over(scored, scored + silent, "case")


def _per_solved(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """What all the runs used, over the number that solved their task."""
    verdicts = replace(value, metric="solved")
    rows, solved = numbers.counted(samples, slices, verdicts)
    # What a run that ended in an error used is not known.
    replied = np.isin(rows, replies(samples.columns, slices, value.calls))
    rows, solved = rows[replied], solved[replied]
    if not len(rows):
        return unmeasured(samples, slices, verdicts)
    known, used = numbers.counted(samples, slices, value)
    if not np.isin(rows, known).all():
        return states.resting_on(lanes.missing(samples, slices, metric_of(value)), samples, slices, rows)
    if not solved.any():
        return states.unanswered(samples, slices, rows)
    entry = formats.figure(float(used[np.isin(known, rows)].sum() / solved.sum()), format_of(value)).marked(
        *lanes.quality(samples, rows),
        *lanes.omissions(samples, slices, verdicts, rows),
        *states.gaps(samples, slices),
    )
    return states.resting_on(entry, samples, slices, rows)

"""Entries that sum up one backend's samples: a statistic, a tally of grades, or determinism."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from runner.results.samples import CAPPED, UNGRADED, Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import AGENT_METRICS, OUTCOMES, PER_SOLVED, Value, is_score
from runner.stats import estimates
from runner.tables import formats, metrics, states
from runner.tables.entries import lanes
from runner.tables.model import Entry, Mark, not_applicable

TOO_FEW_MEANING = (
    f"too few: an interval needs {estimates.MIN_UNITS} sessions of a server, whose repeats share one"
    f" process, or {estimates.MIN_UNITS} rounds of a command. Raise --sessions or --runs."
)
_INTERVAL_MEANING = "Brackets hold a 95% interval, over sessions (for a command, rounds) and cases."
_TASK_INTERVAL_MEANING = (
    f"For an agent lane, brackets hold a 95% interval over tasks, which needs {estimates.MIN_UNITS} of them."
)
_PER_SESSION_NOTE = "is the median, over sessions, of each session's own figure."


def summary(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """Of slices that hold at least one reply."""
    if value.metric in AGENT_METRICS and not lanes.are_lanes(slices):
        return not_applicable(lanes.NOT_A_LANE)
    if value.statistic == PER_SOLVED:
        return _per_solved(samples, slices, value)
    if metrics.statistic_of(value):
        return _statistic(samples, slices, value)
    rows = replies(samples.columns, slices)
    run = [part for part in slices if part.was_run]
    if value.metric == "determinism":
        # A warm-up is a build like any other.
        rows = np.union1d(rows, replies(samples.columns, slices, "first"))
        entry = _determinism(samples, rows)
    elif value.metric == "endings":
        entry, rows = lanes.endings(samples, slices), lanes.measured_rows(samples, slices)
    elif value.metric == "calls_by_tool":
        entry = lanes.calls_by_tool(samples, rows)
    elif value.metric == "tokens_per_answer":
        entry = _tokens_per_answer(samples, run, value)
    else:
        entry = _tally(run, value)
    marks = dict.fromkeys((*entry.marks, *states.gaps(samples, slices)))
    return states.resting_on(replace(entry, marks=tuple(marks)), samples, slices, rows)


def unmeasured(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """The entry for replies of which none gives the metric a number."""
    rows = replies(samples.columns, slices, value.calls)
    outcomes = samples.columns["outcome"][rows]
    refused = len(rows) and not samples.columns["accepted"][rows].any()
    if value.metric in AGENT_METRICS and len(rows):
        return states.resting_on(lanes.missing(samples, slices, value), samples, slices, rows)
    if value.metric in ("recall", "f1") and len(rows) and (outcomes == CAPPED).all():
        return states.unanswered(samples, slices, rows)
    if refused and (
        metrics.is_time(value.metric) or (is_score(value.metric) and not lanes.are_lanes(slices))
    ):
        return states.unanswered(samples, slices, rows)
    if not len(rows) and value.calls == "finished":
        reason = ", ".join(mark.text for mark in lanes.left_out(samples, slices))
    elif not len(rows):
        reason = "no first call" if value.calls == "first" else "no repeats"
    elif is_score(value.metric):
        reason = "ungraded" if (outcomes == UNGRADED).all() else "no files to score"
    elif metrics.is_self_reported(value.metric):
        reason = "not reported"
    elif value.metric == "artifact_bytes" and not any(part.series.backend.artifacts for part in slices):
        reason = "keeps no index"
    else:
        reason = "not measured"
    return states.resting_on(not_applicable(reason), samples, slices, rows)


def _statistic(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    rows, numbers = metrics.counted(samples, slices, value)
    if not len(rows):
        return unmeasured(samples, slices, value)
    statistic, style = metrics.statistic_of(value) or "", metrics.format_of(value)
    marks: list[Mark] = []
    behind = len(rows)
    if value.per_session:
        sessions = samples.columns["session"][rows]
        figure = estimates.median_over_sessions(numbers, sessions, statistic)
        behind //= len(np.unique(sessions))
        marks.append(Mark("", note=f'"{metrics.label_of(value)}" {_PER_SESSION_NOTE}'))
    else:
        figure = estimates.summarise(numbers, statistic)
    thin = behind < (needed := estimates.SAMPLES_NEEDED.get(statistic, 0))
    if thin:
        marks.append(Mark("few samples", f"few samples: a steady {statistic} needs {needed}. Raise --runs."))
    interval = None
    if lanes.are_lanes(slices):
        marks += lanes.omissions(samples, slices, value, rows)
        if value.interval and estimates.has_interval(statistic) and not thin:
            tasks, of_shares = (
                samples.columns["question"][rows],
                is_score(value.metric) and value.metric != "found",
            )
            ends = estimates.task_interval(numbers, tasks, statistic, figure, of_shares=of_shares)
            interval = formats.interval(*ends, figure, style) if ends else None
            marks.append(Mark("", _TASK_INTERVAL_MEANING))
    elif value.interval and estimates.has_interval(statistic):
        parts = [metrics.observe(samples, part, value)[1] for part in slices]
        parts = [part for part in parts if len(part.values)]
        if not thin and (ends := estimates.summary_interval(parts, statistic, figure)):
            interval = formats.interval(*ends, figure, style)
            marks.append(Mark("", _INTERVAL_MEANING))
        elif not thin:
            marks.append(Mark("too few", TOO_FEW_MEANING))
    marks = [*_qualifications(samples, slices, value, figure), *marks]
    entry = Entry("value", formats.write(figure, style), figure, "", interval, None, (*dict.fromkeys(marks),))
    return states.resting_on(entry, samples, slices, rows)


def _qualifications(samples: Samples, slices: Sequence[Slice], value: Value, figure: float) -> Iterator[Mark]:
    if is_score(value.metric):
        yield from states.capped(samples, replies(samples.columns, slices, value.calls))
    else:
        yield from states.answer_marks(samples, slices, precision=metrics.is_time(value.metric))
        yield from states.fewer_runs(samples, slices)
    yield from states.gaps(samples, slices)
    if value.metric == "wall_ms":
        yield from states.near_floor(slices, figure)
    elif value.metric == "peak_rss_bytes":
        yield from states.memory_floor(slices, figure)


def _tally(slices: Sequence[Slice], value: Value) -> Entry:
    outcomes = np.concatenate([part.outcomes for part in slices])
    counts = dict(zip(OUTCOMES, np.bincount(outcomes, minlength=len(OUTCOMES)).tolist(), strict=True))
    asked = len(outcomes)
    marks = tuple(states.ungraded(slices))
    if value.metric == "asked":
        return Entry("value", f"{asked:,}", asked)
    if counts["ungraded"] == asked and value.metric not in ("answered", "ungraded", "failed"):
        return not_applicable("ungraded")
    answered = sum(int(part.answered.sum()) for part in slices)
    if value.metric == "grade":
        words = [f"{number} {name}" if asked > 1 else name for name, number in counts.items() if number]
        refused = asked == 1 and not answered and (counts["exact"] or counts["extra"])
        return Entry("value", ", ".join(words), marks=(Mark("not accepted"),) if refused else marks)
    number = answered if value.metric == "answered" else counts[value.metric]
    if value.metric == "answered" and counts["ungraded"]:
        marks += (Mark("ungraded" if counts["ungraded"] == asked else f"{counts['ungraded']:,} ungraded"),)
    if value.format == "percent":
        return Entry("value", formats.write(number / asked, "percent"), number / asked, marks=marks)
    text = f"{number:,}/{asked:,}" if value.metric == "answered" else f"{number:,}"
    return Entry("value", text, number, marks=marks)


def _tokens_per_answer(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """Wrong answers' tokens are paid for too."""
    rows, numbers = metrics.counted(samples, slices, replace(value, metric="tokens"))
    if not len(rows):
        return not_applicable("not measured")
    right = np.count_nonzero(samples.columns["accepted"][rows])
    if not right:
        return states.unanswered(samples, slices, rows)
    figure = float(numbers.sum() / right)
    marks = (*states.capped(samples, rows), *states.ungraded(slices))
    return Entry("value", formats.write(figure, metrics.format_of(value)), figure, marks=marks)


def _per_solved(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """What all the runs used, over the number that solved their task."""
    verdicts = replace(value, metric="solved")
    rows, solved = metrics.counted(samples, slices, verdicts)
    if not len(rows):
        return unmeasured(samples, slices, verdicts)
    known, numbers = metrics.counted(samples, slices, value)
    if not np.isin(rows, known).all():
        return states.resting_on(lanes.missing(samples, slices, value), samples, slices, rows)
    if not solved.any():
        return states.unanswered(samples, slices, rows)
    figure = float(numbers[np.isin(known, rows)].sum() / solved.sum())
    marks = (
        *lanes.quality(samples, rows),
        *lanes.omissions(samples, slices, verdicts, rows),
        *states.gaps(samples, slices),
    )
    entry = Entry("value", formats.write(figure, metrics.format_of(value)), figure, marks=marks)
    return states.resting_on(entry, samples, slices, rows)


def _determinism(samples: Samples, rows: Array) -> Entry:
    columns = samples.columns
    rows = rows[~np.isnan(columns["digests"][rows])]
    builds, compared = 0, False
    differing: set[str] = set()
    for group in np.split(rows, np.flatnonzero(np.diff(columns["question"][rows])) + 1):
        texts = np.unique(columns["digests"][group])
        digests = [json.loads(samples.results.text(int(text))) for text in texts]
        files = {name for build in digests for name in build}
        compared |= bool(files)
        if files and len(group) > 1:
            builds += len(group)
            differing |= {name for name in files if len({build.get(name) for build in digests}) > 1}
    if not builds:
        return not_applicable("only one build" if compared else "no artifact to compare")
    marks = [Mark(formats.count(builds, "build"))]
    if differing:
        marks.append(
            Mark(formats.count(len(differing), "file"), reason=formats.listing(sorted(differing), 10))
        )
    if not columns["accepted"][rows].all():
        marks.append(Mark("wrong answer"))
    return Entry("value", "different" if differing else "identical", marks=tuple(marks))

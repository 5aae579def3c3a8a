"""Compares two backends task by task. The tasks of all repos pool, and they are what is sampled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runner.results.samples import Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import Value, is_score
from runner.stats import estimates
from runner.stats.verdict import Verdict
from runner.tables import formats, metrics, states
from runner.tables.entries import lanes
from runner.tables.entries.summaries import unmeasured
from runner.tables.model import Entry, Mark, not_applicable

_Task = tuple[str, str]  # Repo, case.

_MEANING = (
    "A paired figure sets one backend's mean on a task against the other's, and averages over the tasks that both"
    " have a figure for. Its interval is over those tasks, and is widened for the number of comparisons in its"
    f" table. win, loss: the interval excludes no change. tie: it lies within {estimates.TIE_MARGIN:.0%}."
    " inconclusive: neither."
)
_FEW_MEANING = f"A count of tasks beside a paired figure: an interval needs {estimates.MIN_UNITS}."
_DOMINANCE_MEANING = (
    "A lane dominates another if, task for task, it is on average no worse on any measure of quality, on tokens"
    " or on time, and better on one. unconfirmed: the averages say so, but their intervals do not."
)


@dataclass(frozen=True)
class _Pairs:
    """Two backends' means on the tasks that they share."""

    tasks: Sequence[_Task]
    ours: Array
    theirs: Array
    rows: Array


@dataclass(frozen=True)
class _Contrast:
    value: float
    gain: float  # Above 0 if ours is better.
    ends: tuple[float, float] | None
    verdict: Verdict


def is_paired(value: Value, slices: Sequence[Slice]) -> bool:
    if value.statistic == "ratio":
        return lanes.are_lanes(slices)
    return value.statistic == "difference" or value.metric == "dominates"


def leader(samples: Samples, peers: Mapping[str, Sequence[Slice]], value: Value) -> str | None:
    """The one with the least, over the tasks that all have a figure for. One that was never right cannot lead."""
    figures = {
        name: tasks
        for name, slices in peers.items()
        if samples.columns["accepted"][replies(samples.columns, slices)].any()
        if (tasks := _by_task(samples, slices, value))
    }
    common = sorted(set.intersection(*map(set, figures.values()))) if figures else []
    if not common:
        return None
    return min(figures, key=lambda name: float(np.log([figures[name][task][1] for task in common]).sum()))


def compare(
    samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value, comparisons: int
) -> Entry:
    own_rows = metrics.counted(samples, ours, value)[0]
    if not len(own_rows):
        return unmeasured(samples, ours, value)
    style = metrics.format_of(value)
    if theirs and theirs[0].series.cell.backend == ours[0].series.cell.backend:
        same = 1.0 if value.statistic == "ratio" else 0.0
        is_cost = lanes.are_lanes(ours) and not is_score(value.metric)
        quality = lanes.quality(samples, replies(samples.columns, ours)) if is_cost else ()
        entry = Entry(
            "value", formats.write(same, style), same, marks=(Mark("baseline", kind="baseline"), *quality)
        )
        return states.resting_on(entry, samples, ours, own_rows)
    pairs = _pair(samples, ours, theirs, value)
    if not pairs.tasks:
        return states.resting_on(not_applicable("no task with a figure for both"), samples, ours, own_rows)
    contrast = _contrast(pairs, value, comparisons)
    marks = [Mark("", _MEANING, f"Corrected for {comparisons:,} comparisons." if comparisons > 1 else "")]
    if contrast.ends:
        marks.append(Mark(contrast.verdict))
    elif len(_tasks(ours)) > 1:
        marks.append(Mark(formats.count(len(pairs.tasks), "task"), _FEW_MEANING))
    if len(pairs.tasks) < (asked := len(_tasks(ours) | _tasks(theirs))):
        marks.append(Mark(f"over {len(pairs.tasks)} of {asked} tasks"))
    if not is_score(value.metric) and lanes.are_lanes(ours):
        marks.append(_quality(samples, ours, theirs))
    if value.calls == "finished":
        marks += lanes.left_out(samples, [*ours, *theirs])
    marks += states.failures(samples, [*ours, *theirs])
    sign = "+" if value.statistic == "difference" and contrast.value > 0 else ""
    entry = Entry(
        "value",
        sign + formats.write(contrast.value, style),
        contrast.value,
        interval=formats.interval(*contrast.ends, contrast.value, style) if contrast.ends else None,
        verdict=contrast.verdict,
        marks=tuple(marks),
    )
    return states.resting_on(entry, samples, [*ours, *theirs], pairs.rows)


def dominated(
    samples: Samples,
    ours: Sequence[Slice],
    peers: Mapping[str, Sequence[Slice]],
    value: Value,
    comparisons: int,
) -> Entry:
    """The lanes that `ours` dominates."""
    rows = metrics.counted(samples, ours, Value("solved"))[0]
    if not len(rows):
        return not_applicable(lanes.NO_QUALITY.text)
    rivals = {
        name: theirs
        for name, theirs in peers.items()
        if name != ours[0].series.cell.backend and len(metrics.counted(samples, theirs, Value("solved"))[0])
    }
    if not rivals:
        return not_applicable("no rival answered")
    names = []
    for name, theirs in rivals.items():
        contrasts = list(_contrasts(samples, ours, theirs, value, comparisons))
        gains = [contrast.gain if contrast else -np.inf for contrast in contrasts]
        if min(gains) > -1e-9 and max(gains) > 1e-9:
            verdicts = {contrast.verdict for contrast in contrasts if contrast}
            names.append(
                name if "win" in verdicts and verdicts <= {"win", "tie"} else f"{name} (unconfirmed)"
            )
    entry = Entry("value", ", ".join(names) or "none", marks=(Mark("", _DOMINANCE_MEANING),))
    return states.resting_on(entry, samples, ours, rows)


def _contrasts(
    samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value, comparisons: int
) -> Iterator[_Contrast | None]:
    """None stands for a measure on which the two cannot be compared, so that neither dominates."""
    for metric in ("solved", "f1", "judge_score", "model_tokens", "wall_ms"):
        measure = Value(metric, "difference" if is_score(metric) else "ratio", kinds=value.kinds)
        pairs = _pair(samples, ours, theirs, measure)
        if pairs.tasks:
            yield _contrast(pairs, measure, comparisons)
        elif metric == "wall_ms":
            # A lane that solved nothing has no time, and is no faster than one that solved something.
            if not len(metrics.counted(samples, ours, measure)[0]) or len(
                metrics.counted(samples, theirs, measure)[0]
            ):
                yield None
        elif metric in ("solved", "model_tokens"):
            yield None


def _tasks(slices: Sequence[Slice]) -> set[_Task]:
    return {(part.series.cell.repo, case) for part in slices for case in part.ids}


def _by_task(samples: Samples, slices: Sequence[Slice], value: Value) -> dict[_Task, tuple[Array, float]]:
    found = {}
    for part in slices:
        rows, numbers = metrics.counted(samples, [part], value)
        for case, pick in zip(part.ids, part.picks, strict=True):
            own = (rows >= part.series.starts[pick]) & (rows < part.series.ends[pick])
            if own.any() and (value.statistic != "ratio" or numbers[own].mean() > 0):
                found[part.series.cell.repo, case] = rows[own], float(numbers[own].mean())
    return found


def _pair(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value) -> _Pairs:
    mine, other = (_by_task(samples, side, value) for side in (ours, theirs))
    tasks = [task for task in mine if task in other]
    means = (np.array([side[task][1] for task in tasks]) for side in (mine, other))
    rows = [side[task][0] for side in (mine, other) for task in tasks]
    return _Pairs(tasks, next(means), next(means), np.concatenate([np.empty(0, np.int64), *rows]))


def _contrast(pairs: _Pairs, value: Value, comparisons: int) -> _Contrast:
    is_share, is_ratio = is_score(value.metric), value.statistic == "ratio"
    differences = np.log(pairs.ours / pairs.theirs) if is_ratio else pairs.ours - pairs.theirs
    mean = float(differences.mean())
    gain = mean if is_share else -mean
    shown = float(np.exp(mean)) if is_ratio else mean
    if len(differences) < estimates.MIN_UNITS:
        return _Contrast(shown, gain, None, "too few")
    low, high = estimates.difference_interval(differences, comparisons, of_shares=is_share)
    ends = (float(np.exp(low)), float(np.exp(high))) if is_ratio else (low, high)
    scale = 1.0 if is_share or is_ratio else abs(float(pairs.theirs.mean()))
    contrast = _Contrast(shown, gain, ends, "inconclusive")
    if max(abs(end - is_ratio) for end in ends) <= estimates.TIE_MARGIN * scale:
        return replace(contrast, verdict="tie")
    return contrast if low <= 0 <= high else replace(contrast, verdict="win" if gain > 0 else "loss")


def _quality(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice]) -> Mark:
    solved = _pair(samples, ours, theirs, Value("solved"))
    if not solved.tasks:
        return lanes.NO_QUALITY
    mine, other = (formats.write(float(side.mean()), "percent") for side in (solved.ours, solved.theirs))
    return Mark(f"solved {mine} against {other}", lanes.SOLVED_MEANING)

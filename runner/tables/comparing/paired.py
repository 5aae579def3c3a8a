"""Compares two backends case by case. The cases of all repos pool, and they are what is sampled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from runner.results import numbers
from runner.results.samples import Array, Samples
from runner.results.selection import Slice, answers, replies
from runner.spec.layout import Value
from runner.spec.metrics import format_of, metric_of
from runner.stats import estimates
from runner.stats.pair_marks import PairMark
from runner.tables import formats, states
from runner.tables.comparing import eligibility
from runner.tables.comparing.eligibility import Peers
from runner.tables.entries import lanes
from runner.tables.entries.summaries import unmeasured
from runner.tables.model import Entry, Mark
from runner.tables.wording import entries, marks

_Case = tuple[str, str]  # Repo, id.


@dataclass(frozen=True)
class _Pairs:
    """Two backends' means on the cases that they share."""

    cases: Sequence[_Case]
    ours: Array
    theirs: Array


@dataclass(frozen=True)
class _Contrast:
    value: float
    gain: float  # Above 0 if ours is better.
    ends: tuple[float, float] | None
    verdict: PairMark


def is_paired(value: Value, slices: Sequence[Slice]) -> bool:
    if value.statistic == "ratio":
        return lanes.are_lanes(slices)
    return value.statistic == "difference" or is_dominance(value)


def is_dominance(value: Value) -> bool:
    return value.metric == "dominates" and not value.self_reported


def leader(samples: Samples, peers: Peers, value: Value) -> str | None:
    """The one with the least, over the cases that all have a figure for, among those that may be ranked."""
    value = replace(value, statistic="ratio")
    right = {name: slices for name, slices in peers.items() if answers(slices)[0]}
    unranked = eligibility.unranked(samples, right)
    figures = {
        name: cases
        for name, slices in right.items()
        if name not in unranked and (cases := _by_case(samples, slices, value))
    }
    common = sorted(set.intersection(*map(set, figures.values()))) if figures else []
    if not common:
        return None
    return min(figures, key=lambda name: float(np.log([figures[name][case] for case in common]).sum()))


def compare(
    samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value, comparisons: int
) -> Entry:
    value = replace(value, metric=metric_of(value).compared_as) if metric_of(value).compared_as else value
    metric, style, noun = metric_of(value), format_of(value), _noun(ours)
    own_rows = numbers.counted(samples, ours, value)[0]
    if not len(own_rows):
        return unmeasured(samples, ours, value)
    if not theirs and not answers(ours)[1]:
        entry = entries.lacking("ungraded")
    elif theirs and theirs[0].series.cell.backend == ours[0].series.cell.backend:
        entry = formats.figure(float(value.statistic == "ratio"), style).marked(marks.BASELINE)
        if lanes.are_lanes(ours) and metric.counts != "cases":
            entry = entry.marked(*lanes.quality(samples, replies(samples.columns, ours)))
    elif not (pairs := _pair(samples, ours, theirs, value)).cases:
        entry = entries.lacking("no_pair", noun)
    elif metric.by_level and (numbers.level(samples, ours) == "file") != (
        numbers.level(samples, theirs) == "file"
    ):
        entry = entries.lacking("unlike_levels")
    else:
        entry = _entry(samples, pairs, ours, theirs, value, comparisons).marked(
            *_marks(samples, ours, theirs, value)
        )
        entry = entry.marked(*states.readiness(samples, ours, metric, own_rows))
        return states.resting_on(
            entry, samples, [*ours, *theirs], _rows(samples, [*ours, *theirs], value, pairs)
        )
    return states.resting_on(entry, samples, ours, own_rows)


def _entry(
    samples: Samples,
    pairs: _Pairs,
    ours: Sequence[Slice],
    theirs: Sequence[Slice],
    value: Value,
    comparisons: int,
) -> Entry:
    contrast, style, noun = _contrast(pairs, value, comparisons), format_of(value), _noun(ours)
    sign = "+" if value.statistic == "difference" and contrast.value > 0 else ""
    interval = contrast.ends and formats.interval(*contrast.ends, contrast.value, style)
    entry = Entry("value", sign + formats.write(contrast.value, style), contrast.value, interval=interval)
    # A lower cost wins nothing where wrong answers were timed, or no answer was checked.
    is_cost = metric_of(value).better == "less"
    has_verdict = not is_cost or (
        value.calls != "replied" and all(answers(side)[1] for side in (ours, theirs))
    )
    if has_verdict and is_cost and eligibility.is_trade(samples, ours, theirs, contrast.verdict):
        entry = entry.marked(marks.TRADE)
    elif has_verdict:
        entry = replace(
            entry, verdict=contrast.verdict, marks=(marks.verdict(contrast.verdict),) if interval else ()
        )
    if not interval and len(_cases(ours)) > 1:
        entry = entry.marked(marks.few_cases(len(pairs.cases), noun))
    if len(pairs.cases) < (asked := len(_cases(ours) | _cases(theirs))):
        entry = entry.marked(marks.over(len(pairs.cases), asked, noun))
    return entry.marked(marks.pairing(comparisons))


def _marks(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value) -> Iterator[Mark]:
    metric = metric_of(value)
    if metric.counts != "cases" and lanes.are_lanes(ours):
        solved = _pair(samples, ours, theirs, Value("solved"))
        yield (
            marks.solved_by_each(solved.ours.mean(), solved.theirs.mean())
            if solved.cases
            else marks.QUALITY_UNKNOWN
        )
    elif metric.counts != "cases":
        yield from eligibility.quality(samples, ours, theirs, metric)
        yield from states.ungraded(ours)
    elif metric.by_level and numbers.level(samples, theirs) != "expected":
        yield marks.RIVAL_BY_FILE
    if value.calls == "finished":
        yield from lanes.left_out(samples, [*ours, *theirs])
    yield from states.failures(samples, [*ours, *theirs])


def dominated(samples: Samples, ours: Sequence[Slice], peers: Peers, value: Value, comparisons: int) -> Entry:
    """The lanes that `ours` dominates."""
    rows = numbers.counted(samples, ours, Value("solved"))[0]
    if not len(rows):
        return entries.lacking("quality_unknown")
    rivals = {
        name: theirs
        for name, theirs in peers.items()
        if name != ours[0].series.cell.backend and len(numbers.counted(samples, theirs, Value("solved"))[0])
    }
    if not rivals:
        return entries.lacking("no_rival")
    confirmed = {}
    for name, theirs in rivals.items():
        contrasts = list(_contrasts(samples, ours, theirs, value, comparisons))
        gains = [contrast.gain if contrast else -np.inf for contrast in contrasts]
        if min(gains) > -1e-9 and max(gains) > 1e-9:
            verdicts = {contrast.verdict for contrast in contrasts if contrast}
            confirmed[name] = "win" in verdicts and verdicts <= {"win", "tie"}
    return states.resting_on(entries.dominated(confirmed).marked(marks.DOMINANCE), samples, ours, rows)


def _contrasts(
    samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value, comparisons: int
) -> Iterator[_Contrast | None]:
    """None stands for a measure on which the two cannot be compared, so that neither dominates."""
    for metric in ("solved", "f1", "judge_score", "model_tokens", "wall_ms"):
        measure = Value(
            metric, "difference" if metric_of(Value(metric)).is_share else "ratio", kinds=value.kinds
        )
        pairs = _pair(samples, ours, theirs, measure)
        if pairs.cases:
            yield _contrast(pairs, measure, comparisons)
        elif metric == "wall_ms":
            # A lane that solved nothing has no time, and is no faster than one that solved something.
            if not _by_case(samples, ours, measure) or _by_case(samples, theirs, measure):
                yield None
        elif metric in ("solved", "model_tokens"):
            yield None


def _noun(slices: Sequence[Slice]) -> str:
    return "task" if lanes.are_lanes(slices) else "case"


def _cases(slices: Sequence[Slice]) -> set[_Case]:
    return {(part.series.cell.repo, case) for part in slices for case in part.ids}


def _by_case(samples: Samples, slices: Sequence[Slice], value: Value) -> dict[_Case, float]:
    least = 0 if value.statistic == "ratio" else -np.inf
    return {
        (part.series.cell.repo, case): mean
        for part in slices
        for case, mean in zip(part.ids, numbers.by_case(samples, part, value).tolist(), strict=True)
        if mean > least
    }


def _pair(samples: Samples, ours: Sequence[Slice], theirs: Sequence[Slice], value: Value) -> _Pairs:
    mine, other = (_by_case(samples, side, value) for side in (ours, theirs))
    cases = [case for case in mine if case in other]
    return _Pairs(cases, *(np.array([side[case] for case in cases]) for side in (mine, other)))


def _rows(samples: Samples, slices: Sequence[Slice], value: Value, pairs: _Pairs) -> Array:
    shared = set(pairs.cases)
    kept = (
        Slice(part.series, part.picks[[(part.series.cell.repo, case) in shared for case in part.ids]])
        for part in slices
    )
    return np.concatenate([numbers.counted(samples, [part], value)[0] for part in kept])


def _contrast(pairs: _Pairs, value: Value, comparisons: int) -> _Contrast:
    metric, is_ratio = metric_of(value), value.statistic == "ratio"
    differences = np.log(pairs.ours / pairs.theirs) if is_ratio else pairs.ours - pairs.theirs
    mean = float(differences.mean())
    gain = mean if metric.better == "more" else -mean
    shown = float(np.exp(mean)) if is_ratio else mean
    if len(differences) < estimates.MIN_UNITS:
        return _Contrast(shown, gain, None, "too few")
    low, high = estimates.difference_interval(differences, comparisons, of_shares=metric.is_share)
    ends = (float(np.exp(low)), float(np.exp(high))) if is_ratio else (low, high)
    scale = 1.0 if metric.is_share or is_ratio else abs(float(pairs.theirs.mean()))
    contrast = _Contrast(shown, gain, ends, "inconclusive")
    if max(abs(end - is_ratio) for end in ends) <= estimates.TIE_MARGIN * scale:
        return replace(contrast, verdict="tie")
    return contrast if low <= 0 <= high else replace(contrast, verdict="win" if gain > 0 else "loss")

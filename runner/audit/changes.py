"""What became of each measured task between two result folders."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

import numpy as np

from runner.report.chapters.disturbances import floor_noise, foreign_load
from runner.results.numbers import by_case, lacks_ready_times
from runner.results.samples import FAILED, Samples, Series
from runner.results.selection import Slice, whole
from runner.spec.layout import Value
from runner.spec.metrics import READY, TIME, Metric
from runner.stats import estimates
from runner.stats.estimates import Ratio
from runner.tables import states
from runner.tables.observations import observe

# Two runs differ by more than either one's samples show: clock speed, neighbours, caches. See docs/comparing.md.
QUIET_DRIFT = 1.15
BUSY_DRIFT = 1.5
WAKING_MS = 0.2
ROUNDING = 1e-9  # A mean of equal numbers can differ from them by less.

Name = tuple[str, str, str, str]  # Scenario, repo, backend, task.


@dataclass(frozen=True, eq=False)
class Side:
    """One task of one cell, in one folder."""

    samples: Samples
    series: Series
    rules: Sequence[int]  # The versions of the grading rules behind its grades.

    @cached_property
    def places(self) -> dict[str, int]:
        return {case: place for place, case in enumerate(whole(self.series).ids)}

    @cached_property
    def answered(self) -> list[str]:
        return [case for case, place in self.places.items() if self.series.answered[place]]

    @cached_property
    def right(self) -> list[str]:
        """Those of `answered` that were graded."""
        right = whole(self.series).right
        return [case for case, place in self.places.items() if right[place]]

    @property
    def failure(self) -> str | None:
        if not whole(self.series).was_run:
            return None
        return states.failure(self.samples, whole(self.series))

    @property
    def failed_cases(self) -> set[str]:
        return {case for case, place in self.places.items() if self.series.outcomes[place] == FAILED}

    @cached_property
    def questions(self) -> dict[str, object]:
        """What each case asks and expects."""
        cases = (case for case in self.series.cases if case)
        return {
            case.id: (case.inputs, case.repo_commit, case.expectation(self.series.task)) for case in cases
        }

    def inputs(self, case: str) -> object:
        known = self.series.cases[self.places[case]]
        return known and known.inputs

    def numbers(self, metric: str) -> dict[str, float]:
        """By case, for those that have one."""
        found = by_case(self.samples, whole(self.series), Value(metric))
        return {case: float(found[at]) for case, at in self.places.items() if not np.isnan(found[at])}

    @property
    def tokens(self) -> dict[str, float]:
        """What a build prints is no answer, so it has none."""
        series = self.series
        is_expected = any(case and case.expectation(series.task) for case in series.cases)
        if series.scenario.verify and not is_expected:
            return {}
        return self.numbers("model_tokens" if series.backend.lane else "tokens")

    def time(self, cases: Sequence[str], metric: Metric) -> Ratio:
        """The geometric mean of these cases' medians, in ms, and its spread over sessions or rounds."""
        picks = np.array(sorted(self.places[case] for case in cases))
        observed = observe(self.samples, Slice(self.series, picks), Value(metric.name))[1]
        alone = estimates.paired_ratio([(observed, replace(observed, values=np.ones(len(observed.values))))])
        # The second spread is over cases, which are here the same on both sides and no sample of others.
        return replace(alone, spreads=alone.spreads and alone.spreads[:1])


@dataclass(frozen=True)
class Timing:
    old_ms: float
    new_ms: float
    cases: int
    ratio: Ratio


@dataclass(frozen=True)
class Shift:
    """A figure's mean before and after, over the same cases."""

    by_case: Mapping[str, tuple[float, float]]

    @property
    def old(self) -> float:
        return fmean(old for old, _ in self.by_case.values())

    @property
    def new(self) -> float:
        return fmean(new for _, new in self.by_case.values())

    @property
    def risen(self) -> list[str]:
        """The cases, with the largest step first."""
        return self._moved(1)

    @property
    def fallen(self) -> list[str]:
        return self._moved(-1)

    def _moved(self, direction: int) -> list[str]:
        steps = {case: (new - old) * direction for case, (old, new) in self.by_case.items()}
        return sorted((case for case in steps if steps[case] > ROUNDING), key=lambda case: -steps[case])


@dataclass(frozen=True, eq=False)
class Change:
    name: Name
    old: Side | None
    new: Side | None

    @property
    def label(self) -> str:
        scenario, repo, backend, task = self.name
        return f"{backend} on {repo}, {scenario}, {task}"

    @property
    def sides(self) -> tuple[Side, Side] | None:
        """Both, if both were run."""
        if self.old and self.new and whole(self.old.series).was_run and whole(self.new.series).was_run:
            return self.old, self.new
        return None

    @cached_property
    def timing(self) -> Timing | None:
        if not self.sides:
            return None
        old, new = self.sides
        also = set(new.answered)
        shared = [case for case in old.answered if case in also and old.inputs(case) == new.inputs(case)]
        if not shared:
            return None
        metric = time_metric(self.sides)
        before, after = (side.time(shared, metric) for side in self.sides)
        spreads = (*before.spreads, *after.spreads) if before.spreads and after.spreads else None
        ratio = Ratio(after.value / before.value, spreads, interleaved=False)
        return Timing(before.value, after.value, len(shared), ratio)

    @cached_property
    def tokens(self) -> Shift | None:
        """An answer that was gained may cost more than none did. One that was lost saves nothing."""
        gained, lost = set(self.gained), set(self.lost)
        pairs = {
            case: (old, new)
            for case, (old, new) in self._paired(lambda side: side.tokens).items()
            if case not in gained and not (case in lost and new < old)
        }
        return Shift(pairs) if pairs else None

    def score(self, metric: str) -> Shift | None:
        pairs = self._paired(lambda side: side.numbers(metric))
        return Shift(pairs) if pairs else None

    def _paired(self, numbers: Callable[[Side], Mapping[str, float]]) -> dict[str, tuple[float, float]]:
        if not self.sides:
            return {}
        old, new = self.sides
        before, after = numbers(old), numbers(new)
        shared = (case for case in before if case in after and old.inputs(case) == new.inputs(case))
        return {case: (before[case], after[case]) for case in shared}

    @property
    def lost(self) -> list[str]:
        return _only_in(*self.sides) if self.sides else []

    @property
    def gained(self) -> list[str]:
        return _only_in(*reversed(self.sides)) if self.sides else []

    @property
    def new_failure(self) -> str | None:
        cause = self.new.failure if self.new else None
        if cause and self.old and self.new and self.old.failure:
            return cause if (self.new.failed_cases - self.old.failed_cases) & self.old.places.keys() else None
        return cause

    @property
    def was_busy(self) -> bool:
        return any(foreign_load(side.samples, side.series) for side in self.sides or ())

    @property
    def was_unsteady(self) -> bool:
        return any(floor_noise(side.series) for side in self.sides or ())

    @property
    def rules_differ(self) -> bool:
        if not self.sides:
            return False
        old, new = self.sides
        return bool(old.rules and new.rules) and list(old.rules) != list(new.rules)

    @property
    def is_unchanged(self) -> bool:
        """The same definition, tool version and repo, as far as a run can tell."""
        if not self.sides:
            return False
        old, new = (side.series.cell for side in self.sides)
        return bool(old.key) and old.key == new.key

    @property
    def family(self) -> str:
        side = self.new or self.old
        assert side
        return side.series.backend.family


def time_metric(sides: Iterable[Side]) -> Metric:
    """Until the first answer, where all know that, or a build would gain by putting its work off until then."""
    return TIME if any(lacks_ready_times(side.samples, [whole(side.series)]) for side in sides) else READY


def state(side: Side | None) -> Literal["absent", "n/a", "unfinished", "run"]:
    if side is None:
        return "absent"
    return "n/a" if side.series.na_reason else "unfinished" if side.series.cell.state == "running" else "run"


def _only_in(one: Side, other: Side) -> list[str]:
    """Right in `one`; asked and not answered in `other`."""
    answered = set(other.answered)
    return [case for case in one.right if case in other.places and case not in answered]


def sides_of(samples: Samples) -> dict[Name, Side]:
    """Without blind controls, which are wrong by design."""
    rules = samples.results.distinct("rules", having="grade")
    return {
        (*series.cell.name, series.task): Side(samples, series, rules.get(series.cell.name, ()))
        for series in samples.series
        if not series.backend.blind
    }


def changes(old: Samples, new: Samples) -> list[Change]:
    before, after = sides_of(old), sides_of(new)
    return [Change(name, before.get(name), after.get(name)) for name in dict.fromkeys([*after, *before])]


def interval(change: Change, group: Iterable[Change], comparisons: int) -> tuple[float, float] | None:
    """Of new time over old. `group` holds the tasks that were interleaved with it, its own too."""
    timing = change.timing
    ends = timing.ratio.interval(comparisons) if timing else None
    if not (timing and ends):
        return None
    drift = BUSY_DRIFT if change.was_busy or change.was_unsteady else QUIET_DRIFT
    drift += WAKING_MS / min(timing.old_ms, timing.new_ms)
    # What happened to other tools, which did not change, may have happened to this one.
    controls = [
        c.timing.ratio.value for c in group if c.timing and c.is_unchanged and c.family != change.family
    ]
    shift = float(np.median(controls)) if controls else 1.0
    return ends[0] / drift / max(shift, 1), ends[1] * drift / min(shift, 1)

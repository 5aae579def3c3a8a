"""Two result folders side by side, and whether the newer is a regression."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from runner.audit.changes import ROUNDING, Change, Shift, changes, interval
from runner.audit.definition_changes import KeyChange, changed_keys
from runner.errors import UsageError
from runner.results.samples import load_samples
from runner.store.reader import Results

_USUAL_SCORE = "f1"


@dataclass(frozen=True)
class Gate:
    """What a change may cost. A limit that is not given fails nothing."""

    slowdown_percent: float | None = None  # With it, a lost answer and a new failure fail too.
    tokens_percent: float | None = None
    score_points: Mapping[str, float] = field(default_factory=dict)  # By metric, in hundredths.

    @property
    def is_set(self) -> bool:
        return self != Gate()


@dataclass(frozen=True, eq=False)
class Compared:
    """One task of one cell."""

    change: Change
    ends: tuple[float, float] | None  # Of its new time over its old.
    scores: Mapping[str, Shift]

    @property
    def time_verdict(self) -> Literal["too few", "slower", "faster", "inconclusive"]:
        if not self.ends:
            return "too few"
        return "slower" if self.ends[0] > 1 else "faster" if self.ends[1] < 1 else "inconclusive"


@dataclass(frozen=True)
class Regression:
    kind: Literal["slower", "lost", "failure", "tokens", "score"]
    task: Compared
    fails: bool  # Whether the gate has a limit for it.
    metric: str | None = None  # Of a score.


@dataclass(frozen=True)
class Comparison:
    gate: Gate
    tasks: Sequence[Compared]
    regressions: Sequence[Regression]
    changed_keys: Sequence[KeyChange]
    intervals: int  # How many share the chance of error.
    unfinished: bool  # The newer run lacks some cells, so it may hide regressions.

    @property
    def failing(self) -> list[Regression]:
        return [each for each in self.regressions if each.fails]

    @property
    def unjudged(self) -> list[str]:
        """The gate's figures that no task has in both runs, and scores that were graded by different rules."""
        has_tokens = self.gate.tokens_percent is None or any(task.change.tokens for task in self.tasks)
        scored = {metric for task in self.tasks for metric in task.scores}
        scored -= {metric for task in self.tasks if task.change.rules_differ for metric in task.scores}
        return [*([] if has_tokens else ["tokens"]), *(m for m in self.gate.score_points if m not in scored)]

    @property
    def passed(self) -> bool | None:
        """None without a gate."""
        return not (self.failing or self.unfinished or self.unjudged) if self.gate.is_set else None


def compare(old: Results, new: Results, gate: Gate) -> Comparison:
    if not old.cells.keys() & new.cells.keys():
        raise UsageError(
            f"{old.folder} and {new.folder} share no cell; run the same scenario, repo and backend names in both"
        )
    tasks = judged(changes(load_samples(old), load_samples(new)), gate)
    return Comparison(
        gate,
        tasks,
        [regression for task in tasks for regression in _regressions(task, gate)],
        changed_keys(old, new),
        _intervals(task.change for task in tasks),
        any(cell.state == "running" for cell in new.cells.values()),
    )


def judged(every: Sequence[Change], gate: Gate) -> list[Compared]:
    """Changes between the same two folders, which share the chance of error and serve as each other's controls."""
    groups: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in every:
        groups[change.name[:2]].append(change)
    intervals = _intervals(every)
    return [
        Compared(change, interval(change, groups[change.name[:2]], intervals), scores(change, gate))
        for change in every
    ]


def _intervals(every: Iterable[Change]) -> int:
    return sum(bool(change.timing and change.timing.ratio.spreads) for change in every)


def scores(change: Change, gate: Gate) -> dict[str, Shift]:
    """The task's own score, and those that the gate names."""
    own = change.new and change.new.samples.results.spec.tasks[change.new.series.task].score
    metrics = dict.fromkeys((own or _USUAL_SCORE, *gate.score_points))
    return {metric: shift for metric in metrics if (shift := change.score(metric))}


def _regressions(task: Compared, gate: Gate) -> Iterator[Regression]:
    change, has_limit = task.change, gate.slowdown_percent is not None
    if task.ends and task.ends[0] > 1 + (gate.slowdown_percent or 0) / 100:
        yield Regression("slower", task, has_limit)
    if change.lost:
        yield Regression("lost", task, has_limit)
    if change.new_failure:
        yield Regression("failure", task, has_limit)
    tokens, percent = change.tokens, gate.tokens_percent
    if tokens and percent is not None and tokens.new > tokens.old * (1 + percent / 100) + ROUNDING:
        yield Regression("tokens", task, True)
    for metric, points in () if change.rules_differ else gate.score_points.items():
        if (score := task.scores.get(metric)) and score.old - score.new > points / 100 + ROUNDING:
            yield Regression("score", task, True, metric)

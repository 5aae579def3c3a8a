"""The changes in a task's history that are real, with the cases behind them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from runner.audit.changes import Change, Shift, Side
from runner.audit.comparison_text import score_moved, time_moved, tokens_moved
from runner.audit.regressions import Compared, Gate, scores
from runner.plan.fingerprint import essence
from runner.publish.history import Point, asked_alike
from runner.stats.estimates import TIE_MARGIN
from runner.tables import formats

LEAST_SCORE_STEP = 0.01


@dataclass(frozen=True)
class Move:
    text: str
    is_better: bool
    change: Change  # Both its sides were run.
    cases: Mapping[str, str]  # Each with how it moved, the largest step first.

    @property
    def doubts(self) -> list[str]:
        """What besides the tool could have caused it."""
        old, new = _both(self.change)
        repos = {facts.digest for side in (old, new) if (facts := side.series.cell.repo_facts)}
        causes = {
            "the grading rules differ": self.change.rules_differ,
            "the repo's files differ": len(repos) > 1,
            "the spec asks or grades it in another way": _way(old) != _way(new),
            "no change to the tool was noticed": self.change.is_unchanged and _own(old) == _own(new),
            "an agent varies from run to run": new.series.backend.lane is not None,
        }
        return [cause for cause, holds in causes.items() if holds]


def _way(side: Side) -> object:
    series = side.series
    task = side.samples.results.spec_of(series.cell).tasks.get(series.task)
    return essence(task), [essence(series.backend.tasks.get(step.name)) for step in series.scenario.steps]


def _own(side: Side) -> object:
    """The digests of the user's files that it runs or reads."""
    return sorted(side.series.cell.code.values()), sorted(side.series.cell.inputs.values())


def moves(point: Point) -> list[Move]:
    return [*(_answers(point.change) if point.change else ()), *(_time(point.timed) if point.timed else ())]


def _both(change: Change) -> tuple[Side, Side]:
    assert change.sides
    return change.sides


def _answers(change: Change) -> Iterator[Move]:
    old, new = _both(change)
    alike = asked_alike(old, new)
    if change.new_failure:
        yield Move(f"New failure: {change.new_failure}", False, change, {})
    elif old.failure and not new.failure:
        yield Move("No longer fails", True, change, {})
    for verb, cases, is_better in (("Lost", change.lost, False), ("Gained", change.gained, True)):
        if not (old.questions or new.questions) and cases:
            yield Move(f"{verb} the right answer", is_better, change, {})
        elif own := [case for case in cases if case in alike]:
            text = f"{verb} {formats.count(len(own), 'right answer')}"
            yield Move(text, is_better, change, dict.fromkeys(own, ""))
    for metric, shift in scores(change, Gate()).items():
        if (score := _on(shift, alike)) and abs(score.new - score.old) >= LEAST_SCORE_STEP:
            rose = score.new > score.old
            text = f"{'Higher' if rose else 'Lower'} {metric}: {score_moved(score)}"
            yield Move(text, rose, change, _steps(score, "{:.2f}"))
    if (tokens := _on(change.tokens, alike)) and abs(tokens.new - tokens.old) > TIE_MARGIN * tokens.old:
        fell = tokens.new < tokens.old
        text = f"{'Fewer' if fell else 'More'} tokens: {tokens_moved(tokens)}"
        yield Move(text, fell, change, _steps(tokens, "{:,.0f}"))


def _time(task: Compared) -> Iterator[Move]:
    if task.time_verdict in ("slower", "faster"):
        is_faster = task.time_verdict == "faster"
        yield Move(f"{task.time_verdict.capitalize()}: {time_moved(task)}", is_faster, task.change, {})


def _on(shift: Shift | None, cases: set[str]) -> Shift | None:
    pairs = {case: pair for case, pair in shift.by_case.items() if case in cases} if shift else {}
    return Shift(pairs) if pairs else None


def _steps(shift: Shift, form: str) -> dict[str, str]:
    """Those that went the way of the mean come first."""
    order: Sequence[str] = shift.risen + shift.fallen if shift.new > shift.old else shift.fallen + shift.risen
    return {case: " → ".join(map(form.format, shift.by_case[case])) for case in order}

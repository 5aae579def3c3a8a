"""Two result folders side by side, as chapters, and whether the newer is a regression."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from runner.audit.changes import BUSY_DRIFT, QUIET_DRIFT, WAKING_MS, Change, Side, changes, interval
from runner.errors import UsageError
from runner.report.chapters.provenance import runner_version
from runner.report.document import Chapter
from runner.results.samples import load_samples
from runner.stats.estimates import ERROR_RATE, MIN_UNITS
from runner.store.reader import Results
from runner.tables import formats
from runner.tables.model import Column, Entry, Grid, Interval, Mark, Row

_MOST_POINTS = 40
_LONGEST_CAUSE = 300
_Ends = tuple[float, float] | None


@dataclass(frozen=True)
class Comparison:
    chapters: tuple[Chapter, ...]
    regressions: int
    unfinished: bool  # The newer run was interrupted, so it may hide some.


def compare(old: Results, new: Results, allowed_percent: float = 0) -> Comparison:
    if not old.cells.keys() & new.cells.keys():
        raise UsageError(
            f"{old.folder} and {new.folder} share no cell; run the same scenario, repo and backend names in both"
        )
    every = changes(load_samples(old), load_samples(new))
    groups: dict[tuple[str, str], list[Change]] = defaultdict(list)
    for change in every:
        groups[change.name[:2]].append(change)
    comparisons = sum(bool(change.timing and change.timing.ratio.spreads) for change in every)
    ends = {change: interval(change, groups[change.name[:2]], comparisons) for change in every}
    regressions = [text for change in every for text in _regressions(change, ends[change], allowed_percent)]
    rows = tuple(_row(change, ends[change]) for change in every if change.sides)
    columns = tuple(map(Column, ("old", "new", "change", "cases timed", "answered")))
    grid = Grid("", ("scenario", "repo", "backend", "task"), columns, rows, _notes(comparisons))
    chapters = (
        Chapter(
            "",
            (_summary(len(regressions), len(rows), allowed_percent), *_blind_spots(ends.values(), len(rows))),
        ),
        Chapter("Regressions", points=_first(regressions)),
        Chapter("What differs between the runs", points=tuple(_differences(every))),
        Chapter("Other changes", points=_first([text for change in every for text in _others(change)])),
        Chapter("Times and answers", grids=(grid,) if rows else ()),
    )
    return Comparison(
        tuple(chapter for chapter in chapters if chapter.paragraphs or chapter.points or chapter.grids),
        len(regressions),
        any(cell.state == "running" for cell in new.cells.values()),
    )


def _first(points: Sequence[str]) -> tuple[str, ...]:
    """A pull request's comment has a limit."""
    rest = len(points) - _MOST_POINTS
    return (*points[:_MOST_POINTS], *([f"And {rest:,} more."] if rest > 0 else []))


def _summary(regressions: int, tasks: int, allowed_percent: float) -> str:
    found = formats.count(regressions, "regression") if regressions else "No regression"
    return (
        f"{found} in {formats.count(tasks, 'task')} that both runs measured. A regression is a slowdown whose"
        f" whole interval lies above {allowed_percent:g}%, a lost right answer or a new failure."
    )


def _blind_spots(intervals: Iterable[_Ends], tasks: int) -> Iterator[str]:
    if blind := tasks - sum(1 for ends in intervals if ends and (ends[0] > 1 or ends[1] < 2)):
        yield (
            f"For {formats.count(blind, 'task')}, the samples cannot rule out a doubling of the time."
            " More --sessions and --runs, and a quiet machine, narrow the intervals."
        )


def _notes(comparisons: int) -> tuple[str, ...]:
    return (
        "A time is the geometric mean of the medians of the cases that both runs answered. A build is timed"
        " until its first right answer, if both runs recorded that.",
        f"Intervals are at {1 - ERROR_RATE:.0%}, corrected for {formats.count(comparisons, 'comparison')}. They are"
        f" widened for drift between the runs: by {QUIET_DRIFT - 1:.0%} ({BUSY_DRIFT - 1:.0%} on a busy or"
        f" unsteady machine), by {WAKING_MS:g} ms, and by as much as the unchanged tools beside them moved.",
        f"too few: an interval needs {MIN_UNITS} sessions of a server, or {MIN_UNITS} rounds of a command.",
    )


def _label(change: Change) -> str:
    scenario, repo, backend, task = change.name
    return f"{backend} on {repo}, {scenario}, {task}"


def _percent(ratio: float) -> str:
    return f"{round((ratio - 1) * 100):+,}%"


def _regressions(change: Change, ends: _Ends, allowed_percent: float) -> Iterator[str]:
    if ends and change.timing and ends[0] > 1 + allowed_percent / 100:
        size = f"{_percent(change.timing.ratio.value)} ({_percent(ends[0])} to {_percent(ends[1])})"
        yield f"Slower: {_label(change)}: {size}."
    if change.lost:
        yield f"Lost right answers: {_label(change)}{_cases(change, change.lost)}."
    if cause := change.new_failure:
        yield f"New failure: {_label(change)}: {formats.sentence(cause[:_LONGEST_CAUSE])}"


def _cases(change: Change, cases: Sequence[str]) -> str:
    return f": {formats.listing(cases)}" if change.new and any(change.new.series.cases) else ""


def _others(change: Change) -> Iterator[str]:
    before, after = _state(change.old), _state(change.new)
    if before != after and (before, after) not in (("n/a", "absent"), ("absent", "n/a")):
        reason = change.new and change.new.series.na_reason
        yield formats.sentence(
            f"{_label(change)}: was {before}, is now {after}{f': {reason}' if reason else ''}"
        )
    elif before == after == "unfinished":
        yield f"{_label(change)}: unfinished in both."
    if change.gained:
        yield f"Gained right answers: {_label(change)}{_cases(change, change.gained)}."
    if change.sides and change.sides[0].failure and not change.new_failure:
        yield f"{_label(change)}: {'fails in both' if change.sides[1].failure else 'no longer fails'}."


def _state(side: Side | None) -> Literal["absent", "n/a", "unfinished", "run"]:
    if side is None:
        return "absent"
    return "n/a" if side.series.na_reason else "unfinished" if side.series.cell.state == "running" else "run"


def _row(change: Change, ends: _Ends) -> Row:
    assert change.sides
    answered = Entry("value", " → ".join(f"{len(side.answered)}/{len(side.places)}" for side in change.sides))
    if (timing := change.timing) is None:
        nothing = Entry("value", "")
        return Row(change.name, (nothing, nothing, Entry("na", "no answer in both"), nothing, answered))
    verdict = (
        "too few" if not ends else "slower" if ends[0] > 1 else "faster" if ends[1] < 1 else "inconclusive"
    )
    shown = Interval(*ends, " to ".join(map(_percent, ends))) if ends else None
    ratio = Entry(
        "value",
        _percent(timing.ratio.value),
        timing.ratio.value,
        interval=shown,
        marks=(Mark(verdict, kind="verdict"),),
    )
    old, new = (Entry("value", formats.write(ms, "ms"), ms) for ms in (timing.old_ms, timing.new_ms))
    return Row(change.name, (old, new, ratio, Entry("value", f"{timing.cases:,}", timing.cases), answered))


def _differences(every: Sequence[Change]) -> Iterator[str]:
    pairs = [change.sides for change in every if change.sides]

    def differing(fact: Callable[[Side], object], subject: Callable[[Side], str]) -> str:
        return formats.listing((subject(new) for old, new in pairs if fact(old) != fact(new)), 5, "; ")

    def moves(fact: Callable[[Side], str | None], subject: Callable[[Side], str]) -> str:
        both = ((subject(new), fact(old), fact(new)) for old, new in pairs)
        return formats.listing((f"{name}{a} → {b}" for name, a, b in both if a and b and a != b), 10, "; ")

    def groups(holds: Callable[[Change], bool]) -> str:
        return formats.listing(f"{c.name[0]} on {c.name[1]}" for c in every if c.timing and holds(c))

    remarks = {
        "The machines differ, so times may differ for that reason alone": moves(_machine, lambda _: ""),
        "The repos differ, so the tools did different work": moves(_repo, lambda s: f"{s.series.cell.repo} "),
        "The cases or their expected answers differ": differing(
            _asked, lambda s: f"{s.series.cell.scenario} on {s.series.cell.repo}"
        ),
        "The definitions differ": differing(
            lambda s: s.series.cell.definition, lambda s: s.series.cell.label
        ),
        "Tool versions differ": moves(_version, lambda s: f"{s.series.cell.backend} "),
        "The versions of bench-run differ": moves(_runner, lambda _: ""),
        "The machine was busy, so these intervals are wider": groups(lambda change: change.was_busy),
        "Calls that do nothing took unsteady times, so these intervals are wider": groups(
            lambda change: change.was_unsteady and not change.was_busy
        ),
        "The grading rules differ, so answers may be lost or gained for that reason alone; run bench-run regrade"
        " on the older": moves(_rules, lambda _: "rules "),
    }
    return (f"{words}: {formats.sentence(listed)}" for words, listed in remarks.items() if listed)


def _machine(side: Side) -> str:
    machine = side.samples.results.runs[side.series.cell.run].machine
    return f"{machine.cpu}, {formats.count(machine.cores, 'core')}, {machine.system} ({machine.id})"


def _runner(side: Side) -> str:
    return runner_version(side.samples.results.runs[side.series.cell.run])


def _rules(side: Side) -> str:
    return ", ".join(map(str, side.rules))


def _repo(side: Side) -> str | None:
    facts = side.series.cell.repo_facts
    return f"{formats.count(facts.files, 'file')}, digest {facts.digest[:12]}" if facts else None


def _version(side: Side) -> str:
    return ", ".join(side.series.cell.versions)


def _asked(side: Side) -> object:
    cases = (case for case in side.series.cases if case)
    return {case.id: (case.inputs, case.expectation(side.series.task)) for case in cases}

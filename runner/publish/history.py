"""Each task's measurements across result folders, in the order in which they were taken."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from runner.audit.changes import Change, Name, Side, sides_of, state
from runner.audit.regressions import Compared, Gate, judged
from runner.results.samples import Samples
from runner.store.records import Run


@dataclass(frozen=True, eq=False)
class Point:
    """One measurement of one task of one cell."""

    side: Side
    change: Change | None  # Since the one before. Its times are not to be read: the machines may differ.
    timed: Compared | None  # Since the last one on the same machine.

    @property
    def run(self) -> Run:
        return _run(self.side)

    @property
    def is_copy(self) -> bool:
        """As when a folder was copied and resumed, and this cell was kept."""
        change = self.change
        return bool(change and change.old and _run(change.old) == self.run and not change.rules_differ)


@dataclass(frozen=True, eq=False)
class Track:
    name: Name
    points: Sequence[Point]  # Oldest first.


def tracks(folders: Iterable[Samples]) -> list[Track]:
    """Of measurements with the same date, that of the earlier folder is the older."""
    lines = _lines(folders)
    timed = _timed(lines)

    def point(name: Name, before: Side | None, side: Side) -> Point:
        return Point(side, Change(name, before, side) if before else None, timed.get(side))

    return [
        Track(name, [point(name, before, side) for before, side in zip((None, *line), line, strict=False)])
        for name, line in lines
    ]


def asked_alike(old: Side, new: Side) -> set[str]:
    """The cases that put the same question in both, and expect the same answer."""
    before, after = old.questions, new.questions
    return {case for case in before.keys() & after.keys() if before[case] == after[case]}


def _run(side: Side) -> Run:
    return side.samples.results.runs[side.series.cell.run]


def _lines(folders: Iterable[Samples]) -> list[tuple[Name, list[Side]]]:
    """Two specs may use the same names for other questions, and those are no history of each other."""
    measured = (each for samples in folders for each in sides_of(samples).items() if state(each[1]) == "run")
    lines: dict[Name, list[list[Side]]] = defaultdict(list)
    for name, side in sorted(measured, key=lambda each: _run(each[1]).started):
        line = next((line for line in reversed(lines[name]) if _continues(line, side)), None)
        if line is None:
            lines[name].append([side])
        else:
            line.append(side)
    return [(name, line) for name, own in lines.items() for line in own]


def _continues(line: Sequence[Side], side: Side) -> bool:
    """One without cases is a build, or failed before it had any."""
    asking = [each for each in line if each.questions]
    return not (asking and side.questions) or bool(asked_alike(asking[-1], side))


def _timed(lines: Iterable[tuple[Name, Sequence[Side]]]) -> dict[Side | None, Compared]:
    between: dict[tuple[Samples, Samples], list[Change]] = defaultdict(list)
    for name, line in lines:
        last: dict[str, Side] = {}
        for side in line:
            machine = _run(side).machine.id
            if before := last.get(machine):
                between[before.samples, side.samples].append(Change(name, before, side))
            last[machine] = side
    return {task.change.new: task for changes in between.values() for task in judged(changes, Gate())}

"""History in a reader's words: a table for each task, and what each run changed for each tool."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from runner.audit.changes import QUIET_DRIFT, Side, time_metric
from runner.audit.comparison_text import share_answered, time_moved
from runner.audit.regressions import Compared
from runner.publish.file_names import file_name
from runner.publish.history import Point, Track
from runner.publish.moves import Move, moves
from runner.results.samples import Samples
from runner.spec.metrics import Metric
from runner.tables import formats


@dataclass(frozen=True)
class Line:
    point: Point
    right: str
    tokens: str
    time: str
    moves: Sequence[Move]
    notes: Sequence[str]  # What else differs from the line before.

    @property
    def version(self) -> str:
        return _version(self.point.side)


@dataclass(frozen=True)
class Timeline:
    """One task of one backend on one repo."""

    backend: str
    title: str
    anchor: str
    lines: Sequence[Line]  # Oldest first.


@dataclass(frozen=True)
class News:
    """What one run found of one backend that was measured before."""

    backend: str
    lines: Sequence[tuple[Timeline, Line]]

    @property
    def version(self) -> str:
        steps = (
            (_version(line.point.change.old), line.version)
            for _, line in self.lines
            if line.point.change and line.point.change.old
        )
        return formats.listing((" → ".join(dict.fromkeys(step)) for step in steps), 3, "; ")

    @property
    def moves(self) -> list[Move]:
        return [move for _, line in self.lines for move in line.moves]


def timeline(track: Track) -> Timeline:
    scenario, repo, backend, task = track.name
    newest = track.points[-1]
    metric = time_metric(point.side for point in track.points)
    title = f"{newest.side.samples.results.spec.tasks[task].title or task}, on {repo} ({scenario})"
    lines = [_line(point, metric, newest.run.machine.id) for point in track.points if not point.is_copy]
    return Timeline(
        backend, title, file_name(ascii((task, repo, scenario, track.points[0].run.started))), lines
    )


def news(timelines: Iterable[Timeline]) -> Mapping[Samples, list[News]]:
    """By folder. The backends with the most changes come first."""
    found: dict[Samples, dict[str, list[tuple[Timeline, Line]]]] = defaultdict(lambda: defaultdict(list))
    for each in timelines:
        for line in each.lines[1:]:
            found[line.point.side.samples][each.backend].append((each, line))
    return {
        samples: sorted((News(*item) for item in own.items()), key=lambda each: -len(each.moves))
        for samples, own in found.items()
    }


def _version(side: Side) -> str:
    return ", ".join(side.series.cell.versions) or "unknown"


def _line(point: Point, metric: Metric, machine: str) -> Line:
    """Only one machine's times are given, since a column of figures sets them against each other."""
    side = point.side
    if point.run.machine.id != machine:
        time = "other machine"
    else:
        time = formats.rough(side.time(side.answered, metric).value, "ms") if side.answered else "no answer"
    tokens = formats.write(fmean(counts.values()), "integer") if (counts := side.tokens) else ""
    right = "failed" if side.failure and not side.answered else share_answered(side)
    return Line(point, right, tokens, time, moves(point), _notes(point))


def _notes(point: Point) -> list[str]:
    if not (point.change and point.change.sides):
        return []
    old, new = point.change.sides
    notes = {
        "Its definition or its scenario changed.": old.series.cell.definition != new.series.cell.definition,
        "Some cases differ, and count towards no change.": old.questions != new.questions,
        "On another machine, so times are not compared.": point.timed is None,
    }
    return [*(note for note, holds in notes.items() if holds), *_unsure_time(point.timed)]


def _unsure_time(task: Compared | None) -> Iterator[str]:
    """Or a column of times would show a step that nothing explains."""
    if not (task and (timing := task.change.timing)):
        return
    if task.time_verdict == "too few":
        yield "Too few repeats to compare times."
    elif task.time_verdict == "inconclusive" and not 1 / QUIET_DRIFT < timing.ratio.value < QUIET_DRIFT:
        yield f"The step in time may be noise: {time_moved(task)}."

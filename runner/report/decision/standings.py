"""The figures behind the verdicts as tables: every tool on one job, and all tools by all jobs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from runner.report.chapters.questions import Question
from runner.report.decision.set_up import ColdBuilds
from runner.results.samples import Samples
from runner.results.selection import NONE, Slice, answers, arrange, replies
from runner.spec.layout import INPUT_PREFIX, STRATUM, Format
from runner.stats.verdicts import Verdict
from runner.tables import formats, states
from runner.tables.model import Axis, Column, Entry, Grid, Mark, Plot, Point, Row
from runner.tables.verdicts import TaskVerdicts
from runner.tables.wording import entries, marks

HEADINGS = ("right", "time", "tokens", "build", "install")
_CHARTED: dict[str, Format] = {"tokens": "integer", "time": "ms"}


def of_job(samples: Samples, question: Question, task: TaskVerdicts, builds: ColdBuilds) -> Grid:
    """Those that took part, the most right first, with charts."""
    slices = _slices(question, task)
    rows = []
    for name in sorted(task.standings, key=lambda name: -task.standings[name].share):
        run = [part for part in slices[name] if part.series.cell.repo in task.standings[name].repos]
        figures = (
            _right(samples, task, name, run),
            _cost(samples, task.time, name, run, "ms"),
            _cost(samples, task.tokens, name, run, "integer"),
            builds.entry([part.series for part in run]),
            _install(run),
        )
        rows.append(Row((name,), figures))
    source = builds.source(question.series[0].scenario)
    of_build = (
        (*zip(("scenario", "task"), source, strict=True), (INPUT_PREFIX + STRATUM, NONE)) if source else ()
    )
    columns = tuple(Column(name, of_build if name == "build" else ()) for name in HEADINGS)
    return Grid("", ("backend",), columns, tuple(rows), key=_key(task), plots=tuple(_plots(rows)))


def by_job(samples: Samples, titles: Mapping[Question, str]) -> Grid:
    """A tool's variants follow it. Tools that were right most often, on the most jobs, come first."""
    slices = {question: _slices(question, question.pooled) for question in titles}
    backends = samples.results.spec.backends
    families: dict[str, list[Row]] = defaultdict(list)
    for name in dict.fromkeys(name for own in slices.values() for name in own):
        figures = (
            _share(samples, question.pooled, name, own.get(name, [])) for question, own in slices.items()
        )
        families[backends[name].family].append(Row((name,), tuple(figures)))
    for family, own in families.items():
        own.sort(key=lambda row: row.key != (family,))
    order = sorted(families.values(), key=lambda own: -sum(heat(entry) or 0 for entry in own[0].entries))
    columns = tuple(Column(title, _key(question.pooled)) for question, title in titles.items())
    return Grid("", ("backend",), columns, tuple(row for own in order for row in own))


def heat(entry: Entry) -> float | None:
    """A share by file is far easier to get, so it has none."""
    return None if entry.is_by_file else entry.value


def _slices(question: Question, task: TaskVerdicts) -> dict[str, list[Slice]]:
    where = {name: wanted for name, wanted in task.where.items() if name != "repo"}
    return {name: own for (name,), own in arrange(question.series_of(task), where, ("backend",)).items()}


def _key(task: TaskVerdicts) -> tuple[tuple[str, str], ...]:
    return tuple((name, wanted[0]) for name, wanted in task.where.items() if name != "repo")


def _share(samples: Samples, task: TaskVerdicts, name: str, slices: Sequence[Slice]) -> Entry:
    if not slices:
        return entries.lacking("not_asked")
    if missing := states.absence(samples, slices):
        return missing
    if name in task.standings:
        entry = _right(samples, task, name, slices)
        repos = task.standings[name].repos
        some = [marks.some_repos(len(repos), len(task.repos))] if repos != task.repos else []
        return entry.marked(*some, *states.failures(samples, slices))
    right, graded = answers(slices)
    if task.left_out.get(name) == "by-file" and graded:
        entry = _rough(right / graded, "percent").marked(marks.BY_FILE)
    else:
        entry = entries.lacking("scripted" if task.left_out.get(name) == "scripted" else "ungraded")
    return states.resting_on(entry, samples, slices, replies(samples.columns, slices))


def _right(samples: Samples, task: TaskVerdicts, name: str, slices: Sequence[Slice]) -> Entry:
    standing = task.standings[name]
    count = Mark("", f"{name} got {round(standing.right, 1):g} of {standing.asked} right.", kind="method")
    entry = _rough(standing.share, "percent").marked(count)
    return states.resting_on(entry, samples, slices, replies(samples.columns, slices))


def _cost(samples: Samples, verdict: Verdict, name: str, slices: Sequence[Slice], style: Format) -> Entry:
    if name not in verdict.figures:
        return entries.lacking("no_right_answer")
    rows = replies(samples.columns, slices)
    entry = _rough(verdict.figures[name], style)
    return states.resting_on(entry, samples, slices, rows[samples.columns["accepted"][rows]])


def _install(slices: Sequence[Slice]) -> Entry:
    size = max(part.series.cell.install_bytes or 0 for part in slices)
    return _rough(size, "bytes") if size else entries.lacking("not_installed")


def _rough(value: float, style: Format) -> Entry:
    return replace(formats.figure(value, style), text=formats.rough(value, style))


def _plots(rows: Sequence[Row]) -> Iterator[Plot]:
    up = Axis("right answers", "percent", "linear")
    for heading, style in _CHARTED.items():
        at = HEADINGS.index(heading)
        points = tuple(Point("", row.key[0], (row.entries[at], row.entries[0])) for row in rows)
        if sum(not point.lack for point in points) > 1:
            yield Plot("scatter", (Axis(f"{heading} of a right answer", style, "log"), up), points)

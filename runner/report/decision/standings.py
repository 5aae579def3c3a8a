"""The figures behind the verdicts on one job, as a table of every tool, with charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from runner.report import verdicts
from runner.report.chapters.questions import Question
from runner.report.decision.set_up import SetUpCosts
from runner.results.samples import Samples
from runner.results.selection import NONE, Slice, answers, arrange, replies
from runner.spec.layout import INPUT_PREFIX, STRATUM, Format, Value
from runner.stats import pareto
from runner.stats.verdicts import Verdict
from runner.tables import formats, states
from runner.tables.entries.derived import derived
from runner.tables.model import Axis, Column, Entry, Grid, Mark, Plot, Point, Row
from runner.tables.verdicts import TaskVerdicts
from runner.tables.wording import entries, headings, marks

HEADINGS = ("right", "time", "tokens", "set-up", "install")  # The first columns; more follow.
PER_ANSWER = "tokens per right answer"
_CHARTED: dict[str, Format] = {"tokens": "integer", "time": "ms"}


def of_job(
    samples: Samples, task: TaskVerdicts, slices: Mapping[str, Sequence[Slice]], costs: SetUpCosts
) -> Grid:
    """Those that took part, the most right first, and then the fastest."""
    rows = []
    source, times = None, task.time.figures
    for name in sorted(task.standings, key=lambda name: (-task.standings[name].share, times.get(name, 0))):
        run = [part for part in slices[name] if part.series.cell.repo in task.standings[name].repos]
        source = costs.source(run[0].series.scenario)
        figures = (
            _right(samples, task, name, run),
            _cost(samples, task.time, name, run, "ms"),
            _cost(samples, task.tokens, name, run, "integer"),
            costs.entry([part.series for part in run]),
            _install(run),
            _per_answer(samples, task, name, run),
            *([_score(task, name)] if task.score else []),
            _place(task, name),
        )
        rows.append(Row((name,), figures))
    of_build = (
        (*zip(("scenario", "task"), source, strict=True), (INPUT_PREFIX + STRATUM, NONE)) if source else ()
    )
    score = [headings.label_of(Value(task.score))] if task.score else []
    names = (*HEADINGS, PER_ANSWER, *score, "place on quality")
    columns = tuple(Column(name, of_build if name == "set-up" else ()) for name in names)
    return Grid("", ("backend",), columns, tuple(rows), key=key(task), plots=tuple(_plots(rows)))


def slices_of(question: Question, task: TaskVerdicts) -> dict[str, list[Slice]]:
    """By backend, with those that are n/a."""
    where = {name: wanted for name, wanted in task.where.items() if name != "repo"}
    return {name: own for (name,), own in arrange(question.series_of(task), where, ("backend",)).items()}


def key(task: TaskVerdicts) -> tuple[tuple[str, str], ...]:
    return tuple((name, wanted[0]) for name, wanted in task.where.items() if name != "repo")


def share(samples: Samples, task: TaskVerdicts, name: str, slices: Sequence[Slice]) -> Entry:
    """How often it was right, whether or not it took part; or why that is not known."""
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
    count = Mark("", f"{name} got {verdicts.right_answers(task, name)}.", kind="method")
    entry = _rough(task.standings[name].share, "percent").marked(count)
    return states.resting_on(entry, samples, slices, replies(samples.columns, slices))


def _cost(samples: Samples, verdict: Verdict, name: str, slices: Sequence[Slice], style: Format) -> Entry:
    if name not in verdict.figures:
        return entries.lacking("not_measured" if answers(slices)[0] else "no_right_answer")
    rows = replies(samples.columns, slices)
    entry = _rough(verdict.figures[name], style)
    return states.resting_on(entry, samples, slices, rows[samples.columns["accepted"][rows]])


def _per_answer(samples: Samples, task: TaskVerdicts, name: str, slices: Sequence[Slice]) -> Entry:
    if name not in task.tokens.figures or slices[0].series.backend.lane:
        return entries.lacking("not_measured" if task.standings[name].right else "no_right_answer")
    entry = derived(samples, slices, Value("tokens_per_answer"))
    return entry if entry.value is None else replace(entry, text=formats.rough(entry.value, "integer"))


def _score(task: TaskVerdicts, name: str) -> Entry:
    score = task.quality.figures.get(name, 0.0)
    return Entry("value", f"{score:.2f}", score)


def _place(task: TaskVerdicts, name: str) -> Entry:
    best, worst = task.quality.ranks[name]
    return Entry("value", verdicts.rank_range(best, worst), (best + worst) / 2)


def _install(slices: Sequence[Slice]) -> Entry:
    size = max(part.series.cell.install_bytes or 0 for part in slices)
    return _rough(size, "bytes") if size else entries.lacking("not_installed")


def _rough(value: float, style: Format) -> Entry:
    return Entry("value", formats.rough(value, style), value)


def _plots(rows: Sequence[Row]) -> Iterator[Plot]:
    up = Axis("right answers", "percent", "linear")
    for heading, style in _CHARTED.items():
        at = HEADINGS.index(heading)
        points = tuple(Point("", row.key[0], (row.entries[at], row.entries[0])) for row in rows)
        if len(drawn := [point for point in points if not point.lack]) > 1:
            figures = [(each.entries[0].value or 0, -(each.entries[1].value or 0)) for each in drawn]
            front = tuple(drawn[place] for place in pareto.front(figures))
            yield Plot("scatter", (Axis(f"{heading} of a right answer", style, "log"), up), points, (front,))

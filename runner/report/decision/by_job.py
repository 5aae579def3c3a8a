"""All tools by all jobs: how often each is right and at what cost, by itself and against the baseline."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from runner.report.chapters.questions import Question
from runner.report.decision import standings
from runner.results.samples import Samples
from runner.spec.backend import Backend
from runner.spec.layout import Format
from runner.stats.verdicts import Measure
from runner.tables import formats
from runner.tables.model import Column, Entry, Grid, Mark, Row
from runner.tables.verdicts import TaskVerdicts
from runner.tables.wording import entries

_COSTS: dict[Measure, Format] = {"time": "ms", "tokens": "integer"}


def tables(samples: Samples, titles: Mapping[Question, str]) -> tuple[Grid, Grid | None]:
    """A tool's variants follow it. Tools that were right most often, on the most jobs, come first."""
    slices = {question.pooled.name: standings.slices_of(question, question.pooled) for question in titles}
    tasks = [question.pooled for question in titles]
    backends = samples.results.spec.backends
    families: dict[str, list[Row]] = defaultdict(list)
    for name in dict.fromkeys(name for own in slices.values() for name in own):
        shares = (standings.share(samples, task, name, slices[task.name].get(name, [])) for task in tasks)
        families[backends[name].family].append(Row((name,), tuple(shares)))
    for family, own in families.items():
        own.sort(key=lambda row: row.key != (family,))
    order = sorted(families.values(), key=lambda own: -sum(heat(entry) or 0 for entry in own[0].entries))
    columns = tuple(Column(title, standings.key(question.pooled)) for question, title in titles.items())
    rows = [(row.key[0], list(zip(tasks, row.entries, strict=True))) for own in order for row in own]
    alone = (Row((name,), tuple(_with_costs(*each, name) for each in own)) for name, own in rows)
    grid = Grid("", ("backend",), columns, tuple(alone))
    plain = {task.name: baseline(task, backends) for task in tasks}
    if not any(plain.values()) or len(rows) < 2:
        return grid, None
    compared = (
        Row((name,), tuple(against(task, entry, name, plain[task.name]) for task, entry in own))
        for name, own in rows
    )
    return grid, replace(grid, rows=tuple(compared))


def baseline(task: TaskVerdicts, backends: Mapping[str, Backend]) -> str | None:
    """The most right of them, so that no tool gains from a weak one."""
    names = (name for name in task.standings if backends[name].baseline)
    return max(names, key=lambda name: task.standings[name].share, default=None)


def heat(entry: Entry) -> float | None:
    """A share by file is far easier to get, so it has none."""
    return None if entry.is_by_file else entry.value


def _with_costs(task: TaskVerdicts, entry: Entry, name: str) -> Entry:
    costs = [
        formats.rough(figure, style) + " tokens" * (measure == "tokens")
        for measure, style in _COSTS.items()
        if (figure := getattr(task, measure).figures.get(name))
    ]
    return _led_by(entry, costs)


def against(task: TaskVerdicts, share: Entry, name: str, plain: str | None) -> Entry:
    """On the repos that both were asked on."""
    if share.value is None:
        return share
    if name not in task.standings:
        return entries.lacking("unlike_levels")
    if name == plain:
        return replace(share, text="baseline", value=0.0, marks=())
    parts = [each for each in task.by_repo or (task,) if {name, plain} <= each.standings.keys()]
    if not (plain and parts):
        return entries.lacking("no_baseline")
    ours, theirs = (
        sum(each.standings[side].right for each in parts) / sum(each.standings[side].asked for each in parts)
        for side in (name, plain)
    )
    points = round((ours - theirs) * 100)
    text = "+−"[points < 0] + formats.count(abs(points), "point") if points else "level"
    entry = replace(share, text=text, value=ours - theirs)
    return _led_by(entry, list(_ratios(parts, name, plain)))


def _ratios(parts: list[TaskVerdicts], name: str, plain: str) -> Iterator[str]:
    for measure in _COSTS:
        figures = (getattr(each, measure).figures for each in parts)
        if ratios := [own[name] / own[plain] for own in figures if name in own and plain in own]:
            yield f"{formats.rough(statistics.geometric_mean(ratios), 'times')} {measure}"


def _led_by(entry: Entry, costs: list[str]) -> Entry:
    return replace(entry, marks=(Mark(", ".join(costs), kind="costs"), *entry.marks)) if costs else entry

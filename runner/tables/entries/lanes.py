"""What is shown of agent lanes alone: how their runs ended, which tools they called, and how good they were."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from runner.results.agent_runs import TOOL
from runner.results.samples import Array, Samples, Series
from runner.results.selection import Slice, calls, replies
from runner.spec.agent import ENDINGS
from runner.spec.layout import Value
from runner.spec.metrics import Metric, metric_of
from runner.tables import formats
from runner.tables.model import Entry, Mark
from runner.tables.wording import entries, marks


def are_lanes(slices: Sequence[Slice]) -> bool:
    return any(part.series.backend.lane for part in slices)


def is_scripted(samples: Samples, slices: Sequence[Slice]) -> bool:
    return are_lanes(slices) and bool((samples.column("scripted", calls(samples.columns, slices)) == 1).any())


def endings(samples: Samples, rows: Array) -> Entry:
    # A run that could not even be set up has no ending of its own.
    codes = np.nan_to_num(samples.column("ending", rows), nan=ENDINGS.index("lane-failed")).astype(int)
    counts = zip(ENDINGS, np.bincount(codes, minlength=len(ENDINGS)), strict=True)
    return entries.listed(f"{number:,} {ending}" for ending, number in counts if number)


def calls_by_tool(samples: Samples, rows: Array) -> Entry:
    """The mean for a run, most used first."""
    means = {
        name.removeprefix(TOOL): float(np.nan_to_num(column[rows]).mean())
        for name, column in samples.columns.items()
        if name.startswith(TOOL)
    }
    used = sorted((tool for tool in means if means[tool]), key=lambda tool: (-means[tool], tool))
    return entries.listed(f"{tool} {formats.number(means[tool])}" for tool in used)


def quality(samples: Samples, rows: Array) -> Iterator[Mark]:
    """What stands beside a lane's cost."""
    solved = samples.column("solved", rows)
    known = solved[~np.isnan(solved)]
    if not len(known):
        yield marks.QUALITY_UNKNOWN
        if stopped := np.count_nonzero(samples.column("stopped", rows) == 1):
            yield marks.hit_a_cap(int(stopped))
    elif not known.all():
        yield marks.solved(int(known.sum()), len(known))


def left_out(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    """What `calls: finished` does not count."""
    every = len(calls(samples.columns, slices))
    if number := every - len(replies(samples.columns, slices, "finished")):
        yield marks.left_out(number, every)


def omissions(samples: Samples, slices: Sequence[Slice], value: Value, counted: Array) -> Iterator[Mark]:
    """The runs that a lane's figure leaves out, other than a time's unsolved ones."""
    metric = metric_of(value)
    lacking = np.setdiff1d(replies(samples.columns, slices, value.calls), counted)
    if value.calls == "finished":
        yield from left_out(samples, slices)
    if unjudged := _unjudged(samples, metric, lacking):
        yield marks.unjudged(unjudged)
    elif metric.is_of_lanes and metric.counts == "replies" and len(lacking):
        yield marks.unknown(len(lacking))


def missing(samples: Samples, slices: Sequence[Slice], metric: Metric) -> Entry:
    """The entry for runs of which none gives an agent's metric a number."""
    if _unjudged(samples, metric, replies(samples.columns, slices)):
        return entries.lacking("no_verdict")
    if metric.needs:
        return entries.lacking("not_judged" if metric.needs == "judge" else "ungraded")
    if metric.of == "lanes with a backend":
        return entries.lacking("no_backend")
    return entries.lacking("no_price" if metric.given_by == "prices" else "not_reported")


def judges(every: Iterable[Series]) -> list[str]:
    agents = (series.scenario.agent for series in every if series.backend.lane)
    return list(dict.fromkeys(agent.judge.model for agent in agents if agent and agent.judge))


def _unjudged(samples: Samples, metric: Metric, rows: Array) -> int:
    return int((samples.column("unjudged", rows) == 1).sum()) if metric.needs in ("check", "judge") else 0

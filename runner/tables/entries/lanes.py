"""What is said of agent lanes alone: how their runs ended, which tools they called, and how good they were."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from runner.results.agent_runs import TOOL
from runner.results.samples import FAILED, Array, Samples, Series
from runner.results.selection import Slice, replies
from runner.spec.agent import ENDINGS
from runner.spec.layout import Value
from runner.tables import formats
from runner.tables.model import Entry, Mark, not_applicable

NOT_A_LANE = "not an agent lane"
SCRIPTED = Mark(
    "",
    note="Scripted: a script stood in for the model, so these figures test the accounting and show no saving.",
)
SOLVED_MEANING = (
    "solved: the runs whose answer was accepted, and passed the judge where there is one. A run that hit its"
    " turn, budget or time cap is unsolved. Tokens, cost and calls include unsolved runs; a time does not."
)
NO_QUALITY = Mark(
    "quality unknown",
    "quality unknown: no answer was checked or judged, so a quick wrong one would look cheap.",
)


def are_lanes(slices: Sequence[Slice]) -> bool:
    return any(part.series.backend.lane for part in slices)


def measured_rows(samples: Samples, slices: Sequence[Slice]) -> Array:
    """Those of errors too."""
    rows = np.concatenate([np.empty(0, np.int64), *(part.rows for part in slices if part.was_run)])
    return np.asarray(rows[~samples.columns["warmup"][rows]])


def is_scripted(samples: Samples, slices: Sequence[Slice]) -> bool:
    return are_lanes(slices) and bool((samples.column("scripted", measured_rows(samples, slices)) == 1).any())


def endings(samples: Samples, slices: Sequence[Slice]) -> Entry:
    # A run that could not even be set up has no ending of its own.
    codes = samples.column("ending", measured_rows(samples, slices))
    codes = np.nan_to_num(codes, nan=ENDINGS.index("lane-failed")).astype(int)
    counts = zip(ENDINGS, np.bincount(codes, minlength=len(ENDINGS)), strict=True)
    return Entry("value", ", ".join(f"{number:,} {ending}" for ending, number in counts if number))


def calls_by_tool(samples: Samples, rows: Array) -> Entry:
    """The mean for a run, most used first."""
    means = {
        name.removeprefix(TOOL): float(np.nan_to_num(column[rows]).mean())
        for name, column in samples.columns.items()
        if name.startswith(TOOL)
    }
    used = sorted((tool for tool in means if means[tool]), key=lambda tool: (-means[tool], tool))
    return Entry("value", ", ".join(f"{tool} {formats.number(means[tool])}" for tool in used) or "none")


def quality(samples: Samples, rows: Array) -> Iterator[Mark]:
    """What stands beside a lane's cost."""
    solved = samples.column("solved", rows)
    known = solved[~np.isnan(solved)]
    if not len(known):
        yield NO_QUALITY
        if stopped := np.count_nonzero(samples.column("stopped", rows) == 1):
            yield Mark(f"{stopped} hit a cap")
    elif not known.all():
        yield Mark(f"{int(known.sum())}/{len(known)} solved", SOLVED_MEANING, kind="solved")


def left_out(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    """What `calls: finished` does not count."""
    every = len(measured_rows(samples, slices))
    if number := every - len(replies(samples.columns, slices, "finished")):
        meaning = "left out: the runs that hit a cap or ended in an error, which this figure does not count."
        yield Mark(f"{number} of {formats.count(every, 'run')} left out", meaning)


def omissions(samples: Samples, slices: Sequence[Slice], value: Value, counted: Array) -> Iterator[Mark]:
    """The runs that a lane's figure leaves out, other than a time's unsolved ones."""
    rows = replies(samples.columns, slices, value.calls)
    if value.calls == "finished":
        yield from left_out(samples, slices)
    if value.metric in ("solved", "judge_score"):
        lacking = np.setdiff1d(rows[samples.column("unjudged", rows) == 1], counted)
        if len(lacking):
            yield Mark(f"{len(lacking)} unjudged", "unjudged: runs on which the judge gave no verdict.")
    elif value.metric in ("model_tokens", "cost_usd") and len(counted) < len(rows):
        meaning = "unknown: runs whose tokens were not reported or have no price. They are not counted as 0."
        yield Mark(f"{len(rows) - len(counted)} unknown", meaning)


def missing(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    """The entry for runs of which none gives an agent's metric a number."""
    rows = measured_rows(samples, slices)
    rows = rows[samples.columns["outcome"][rows] != FAILED]
    if not are_lanes(slices):
        return not_applicable(NOT_A_LANE)
    if value.metric in ("solved", "judge_score") and (samples.column("unjudged", rows) == 1).any():
        return not_applicable("the judge gave no verdict")
    reasons = {
        "solved": "ungraded",
        "judge_score": "not judged",
        "backend_used": "offers no backend",
        "cost_usd": "unknown: no price, or no token counts",
    }
    return not_applicable(reasons.get(value.metric, "not reported"))


def judges(every: Iterable[Series]) -> list[str]:
    agents = (series.scenario.agent for series in every if series.backend.lane)
    return list(dict.fromkeys(agent.judge.model for agent in agents if agent and agent.judge))


def notes(samples: Samples, touched: Sequence[Slice]) -> Iterator[str]:
    lanes = [part for part in touched if part.series.backend.lane and part.series.has_samples]
    if is_scripted(samples, lanes):
        yield SCRIPTED.note
    users: dict[str, list[str]] = defaultdict(list)
    for part in lanes:
        users[part.series.cell.version or "unknown"].append(part.series.cell.backend)
    if len(users) > 1:
        parts = (f"{model} ({formats.listing(names)})" for model, names in users.items())
        yield f"Different models or drivers, whose figures cannot be compared: {'; '.join(parts)}."
    elif users:
        yield f"Model: {formats.sentence(next(iter(users)))}"
    for agent in (part.series.scenario.agent for part in lanes):
        if agent and agent.judge:
            least = formats.write(agent.judge.min_score, "percent")
            yield f"Model-judged by {agent.judge.model}: an answer needs {least} of the rubric to be right."

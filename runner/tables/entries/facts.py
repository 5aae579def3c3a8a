"""Entries that come from what a cell recorded or a backend declares, not from samples."""

from collections.abc import Sequence

import numpy as np

from runner.report.method import definitions
from runner.results import tokens
from runner.results.samples import Samples, Series
from runner.results.selection import Slice
from runner.spec.layout import TEXT_METRICS, Value
from runner.tables import formats, metrics, states
from runner.tables.model import Entry, Mark, not_applicable

_MISSING = {
    "install_bytes": "not installed by bench-run",
    "tool_list_tokens": "no tool list",
    "traits": "none declared",
}


def fact(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    every = [part.series for part in slices]
    if value.metric in TEXT_METRICS:
        texts = dict.fromkeys(text for series in every if (text := _text(series, value.metric)))
        entry = Entry("value", "; ".join(texts)) if texts else None
    else:
        entry = _number(every, value)
    entry = entry or states.absence(samples, slices) or not_applicable(_missing(every, value.metric))
    return states.resting_on(entry, samples, slices, np.empty(0, int))


def _missing(every: Sequence[Series], metric: str) -> str:
    problems = (session.tools_problem for series in every for session in series.sessions)
    problem = next(filter(None, problems), None) if metric == "tool_list_tokens" else None
    return problem or _MISSING.get(metric, "not recorded")


def _text(series: Series, metric: str) -> str | None:
    if metric == "version":
        return series.cell.version
    if metric == "transport":
        return formats.TRANSPORTS.get(series.transport or "")
    return definitions.traits(series.action) if series.action else ""


def _number(every: Sequence[Series], value: Value) -> Entry | None:
    numbers: set[float]
    if value.metric == "repo_files":
        files = {series.cell.repo: facts.files for series in every if (facts := series.cell.repo_facts)}
        numbers = {sum(files.values())} if files else set()
    elif value.metric == "install_bytes":
        numbers = {size for series in every if (size := series.cell.install_bytes) is not None}
    else:
        lists = {session.tools for series in every for session in series.sessions if session.tools}
        numbers = set(map(tokens.counter(value.tokenizer), lists))
    if not numbers:
        return None
    marks = (Mark("largest", "largest: the figure differs by repo or session."),) if len(numbers) > 1 else ()
    return Entry("value", formats.write(max(numbers), metrics.format_of(value)), max(numbers), marks=marks)

"""Entries that come from what a cell recorded or a backend declares, not from samples."""

from collections.abc import Iterable, Sequence

import numpy as np

from runner.results import tokens
from runner.results.samples import Samples, Series
from runner.results.selection import Slice
from runner.spec.layout import Value
from runner.spec.metrics import format_of, metric_of
from runner.store.records import Cell
from runner.tables import formats, states
from runner.tables.model import Cause, Entry
from runner.tables.wording import entries, marks

_MISSING: dict[str, Cause] = {
    "tool_list_tokens": "no_tool_list",
    "traits": "no_traits",
}


def fact(samples: Samples, slices: Sequence[Slice], value: Value) -> Entry:
    every = [part.series for part in slices]
    if metric_of(value).unit is None:
        texts = dict.fromkeys(text for series in every if (text := _text(series, value.metric)))
        entry = Entry("value", "; ".join(texts)) if texts else None
    else:
        entry = _number(samples, every, value)
    entry = entry or states.absence(samples, slices) or _missing(every, value.metric)
    return states.resting_on(entry, samples, slices, np.empty(0, int))


def cores(samples: Samples, every: Iterable[Series]) -> list[int]:
    """Of the machines that measured them."""
    runs = (samples.results.runs.get(series.cell.run) for series in every if series.has_samples)
    return sorted({run.machine.cores for run in runs if run})


def _missing(every: Sequence[Series], metric: str) -> Entry:
    if metric.endswith("install_bytes") and all(series.cell.install_bytes is None for series in every):
        return entries.lacking("not_installed")
    problems = (session.tools_problem for series in every for session in series.sessions)
    problem = next(filter(None, problems), None) if metric == "tool_list_tokens" else None
    return (
        entries.lacking("declared", problem)
        if problem
        else entries.lacking(_MISSING.get(metric, "not_recorded"))
    )


def _text(series: Series, metric: str) -> str | None:
    if metric == "version":
        return series.cell.version
    if metric == "transport":
        return formats.TRANSPORTS.get(series.transport or "")
    return formats.traits(series.action) if series.action else ""


def _installed(cell: Cell, metric: str) -> int | None:
    whole, parts = cell.install_bytes, cell.parts_install_bytes
    own = None if whole is None or parts is None else whole - parts
    return {"install_bytes": whole, "own_install_bytes": own, "parts_install_bytes": parts}[metric]


def _number(samples: Samples, every: Sequence[Series], value: Value) -> Entry | None:
    numbers: set[float]
    if value.metric == "repo_files":
        files = {series.cell.repo: facts.files for series in every if (facts := series.cell.repo_facts)}
        numbers = {sum(files.values())} if files else set()
    elif value.metric == "cores":
        numbers = {*cores(samples, every)}
    elif value.metric.endswith("install_bytes"):
        numbers = {size for series in every if (size := _installed(series.cell, value.metric)) is not None}
    else:
        lists = {session.tools for series in every for session in series.sessions if session.tools}
        counts = map(tokens.stored_counter(samples.results, value.tokenizer), lists)
        numbers = {count for count in counts if not np.isnan(count)}
    if not numbers:
        return None
    entry = formats.figure(max(numbers), format_of(value))
    return entry.marked(marks.LARGEST) if len(numbers) > 1 else entry

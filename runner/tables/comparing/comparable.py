"""When figures may not be set against each other."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from runner.results import numbers
from runner.results.samples import Samples
from runner.results.selection import Slice, rows_of
from runner.spec.metrics import READY, TIME, Metric
from runner.store.reader import Results
from runner.store.records import Cell
from runner.tables.entries import lanes
from runner.tables.model import Cause


def obstacle(samples: Samples, slices: Sequence[Slice], metric: Metric) -> Cause | None:
    """Why no ratio, rank or difference may be drawn among these, if so."""
    measured = [part for part in slices if part.was_run and part.series.has_samples]
    if lanes.is_scripted(samples, measured):
        return "scripted"
    cells = [part.series.cell for part in measured]
    if unlike_agents(samples.results, cells):
        return "unlike_agents"
    if repos_on_several_machines(samples.results, cells):
        return "unlike_machines"
    if repos_with_several_contents(cells):
        return "unlike_contents"
    is_timed_early = metric in (TIME, READY) and numbers.lacks_ready_times(samples, measured)
    return (
        "unlike_clocks"
        if is_timed_early and np.isfinite(samples.score(READY.name, rows_of(measured))).any()
        else None
    )


def unlike_agents(results: Results, cells: Iterable[Cell]) -> bool:
    """A lane's version names its model and its driver."""
    return (
        len({cell.version for cell in cells if cell.version and results.spec.backends[cell.backend].lane}) > 1
    )


def repos_on_several_machines(results: Results, cells: Iterable[Cell]) -> list[str]:
    runs = results.runs
    return _several(
        (cell.repo, cell.machine or runs[cell.run].machine.id)
        for cell in cells
        if cell.machine or cell.run in runs
    )


def repos_with_several_contents(cells: Iterable[Cell]) -> list[str]:
    return _several((cell.repo, cell.repo_facts.digest) for cell in cells if cell.repo_facts)


def _several(pairs: Iterable[tuple[str, str]]) -> list[str]:
    seen: dict[str, set[str]] = defaultdict(set)
    for repo, circumstance in pairs:
        seen[repo].add(circumstance)
    return [repo for repo, circumstances in seen.items() if len(circumstances) > 1]

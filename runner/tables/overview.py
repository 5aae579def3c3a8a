"""The table of which backend does which task."""

from collections import defaultdict
from collections.abc import Sequence

from runner.results.samples import Samples
from runner.results.selection import Slice, replies, whole
from runner.tables import states
from runner.tables.model import Column, Entry, Grid, Mark, Row, not_applicable


def overview(samples: Samples) -> Grid | None:
    slices: dict[tuple[str, str], list[Slice]] = defaultdict(list)
    for series in samples.series:
        slices[series.cell.backend, series.task].append(whole(series))
    if not slices:
        return None
    backends, tasks = (list(dict.fromkeys(names)) for names in zip(*slices, strict=True))
    rows = tuple(
        Row(
            (backend,),
            tuple(_entry(samples, backend, task, slices.get((backend, task), [])) for task in tasks),
        )
        for backend in backends
    )
    columns = tuple(Column(task, (("task", task),)) for task in tasks)
    return Grid("", ("backend",), columns, rows)


def _entry(samples: Samples, backend: str, task: str, slices: Sequence[Slice]) -> Entry:
    if not slices:
        declared = samples.results.spec.backends[backend].tasks.get(task)
        return not_applicable("" if declared is None else declared.na or "not asked in this spec")
    if missing := states.absence(samples, slices):
        return missing
    rows = replies(samples.columns, slices)
    if not samples.columns["accepted"][rows].any():
        return states.unanswered(samples, slices, rows)
    marks = [*states.answer_marks(samples, slices, precision=True), *states.gaps(samples, slices)]
    if any(states.ungraded(slices)):
        marks.append(Mark("ungraded"))
    complete = all(part.answered.all() for part in slices if part.was_run)
    entry = Entry("value", "yes" if complete else "partly", marks=tuple(marks))
    return states.resting_on(entry, samples, slices, rows)

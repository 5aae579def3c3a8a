"""The table of which backend does which task."""

from collections import defaultdict
from collections.abc import Sequence

from runner.results.samples import Samples
from runner.results.selection import Slice, answers, replies, whole
from runner.tables import states
from runner.tables.model import Column, Entry, Grid, Row
from runner.tables.wording import entries


def overview(samples: Samples) -> Grid | None:
    slices: dict[tuple[str, str], list[Slice]] = defaultdict(list)
    for series in samples.series:
        if not series.backend.blind:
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
        if declared and declared.na is None:
            return entries.lacking("not_asked")
        return entries.lacking("declared", declared.na or "" if declared else "")
    if missing := states.absence(samples, slices):
        return missing
    rows = replies(samples.columns, slices)
    if not samples.columns["accepted"][rows].any():
        return states.unanswered(samples, slices, rows).marked(*states.by_file(samples, slices))
    right, graded = answers(slices)
    entry = entries.coverage(graded=graded > 0, complete=right == graded).marked(
        *states.answer_marks(samples, slices, precision=True),
        *states.by_file(samples, slices),
        *states.gaps(samples, slices),
    )
    return states.resting_on(entry, samples, slices, rows)

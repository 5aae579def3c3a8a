"""Why an entry has no figure, and what qualifies one that it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from runner.results.samples import CAPPED, FAILED, UNGRADED, Array, Samples
from runner.results.selection import Slice, replies
from runner.spec.layout import OUTCOMES
from runner.tables import formats
from runner.tables.entries import lanes
from runner.tables.model import Entry, Mark, not_applicable

NEAR_FLOOR = 2.0
LOW_PRECISION = 0.5
MEMORY_FLOOR_BYTES = 12 << 20
CAPPED_MEANING = (
    "capped: the tool cut a reply off at its own limit, so it did less work than for a complete one."
    " Such a reply that lacks expected files is left out of recall."
)
_ANSWERED_MEANING = (
    "answered: the cases that were right in every run, of those asked. A time leaves out the wrong answers;"
    " tokens, memory and sizes include them."
)
_UNVERIFIED_MEANING = (
    "unverified: the backend does none of the scenario's verify tasks, so nothing shows that it did the work."
    " It is not ranked."
)


def resting_on(entry: Entry, samples: Samples, slices: Sequence[Slice], rows: Array) -> Entry:
    cells = tuple(dict.fromkeys(part.series.cell.name for part in slices))
    return replace(entry, cells=cells, samples=samples.columns["seq"][rows])


def absence(samples: Samples, slices: Sequence[Slice]) -> Entry | None:
    """The entry for slices in which no measured call got a reply."""
    if len(replies(samples.columns, slices)):
        return None
    run = [part for part in slices if part.was_run]
    if run:
        causes = (failure(samples, part) or "no sample was stored" for part in run)
        entry = Entry("failed", "failed", reason=formats.listing(causes, 2, "; "))
    elif any(part.series.na_reason is None for part in slices):
        entry = Entry("incomplete", "incomplete", reason="the run did not finish")
    else:
        reasons = formats.listing((part.series.na_reason or "" for part in slices), 2, "; ")
        entry = not_applicable(reasons or "not run")
    return resting_on(entry, samples, slices, np.concatenate([np.empty(0, int), *(p.rows for p in run)]))


def failure(samples: Samples, part: Slice) -> str | None:
    """The cause, if one of the slice's calls failed or its cell failed before all were made."""
    columns, cell, rows = samples.columns, part.series.cell, part.rows
    failed = rows[columns["outcome"][rows] == FAILED]
    if len(failed):
        return samples.reasons[int(columns["reason"][failed[0]])]
    runs = columns["run"][rows[~columns["warmup"][rows]]]
    complete = 0 < int(runs.max(initial=0)) * part.series.scenario.sessions * len(part.picks) <= len(runs)
    # A cause that no sample of the cell carries could touch any of them.
    if cell.state == "failed" and not (complete and cell.name in samples.with_failed_calls):
        return cell.reason or "no cause was recorded"
    return None


def unanswered(samples: Samples, slices: Sequence[Slice], rows: Array) -> Entry:
    """The entry for replies of which none was accepted."""
    outcomes = np.unique(samples.columns["outcome"][rows])
    if lanes.are_lanes(slices):
        entry = Entry("wrong", "unsolved", marks=(Mark("", lanes.SOLVED_MEANING),))
    elif (outcomes == CAPPED).all():
        entry = Entry("capped", "capped", marks=(Mark("", CAPPED_MEANING),))
    else:
        words = [OUTCOMES[outcome] for outcome in outcomes]
        if "extra" in words:
            words += _precision(samples, rows)
        entry = Entry("wrong", "wrong answer", reason="" if words == ["wrong"] else ", ".join(words))
    return resting_on(replace(entry, marks=(*entry.marks, *gaps(samples, slices))), samples, slices, rows)


def gaps(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    """What is missing from a figure: repos that were not measured, and failed calls."""
    run = [part for part in slices if part.was_run]
    repos, measured = ({part.series.cell.repo for part in parts} for parts in (slices, run))
    if measured != repos:
        meaning = "A figure for some of the repos leaves out those where the backend is n/a or incomplete."
        yield Mark(f"{len(measured)} of {len(repos)} repos", meaning)
    yield from failures(samples, run)


def failures(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    if causes := [cause for part in slices if part.was_run and (cause := failure(samples, part))]:
        yield Mark("partly failed", kind="partly_failed", reason=formats.listing(causes, 2, "; "))


def answer_marks(samples: Samples, slices: Sequence[Slice], *, precision: bool) -> Iterator[Mark]:
    """How good the answers behind a cost were."""
    run = [part for part in slices if part.was_run]
    rows = replies(samples.columns, run)
    if lanes.are_lanes(run):
        yield from lanes.quality(samples, rows)
        return
    accepted = samples.columns["accepted"][rows]
    answered = np.concatenate([part.answered for part in run])
    if not accepted.any():
        wrong = unanswered(samples, run, rows)
        yield Mark(wrong.text, kind="wrong") if wrong.state == "wrong" else Mark("capped", CAPPED_MEANING)
        return
    if len(answered) == 1 and not accepted.all():
        yield Mark(f"{accepted.sum()}/{len(accepted)} runs right", kind="runs_right")
    elif len(answered) > 1 and not answered.all():
        yield Mark(f"{answered.sum()}/{len(answered)} answered", _ANSWERED_MEANING, kind="answered")
    if precision:
        yield from map(Mark, _precision(samples, rows, below=LOW_PRECISION if answered.all() else np.inf))
    yield from capped(samples, rows)
    yield from ungraded(run)


def capped(samples: Samples, rows: Array) -> Iterator[Mark]:
    cut = samples.columns["capped"][rows]
    if cut.any():
        yield Mark("capped" if cut.all() else "some capped", CAPPED_MEANING)


def ungraded(slices: Sequence[Slice]) -> Iterator[Mark]:
    for part in slices:
        series = part.series
        if series.is_unverified:
            yield Mark("unverified", _UNVERIFIED_MEANING)
        elif (part.outcomes == UNGRADED).any():
            extent = "" if np.isin(series.outcomes, (UNGRADED, FAILED)).all() else " for some cases"
            yield Mark(
                "",
                note=f"Ungraded: {series.task} in {series.cell.scenario} has no expected answer{extent} on"
                f" {series.cell.repo}, so any reply that is not an error counts.",
            )


def fewer_runs(samples: Samples, slices: Sequence[Slice]) -> Iterator[Mark]:
    for part in slices:
        rows = part.rows
        runs = int(samples.columns["run"][rows[~samples.columns["warmup"][rows]]].max(initial=0))
        if part.was_run and 0 < runs < part.series.scenario.runs:
            meaning = (
                "A count of runs beside a figure means that there were fewer than its scenario asks for."
            )
            yield Mark(formats.count(runs, "run"), meaning)


def near_floor(slices: Sequence[Slice], milliseconds: float) -> Iterator[Mark]:
    floors = [part.series.floor.median_ms for part in slices if part.series.floor]
    if floors and milliseconds < NEAR_FLOOR * max(floors):
        yield Mark(
            "near floor",
            f"near floor: under {NEAR_FLOOR:g} times what a tool that does nothing takes over the same"
            " transport, so much of this time is not the tool's.",
        )


def memory_floor(slices: Sequence[Slice], size: float) -> Iterator[Mark]:
    if size < MEMORY_FLOOR_BYTES and any(part.series.transport == "command" for part in slices):
        yield Mark(
            "at floor",
            "at floor: a command inherits the peak memory of the process that starts it, so a figure under"
            f" {MEMORY_FLOOR_BYTES >> 20} MiB may be that launcher's. The tool used no more than this.",
        )


def _precision(samples: Samples, rows: Array, below: float = np.inf) -> list[str]:
    known = samples.columns["precision"][rows]
    known = known[~np.isnan(known)]
    return (
        [f"precision {formats.write(known.mean(), 'percent')}"] if len(known) and known.mean() < below else []
    )

"""What went wrong, what was not measured, and what a reader should know of single cells."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from runner.report import cell_lists
from runner.report.remarks import in_words
from runner.results.samples import Samples
from runner.results.selection import whole
from runner.store.reader import Results
from runner.store.records import Cell, CellName
from runner.tables import formats, states

_WARNED = ("case-note", "kept")  # These are among the warnings.


def failures(samples: Samples) -> tuple[str, ...]:
    cells = samples.results.cells
    causes = {name: cell.reason for name, cell in cells.items() if cell.state == "failed" and cell.reason}
    remarks = list(causes.items())
    for series in samples.series:
        cause = states.failure(samples, whole(series)) if whole(series).was_run else None
        if cause and cause not in causes.get(series.cell.name, ""):
            remarks.append((series.cell.name, f"{series.task}: {cause}"))
    return tuple(cell_lists.grouped(remarks))


def not_measured(samples: Samples) -> tuple[str, ...]:
    return (*_not_applicable(samples), *_left_out(samples.results))


def remarks(samples: Samples) -> tuple[str, ...]:
    cells = samples.results.cells
    own = (
        (name, in_words(each))
        for name, cell in cells.items()
        for each in cell.remarks
        if each.kind not in _WARNED
    )
    return tuple(cell_lists.grouped((*own, *_not_interleaved(samples))))


def gap_of(results: Results, cell: Cell) -> Literal["failed", "budget", "interrupted"] | None:
    if cell.state == "running":
        return "budget" if results.ran_out_of_budget(cell) else "interrupted"
    return "failed" if cell.state == "failed" else None


def never_run(results: Results) -> list[CellName]:
    return [name for name in results.spec.cells() if name not in results.cells]


def _not_applicable(samples: Samples) -> Iterator[str]:
    return cell_lists.grouped(
        (
            series.cell.name,
            f"{'' if series.cell.state == 'na' else f'{series.task} is '}n/a: {series.na_reason}",
        )
        for series in samples.series
        if series.na_reason and not series.backend.blind
    )


def _left_out(results: Results) -> Iterator[str]:
    yield from (f"In the spec, but never run: {block}." for block in cell_lists.blocks(never_run(results)))
    if hidden := cell_lists.in_words(sorted(results.hidden_cells())):
        yield f"Stored but hidden, as the spec no longer has them or has changed them: {hidden}."


def _not_interleaved(samples: Samples) -> Iterator[tuple[CellName, str]]:
    groups: dict[tuple[str, str], dict[CellName, frozenset[str]]] = defaultdict(dict)
    for series in samples.series:
        if series.sessions and series.cell.state != "running" and not series.backend.blind:
            groups[series.cell.name[:2]][series.cell.name] = frozenset(s.batch for s in series.sessions)
    for batches in groups.values():
        usual = Counter(batches.values()).most_common(1)[0][0]
        rest = formats.listing(name[2] for name, own in batches.items() if own == usual)
        for name, own in batches.items():
            # A budget gives each backend its own sessions, and a pair is compared on those that it shares.
            if not (own & usual if samples.results.cells[name].in_looks else own <= usual):
                extent = "only partly" if own & usual else "not"
                yield name, f"{extent} interleaved with {rest}, so drift of the machine may favour either"

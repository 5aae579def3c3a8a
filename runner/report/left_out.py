"""What a budget left out, as a run says it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from runner.report import cell_lists
from runner.report.remarks import in_words
from runner.store.records import Cell
from runner.tables import formats

_MOST_LINES = 12


def lines(cells: Sequence[Cell]) -> Iterator[str]:
    """`cells` are all that the run selected."""
    unfinished = [cell for cell in cells if cell.state == "running"]
    if not unfinished:
        return
    advice = "The same command goes on, and a larger --budget gets further."
    yield f"The budget left out {formats.count(len(unfinished), 'cell')}. {advice}"
    answered = {cell.name[:2] for cell in cells if cell.state == "done"}
    bare: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for scenario in dict.fromkeys(cell.scenario for cell in unfinished):
        own = (cell for cell in unfinished if cell.scenario == scenario and cell.name[:2] not in answered)
        if repos := tuple(dict.fromkeys(cell.repo for cell in own)):
            bare[repos].append(scenario)
    causes = (
        (cell.name, in_words(each))
        for cell in unfinished
        for each in cell.remarks
        if each.kind in ("overran", "unfinished")
    )
    halves = cell_lists.blocks(cell.name for cell in unfinished if cell.name[:2] in answered)
    details = [
        *(f"Missing among its rivals: {block}." for block in halves),
        *(f"No result yet: {', '.join(names)} on {', '.join(repos)}." for repos, names in bare.items()),
        *cell_lists.grouped(causes),
    ]
    yield from (f"  {line}" for line in details[:_MOST_LINES])
    if len(details) > _MOST_LINES:
        yield "  The report has the rest."

"""Says which tools ran with another model than their default: in the summary, and under each table they are in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from runner.report.document import Chapter, Finding, Report
from runner.store.reader import Results
from runner.tables.model import Grid


def other_models(results: Results) -> dict[str, str]:
    """A sentence for each such backend."""
    backends = (results.spec_of(cell).backends[cell.backend] for cell in results.cells.values() if cell.model)
    return {
        backend.name: f"{backend.name} ran with the model {model.name}, not with its default, {model.default}."
        for backend in backends
        if (model := backend.other_model)
    }


def with_model_notes(report: Report, results: Results) -> Report:
    if not (said := other_models(results)):
        return report

    def noted(chapters: Sequence[Chapter]) -> tuple[Chapter, ...]:
        return tuple(
            replace(
                chapter, grids=tuple(replace(g, notes=(*notes(g, said), *g.notes)) for g in chapter.grids)
            )
            for chapter in chapters
        )

    return replace(
        report,
        summary=(*report.summary, Finding("Models", tuple(said.values()))),
        chapters=noted(report.chapters),
        overview=noted(report.overview),
        appendix=noted(report.appendix),
        methodology=noted(report.methodology),
    )


def notes(grid: Grid, said: Mapping[str, str]) -> Iterator[str]:
    shown = {name for row in grid.rows for name in row.key} | {column.heading for column in grid.columns}
    shown |= {cell[2] for row in grid.rows for entry in row.entries for cell in entry.cells}
    return (sentence for name, sentence in said.items() if name in shown)

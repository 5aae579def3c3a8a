"""Stored results and a layout, to a report that renderers only have to draw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from runner.load.layout_file import default_layout
from runner.report.chapters import callers, engines
from runner.report.chapters.appendix import appendix
from runner.report.chapters.blind import best_controls
from runner.report.chapters.findings import findings
from runner.report.chapters.models import with_model_notes
from runner.report.chapters.provenance import packages
from runner.report.chapters.questions import decided
from runner.report.chapters.warnings import warnings
from runner.report.decision.jobs import decision
from runner.report.decision.standings import HEADINGS
from runner.report.document import Chapter, Decision, Report
from runner.report.method.as_measured import as_measured
from runner.report.method.methodology import methodology
from runner.report.wording import na_marks
from runner.results.samples import Samples
from runner.spec.layout import Section
from runner.spec.metrics import metric_of
from runner.store.records import CellName
from runner.tables import formats
from runner.tables.charts import with_plots
from runner.tables.grids import build_grids
from runner.tables.model import Grid
from runner.tables.overview import overview
from runner.tables.sources import Sources


def analyse(samples: Samples, layout: Sequence[Section] | None = None) -> Report:
    spec = samples.results.spec
    chapters = tuple(layout_chapters(samples, layout or spec.reports or default_layout()))
    tasks = (*_overview(samples), *best_controls(samples))
    asked = decided(samples)
    listed = packages(samples.results)
    opening = decision(samples, asked)
    grids = [grid for chapter in (*chapters, *tasks) for grid in chapter.grids]
    marks = na_marks([*_shown(opening), *grids] if opening else grids)
    report = Report(
        title=spec.title or spec.name,
        paragraphs=formats.paragraphs(spec.about),
        warnings=tuple(warnings(samples, asked)),
        chapters=chapters,
        appendix=tuple(appendix(samples, (*tasks, *chapters), marks)),
        summary=tuple(findings(samples, asked)),
        overview=tasks,
        methodology=methodology(as_measured(samples.results)),
        page_only=(Chapter("The packages that each install resolved to", grids=listed),) if listed else (),
        decision=opening,
        in_flight=tuple(callers.findings(samples)),
        na_marks=marks,
    )
    return with_model_notes(report, samples.results)


def _shown(opening: Decision) -> Iterator[Grid]:
    """What every format shows of it. The page has more."""
    for choice in opening.titled:
        rows = (replace(row, entries=row.entries[: len(HEADINGS)]) for row in choice.grid.rows)
        yield replace(choice.grid, rows=tuple(rows))
    yield from filter(None, (opening.by_job, opening.against))


def _overview(samples: Samples) -> Iterator[Chapter]:
    if grid := overview(samples):
        text = "Yes: it answered every case that it was asked, in every run. Partly: it answered some."
        text += " Replied: nothing checked its replies."
        yield Chapter("Which backend does which task", (text,), grids=(grid,))


def layout_chapters(samples: Samples, layout: Sequence[Section]) -> Iterator[Chapter]:
    sources, shared = Sources(samples), engines.shared_engines(samples.results)
    for section in layout:
        table, chart = section.table, section.chart
        grids = [replace(grid, table=table) for grid in build_grids(samples, table)] if table else []
        grids = [
            replace(grid, notes=(*engines.in_words(shared, _graded(grid)), *grid.notes)) for grid in grids
        ]
        if table and chart:
            grids = [with_plots(samples, sources, table, chart, grid) for grid in grids]
        if grids or not table:
            yield Chapter(section.title, formats.paragraphs(section.text), grids=tuple(grids))


def _graded(grid: Grid) -> Iterator[CellName]:
    """The cells whose quality the table shows."""
    for column, _, entry in grid.placed():
        if column.value and column.metric and metric_of(column.value).better == "more":
            yield from entry.cells

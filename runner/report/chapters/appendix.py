"""What every report states, whatever its layout: what went wrong, what was measured, and on what."""

from collections.abc import Iterator, Mapping, Sequence

from runner.report.chapters import gaps, provenance
from runner.report.document import Chapter
from runner.report.wording import na_legend
from runner.results.digest import stamp
from runner.results.samples import Samples

FAILURES = "Failures"
NA_LEGEND = "Why a figure is n/a"


def appendix(samples: Samples, body: Sequence[Chapter], na_marks: Mapping[str, str]) -> Iterator[Chapter]:
    results = samples.results
    chapters = (
        Chapter(NA_LEGEND, points=na_legend(na_marks), is_urgent=True),
        Chapter("How to read the tables", points=_meanings(body)),
        Chapter(FAILURES, points=gaps.failures(samples), is_urgent=True),
        Chapter("Not measured", points=gaps.not_measured(samples)),
        Chapter("Remarks", points=gaps.remarks(samples)),
        Chapter("Scenarios", points=tuple(provenance.scenarios(samples))),
        Chapter("Backends", grids=provenance.backends(samples)),
        Chapter("Repos", grids=provenance.repos(results)),
        Chapter("Machine and command", points=(*provenance.commands(results), stamp(results))),
    )
    return (chapter for chapter in chapters if chapter.points or chapter.grids)


def _meanings(body: Sequence[Chapter]) -> tuple[str, ...]:
    rows = (row for chapter in body for grid in chapter.grids for row in grid.rows)
    marks = (mark for row in rows for entry in row.entries for mark in entry.marks)
    return tuple(dict.fromkeys(mark.meaning for mark in marks if mark.meaning))

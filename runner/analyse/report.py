"""Stored results and a layout, to a report that renderers only have to draw."""

from collections.abc import Iterator, Sequence

from runner.analyse import formats
from runner.analyse.appendix import appendix
from runner.analyse.grids import build_grids
from runner.analyse.samples import Samples, load_samples
from runner.analyse.tables import Chapter, Report
from runner.analyse.warnings import warnings
from runner.load import yaml_file
from runner.load.layout import build_section
from runner.load.nodes import descend
from runner.shipped import ROOT
from runner.spec.layout import Section
from runner.store.reader import Results


def analyse(results: Results, layout: Sequence[Section] | None = None) -> Report:
    spec, samples = results.spec, load_samples(results)
    chapters = tuple(_chapters(samples, layout or spec.reports or default_layout()))
    return Report(
        title=spec.title or spec.name,
        paragraphs=formats.paragraphs(spec.about),
        warnings=tuple(warnings(samples)),
        chapters=chapters,
        appendix=tuple(appendix(samples, chapters)),
    )


def default_layout() -> list[Section]:
    origin = yaml_file.origin_of(ROOT / "reports" / "default.yaml")
    document = yaml_file.parse(origin.path.read_text(encoding="utf-8"), origin, [])
    return [build_section(node) for node in descend(document, "reports", "*")]


def _chapters(samples: Samples, layout: Sequence[Section]) -> Iterator[Chapter]:
    for section in layout:
        grids = tuple(build_grids(samples, section.table)) if section.table else ()
        if grids or not section.table:
            yield Chapter(section.title, formats.paragraphs(section.text), grids=grids)

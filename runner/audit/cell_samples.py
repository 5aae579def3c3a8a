"""One cell's stored samples, with all that it takes to grade them by the rules of any version."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from runner.audit.rules_1 import paths as paths_1
from runner.audit.rules_1.regrading import Regrader
from runner.audit.stored_replies import StoredReplies
from runner.grade.paths import PathFinder
from runner.store.reader import Results
from runner.store.records import Cell, Sample


class CellSamples:
    def __init__(
        self,
        results: Results,
        cell: Cell,
        finder: Callable[[str | None], PathFinder],
        finder_1: Callable[[str | None], paths_1.PathFinder],
    ) -> None:
        self.cell = cell
        self.spec = results.spec_of(cell)
        self._results = results
        self._digest = cell.repo_facts.digest if cell.repo_facts else None
        self._finder, self._finder_1 = finder, finder_1

    def __iter__(self) -> Iterator[Sample]:
        return self._results.samples(self.cell.name)

    @cached_property
    def by_rules_1(self) -> Regrader:
        return Regrader(self.spec, self.cell, self._finder_1(self._digest))

    @cached_property
    def by_todays_rules(self) -> StoredReplies:
        return StoredReplies(self.spec, self.cell, self._finder(self._digest))


def cell_samples(results: Results) -> Iterator[CellSamples]:
    def files(digest: str | None) -> list[str]:
        return results.repo_files(digest) if digest else []

    finder = cache(lambda digest: PathFinder(files(digest)))
    finder_1 = cache(lambda digest: paths_1.PathFinder(files(digest)))
    return (CellSamples(results, cell, finder, finder_1) for cell in results.cells.values())


def without_measurements(sample: Sample) -> Sample:
    """Repeats mostly differ in these alone, and need not be graded again."""
    return replace(sample, seq=0, run=0, round=0, first=False, wall_ms=None, cpu_ms=None, peak_rss_bytes=None)

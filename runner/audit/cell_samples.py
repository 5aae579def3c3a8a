"""One cell's stored samples, with all that it takes to grade them by the rules of any version."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from runner.audit.rules_1 import paths as paths_1
from runner.audit.rules_1.regrading import Regrader
from runner.audit.stored_locations import StoredLocations
from runner.audit.stored_replies import StoredReplies, UnreadableError
from runner.grade.paths import PathFinder
from runner.plan.checkouts import files_key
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
        self.holds_replies = results.holds_replies
        self._results = results
        self._digest = cell.repo_facts.digest if cell.repo_facts else None
        self._commits: dict[str | None, str | None] = {case.id: case.repo_commit for case in cell.cases}
        self._finder, self._finder_1 = finder, finder_1

    def __iter__(self) -> Iterator[Sample]:
        return self._results.samples(self.cell.name)

    @cached_property
    def by_rules_1(self) -> Regrader:
        return Regrader(self.spec, self.cell, self._finder_1(self._digest))

    def by_todays_rules(self, sample: Sample) -> Sample:
        """Graded again, against the files of its case's commit. Raises UnreadableError."""
        commit = self._commits.get(sample.case)
        key = files_key(self.spec.repos[self.cell.repo], commit) if commit else self._digest
        if commit and key not in self._file_lists:
            raise UnreadableError(f"the folder does not list the files of its commit {commit}")
        grader = StoredReplies if self.holds_replies else StoredLocations
        return grader(self.spec, self.cell, self._finder(key)).regraded(sample)

    @cached_property
    def _file_lists(self) -> set[str]:
        return set(self._results.repo_file_keys())


def cell_samples(results: Results) -> Iterator[CellSamples]:
    def files(digest: str | None) -> list[str]:
        return results.repo_files(digest) if digest else []

    finder = lru_cache(16)(lambda digest: PathFinder(files(digest)))
    finder_1 = cache(lambda digest: paths_1.PathFinder(files(digest)))
    return (CellSamples(results, cell, finder, finder_1) for cell in results.cells.values())


def without_measurements(sample: Sample) -> Sample:
    """Repeats mostly differ in these alone, and need not be graded again."""
    return replace(sample, seq=0, run=0, round=0, first=False, wall_ms=None, cpu_ms=None, peak_rss_bytes=None)

"""The result folders of a site, each with its date and its place there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from runner.publish.file_names import file_name
from runner.publish.history import Track
from runner.results.samples import Samples
from runner.spec.backend import Backend
from runner.store.records import Machine, Run


@dataclass(frozen=True, eq=False)
class PublishedRun:
    samples: Samples
    started: str  # Of the last command that measured any of its cells.
    address: str  # Its folder in the site.

    @property
    def title(self) -> str:
        spec = self.samples.results.spec
        return spec.title or spec.name

    def backend(self, name: str) -> Backend:
        return next(series.backend for series in self.samples.series if series.cell.backend == name)

    @property
    def machines(self) -> list[Machine]:
        return list({run.machine.id: run.machine for run in _commands(self.samples)}.values())

    @property
    def versions(self) -> dict[str, list[str]]:
        """By backend, without blind controls."""
        found: dict[str, dict[str, None]] = {}
        for series in self.samples.series:
            if not series.backend.blind:
                found.setdefault(series.cell.backend, {}).update(dict.fromkeys(series.cell.versions))
        return {backend: list(versions) for backend, versions in found.items()}


def in_order(folders: Iterable[Samples]) -> list[PublishedRun]:
    """Newest first. Of two with one date, the one that was named later is the newer."""
    runs: list[PublishedRun] = []
    for samples in sorted(folders, key=_started):
        started, taken = _started(samples), {run.address for run in runs}
        stem = f"runs/{file_name(f'{started[:10]}-{samples.results.spec.name}')}"
        addresses = (f"{stem}/" if number == 1 else f"{stem}.{number}/" for number in count(1))
        runs.append(PublishedRun(samples, started, next(each for each in addresses if each not in taken)))
    return runs[::-1]


def current(runs: Sequence[PublishedRun], tracks: Iterable[Track]) -> list[PublishedRun]:
    """Those of which later runs have measured no more than half the tasks again."""
    lead: Counter[Samples] = Counter()
    for track in tracks:
        lead.subtract(point.side.samples for point in track.points[:-1])
        lead[track.points[-1].side.samples] += 1
    return [run for run in runs if lead[run.samples] >= 0] or list(runs[:1])


def _commands(samples: Samples) -> list[Run]:
    results = samples.results
    return [results.runs[number] for number in sorted({cell.run for cell in results.cells.values()})]


def _started(samples: Samples) -> str:
    return max(run.started for run in _commands(samples))

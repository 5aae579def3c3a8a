"""Checks a result folder against itself: texts against digests, grades against replies, reports against samples."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path

from runner.audit.regrading import Regrader
from runner.errors import CellError
from runner.grade.paths import PathFinder
from runner.store.reader import Results
from runner.store.records import Sample
from runner.tables import formats

_CONTEXT = 60


@dataclass
class Regrading:
    samples: int = 0
    differences: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # By the reason that they cannot be regraded.


def altered_texts(results: Results) -> list[str]:
    altered = results.altered_texts()
    ids = formats.listing(map(str, altered))
    return [f"stored commands or replies do not match their digests (texts {ids})"] if altered else []


def regrade(results: Results) -> Regrading:
    finder = cache(lambda digest: PathFinder(results.repo_files(digest)))
    outcome = Regrading()
    for name, cell in results.cells.items():
        if not any(True for _ in results.rows(["seq"], name)):
            continue
        regrader = Regrader(
            results.spec, cell, finder(cell.repo_facts.digest) if cell.repo_facts else PathFinder(())
        )
        confirmed: dict[tuple[str, str | None], Sample] = {}  # Repeats mostly have the reply just regraded.
        for sample in results.samples(name):
            outcome.samples += 1
            question, graded = (sample.task, sample.case), _without_measurements(sample)
            if confirmed.get(question) == graded:
                continue
            try:
                found = list(regrader.differences(sample))
            except CellError as error:
                outcome.skipped[f"{cell.label}: {error}"] += 1
                continue
            if found:
                asked = ", ".join(filter(None, (cell.label, *question)))
                outcome.differences.append(f"sample {sample.seq} ({asked}): {'; '.join(found)}")
            else:
                confirmed[question] = graded
    return outcome


def _without_measurements(sample: Sample) -> Sample:
    return replace(sample, seq=0, run=0, round=0, first=False, wall_ms=None, cpu_ms=None, peak_rss_bytes=None)


def report_differences(folder: Path, recomputed: Mapping[str, str]) -> Iterator[str]:
    """Line ends are not compared, since a checkout or a transfer may change them."""
    for name, text in recomputed.items():
        try:
            on_disk = (folder / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            yield f"{name} cannot be read ({error.strerror})"
            continue
        lines = zip_longest(on_disk.splitlines(), text.encode(errors="replace").decode().splitlines())
        for number, (found, wanted) in enumerate(lines, 1):
            if found != wanted:
                pairs = enumerate(zip_longest(found or "", wanted or ""))
                start = max(next((at for at, (a, b) in pairs if a != b), 0) - _CONTEXT, 0)
                has, gives = (
                    "nothing" if line is None else repr(line[start : start + 2 * _CONTEXT])
                    for line in (found, wanted)
                )
                yield f"{name}:{number}: the file has {has}, and the samples give {gives}"
                break

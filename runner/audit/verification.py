"""Checks a result folder against itself: texts against digests, grades against replies, reports against samples."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import zip_longest

import runner
from runner.audit.rules_1.digest import report_digest as digest_1
from runner.audit.rules_1.paths import PathFinder
from runner.audit.rules_1.regrading import Regrader
from runner.errors import CellError
from runner.results.digest import FIRST_RELEASE, read_stamp, samples_digest
from runner.store.reader import Results
from runner.store.records import Sample
from runner.tables import formats

_CONTEXT = 60
_REPORTS = ("report.md", "report.html")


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


@dataclass
class ReportCheck:
    differences: list[str] = field(default_factory=list)
    recomputed: list[str] = field(default_factory=list)
    by_digest: dict[str, str] = field(default_factory=dict)  # By file, the other version that drew it.


def check_reports(results: Results, draw: Callable[[Results], Mapping[str, str]]) -> ReportCheck:
    """This version's reports are drawn again. Another's cannot be, and only their digests are compared."""
    outcome = ReportCheck()
    drawn, digest = cache(draw), cache(_digest)
    for name in _REPORTS:
        try:
            text = (results.folder / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            outcome.differences.append(f"{name} cannot be read ({error.strerror})")
            continue
        stamp = read_stamp(text)
        if stamp is None or stamp.version == runner.__version__:
            outcome.recomputed.append(name)
            outcome.differences += _first_difference(name, text, drawn(results)[name])
            continue
        outcome.by_digest[name] = stamp.version
        if stamp.digest != (wanted := digest(results, stamp.version)):
            outcome.differences.append(f"{name} has the digest {stamp.digest}, and the samples give {wanted}")
    return outcome


def _digest(results: Results, version: str) -> str:
    return digest_1(results) if version == FIRST_RELEASE else samples_digest(results)


def _first_difference(name: str, on_disk: str, recomputed: str) -> Iterator[str]:
    """Line ends are not compared, since a checkout or a transfer may change them."""
    lines = zip_longest(on_disk.splitlines(), recomputed.encode(errors="replace").decode().splitlines())
    for number, (found, wanted) in enumerate(lines, 1):
        if found != wanted:
            pairs = enumerate(zip_longest(found or "", wanted or ""))
            start = max(next((at for at, (a, b) in pairs if a != b), 0) - _CONTEXT, 0)
            has, gives = (
                "nothing" if line is None else repr(line[start : start + 2 * _CONTEXT])
                for line in (found, wanted)
            )
            yield f"{name}:{number}: the file has {has}, and the samples give {gives}"
            return

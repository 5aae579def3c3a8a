"""Writes the site of some result folders."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from runner.errors import UsageError
from runner.publish import destination
from runner.publish.downloads import write_downloads
from runner.publish.history import tracks
from runner.publish.pages import Pages
from runner.publish.runs import in_order
from runner.record.shareable import shareable
from runner.report.assemble import analyse
from runner.report.page.html import Page
from runner.results.samples import Samples, load_samples
from runner.store.reader import Results, open_results


@dataclass(frozen=True)
class Published:
    runs: int
    files: int
    bytes: int
    kept: list[Path]  # Files of the earlier site that someone changed.


@dataclass(frozen=True)
class _Folder:
    stored: Results
    shown: Samples  # Cleaned. Only these are drawn from, so no page or download needs cleaning of its own.


def publish(folders: Iterable[Path], out: Path, *, replies: bool = True, contact: str = "") -> Published:
    with ExitStack() as stack:

        def cleaned(results: Results, replies: bool) -> Samples:
            return load_samples(stack.enter_context(shareable(results, replies=replies)))

        stored = list(_opened(folders, stack))
        stack.enter_context(destination.locked(out))
        by_compared = {}
        # Beside a record, the others' questions must be digests too, or they would seem to differ.
        has_record = not all(each.holds_replies for each in stored)
        for each in stored:
            shown = cleaned(each, replies)
            compared = cleaned(each, False) if has_record and shown.results.holds_replies else shown
            by_compared[compared] = _Folder(each, shown)
        site = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-run-site-")))
        _draw(by_compared, site, contact)
        sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
        return Published(len(stored), len(sizes), sum(sizes), destination.move_in(site, out))


def _opened(folders: Iterable[Path], stack: ExitStack) -> Iterator[Results]:
    """A folder that is named twice counts once."""
    for folder in {folder.resolve(): folder for folder in folders}.values():
        results = stack.enter_context(open_results(folder))
        if not results.cells:
            raise UsageError(
                f"{folder}: the run ended before it measured anything; run it again, or leave it out"
            )
        yield results


def _draw(folders: Mapping[Samples, _Folder], site: Path, contact: str) -> None:
    runs = in_order(folders)
    pages = Pages(site, runs, tracks(folders))
    for run in runs:
        folder = folders[run.samples]
        report = analyse(folder.shown)
        downloads = write_downloads(report, folder.shown.results, folder.stored, site / run.address)
        pages.add(run, Page(report, folder.shown, contact), report, downloads)
    pages.finish()

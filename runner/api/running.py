"""Runs a spec into a result folder, and writes its report."""

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Unpack

from runner.api.options import Options, as_arguments, checked, plan_of
from runner.api.results import Results
from runner.errors import UsageError
from runner.execute.progress import Progress, Silence
from runner.execute.run import Summary, run_plan
from runner.load.shadowing import notes
from runner.provision.cache import Cache
from runner.report import left_out
from runner.results.tokens import fetch_tokenizers
from runner.store.writer import open_store


class RunResults(Results):
    """The whole folder, and what this run did to it."""

    def __init__(self, folder: Path, summary: Summary) -> None:
        super().__init__(folder)
        states = Counter(cell.state for cell in summary.cells)
        self.counts: Mapping[str, int] = {
            "measured": states["done"] - summary.reused,
            "kept": summary.reused,
            "na": states["na"],
            "failed": states["failed"],
            "left_out": states["running"],
        }
        self.spent_usd = summary.run.spent_usd
        began = time.perf_counter()
        self.report_files = self.write_report()
        self.seconds: Mapping[str, float] = {**summary.run.seconds, "report": time.perf_counter() - began}


def run(
    spec: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    fresh: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> RunResults:
    """Does what `bench-run SPEC` does. A cell that fails is a result; a bad spec or option raises UsageError."""
    given, since = checked(options), time.perf_counter()
    plan, watcher = plan_of(spec, given), progress or Silence()
    for note in notes(plan.spec):
        watcher.say(str(note))
    folder = _default_folder(plan.spec.name) if out is None else Path(out)
    # The report gives each run as the command that repeats it, however it was started.
    flags = {"out": out and os.fspath(out), **given, "fresh": fresh, "scheduler": scheduler}
    command = ("bench-run", os.fspath(spec), *as_arguments(flags))
    fetch_tokenizers(plan.spec.reports)
    with _measurer(scheduler) as measure, open_store(folder) as store:
        try:
            summary = measure(
                plan, store, Cache.default(), watcher, command=command, fresh=fresh, since=since
            )
        except KeyboardInterrupt:
            again = "the same command without --fresh" if fresh else "the same command"
            watcher.say(f"Interrupted. What was finished is in {folder}; {again} resumes.")
            raise
        for line in left_out.lines(summary.cells):
            watcher.say(line)
        watcher.waiting("drawing the report")
        return RunResults(folder, summary)


def _default_folder(spec_name: str) -> Path:
    return Path("results", re.sub(r"[^\w.-]+", "-", spec_name).strip(".-")[:80] or "spec")


@contextmanager
def _measurer(scheduler: str | None) -> Iterator[Callable[..., Summary]]:
    if scheduler is None:
        yield run_plan
        return
    try:
        from runner.cluster.dispatch import connect, run_on_cluster
    except ImportError:
        raise UsageError('--scheduler needs Dask; install bench-run with the extra "cluster"') from None
    with connect(scheduler) as client:
        yield partial(run_on_cluster, client)

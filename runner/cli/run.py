"""`bench-run SPEC`."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from runner.cli.flags import load_plan, plan_flags
from runner.cli.output import count, duration, say
from runner.errors import UsageError

if TYPE_CHECKING:
    from runner.execute.run import Summary


@click.command()
@click.argument("spec")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The result folder; the same one again resumes.  [default: results/NAME]",
)
@click.option("--fresh", is_flag=True, help="Measure the selected cells again, even those that are done.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@plan_flags
def run(spec: str, out: Path | None, fresh: bool, scheduler: str | None, **flags: Any) -> int:
    """Run a spec and write its report. The word "run" may be left out."""
    plan = load_plan(spec, **flags)

    from runner.cli.progress import show_progress
    from runner.provision.cache import Cache
    from runner.results.tokens import fetch_tokenizers
    from runner.store.writer import open_store

    folder = out or Path("results", re.sub(r"[^\w.-]+", "-", plan.spec.name).strip(".-")[:80] or "spec")
    command = ("bench-run", *sys.argv[1:])
    fetch_tokenizers(plan.spec.reports)
    with _runner(scheduler) as run_plan, open_store(folder) as store:
        try:
            with show_progress() as progress:
                summary = run_plan(plan, store, Cache.default(), progress, command=command, fresh=fresh)
        except KeyboardInterrupt:
            again = "the same command without --fresh" if fresh else "the same command"
            say(f"Interrupted. What was finished is in {folder}; {again} resumes.")
            return 130

        from runner.report.files import write_report
        from runner.report.terminal import print_report

        written = write_report(folder)
    print_report(written.report)
    say(f"{_outcome(summary)}\n{_time_spent(summary)}\nReport: {', '.join(map(str, written.paths))}")
    return 1 if any(cell.state == "failed" for cell in summary.cells) else 0


@contextmanager
def _runner(scheduler: str | None) -> Iterator[Callable[..., "Summary"]]:
    if scheduler is None:
        from runner.execute.run import run_plan

        yield run_plan
        return
    try:
        from runner.cluster.dispatch import connect, run_on_cluster
    except ImportError:
        raise UsageError('--scheduler needs Dask; install bench-run with the extra "cluster"') from None
    with connect(scheduler) as client:
        yield partial(run_on_cluster, client)


def _outcome(summary: "Summary") -> str:
    states = Counter(cell.state for cell in summary.cells)
    kinds = {
        "measured": states["done"] - summary.reused,
        "kept from an earlier run": summary.reused,
        "n/a": states["na"],
        "failed": states["failed"],
    }
    cells = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number)
    spent = f" Spent about ${summary.run.spent_usd:.4f} on models." if summary.run.spent_usd else ""
    return f"{count(len(summary.cells), 'cell')}: {cells}.{spent}"


def _time_spent(summary: "Summary") -> str:
    seconds = summary.run.seconds
    parts = [f"{name} {duration(value)}" for name, value in seconds.items() if value >= 0.05]
    return f"Took {duration(sum(seconds.values()))}{': ' if parts else ''}{', '.join(parts)}."

"""`bench-run SPEC`."""

from pathlib import Path
from typing import Any

import click

import runner
from runner.cli.flags import plan_flags
from runner.cli.output import count, duration, say

_COUNTED = {
    "measured": "measured",
    "kept": "kept from an earlier run",
    "na": "n/a",
    "failed": "failed",
    "left_out": "left out",
}


@click.command()
@click.argument("spec")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The result folder; the same one again resumes.  [default: results/NAME]",
)
@click.option("--fresh", is_flag=True, help="Measure the selected cells again, even those that are done.")
@click.option(
    "--budget",
    metavar="90s|20m|2h",
    help="Measure for at most this long: every case once, then the comparisons that are still open.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@plan_flags
def run(spec: str, out: Path | None, **options: Any) -> int:
    """Run a spec and write its report. The word "run" may be left out."""
    from runner.cli.progress import show_progress

    with show_progress() as progress:
        results = runner.run(spec, out, progress=progress, **options)
    results.show(tables=False)
    say(f"{_outcome(results)}\n{_time_spent(results)}\nReport: {', '.join(map(str, results.report_files))}")
    return 1 if results.counts["failed"] else 0


def _outcome(results: "runner.RunResults") -> str:
    cells = ", ".join(f"{number:,} {_COUNTED[kind]}" for kind, number in results.counts.items() if number)
    spent = f" Spent about ${results.spent_usd:.4f} on models." if results.spent_usd else ""
    return f"{count(sum(results.counts.values()), 'cell')}: {cells}.{spent}"


def _time_spent(results: "runner.RunResults") -> str:
    parts = [f"{name} {duration(value)}" for name, value in results.seconds.items() if value >= 0.05]
    return f"Took {duration(sum(results.seconds.values()))}{': ' if parts else ''}{', '.join(parts)}."

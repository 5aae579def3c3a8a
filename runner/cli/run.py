"""`bench-run SPEC`."""

import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from runner.cli.flags import load_plan, plan_flags
from runner.cli.output import count, duration, say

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
@plan_flags
def run(spec: str, out: Path | None, fresh: bool, **flags: Any) -> int:
    """Run a spec and write its report. The word "run" may be left out."""
    plan = load_plan(spec, **flags)

    from runner.analyse.tokens import fetch_tokenizers
    from runner.cli.progress import show_progress
    from runner.execute.run import run_plan
    from runner.provision.cache import Cache
    from runner.store.writer import open_store

    folder = out or Path("results", re.sub(r"[^\w.-]+", "-", plan.spec.name).strip(".-")[:80] or "spec")
    command = ("bench-run", *(os.fsencode(argument).decode(errors="replace") for argument in sys.argv[1:]))
    fetch_tokenizers(plan.spec.reports)
    with open_store(folder) as store:
        try:
            with show_progress() as progress:
                summary = run_plan(plan, store, Cache.default(), progress, command=command, fresh=fresh)
        except KeyboardInterrupt:
            again = "the same command without --fresh" if fresh else "the same command"
            say(f"Interrupted. What was finished is in {folder}; {again} resumes.")
            return 130

        from runner.cli.reporting import write_report

        written = write_report(folder)
    say(f"{_outcome(summary)}\n{_time_spent(summary)}\nReport: {', '.join(map(str, written))}")
    return 1 if any(cell.state == "failed" for cell in summary.cells) else 0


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

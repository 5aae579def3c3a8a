"""The commands that read a result folder and run nothing."""

import sys
from pathlib import Path
from typing import Any

import click

import runner
from runner.cli.output import say

_FOLDER = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.command()
@_FOLDER
@click.option("--format", "format_", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
@click.option("--replies", is_flag=True, help="Add each sample's reply, and what was expected.")
def export(folder: Path, format_: Any, replies: bool) -> None:
    """Print one row for each sample, and one for each n/a task."""
    runner.open_results(folder).export(sys.stdout, format_, replies=replies)


@click.command()
@_FOLDER
@click.option("--layout", metavar="FILE", help="Draw with this file's `reports`, into files named after it.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["markdown", "html", "csv", "json"]),
    help="Print the report, or as csv or json its tables, and write no file.",
)
def report(folder: Path, layout: str | None, format_: Any) -> None:
    """Draw the report again from the stored results."""
    results = runner.open_results(folder)
    if format_:
        sys.stdout.buffer.write(results.report(format_, layout=layout).encode(errors="replace"))
    else:
        say(f"Report: {', '.join(map(str, results.write_report(layout=layout, show=True)))}")

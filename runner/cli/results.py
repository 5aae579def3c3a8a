"""The commands that read a result folder and run nothing."""

import sys
from pathlib import Path

import click

from runner.cli.output import say

_FOLDER = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.command()
@_FOLDER
@click.option("--format", "format_", type=click.Choice(["jsonl", "csv"]), default="jsonl", show_default=True)
@click.option("--replies", is_flag=True, help="Add each sample's reply, and what was expected.")
def export(folder: Path, format_: str, replies: bool) -> None:
    """Print one row for each sample, and one for each n/a task."""
    from runner.render.export import export as write_rows
    from runner.store.reader import open_results

    with open_results(folder) as results:
        write_rows(results, sys.stdout, format_=format_, replies=replies)


@click.command()
@_FOLDER
def report(folder: Path) -> None:
    """Draw the report again from the stored results."""
    from runner.cli.reporting import write_report

    say(f"Report: {', '.join(map(str, write_report(folder)))}")

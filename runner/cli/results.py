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
    from runner.report.exports.sample_rows import export as write_rows
    from runner.store.reader import open_results

    with open_results(folder) as results:
        write_rows(results, sys.stdout, format_=format_, replies=replies)


@click.command()
@_FOLDER
@click.option("--layout", metavar="FILE", help="Draw with this file's `reports`, into files named after it.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(["markdown", "html", "csv", "json"]),
    help="Print the report, or as csv or json its tables, and write no file.",
)
def report(folder: Path, layout: str | None, format_: str | None) -> None:
    """Draw the report again from the stored results."""
    from runner.report.files import report_text, write_report
    from runner.report.terminal import print_report
    from runner.store.reader import open_results

    if format_:
        with open_results(folder) as results:
            sys.stdout.buffer.write(report_text(results, format_, layout).encode(errors="replace"))
    else:
        written = write_report(folder, layout)
        print_report(written.report)
        say(f"Report: {', '.join(map(str, written.paths))}")

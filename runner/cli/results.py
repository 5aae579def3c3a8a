"""The commands that read a result folder and run nothing."""

import json
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

import runner
from runner.cli.output import printable, say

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
@click.option(
    "--out",
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    help="Write the files here, and print nothing.",
)
def report(folder: Path, layout: str | None, format_: Any, out: Path | None) -> None:
    """Draw the report again from the stored results. That of a record is only printed, unless --out is given."""
    from runner.store.database import is_record

    results = runner.open_results(folder)
    if format_:
        sys.stdout.buffer.write(results.report(format_, layout=layout).encode(errors="replace"))
    elif out is None and is_record(folder):
        results.show(layout=layout)
        say(f"{folder} is a record, and is left as it is. --out FOLDER writes report.md and report.html.")
    else:
        paths = results.write_report(layout=layout, show=out is None, out=out)
        say(f"Report: {', '.join(map(str, paths))}")


@click.command()
@_FOLDER
@click.option("--json", "as_json", is_flag=True, help="Print one object for each scenario, task and measure.")
def verdicts(folder: Path, as_json: bool) -> None:
    """Say who wins each task on quality, time and tokens, or why nobody does."""
    from runner.report.verdicts import as_lines

    found = runner.open_results(folder).verdicts
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for label, text in as_lines(found):
        indent = f"  {label:<10}" if label else ""
        wrapper = textwrap.TextWrapper(
            80, indent, " " * len(indent), break_on_hyphens=False, break_long_words=False
        )
        print(wrapper.fill(printable(text)))
    if not found:
        say(f"{folder}: no cell is finished, so there is nothing to decide; run its spec again.")

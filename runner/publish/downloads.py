"""A run's data, as files to download."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from runner.record.writing import write_record
from runner.report.document import Report
from runner.report.exports import sample_rows, table_files
from runner.report.markdown import to_markdown
from runner.store.reader import Results


@dataclass(frozen=True)
class Download:
    path: Path  # In the run's folder.
    about: str
    bytes: int


def write_downloads(report: Report, results: Results, original: Results, folder: Path) -> list[Download]:
    """`results` are the cleaned ones. A record cleans for itself, and has the digests of the original replies."""
    # Apart from the record, or `verify` would take this report for the record's, which quotes less.
    data = folder / "data"
    data.mkdir(parents=True)
    for name, text in (("report.md", to_markdown(report)), ("tables.csv", table_files.to_csv(report))):
        (data / name).write_bytes(text.encode(errors="replace"))
    with _compressed(data / "samples.csv.gz") as out:
        sample_rows.export(results, out, format_="csv", replies=False)
    with _compressed(data / "samples.jsonl.gz") as out:
        sample_rows.export(results, out, format_="jsonl", replies=True)
    found = "the reply" if results.holds_replies else "found"
    abouts = {
        data / "report.md": "The report, as Markdown",
        data / "tables.csv": "Each figure of its tables, unrounded",
        data / "samples.csv.gz": "One row for each sample",
        data / "samples.jsonl.gz": f"The same, with what was expected and {found}",
        write_record(
            original, folder
        ): "The run without replies. bench-run reads a folder that holds this file",
    }
    return [Download(path.relative_to(folder), about, path.stat().st_size) for path, about in abouts.items()]


@contextmanager
def _compressed(path: Path) -> Iterator[TextIO]:
    """With no date in it, so that the same results give the same file."""
    with io.TextIOWrapper(gzip.GzipFile(path, "wb", 6, mtime=0), "utf-8", "replace", newline="") as out:
        yield out

"""A result folder, for a program to read."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO

from runner.report.exports import sample_rows
from runner.store import reader

if TYPE_CHECKING:
    import pandas as pd

    from runner.report.document import Report


def open_results(folder: str | os.PathLike[str]) -> "Results":
    """Raises UsageError if the folder holds no results. Nothing stays open, so there is nothing to close."""
    with reader.open_results(Path(folder)) as stored:
        _ = stored.spec
    return Results(Path(folder))


class Results:
    """Each attribute is read from the folder at its first use, and then kept."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._where = folder.absolute()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    @cached_property
    def samples(self) -> "pd.DataFrame":
        """The rows and fields of `bench-run export`."""
        return self._frame(())

    @cached_property
    def replies(self) -> "pd.DataFrame":
        """The same with the fields of `export --replies`."""
        return self._frame(sample_rows.REPLY_FIELDS)

    @cached_property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """By the title of each section of the layout: the records of `bench-run report --format json`."""
        import pandas as pd

        from runner.report.exports.table_files import records

        by_title = defaultdict(list)
        for record in records(self._report):
            by_title[record["section"]].append(record)
        return {title: pd.DataFrame(found) for title, found in by_title.items()}

    @cached_property
    def verdicts(self) -> list[dict[str, Any]]:
        """The objects of `bench-run verdicts --json`."""
        from runner.report.chapters.models import other_models
        from runner.report.verdicts import records
        from runner.results.samples import load_samples
        from runner.tables.verdicts import by_stratum, verdicts

        with reader.open_results(self._where) as stored:
            samples = load_samples(stored)
            return records(verdicts(samples), by_stratum(samples), other_models(stored))

    def export(
        self, file: TextIO, format: Literal["jsonl", "csv"] = "jsonl", *, replies: bool = False
    ) -> None:
        """Writes a row at a time, so it suits folders too large for `samples`."""
        with reader.open_results(self._where) as stored:
            sample_rows.export(stored, file, format_=format, replies=replies)

    def report(
        self, format: Literal["markdown", "html", "csv", "json"] = "markdown", *, layout: str | None = None
    ) -> str:
        """The report's text, or as csv or json its tables. `layout` is a file whose `reports` replace the spec's."""
        from runner.report.files import report_text

        with reader.open_results(self._where) as stored:
            return report_text(stored, format, layout)

    def write_report(
        self, *, layout: str | None = None, show: bool = False, out: str | os.PathLike[str] | None = None
    ) -> tuple[Path, ...]:
        """Draws the report's files again, here or in `out`, and gives their paths. `show` also prints it."""
        from runner.report.files import write_report
        from runner.report.terminal import print_report

        written = write_report(self._where, layout, None if out is None else Path(out))
        if layout is None:
            self._report = written.report
        if show:
            print_report(written.report)
        return tuple(Path(self.folder if out is None else out, path.name) for path in written.paths)

    def show(self, *, tables: bool = True, layout: str | None = None) -> None:
        """Prints the report as `bench-run report` does, or without `tables` only the decision, as a run does."""
        from runner.report.decision.lines import ending
        from runner.report.terminal import print_lines, print_report

        report = self._report if layout is None else self._drawn(layout)
        if tables:
            print_report(report)
        else:
            print_lines(ending(report))

    @cached_property
    def _report(self) -> "Report":
        return self._drawn(None)

    def _drawn(self, layout: str | None) -> "Report":
        from runner.report.files import draw_report

        with reader.open_results(self._where) as stored:
            return draw_report(stored, layout)

    def _frame(self, extra: tuple[str, ...]) -> "pd.DataFrame":
        import pandas as pd

        with reader.open_results(self._where) as stored:
            return pd.DataFrame(sample_rows.rows(stored, extra), columns=[*sample_rows.FIELDS, *extra])

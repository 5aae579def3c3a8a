"""A result folder's report: drawn, turned into text, and written to its files.

report.md and report.html are always drawn with the stored spec's layout, so that they can be checked against
the store alone. Another layout gets files of its own.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from runner.errors import BenchRunError
from runner.load.layout_file import load_layout
from runner.report.assemble import analyse
from runner.report.document import Report
from runner.report.exports import table_files
from runner.report.markdown import to_markdown
from runner.report.page.html import to_html
from runner.results.samples import Samples, load_samples
from runner.store.database import is_record
from runner.store.reader import Results, open_results


@dataclass(frozen=True)
class Written:
    report: Report
    paths: tuple[Path, ...]


def draw_report(results: Results, layout: str | None = None) -> Report:
    """`layout` is a file with `reports`, to use in place of the spec's."""
    return _drawn(results, layout)[0]


def report_text(results: Results, format_: str, layout: str | None = None) -> str:
    """The report as `markdown` or `html`, or its tables as `csv` or `json`."""
    writers = {"markdown": to_markdown, "csv": table_files.to_csv, "json": table_files.to_json}
    report, samples = _drawn(results, layout)
    return to_html(report, samples) if format_ == "html" else writers[format_](report)


def report_files(results: Results) -> dict[str, str]:
    """The texts of the run's own report, by file name."""
    return _files("report", *_drawn(results, None))


def write_report(folder: Path, layout: str | None = None, out: Path | None = None) -> Written:
    """Into `out`, or beside the results. A record gets no page there, which would outweigh it."""
    stem = "report" if layout is None else f"report-{Path(layout.rpartition(':')[2]).stem}"
    with open_results(folder) as results:
        report, samples = _drawn(results, layout)
        out = out or folder
        texts = {f"{stem}.md": to_markdown(report)} if is_record(out) else _files(stem, report, samples)
    files = {out / name: text for name, text in texts.items()}
    for path, text in files.items():
        _replace(path, text)
    return Written(report, tuple(files))


def _drawn(results: Results, layout: str | None) -> tuple[Report, Samples]:
    sections = None if layout is None else load_layout(layout, results.spec)
    samples = load_samples(results)
    return analyse(samples, sections), samples


def _files(stem: str, report: Report, samples: Samples) -> dict[str, str]:
    return {f"{stem}.md": to_markdown(report), f"{stem}.html": to_html(report, samples)}


def _replace(path: Path, text: str) -> None:
    """A reader finds the old report or the new one, never half of one."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", errors="replace")
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        advice = f'the results are kept: fix the cause, then run "bench-run report {path.parent}"'
        raise BenchRunError(f"{path}: cannot be written ({error.strerror}); {advice}") from None

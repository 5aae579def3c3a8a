"""Writes a result folder's report files, and shows the report."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rich.console import Console

from runner.analyse.report import analyse
from runner.errors import BenchRunError
from runner.render.markdown import to_markdown
from runner.render.terminal import print_report
from runner.store.reader import open_results


def write_report(folder: Path) -> Iterable[Path]:
    with open_results(folder) as results:
        report = analyse(results)
        files = {folder / "report.md": to_markdown(report)}
    for path, text in files.items():
        _replace(path, text)
    print_report(report, Console())
    return files.keys()


def _replace(path: Path, text: str) -> None:
    """A reader finds the old report or the new one, never half of one."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        os.replace(draft, path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        advice = f'the results are kept: fix the cause, then run "bench-run report {path.parent}"'
        raise BenchRunError(f"{path}: cannot be written ({error.strerror}); {advice}") from None

"""Stored samples as rows, in JSON Lines or CSV."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TextIO

from runner.report.exports.spreadsheet import write_csv
from runner.spec.text import Json
from runner.store.columns import BOOLEAN_COLUMNS, JSON_COLUMNS
from runner.store.reader import Results
from runner.store.records import Cell

Row = dict[str, Json]

_SAMPLE_FIELDS = (
    "scenario", "repo", "backend", "task", "case", "session", "run", "warmup", "seq", "status", "reason", "grade",
    "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes",
    "accepted", "capped", "first", "precision", "recall", "hit_rank", "found", "round", "batch", "command",
    *JSON_COLUMNS,
)  # fmt: skip
FIELDS = (*_SAMPLE_FIELDS, "transport", "version", "commit", "machine")
REPLY_FIELDS = ("reply", "raw_reply", "stderr", "expect", "paths", "checks")
_TEXTS = ("command", "reply", "raw_reply", "stderr")
_JSON_TEXTS = ("expect", "paths", "checks")


def export(results: Results, out: TextIO, *, format_: str, replies: bool) -> None:
    extra = REPLY_FIELDS if replies else ()
    if format_ == "csv":
        write_csv(out, FIELDS + extra, rows(results, extra))
    else:
        out.writelines(json.dumps(row) + "\n" for row in rows(results, extra))


def rows(results: Results, extra: Sequence[str] = ()) -> Iterator[Row]:
    """One for each sample, in order of execution; then one for each task that has none, and why."""
    blank = dict.fromkeys((*FIELDS, *extra))
    text = lru_cache(256)(lambda number: results.text(number).decode(errors="replace"))
    readers: dict[str, Callable[[Json], Json]] = {
        **dict.fromkeys(BOOLEAN_COLUMNS, bool),
        **dict.fromkeys(_TEXTS, text),
        **dict.fromkeys(_JSON_TEXTS, lambda number: json.loads(text(number))),
        **dict.fromkeys(JSON_COLUMNS, json.loads),
    }
    columns = (*_SAMPLE_FIELDS, *extra)
    context: dict[tuple[str, ...], Row] = {}
    for values in results.rows(columns):
        row = dict(zip(columns, values, strict=True))
        row.update({name: read(row[name]) for name, read in readers.items() if row.get(name) is not None})
        key = values[:4]
        if key not in context:
            context[key] = _context(results, results.cells[key[:3]], row["task"])
        yield {**blank, **row, **context[key]}
    for name, cell in results.cells.items():
        for step in results.spec.scenarios[cell.scenario].measure:
            status = "na" if step.name in cell.na_tasks else "error" if cell.state == "failed" else None
            if status and (*name, step.name) not in context:
                reason = cell.na_tasks.get(step.name, cell.reason)
                own = {"task": step.name, "warmup": False, "status": status, "reason": reason}
                names = dict(zip(("scenario", "repo", "backend"), name, strict=True))
                yield {**blank, **names, **own, **_context(results, cell, step.name)}


def _context(results: Results, cell: Cell, task: str) -> Row:
    return {
        "transport": results.spec.backends[cell.backend].transport(task),
        "version": cell.version,
        "commit": cell.repo_facts.commit if cell.repo_facts else None,
        "machine": results.runs[cell.run].machine.id,
    }

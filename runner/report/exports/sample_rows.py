"""Stored samples as rows, in JSON Lines or CSV."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TextIO

from runner.report.exports.spreadsheet import write_csv
from runner.results.rightness import Rightness
from runner.results.tokens import BYTES_PER_TOKEN
from runner.spec.text import Json
from runner.store.columns import BOOLEAN_COLUMNS, JSON_COLUMNS, TEXT_COLUMNS
from runner.store.reader import Results
from runner.store.records import Cell

Row = dict[str, Json]

_SAMPLE_FIELDS = (
    "scenario", "repo", "backend", "task", "case", "session", "run", "warmup", "seq", "status", "reason", "grade",
    "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes",
    "accepted", "capped", "first", "precision", "recall", "hit_rank", "found", "round", "batch", "command",
    *JSON_COLUMNS,
)  # fmt: skip
_SCORE_FIELDS = ("file_precision", "file_recall", "dead_paths")
FIELDS = (
    *_SAMPLE_FIELDS, "transport", "version", "commit", "machine",
    "run_id", "date", "tokens", "vars", "inputs", "scores", "rules", *_SCORE_FIELDS, "dead",
)  # fmt: skip
REPLY_FIELDS = ("reply", "raw_reply", "stderr", "expect", "paths", "checks", "locations", "earlier_calls")
_STORED = (*_SAMPLE_FIELDS, "commit", "run_id", "scores", "rules", "question")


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
        **dict.fromkeys(JSON_COLUMNS, json.loads),
        **{
            name: text if kind in (str, bytes) else lambda number: json.loads(text(number))
            for name, kind in TEXT_COLUMNS.items()
        },
    }
    # Format 1 kept no question, and the commit only with the cell.
    inputs = cache(lambda cell: {case.id: dict(case.inputs) for case in results.cells[cell].cases})
    rightness = Rightness(results)
    columns = (*_STORED, *extra)
    context: dict[tuple[str, ...], Row] = {}
    for values in results.rows(columns):
        stored = dict(zip(columns, values, strict=True))
        row = {
            name: readers[name](value) if name in readers else value
            for name, value in stored.items()
            if value is not None
        }
        if (key := values[:4]) not in context:
            context[key] = _context(results, results.cells[key[:3]], row["task"])
        row["accepted"] = rightness.accepts(stored)
        question = row.pop("question", None)
        row["inputs"] = question["inputs"] if question else inputs(key[:3]).get(row.get("case", ""))
        row["dead"] = question.get("dead") if question else None
        row |= {name: score for name, score in row.get("scores", {}).items() if name in _SCORE_FIELDS}
        if "reply_bytes" in row:
            row["tokens"] = row["reply_bytes"] / BYTES_PER_TOKEN
        yield {**blank, **context[key], **row, **_run(results, row["run_id"])}
    for name, cell in results.cells.items():
        for step in results.spec.scenarios[cell.scenario].measure:
            status = "na" if step.name in cell.na_tasks else "error" if cell.state == "failed" else None
            if status and (*name, step.name) not in context:
                reason = cell.na_tasks.get(step.name, cell.reason)
                own = {"task": step.name, "warmup": False, "status": status, "reason": reason}
                names = dict(zip(("scenario", "repo", "backend"), name, strict=True))
                yield {
                    **blank,
                    **names,
                    **own,
                    **_context(results, cell, step.name),
                    **_run(results, cell.run),
                }


def _context(results: Results, cell: Cell, task: str) -> Row:
    backend = results.spec_of(cell).backends[cell.backend]
    return {
        "transport": backend.transport(task),
        "version": cell.version,
        "commit": cell.repo_facts.commit if cell.repo_facts else None,
        "vars": dict(backend.vars),
    }


def _run(results: Results, number: int) -> Row:
    run = results.runs[number]
    return {"run_id": run.id, "date": run.started, "machine": run.machine.id}

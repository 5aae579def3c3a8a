"""Copies a result folder, and grades the copy's stored replies by today's rules."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.audit.cell_samples import CellSamples, cell_samples
from runner.audit.stored_replies import UnreadableError
from runner.audit.verification import altered_texts
from runner.errors import BenchRunError, CellError, UsageError
from runner.grade.grading import RULES
from runner.store.database import FILE_NAME, connect
from runner.store.reader import open_results
from runner.store.records import Sample
from runner.store.writer import open_store

_FIGURES = ("precision", "recall", "hit_rank", "reply_bytes")


@dataclass
class Regraded:
    samples: int = 0
    # How many samples, by the cell's label, the task and what changed.
    changes: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)  # Those that keep their old grade, by the reason.


def regrade(folder: Path, out: Path) -> Regraded:
    """`folder` is only read. If this fails, `out` is left without results."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise UsageError(f"{out}: already exists; name a new folder with --out, so that nothing is lost")
    outcome = Regraded()
    with open_results(folder) as results:
        if not results.holds_replies:
            raise UsageError(f"{folder}: is a record, which holds no replies; regrade the folder of its run")
        if altered := altered_texts(results):
            raise BenchRunError(f"{folder}: {altered[0]}; regrade an intact copy")
        is_new = not out.exists()
        _copy(folder, out)
        try:
            with open_store(out) as store:
                for samples in cell_samples(results):
                    store.save_grading(samples.cell.name, _regraded(samples, outcome))
                store.drop_unused_texts()
        except BaseException:
            shutil.rmtree(out) if is_new else (out / FILE_NAME).unlink()
            raise
    return outcome


def _copy(folder: Path, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        with closing(connect(folder)) as original, closing(sqlite3.connect(out / FILE_NAME)) as copy:
            original.backup(copy)
    except (OSError, sqlite3.Error) as error:
        raise UsageError(f"{out}: cannot hold results ({error}); choose another --out") from None


def _regraded(samples: CellSamples, outcome: Regraded) -> Iterator[Sample]:
    label = samples.cell.label
    for sample in samples:
        if sample.rules > RULES:
            raise UsageError(
                f"{label}: was graded by rules {sample.rules}, which are newer; upgrade bench-run"
            )
        if sample.status != "ok":
            yield replace(sample, rules=RULES)  # It has no grade under any rules.
            continue
        try:
            asked = samples.by_rules_1.with_questions(sample) if sample.rules == 1 else sample
            again = samples.by_todays_rules(asked)
        except (UnreadableError, CellError) as error:
            outcome.kept[f"{label}: {error}"] += 1
            continue
        outcome.samples += 1
        if change := _change(sample, again):
            outcome.changes[label, sample.task, change] += 1
        yield again


def _change(old: Sample, new: Sample) -> str:
    if (before := _verdict(old)) != (after := _verdict(new)):
        return f"{before} → {after}"
    figures = [name for name in _FIGURES if getattr(old, name) != getattr(new, name)]
    return f"same grade, other {' and '.join(figures)}" if figures else ""


def _verdict(sample: Sample) -> str:
    if sample.status != "ok":
        return "failed"
    return (sample.grade or "ungraded") + ("" if sample.accepted else " (not accepted)")

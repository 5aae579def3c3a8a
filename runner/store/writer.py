"""Writes results so that a run killed at any moment loses no finished work and half counts none.

A sample's row is written at once but counts only when `saved` is set: with its whole session, in one
transaction, or on its own if it was too slow to repeat.
"""

import hashlib
import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.errors import BenchRunError
from runner.spec.benchmark import Spec
from runner.store.columns import JSON_COLUMNS, TEXT_COLUMNS, VALUE_COLUMNS, from_json, to_body, to_json
from runner.store.database import connect
from runner.store.folder_lock import locked
from runner.store.reader import Results
from runner.store.records import Cell, CellName, Judgement, Run, Sample, Session

SampleName = tuple[str, str | None, int]  # Task, case, run.

# An open transaction would lock out `export` and `report` while a long session runs.
_COMMIT_EVERY_SECONDS = 2.0
_MOST_REMEMBERED_BYTES = 1 << 14
_CELL = "(SELECT id FROM cells WHERE scenario = ? AND repo = ? AND backend = ?)"
_COLUMNS = ("saved", *VALUE_COLUMNS, *JSON_COLUMNS, *TEXT_COLUMNS)
_INSERT_SAMPLE = "INSERT INTO samples (cell, {}) VALUES ({}, {})".format(
    ", ".join(f'"{name}"' for name in _COLUMNS), _CELL, ", ".join("?" * len(_COLUMNS))
)
# Where one of these is empty, nothing is stored. An empty list of paths, say, is a finding.
_NOTHING_IF_EMPTY = ("checks", "earlier_calls", "scores")


@dataclass(frozen=True)
class StoredAnswer:
    """A stored sample, as a judge needs it."""

    seq: int
    case: str | None
    question: str
    text: str
    judgement: Judgement | None


class StoreError(BenchRunError):
    """The results could not be written."""


@contextmanager
def open_store(folder: Path) -> Iterator["Store"]:
    """The folder's store, for one run at a time."""
    try:
        with (
            locked(folder, holds="results", if_busy="wait for it, or choose another --out"),
            closing(connect(folder, to_write=True)) as connection,
        ):
            yield Store(folder, connection)
    except sqlite3.DatabaseError as error:
        advice = "what was finished is kept: free some space or fix the cause, then run the same command"
        raise StoreError(f"{folder}: the results could not be written or read ({error}); {advice}") from None


class Store:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._folder = folder
        self._db = connection
        self._committed = time.monotonic()
        self._dropped_samples = False
        # By cell, task and case: the latest sample's texts with their ids, which most repeats have again.
        self._latest: dict[tuple[object, ...], tuple[list[Any], list[int | None]]] = {}

    def results(self) -> Results:
        """What is saved so far."""
        return Results(self._folder, self._db)

    def runs(self) -> list[Run]:
        return [
            from_json(Run, record) for (record,) in self._db.execute("SELECT record FROM runs ORDER BY id")
        ]

    def add_run(self, run: Run, spec: Spec) -> None:
        """`spec` has the run's flags applied."""
        record = to_json(spec)
        known = self._db.execute("SELECT id FROM specs WHERE record = ?", (record,)).fetchone()
        number = (
            known[0]
            if known
            else self._db.execute("INSERT INTO specs (record) VALUES (?)", (record,)).lastrowid
        )
        self._db.execute("REPLACE INTO runs VALUES (?, ?, ?)", (run.id, to_json(run), number))
        self._commit()

    def save_run(self, run: Run) -> None:
        self._db.execute(
            "INSERT INTO runs (id, record) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
            (run.id, to_json(run)),
        )
        self._commit()

    def save_spec(self, spec: Spec, current: Iterable[CellName]) -> None:
        """Cells that are not `current` stay in the file, out of reports, until the spec has them again."""
        self._db.execute("REPLACE INTO spec VALUES (1, ?)", (to_json(spec),))
        self._db.execute("UPDATE cells SET shown = 0")
        self._db.executemany(f"UPDATE cells SET shown = 1 WHERE id = {_CELL}", current)
        self._delete_samples("NOT saved")
        self._commit()

    def save_repo_files(self, digest: str, files: Sequence[str]) -> None:
        if not self._db.execute("SELECT 1 FROM repo_files WHERE digest = ?", (digest,)).fetchone():
            names = zlib.compress(json.dumps(files).encode())
            self._db.execute("INSERT INTO repo_files VALUES (?, ?)", (digest, names))

    def cells(self) -> dict[CellName, Cell]:
        cells = (from_json(Cell, record) for (record,) in self._db.execute("SELECT record FROM cells"))
        return {cell.name: cell for cell in cells}

    def save_cells(self, cells: Iterable[Cell], *, afresh: bool = False) -> None:
        """With `afresh`, drops what they held before."""
        for cell in cells:
            if afresh:
                self._delete_samples(f"cell = {_CELL}", *cell.name)
                self._db.execute(f"DELETE FROM sessions WHERE cell = {_CELL}", cell.name)
            self._put_cell(cell)
        self._commit()

    def reopen_cell(self, cell: Cell, keep_cases: Collection[str]) -> None:
        """Drops the cell's sessions and its other samples, but keeps the finished samples of these cases."""
        kept = """status = 'ok' AND coalesce("case", '') IN (SELECT value FROM json_each(?))"""
        self._delete_samples(f"cell = {_CELL} AND NOT ({kept})", *cell.name, json.dumps(list(keep_cases)))
        self._db.execute(f"DELETE FROM sessions WHERE cell = {_CELL}", cell.name)
        self.save_cells([cell])

    def paid_runs(self, cell: CellName) -> int:
        paid = "status = 'ok' AND json_extract(agent, '$.cost_usd') > 0"
        return int(
            self._db.execute(
                f"SELECT count(*) FROM samples WHERE cell = {_CELL} AND {paid}", cell
            ).fetchone()[0]
        )

    def most_runs(self, cell: CellName) -> int:
        return self._db.execute(f"SELECT max(run) FROM samples WHERE cell = {_CELL}", cell).fetchone()[0] or 0

    def answers(self, cell: CellName) -> list[StoredAnswer]:
        body = "(SELECT body FROM texts WHERE id = {})"
        columns = f'seq, "case", {body.format("command")}, {body.format("reply")}, judgement'
        rows = self._db.execute(f"SELECT {columns} FROM samples WHERE cell = {_CELL} AND status = 'ok'", cell)
        return [
            StoredAnswer(seq, case, _text(prompt), _text(reply), judged and from_json(Judgement, judged))
            for seq, case, prompt, reply, judged in rows
        ]

    def save_judgement(self, seq: int, judgement: Judgement) -> None:
        self._db.execute("UPDATE samples SET judgement = ? WHERE seq = ?", (to_json(judgement), seq))
        self._commit()

    def finished_sessions(self, cell: CellName) -> set[int]:
        return {row[0] for row in self._db.execute(f"SELECT number FROM sessions WHERE cell = {_CELL}", cell)}

    def resume_session(self, cell: CellName, session: int) -> set[SampleName]:
        """The measured samples that an interrupted session saved. Its warm-ups go: new processes need their own."""
        where = f"cell = {_CELL} AND session = ?"
        self._delete_samples(f"{where} AND (warmup OR NOT saved OR status != 'ok')", *cell, session)
        return set(self._db.execute(f'SELECT task, "case", run FROM samples WHERE {where}', (*cell, session)))

    def keep_unfinished(self, cell: CellName, session: int) -> None:
        """For `resume_session`, as if each sample had been slow."""
        self._db.execute(
            f"UPDATE samples SET saved = 1 WHERE cell = {_CELL} AND session = ? AND status = 'ok'",
            (*cell, session),
        )
        self._commit()

    def add_sample(self, cell: CellName, sample: Sample, *, save_now: bool) -> None:
        self._db.execute(_INSERT_SAMPLE, (*cell, save_now, *self._row(cell, sample)))
        if save_now or time.monotonic() - self._committed > _COMMIT_EVERY_SECONDS:
            self._commit()

    def save_grading(self, cell: CellName, samples: Iterable[Sample]) -> None:
        """Replaces stored samples, by their `seq`, with the same ones graded again."""
        settings = ", ".join(f'"{name}" = ?' for name in _COLUMNS[1:])
        for sample in samples:
            self._db.execute(
                f"UPDATE samples SET {settings} WHERE seq = ?", (*self._row(cell, sample), sample.seq)
            )
        self._dropped_samples = True
        self._commit()

    def _row(self, cell: CellName, sample: Sample) -> list[object]:
        values = [getattr(sample, name) for name in VALUE_COLUMNS]
        values += (to_json(value) if (value := getattr(sample, name)) else None for name in JSON_COLUMNS)
        return [*values, *self._text_ids(cell, sample)]

    def finish_session(self, sessions: Mapping[CellName, Session], cells: Iterable[Cell]) -> None:
        """Makes one session of a group count, for all its cells or for none."""
        for name, session in sessions.items():
            key = (*name, session.number)
            self._db.execute(f"UPDATE samples SET saved = 1 WHERE cell = {_CELL} AND session = ?", key)
            self._db.execute(f"INSERT INTO sessions VALUES ({_CELL}, ?, ?)", (*key, to_json(session)))
        for cell in cells:
            self._put_cell(cell)
        self._latest.clear()
        self._commit()

    def drop_unused_texts(self) -> None:
        if self._dropped_samples:
            used = " UNION ".join(
                f'SELECT "{name}" FROM samples WHERE "{name}" NOTNULL' for name in TEXT_COLUMNS
            )
            self._db.execute(f"DELETE FROM texts WHERE id NOT IN ({used})")
            self._latest.clear()
            self._commit()

    def _put_cell(self, cell: Cell) -> None:
        self._db.execute(
            "INSERT INTO cells (scenario, repo, backend, shown, record) VALUES (?, ?, ?, 1, ?)"
            " ON CONFLICT (scenario, repo, backend) DO UPDATE SET shown = 1, record = excluded.record",
            (*cell.name, to_json(cell)),
        )

    def _delete_samples(self, where: str, *values: object) -> None:
        self._dropped_samples |= self._db.execute(f"DELETE FROM samples WHERE {where}", values).rowcount > 0

    def _text_ids(self, cell: CellName, sample: Sample) -> list[int | None]:
        values, key = [getattr(sample, name) for name in TEXT_COLUMNS], (cell, sample.task, sample.case)
        if (latest := self._latest.get(key)) and latest[0] == values:
            return latest[1]
        ids = list(map(self._text_id, TEXT_COLUMNS, values))
        if len(sample.raw_reply or b"") <= _MOST_REMEMBERED_BYTES:
            self._latest[key] = (values, ids)
        return ids

    def _text_id(self, column: str, value: object) -> int | None:
        if value is None or (not value and column in _NOTHING_IF_EMPTY):
            return None
        body = to_body(column, value)
        digest = hashlib.sha256(body).digest()
        if row := self._db.execute("SELECT id FROM texts WHERE digest = ?", (digest,)).fetchone():
            return int(row[0])
        insert = "INSERT INTO texts (digest, body) VALUES (?, ?)"
        return self._db.execute(insert, (digest, zlib.compress(body, 1))).lastrowid

    def _commit(self) -> None:
        self._db.commit()
        self._committed = time.monotonic()


def _text(body: bytes) -> str:
    return zlib.decompress(body).decode()

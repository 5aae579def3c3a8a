"""Reads a result folder. It shows only the cells of the latest spec, and only saved samples."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from runner.errors import UsageError
from runner.spec.benchmark import Spec
from runner.spec.case import Expect
from runner.store.database import (
    BOOLEAN_COLUMNS,
    JSON_COLUMNS,
    TEXT_COLUMNS,
    VALUE_COLUMNS,
    connect,
    from_json,
)
from runner.store.records import AgentFacts, Cell, CellName, Check, Judgement, Run, Sample, Session

_OF_CELL = "JOIN cells ON cells.id = cell WHERE scenario = ? AND repo = ? AND backend = ?"


@contextmanager
def open_results(folder: Path) -> Iterator["Results"]:
    try:
        with closing(connect(folder)) as connection:
            yield Results(folder, connection)
    except (sqlite3.DatabaseError, zlib.error) as error:
        advice = "if the file was copied, copy it again; otherwise run into a new folder"
        raise UsageError(f"{folder}: the results cannot be read ({error}); {advice}") from None


class Results:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._db = connection

    @cached_property
    def spec(self) -> Spec:
        row = self._db.execute("SELECT record FROM spec").fetchone()
        if row is None:
            raise UsageError(f"{self.folder}: the run ended before it stored anything; run it again")
        return from_json(Spec, row[0])

    @cached_property
    def runs(self) -> dict[int, Run]:
        return {number: from_json(Run, record) for number, record in self._db.execute("SELECT * FROM runs")}

    @cached_property
    def cells(self) -> dict[CellName, Cell]:
        """In the order of the matrix."""
        rows = self._db.execute("SELECT record FROM cells WHERE shown")
        stored = {cell.name: cell for cell in (from_json(Cell, record) for (record,) in rows)}
        return {name: stored[name] for name in self.spec.cells() if name in stored}

    def hidden_cells(self) -> list[CellName]:
        """Stored cells that the spec no longer has, or now defines in another way."""
        return self._db.execute("SELECT scenario, repo, backend FROM cells WHERE NOT shown").fetchall()

    def sessions(self, cell: CellName) -> list[Session]:
        rows = self._db.execute(f"SELECT sessions.record FROM sessions {_OF_CELL} ORDER BY number", cell)
        return [from_json(Session, record) for (record,) in rows]

    def rows(self, columns: Sequence[str], cell: CellName | None = None) -> Iterator[tuple[Any, ...]]:
        """Columns of the `samples` table, and `scenario`, `repo` and `backend`, in order of execution."""
        names = ", ".join(f'"{name}"' for name in columns)
        source = _OF_CELL if cell else "CROSS JOIN cells ON cells.id = cell WHERE shown"
        return self._db.execute(f"SELECT {names} FROM samples {source} AND saved ORDER BY seq", cell or ())

    def rows_at(self, columns: Sequence[str], seqs: Sequence[int]) -> Iterator[tuple[Any, ...]]:
        """Like `rows`, for these samples alone."""
        names = ", ".join(f'"{name}"' for name in columns)
        source = "samples CROSS JOIN cells ON cells.id = cell WHERE seq IN (SELECT value FROM json_each(?))"
        return self._db.execute(
            f"SELECT {names} FROM {source} ORDER BY seq", (json.dumps(list(map(int, seqs))),)
        )

    def altered_texts(self) -> list[int]:
        """The ids of texts that no longer match the digest they were stored under."""
        rows = self._db.execute("SELECT id, digest, body FROM texts")
        return [number for number, digest, body in rows if _digest_of(body) != digest]

    def text(self, text_id: int) -> bytes:
        return zlib.decompress(
            self._db.execute("SELECT body FROM texts WHERE id = ?", (text_id,)).fetchone()[0]
        )

    def repo_files(self, digest: str) -> list[str]:
        (names,) = self._db.execute("SELECT names FROM repo_files WHERE digest = ?", (digest,)).fetchone()
        files: list[str] = json.loads(zlib.decompress(names))
        return files

    def samples(self, cell: CellName) -> Iterator[Sample]:
        """Whole samples, with their commands and replies. For many, `rows` is far cheaper."""
        columns = ("seq", *VALUE_COLUMNS, *JSON_COLUMNS, *TEXT_COLUMNS)
        for row in self.rows(columns, cell):
            fields = {name: value for name, value in zip(columns, row, strict=True) if value is not None}
            for name in fields.keys() & TEXT_COLUMNS:
                fields[name] = _DECODERS.get(name, bytes.decode)(self.text(fields[name]))
            fields.update({name: bool(fields[name]) for name in BOOLEAN_COLUMNS})
            fields.update({name: _DECODERS[name](fields[name]) for name in fields.keys() & JSON_COLUMNS})
            yield Sample(case=fields.pop("case", None), **fields)


def _digest_of(body: bytes) -> bytes | None:
    try:
        return hashlib.sha256(zlib.decompress(body)).digest()
    except (zlib.error, TypeError):
        return None


_DECODERS: dict[str, Any] = {
    "metrics": json.loads,
    "agent": lambda text: from_json(AgentFacts, text),
    "judgement": lambda text: from_json(Judgement, text),
    "raw_reply": bytes,
    "expect": lambda body: from_json(Expect, body),
    "paths": lambda body: tuple(json.loads(body)),
    "digests": json.loads,
    "checks": lambda body: from_json(tuple[Check, ...], body),
}

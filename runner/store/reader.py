"""Reads a result folder. It shows only the cells of the latest spec, and only saved samples."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from runner.errors import UsageError
from runner.spec.benchmark import Spec
from runner.store.columns import (
    BOOLEAN_COLUMNS,
    JSON_COLUMNS,
    TEXT_COLUMNS,
    VALUE_COLUMNS,
    from_body,
    from_json,
)
from runner.store.database import FORMAT, connect
from runner.store.drafts import columns_of
from runner.store.packing import pack
from runner.store.records import Cell, CellName, Run, Sample, Session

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
    def __init__(self, folder: Path, connection: sqlite3.Connection, shown: str = "shown") -> None:
        self.folder = folder
        self._shown = shown  # The condition on a cell.
        self._db = connection
        self._spec = cache(self._read_spec)
        self.token_counts = cache(self._token_counts)
        self.value = lru_cache(256)(self._read_value)

    def of_scenarios(self, names: Collection[str]) -> "Results":
        """The same, with only their `cells` and `rows`."""
        rows = self._db.execute("SELECT id, scenario FROM cells WHERE shown")
        ids = ", ".join(str(number) for number, scenario in rows if scenario in names)
        return Results(self.folder, self._db, f"cells.id IN ({ids})")

    @cached_property
    def holds_replies(self) -> bool:
        """False for a record, and for a copy that was made like one."""
        return not columns_of(self._db, "without_replies")

    def _token_counts(self, tokenizer: str | None) -> dict[str, float]:
        """By what stands in the place of a text that was cleaned or left out, the tokens that the text had."""
        if not columns_of(self._db, "token_counts"):
            return {}
        return dict(
            self._db.execute("SELECT text, tokens FROM token_counts WHERE tokenizer = ?", (tokenizer or "",))
        )

    def table(self, name: str) -> Iterator[dict[str, Any]]:
        """Every row as it is stored, shown or not."""
        columns = columns_of(self._db, name)
        return (dict(zip(columns, row, strict=True)) for row in self._db.execute(f"SELECT * FROM {name}"))

    def pack(self, path: Path) -> None:
        pack(self._db, path, FORMAT)

    @cached_property
    def spec(self) -> Spec:
        """The latest command's, as written. For what a cell was measured by, flags included, see `spec_of`."""
        row = self._db.execute("SELECT record FROM spec").fetchone()
        if row is None:
            raise UsageError(f"{self.folder}: the run ended before it stored anything; run it again")
        return from_json(Spec, row[0])

    @cached_property
    def runs(self) -> dict[int, Run]:
        rows = self._db.execute("SELECT id, record FROM runs")
        return {number: from_json(Run, record) for number, record in rows}

    def spec_of(self, cell: Cell) -> Spec:
        """With the flags of the run that measured it. Format 1 kept only those of the folder's last command."""
        number = self._spec_ids.get(cell.run)
        spec = self.spec if number is None else self._spec(number)
        has_it = cell.scenario in spec.scenarios and cell.repo in spec.repos and cell.backend in spec.backends
        return spec if has_it else self.spec

    @cached_property
    def _spec_ids(self) -> dict[int, int | None]:
        return dict(self._db.execute("SELECT id, spec FROM runs"))

    def _read_spec(self, number: int) -> Spec:
        return from_json(
            Spec, self._db.execute("SELECT record FROM specs WHERE id = ?", (number,)).fetchone()[0]
        )

    @cached_property
    def cells(self) -> dict[CellName, Cell]:
        """In the order of the matrix."""
        rows = self._db.execute(f"SELECT record FROM cells WHERE {self._shown}")
        stored = {cell.name: cell for cell in (from_json(Cell, record) for (record,) in rows)}
        return {name: stored[name] for name in self.spec.cells() if name in stored}

    def ran_out_of_budget(self, cell: Cell) -> bool:
        """Whether that is why it is unfinished. An interrupted run has no account of its `seconds`."""
        run = self.runs.get(cell.run)
        return bool(cell.state == "running" and run and run.seconds and (run.flags or {}).get("budget"))

    def hidden_cells(self) -> list[CellName]:
        """Stored cells that the spec no longer has, or now defines in another way."""
        return self._db.execute("SELECT scenario, repo, backend FROM cells WHERE NOT shown").fetchall()

    def sessions(self, cell: CellName) -> list[Session]:
        rows = self._db.execute(f"SELECT sessions.record FROM sessions {_OF_CELL} ORDER BY number", cell)
        return [from_json(Session, record) for (record,) in rows]

    def rows(self, columns: Sequence[str], cell: CellName | None = None) -> Iterator[tuple[Any, ...]]:
        """Columns of the `samples` table, and `scenario`, `repo` and `backend`, in order of execution."""
        names = ", ".join(f'"{name}"' for name in columns)
        source = _OF_CELL if cell else f"CROSS JOIN cells ON cells.id = cell WHERE {self._shown}"
        return self._db.execute(f"SELECT {names} FROM samples {source} AND saved ORDER BY seq", cell or ())

    def rows_at(self, columns: Sequence[str], seqs: Sequence[int]) -> Iterator[tuple[Any, ...]]:
        """Like `rows`, for these samples alone."""
        names = ", ".join(f'"{name}"' for name in columns)
        source = "samples CROSS JOIN cells ON cells.id = cell WHERE seq IN (SELECT value FROM json_each(?))"
        return self._db.execute(
            f"SELECT {names} FROM {source} ORDER BY seq", (json.dumps(list(map(int, seqs))),)
        )

    def distinct(self, column: str, having: str = "seq") -> dict[CellName, list[Any]]:
        """A column's values in each cell, in ascending order, among the samples that have a value in `having`."""
        rows = self._db.execute(
            f'SELECT scenario, repo, backend, value FROM (SELECT DISTINCT cell, "{column}" AS value FROM samples'
            f' WHERE saved AND "{having}" IS NOT NULL) JOIN cells ON cells.id = cell WHERE shown ORDER BY value'
        )
        values: dict[CellName, list[Any]] = {}
        for row in rows:
            values.setdefault(row[:3], []).append(row[3])
        return values

    def altered_texts(self) -> list[int]:
        """The ids of texts that no longer match the digest they were stored under."""
        rows = self._db.execute("SELECT id, digest, body FROM texts")
        return [number for number, digest, body in rows if _digest_of(body) != digest]

    def text_digests(self) -> Iterator[tuple[int, bytes]]:
        return self._db.execute("SELECT id, digest FROM texts ORDER BY id")

    def text(self, text_id: int) -> bytes:
        return zlib.decompress(
            self._db.execute("SELECT body FROM texts WHERE id = ?", (text_id,)).fetchone()[0]
        )

    def _read_value(self, column: str, text_id: int) -> Any:
        return from_body(column, self.text(text_id))

    def repo_file_keys(self) -> list[str]:
        return [key for (key,) in self._db.execute("SELECT digest FROM repo_files")]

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
                fields[name] = self.value(name, fields[name])
            fields.update({name: bool(fields[name]) for name in BOOLEAN_COLUMNS})
            for name in fields.keys() & JSON_COLUMNS:
                fields[name] = from_json(JSON_COLUMNS[name], fields[name])
            yield Sample(case=fields.pop("case", None), **fields)


def _digest_of(body: bytes) -> bytes | None:
    try:
        return hashlib.sha256(zlib.decompress(body)).digest()
    except (zlib.error, TypeError):
        return None

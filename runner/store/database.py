"""The file format: tables, the format version, and how records become columns."""

import sqlite3
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from runner.errors import UsageError

T = TypeVar("T")

FILE_NAME = "results.sqlite"
FORMAT = 1
_APPLICATION_ID = 0x42524E31

# Fields of Sample that are columns of the same name.
VALUE_COLUMNS = (
    "task", "case", "session", "run", "warmup", "status", "round", "batch", "first", "reason", "grade",
    "accepted", "capped", "precision", "recall", "hit_rank", "found",
    "wall_ms", "cpu_ms", "peak_rss_bytes", "reply_bytes", "artifact_bytes",
)  # fmt: skip
BOOLEAN_COLUMNS = ("warmup", "first", "accepted", "capped")
# Fields of Sample whose column holds JSON.
JSON_COLUMNS = ("metrics", "agent", "judgement")
# Fields of Sample whose column holds the id of a row in `texts`.
TEXT_COLUMNS = ("command", "raw_reply", "reply", "stderr", "expect", "paths", "digests", "checks")

_TABLES = f"""
BEGIN;
CREATE TABLE spec (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE repo_files (digest TEXT PRIMARY KEY, names BLOB NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE TABLE cells (
    id INTEGER PRIMARY KEY,
    scenario TEXT NOT NULL, repo TEXT NOT NULL, backend TEXT NOT NULL,
    shown INTEGER NOT NULL, record TEXT NOT NULL,
    UNIQUE (scenario, repo, backend)
);
CREATE TABLE sessions (
    cell INTEGER NOT NULL REFERENCES cells, number INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (cell, number)
);
CREATE TABLE samples (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    cell INTEGER NOT NULL REFERENCES cells,
    saved INTEGER NOT NULL,
    task TEXT NOT NULL, "case" TEXT, session INTEGER NOT NULL, run INTEGER NOT NULL,
    warmup INTEGER NOT NULL, status TEXT NOT NULL, round INTEGER NOT NULL, batch TEXT NOT NULL,
    first INTEGER NOT NULL, reason TEXT, grade TEXT, accepted INTEGER NOT NULL, capped INTEGER NOT NULL,
    precision REAL, recall REAL, hit_rank INTEGER, found INTEGER,
    wall_ms REAL, cpu_ms REAL, peak_rss_bytes INTEGER, reply_bytes INTEGER, artifact_bytes INTEGER,
    metrics TEXT, agent TEXT, judgement TEXT,
    {", ".join(f"{name} INTEGER REFERENCES texts" for name in TEXT_COLUMNS)}
);
CREATE INDEX samples_by_cell ON samples (cell, session);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise UsageError(f"{folder}: no {FILE_NAME} here; name the folder that a run wrote (its --out)")
    try:
        connection = sqlite3.connect(path, timeout=60)
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if create and not tables:
            connection.executescript(_TABLES)
            return connection
    except sqlite3.Error as error:
        raise UsageError(f"{path}: cannot be opened as results ({error}); choose another folder") from None
    if application == _APPLICATION_ID and version <= FORMAT:
        return connection
    connection.close()
    if application != _APPLICATION_ID:
        raise UsageError(f"{path}: holds no results of bench-run; choose another folder")
    raise UsageError(f"{path}: has format {version}, and this bench-run reads {FORMAT}; upgrade bench-run")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object, kind: Any = None) -> str:
    return _adapter(kind or type(value)).dump_json(value).decode()


def from_json(kind: type[T], text: str | bytes) -> T:
    try:
        value: T = _adapter(kind).validate_json(text)
    except ValidationError as error:
        raise sqlite3.DatabaseError(f"a record is damaged: {error.errors()[0]['msg']}") from None
    return value

"""The file format: its tables and its version."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from runner.errors import UsageError
from runner.store.columns import TEXT_COLUMNS
from runner.store.drafts import Draft
from runner.store.migrations import migrate
from runner.store.packing import RECORD_NAME, packed_format, unpack

FILE_NAME = "results.sqlite"
FORMAT = 2
_APPLICATION_ID = 0x42524E31

# `spec` is the latest command's, as written. `specs` holds those that runs measured by, with their flags applied.
_TABLES = f"""
BEGIN;
CREATE TABLE spec (id INTEGER PRIMARY KEY CHECK (id = 1), record TEXT NOT NULL);
CREATE TABLE specs (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, record TEXT NOT NULL, spec INTEGER REFERENCES specs);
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
    metrics TEXT, agent TEXT, judgement TEXT, run_id INTEGER NOT NULL, rules INTEGER NOT NULL,
    {", ".join(f'"{name}" INTEGER REFERENCES texts' for name in TEXT_COLUMNS)}
);
CREATE INDEX samples_by_cell ON samples (cell, session);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def new_draft(*, holds_replies: bool) -> Draft:
    return Draft(_TABLES, holds_replies=holds_replies)


def is_record(folder: Path) -> bool:
    return (folder / RECORD_NAME).is_file() and not (folder / FILE_NAME).exists()


def connect(folder: Path, *, to_write: bool = False) -> sqlite3.Connection:
    """To read an earlier format, a copy is migrated, so that reading changes no folder."""
    path = folder / FILE_NAME
    if is_record(folder):
        if to_write:
            raise UsageError(f"{folder}: holds a record, which no run can add to; choose another --out")
        return _unpacked(folder / RECORD_NAME)
    if not to_write and not path.is_file():
        raise UsageError(f"{folder}: no {FILE_NAME} here; name the folder that a run wrote (its --out)")
    try:
        connection = sqlite3.connect(path, timeout=60)
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if to_write and not tables:
            connection.executescript(_TABLES)
            return connection
    except sqlite3.Error as error:
        raise UsageError(f"{path}: cannot be opened as results ({error}); choose another folder") from None
    if application != _APPLICATION_ID or version < 1:
        connection.close()
        raise UsageError(f"{path}: holds no results of bench-run; choose another folder")
    if version > FORMAT:
        connection.close()
        raise _too_new(path, version)
    if version < FORMAT:
        connection = connection if to_write else _temporary_copy(connection)
        migrate(connection, version)
    return connection


def _too_new(path: Path, version: int) -> UsageError:
    return UsageError(f"{path}: has format {version}, and this bench-run reads {FORMAT}; upgrade bench-run")


def _unpacked(path: Path) -> sqlite3.Connection:
    try:
        if (version := packed_format(path)) > FORMAT:
            raise _too_new(path, version)
        draft = new_draft(holds_replies=False)
        unpack(path, draft)
    except (
        OSError,
        lzma.LZMAError,
        EOFError,
        sqlite3.Error,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
    ) as error:
        raise UsageError(f"{path}: cannot be read as a record ({error}); copy it again") from None
    return draft.db


def _temporary_copy(original: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect("")
    with closing(original):
        original.backup(copy)
    return copy

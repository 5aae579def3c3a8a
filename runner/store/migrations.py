"""Brings a file of an earlier format up to today's. Each step states its own SQL, and never changes."""

import json
import sqlite3
from typing import Any

# Format 1 kept remarks as sentences. These are the two that a resumed run must recognise.
_SENTENCES_OF_FORMAT_1 = {
    "it was measured again after an attempt that failed: ": "retried",
    "these results are from an earlier run, and could not be checked against today's tool and repo: ": "unchecked",
}

# Only the last command's spec was kept, so it stands in for each run's. A batch is RUN.SESSION; on a cluster that
# is the client's run, and the cell names the worker's.
_TABLES_FROM_1 = """
CREATE TABLE specs (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO specs SELECT id, record FROM spec;
ALTER TABLE runs ADD COLUMN spec INTEGER REFERENCES specs;
UPDATE runs SET spec = (SELECT id FROM specs);
ALTER TABLE samples ADD COLUMN run_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE samples ADD COLUMN rules INTEGER NOT NULL DEFAULT 1;
ALTER TABLE samples ADD COLUMN question INTEGER REFERENCES texts;
ALTER TABLE samples ADD COLUMN "commit" INTEGER REFERENCES texts;
ALTER TABLE samples ADD COLUMN locations INTEGER REFERENCES texts;
ALTER TABLE samples ADD COLUMN earlier_calls INTEGER REFERENCES texts;
ALTER TABLE samples ADD COLUMN scores INTEGER REFERENCES texts;
ALTER TABLE samples ADD COLUMN ranking INTEGER REFERENCES texts
"""
_RUNS_FROM_1 = """
UPDATE samples SET run_id = coalesce(
    (SELECT id FROM runs WHERE id = CAST(batch AS INTEGER) AND json_extract(record, '$.machine.id') = :machine), :run
) WHERE cell = :cell
"""


def migrate(db: sqlite3.Connection, version: int) -> None:
    """In one transaction, so that the file is of one format or the other."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        for step in _STEPS[version - 1 :]:
            step(db)
        db.execute(f"PRAGMA user_version = {len(_STEPS) + 1}")


def _from_1(db: sqlite3.Connection) -> None:
    for statement in _TABLES_FROM_1.split(";"):
        db.execute(statement)
    for number, record in db.execute("SELECT id, record FROM cells").fetchall():
        try:
            cell = json.loads(record)
            cell["remarks"] = [_remark(text) for text in cell.pop("warnings")]
            names = {"cell": number, "run": cell["run"], "machine": cell["machine"]}
        except (ValueError, TypeError, KeyError, AttributeError):
            raise sqlite3.DatabaseError("a record is damaged") from None
        db.execute("UPDATE cells SET record = ? WHERE id = ?", (json.dumps(cell), number))
        db.execute(_RUNS_FROM_1, names)


def _remark(text: str) -> dict[str, Any]:
    for start, kind in _SENTENCES_OF_FORMAT_1.items():
        if text.startswith(start):
            return {"kind": kind, "facts": {"cause": text.removeprefix(start)}}
    return {"kind": "sentence", "facts": {"text": text}}


_STEPS = (_from_1,)

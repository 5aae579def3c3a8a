"""A record's file: the tables of a store without replies, as compressed JSON Lines with one column a line."""

import json
import lzma
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from runner.errors import UsageError
from runner.store.columns import TEXT_COLUMNS
from runner.store.drafts import Draft, columns_of

RECORD_NAME = "record.jsonl.xz"
MOST_UNPACKED_BYTES = 1 << 30
# Each table, with the order that puts like rows together, which is what makes the file small.
_ORDERS = {
    "spec": "id",
    "specs": "id",
    "runs": "id",
    "repo_files": "digest",
    "cells": "scenario, repo, backend",
    "sessions": "cell, number",
    "token_counts": "tokenizer, text",
    "samples": '(SELECT repo FROM cells WHERE id = cell), task, "case", cell, seq',
}


def pack(db: sqlite3.Connection, path: Path, version: int) -> None:
    with lzma.open(path, "wb") as file:
        for line in chain([{"format": version}], _columns(db)):
            file.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
            if file.tell() > MOST_UNPACKED_BYTES:
                limit = f"{MOST_UNPACKED_BYTES >> 20} MiB"
                raise UsageError(f"the record would unpack to more than {limit}; split the run by --scenario")


def _columns(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    for table, order in _ORDERS.items():
        rows = db.execute(f"SELECT * FROM {table} ORDER BY {order}").fetchall()
        for name, values in zip(columns_of(db, table), zip(*rows, strict=True), strict=False):
            line = {"table": table, "column": name, "values": values}
            if table == "samples" and name in TEXT_COLUMNS:
                places = {text: place for place, text in enumerate(dict.fromkeys(filter(None, values)))}
                bodies = (db.execute("SELECT body FROM texts WHERE id = ?", (text,)) for text in places)
                line["texts"] = [zlib.decompress(body).decode() for ((body,),) in bodies]
                line["values"] = list(map(places.get, values))
            elif isinstance(values[0], bytes):
                line["values"] = [zlib.decompress(body).decode() for body in values]
            yield line


def packed_format(path: Path) -> int:
    with lzma.open(path) as file:
        return int(json.loads(file.readline(1000))["format"])


def unpack(path: Path, draft: Draft) -> None:
    """A column that the file lacks stays empty, so that a store may gain one."""
    tables: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for line in _lines(path):
        table, name, values = line["table"], line["column"], line["values"]
        if table not in _ORDERS or name not in columns_of(draft.db, table):
            raise ValueError("it has a column that this bench-run does not know")
        if "texts" in line:
            ids = [draft.text_id(text.encode()) for text in line["texts"]]
            values = [None if place is None else ids[place] for place in values]
        elif (table, name) == ("repo_files", "names"):
            values = [zlib.compress(text.encode(), 1) for text in values]
        tables[table][name] = values
    for table, columns in tables.items():
        draft.insert(table, list(columns), zip(*columns.values(), strict=True))


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path) as file:
        file.readline()
        while line := file.readline(MOST_UNPACKED_BYTES + 1 - file.tell()):
            if file.tell() > MOST_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MOST_UNPACKED_BYTES >> 20} MiB")
            yield json.loads(line)

"""A temporary store, filled table by table."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

# What each text counted before it was cleaned or left out, by what stands in its place.
_COUNTS = "CREATE TABLE token_counts (tokenizer TEXT, text TEXT, tokens REAL, PRIMARY KEY (tokenizer, text));"
_WITHOUT_REPLIES = "CREATE TABLE without_replies (unused);"


class Draft:
    def __init__(self, tables: str, *, holds_replies: bool) -> None:
        self.db = sqlite3.connect("")
        self.db.executescript(tables + _COUNTS + ("" if holds_replies else _WITHOUT_REPLIES))
        self._ids: dict[bytes, int] = {}

    def text_id(self, body: bytes) -> int:
        digest = hashlib.sha256(body).digest()
        if digest not in self._ids:
            self._ids[digest] = number = len(self._ids) + 1
            self.db.execute("INSERT INTO texts VALUES (?, ?, ?)", (number, digest, zlib.compress(body, 1)))
        return self._ids[digest]

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        names = ", ".join(f'"{name}"' for name in columns)
        self.db.executemany(f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(columns))})", rows)


def columns_of(db: sqlite3.Connection, table: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]

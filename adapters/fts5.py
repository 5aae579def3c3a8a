"""SQLite FTS5 as a search backend: a command line, and an MCP server with the tool `search`.

It indexes the contents of a folder's text files, not their names, and answers with the paths of those that match.
"""

import argparse
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path


def text_files(root: Path) -> Iterator[tuple[str, str]]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name != ".git")
        for path in (Path(folder, name) for name in sorted(names)):
            if path.is_file() and not path.is_symlink() and b"\0" not in (content := path.read_bytes()):
                name = os.fsencode(path.relative_to(root))
                yield name.decode(errors="replace"), content.decode(errors="replace")


def build(database: Path, root: Path, tokenizer: str) -> None:
    database.unlink(missing_ok=True)
    quoted = tokenizer.replace("'", "''")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            f"CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, body, tokenize='{quoted}')"
        )
        connection.executemany("INSERT INTO files VALUES (?, ?)", text_files(root))
        connection.execute("INSERT INTO files(files) VALUES ('optimize')")
        connection.commit()
        connection.execute("VACUUM")


def connect(database: Path) -> sqlite3.Connection:
    """Read-only, so that a missing index is an error and not a new, empty one."""
    return sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)


def search(connection: sqlite3.Connection, query: str, best: int | None = None) -> str:
    """One path on each line, then the time spent inside SQLite. With `best`, that many, in BM25 order."""
    # As one quoted phrase, no character of the query is FTS5 syntax.
    phrase = '"' + query.replace('"', '""') + '"'
    ranking = "" if best is None else f" ORDER BY rank LIMIT {best:d}"
    began = time.perf_counter_ns()
    rows = connection.execute("SELECT path FROM files WHERE files MATCH ?" + ranking, (phrase,)).fetchall()
    engine_ms = (time.perf_counter_ns() - began) / 1e6
    # Three digits, so that repeats often give the same reply, which is then stored once.
    rounded = float(f"{engine_ms:.3g}")
    return "".join(f"{path}\n" for (path,) in rows) + f"engine_ms: {rounded:.4f}\n"


def serve(database: Path) -> None:
    from mcp.server.mcpserver import MCPServer

    connection = connect(database)
    server = MCPServer("fts5", log_level="ERROR")

    # A coroutine runs on the server's own thread; a plain function would pay for a hand-over to another.
    @server.tool(name="search", structured_output=False)
    async def search_tool(query: str, best: int | None = None) -> str:
        """List the files whose contents hold the query: all of them, or the `best` few in order."""
        return search(connection, query, best)

    server.run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version=f"SQLite {sqlite3.sqlite_version}")
    parser.add_argument("database", type=Path)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("index", help="index the current folder").add_argument(
        "--tokenizer", default="unicode61"
    )
    commands.add_parser("search", help="print the files that match").add_argument("query")
    commands.add_parser("serve", help="answer MCP calls on stdio")
    arguments = parser.parse_args()
    try:
        if arguments.command == "index":
            build(arguments.database, Path(), arguments.tokenizer)
        elif arguments.command == "search":
            sys.stdout.write(search(connect(arguments.database), arguments.query))
        else:
            serve(arguments.database)
    except (sqlite3.Error, OSError) as error:
        sys.exit(f"{arguments.database}: {error}")


if __name__ == "__main__":
    main()

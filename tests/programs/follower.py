"""An MCP server that answers from its own copy of the source files. Its argument says how that follows the repo.

`late:SECONDS` after it first sees a change; `once`, for the first change only; `errs` at once, with an error for a
miss; `chokes` with an error once anything has changed; `dies` then; `never`.
"""

import json
import os
import sys
import time
from pathlib import Path

HABIT, _, DELAY = sys.argv[1].partition(":")


def read_repo():
    return {path.as_posix(): path.read_text() for path in Path().glob("src/*.py")}


known, seen_at, updates = read_repo(), None, 0
for request in map(json.loads, sys.stdin):
    result = {"protocolVersion": "2025-06-18", "tools": []}
    if request["method"] == "tools/call":
        now = read_repo()
        if now != known and HABIT == "dies":
            os._exit(3)
        seen_at = (seen_at or time.monotonic()) if now != known else None
        is_due = HABIT == "late" and seen_at and time.monotonic() - seen_at >= float(DELAY)
        if is_due or HABIT == "errs" or (HABIT == "once" and seen_at and not updates):
            known, seen_at, updates = now, None, updates + 1
        found = [path for path, text in known.items() if request["params"]["arguments"]["query"] in text]
        is_error = (HABIT == "errs" and not found) or (HABIT == "chokes" and now != known)
        text = "no such thing" if is_error else "\n".join(found)
        result = {"content": [{"type": "text", "text": text}], "isError": is_error}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)

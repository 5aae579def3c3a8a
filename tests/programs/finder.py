"""A small real search tool, as a command and as an MCP server, that logs what it does and fails on request.

A query names a fault: `hang`, `crash`, `oops` (an error reported as success), `everything`, `nap:SECONDS`,
`churn:SECONDS` (work in the background).
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

INDEX = Path.home() / "index.json"


def log(*words):
    if path := os.environ.get("LOG"):
        with open(path, "a") as file:
            print(os.environ["NAME"], *words, file=file)


def read_repo():
    return {
        path.as_posix(): path.read_text()
        for path in sorted(Path().rglob("*"))
        if path.is_file() and ".git" not in path.parts
    }


def find(query, texts):
    log("find", query)
    if query == "hang":
        time.sleep(600)
    if query == "crash" or os.path.exists(os.environ.get("BROKEN_WHILE", "")):
        print("my last words", file=sys.stderr, flush=True)
        os._exit(3)
    if query.startswith("nap:"):
        time.sleep(float(query[4:]))
    if query.startswith("churn:"):
        threading.Thread(target=churn, args=[float(query[6:])], daemon=True).start()
    if query == "oops":
        return "Error: no index for src/alpha.py"
    found = [path for path, text in texts.items() if query in text or query == "everything"]
    return "\n".join(found) or f"nothing for {query}"


def churn(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass
    log("settled")


def serve():
    log("serve")
    time.sleep(float(os.environ.get("STARTS_IN", 0)))
    texts, polls = json.loads(INDEX.read_text()) if INDEX.exists() else read_repo(), 0
    for request in map(json.loads, sys.stdin):
        params, result = request.get("params", {}), {}
        if request["method"] == "initialize":
            result = {"protocolVersion": "2025-06-18"}
        elif request["method"] == "tools/list":
            result = {"tools": [{"name": "find", "inputSchema": {"type": "object"}}]}
        elif request["method"] == "tools/call":
            polls += params["name"] == "status"
            text = {
                "find": lambda: find(params["arguments"]["query"], texts),  # noqa: B023
                "status": lambda: f"polled {polls}",  # noqa: B023
                "echo": lambda: json.dumps(params["arguments"]),  # noqa: B023
            }[params["name"]]()
            result = {"content": [{"type": "text", "text": text}]}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


match sys.argv[1:]:
    case ["version"]:
        print("finder", os.environ.get("VERSION", "1.0"))
    case ["index", *how]:
        log("index", "warm" if INDEX.exists() else "cold")
        INDEX.write_text(json.dumps({} if how == ["nothing"] else read_repo()))
    case ["find", query]:
        print(find(query, json.loads(INDEX.read_text()) if INDEX.exists() else read_repo()))
    case ["log", *words]:
        log(*words)
    case ["serve"]:
        serve()

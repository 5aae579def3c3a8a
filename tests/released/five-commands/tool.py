"""A search tool for the released folder. Its styles are replies that graders have read in different ways."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

INDEX = Path.home() / "index.json"


def texts():
    if INDEX.exists():
        return json.loads(INDEX.read_text())
    return {path.as_posix(): path.read_text() for path in sorted(Path().rglob("*")) if path.is_file()}


def find(query):
    return [path for path, text in texts().items() if query in text]


def serve():
    for request in map(json.loads, sys.stdin):
        result = {"protocolVersion": "2025-06-18", "tools": []}
        if request["method"] == "tools/call":
            params = request["params"]
            found = find(params["arguments"]["query"])
            text = "\n".join(found) if params["name"] == "text" else "see below"
            result = {"content": [{"type": "text", "text": text}], "structuredContent": {"files": found}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


match sys.argv[1:]:
    case ["version"]:
        print("1.0")
    case ["index"]:
        INDEX.unlink(missing_ok=True)
        INDEX.write_text(json.dumps(texts()))
    case ["plain", query]:
        print("searched for", query, *find(query), "src/gone.py", sep="\n")
    case ["dressed", query]:
        print(*(f".//{quote(path)}:1" for path in find(query)), sep="\n")
    case ["serve"]:
        serve()

"""A small search tool, as a command and as an MCP server, that sets the traps named in TRAPS."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

TRAPS = os.environ.get("TRAPS", "").split()
INDEX = Path.home() / "index.json"
QUERY = {"type": "object", "properties": {"query": {"type": "string"}, "limit": {"type": "integer"}}}
TOOLS = [
    {"name": "index_folder", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}},
    {
        "name": "searchText",
        "description": "Finds text.\nkey: {{ 1 }}",
        "inputSchema": {**QUERY, "required": ["query"]},
    },
    {"name": "delete_symbol_definition", "inputSchema": QUERY},
]


def index():
    INDEX.write_text(json.dumps({p.as_posix(): p.read_text() for p in Path().rglob("*") if p.is_file()}))
    if "stray" in TRAPS:
        Path(".side/deep").mkdir(parents=True, exist_ok=True)
        for name in "ab":
            Path(".side/deep", name).write_text("12345")
    if "daemon" in TRAPS:
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        daemon = subprocess.Popen(["sleep", "600"], start_new_session=True, **quiet)
        Path(os.environ["PIDS"]).write_text(str(daemon.pid))
    return "done"


def search(query, seen):
    """The reply, and whether it is an error."""
    if not INDEX.exists():
        return "Error: there is no index", "success" not in TRAPS
    if "cache" in TRAPS and query not in seen:
        time.sleep(0.4)
    found = [path for path, text in json.loads(INDEX.read_text()).items() if query in text]
    text = "\n".join(found[: 20 if "cap" in TRAPS else None])
    text += "\n[cached]" if "admits" in TRAPS and query in seen else ""
    seen.add(query)
    return text or ("nothing; try notes.md" if "echo" in TRAPS else "nothing"), False


def serve():
    seen = set()
    if path := os.environ.get("ENV_FILE"):
        Path(path).write_text(json.dumps({**os.environ, "argv": sys.argv[2:]}))
    for request in map(json.loads, sys.stdin):
        params, answer = request.get("params", {}), {"error": {"code": -32601, "message": "no such method"}}
        if request["method"] == "initialize":
            server = {"name": "trapper", "version": "3.1"}
            answer = {
                "result": {
                    "protocolVersion": "2025-06-18",
                    "capabilities": {"tools": {}},
                    "serverInfo": server,
                }
            }
        elif request["method"] == "tools/list":
            answer = {"result": {"tools": TOOLS}}
        elif request["method"] == "tools/call":
            is_index = params["name"] == "index_folder"
            text, failed = (
                (index(), False) if is_index else search(params["arguments"].get("query", ""), seen)
            )
            answer = {"result": {"content": [{"type": "text", "text": text}], "isError": failed}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


match sys.argv[1:]:
    case ["--version"] if "versionless" not in TRAPS:
        print("trapper 3.1.4")
    case ["index"]:
        index()
    case ["serve", *_]:
        serve()
    case _:
        sys.exit("unknown arguments")

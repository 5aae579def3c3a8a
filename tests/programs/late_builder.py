"""An MCP server whose build takes SECONDS. Unless it is `honest`, it acknowledges the build at once.

Usage: late_builder.py honest|blocks|finds-nothing|refuses|never SECONDS. The habit is what a query meets meanwhile.
"""

import json
import sys
import threading
import time
from pathlib import Path

HABIT, SECONDS = sys.argv[1], float(sys.argv[2])
texts, built = {}, threading.Event()


def build():
    time.sleep(SECONDS)
    texts.update({path.as_posix(): path.read_text() for path in Path().rglob("*.py")})
    (Path.home() / "index.json").write_text(json.dumps(texts))
    built.set()


def answer(name, arguments):
    if name == "index":
        if HABIT != "never":
            threading.Thread(target=build, daemon=True).start()
        if HABIT == "honest":
            built.wait()
        return "done"
    if HABIT == "blocks":
        built.wait()
    if not built.is_set():
        return "Error: still building" if HABIT == "refuses" else "nothing"
    return "\n".join(path for path, text in texts.items() if arguments["query"] in text)


for request in map(json.loads, sys.stdin):
    result = {"protocolVersion": "2025-06-18", "tools": []}
    if request["method"] == "tools/call":
        text = answer(request["params"]["name"], request["params"]["arguments"])
        result = {"content": [{"type": "text", "text": text}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)

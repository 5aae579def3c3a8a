"""A scripted MCP server over stdio. Each tool shows one fault; the arguments name faults outside of calls."""

import json
import os
import signal
import subprocess
import sys
import time

FAULTS = set(sys.argv[1:])
out = sys.stdout.buffer


def write(data):
    out.write(data)
    out.flush()


def send(**fields):
    write(json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n")


def text(number, words):
    send(id=number, result={"content": [{"type": "text", "text": words}]})


def die(words):
    print(words, file=sys.stderr, flush=True)
    os._exit(3)


def say(number, words="hello"):
    text(number, words)


def verbatim(number, pieces, pause=0):
    """Writes the test's own bytes, given as Latin-1, with the id in place of @ID@."""
    for piece in pieces:
        write(piece.replace("@ID@", str(number)).encode("latin-1"))
        time.sleep(pause)


def late(number):
    send(method="notifications/progress", params={"id": number, "result": {}})
    send(id=number + 1000, result={})
    write(b'{"level":"info","id":%d,"result":"cached"}\n' % number)
    time.sleep(0.05)
    text(number, str(time.perf_counter_ns()))


def ask(number):
    responses = []
    for method in ("ping", "roots/list", "sampling/createMessage", "elicitation/create"):
        send(id=number, method=method, params={})  # The same id as the call's, which is allowed.
        responses.append(json.loads(sys.stdin.buffer.readline()))
    text(number, json.dumps(responses))


def big(number, size, letter="x"):
    text(number, letter * size)


def flood_stderr(number):
    sys.stderr.write("log line\n" * 1_000_000 + "the end")
    sys.stderr.flush()
    text(number, "done")


def talk_before_reading(number):
    text(number, "first")
    sys.stdin.buffer.peek(1)
    write(b"noise\n" * 500_000)


def stop_reading(number):
    text(number, "first")
    time.sleep(600)


def endless(number, unit):
    while True:
        write(unit.encode() * 65536)


def hang(number):
    print("waiting for a lock", file=sys.stderr, flush=True)
    time.sleep(600)


def crash(number, child=False):
    if child:
        subprocess.Popen(["/bin/sleep", "600"])
    die("index is corrupt")


def kill_parent(number):
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(600)


def seen(number):
    text(number, json.dumps(methods))


def initialize(number, params):
    if "reject" in FAULTS:
        send(id=number, error={"code": -32603, "message": "no licence"})
    elif "stateless" in FAULTS:
        send(id=number, error={"code": -32022, "message": "unsupported"})
    else:
        revision = "2024-11-05" if "old" in FAULTS else params["protocolVersion"]
        send(id=number, result={"protocolVersion": revision, "serverInfo": {"name": "faulty\ud800"}})


def list_tools(number, params):
    page = int(params.get("cursor", 0) or "cursor" in params)
    if "empty-cursor" in FAULTS and not page:
        send(id=number, result={"tools": [{"name": "tool0"}], "nextCursor": ""})
    elif "bad-list" in FAULTS:
        send(id=number, result={"tools": [{"name": "say", "inputSchema": 7}, "junk", {}]})
    elif "no-list" in FAULTS:
        send(id=number, result={"tools": None})
    else:
        following = 1 if "cursor-loop" in FAULTS else page + 1
        more = {"nextCursor": str(following)} if page < 2 or "endless-pages" in FAULTS else {}
        send(id=number, result={"tools": [{"name": f"tool{page}"}], **more})


def handle(number, method, params):
    if f"die-on:{method}" in FAULTS:
        die(f"cannot handle {method}")
    if number is None or f"ignore:{method}" in FAULTS:
        return
    if method == "initialize":
        initialize(number, params)
    elif method == "server/discover" and "stateless" in FAULTS:
        send(id=number, result={"supportedVersions": ["2026-07-28"]})
    elif method == "tools/list":
        list_tools(number, params)
    elif method == "tools/call":
        globals()[params["name"]](number, **params["arguments"])
    else:
        send(id=number, error={"code": -32601, "message": "no such method"})


if "wrapper" in FAULTS and os.fork():
    os._exit(0)
methods = []
for line in sys.stdin.buffer:
    request = json.loads(line)
    methods.append(request["method"])
    handle(request.get("id"), request["method"], request.get("params", {}))

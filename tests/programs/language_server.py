"""A scripted language server. It logs each message to the file `log`, and its arguments name its habits."""

import json
import os
import sys
import time
from urllib.parse import unquote, urlsplit

HABITS = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
ENCODING = HABITS.get("encoding", "utf-16")
stdin, out = sys.stdin.buffer, sys.stdout.buffer
documents, tries, sources = {}, [], {}


def frame(**fields):
    body = json.dumps({"jsonrpc": "2.0", **fields}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def write(data):
    out.write(data)
    out.flush()


def receive():
    header = stdin.readline() or sys.exit()
    message = json.loads(stdin.read(int(header.split()[1]) + 2))
    with open(os.environ["LOG"], "a") as log:
        print(json.dumps(message), file=log)
    return message


def initialize(params):
    if "watches" in HABITS:
        for name in os.listdir("src"):
            read_source(os.path.abspath(f"src/{name}"))
    if HABITS.get("watches") and params["capabilities"]["workspace"].get("didChangeWatchedFiles"):
        options = {"watchers": [{"globPattern": HABITS["watches"]}]}
        wish = {"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options}
        write(frame(id="theirs", method="client/registerCapability", params={"registrations": [wish]}))
    if "loads" in HABITS:
        write(frame(method="status", params={"state": "loading"}))
    return {"capabilities": {"positionEncoding": ENCODING} if "encoding" in HABITS else {}}


def rest_of_line(params):
    """What follows the position, in the server's own units."""
    position, codec = params["position"], {"utf-8": "utf-8"}.get(ENCODING, f"{ENCODING}-le")
    line = documents[params["textDocument"]["uri"]].replace("\r\n", "\n").split("\n")[position["line"]]
    return line.encode(codec)[position["character"] * len("a".encode(codec)) :].decode(codec)


def declaration(params):
    """The item for the function or class that the word at the position names."""
    word = rest_of_line(params).partition("(")[0]
    for name in sorted(os.listdir("src")):
        with open(f"src/{name}") as file:
            for number, line in enumerate(file):
                if line.startswith((f"def {word}(", f"class {word}:")):
                    uri = f"file://{os.getcwd()}/src/{name}"
                    return {
                        "name": word,
                        "kind": 12,
                        "uri": uri,
                        "range": span(number),
                        "selectionRange": span(number),
                    }
    return None


def span(line):
    return {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 1}}


def read_source(path):
    sources.pop(path, None)
    if os.path.exists(path):
        with open(path) as file:
            sources[path] = file.read()


def symbols(params):
    """From the files as they were at the start, or when it was last told of them."""
    found = (path for path, text in sources.items() if f"def {params['query']}(" in text)
    places = ({"uri": f"file://{path}", "range": span(0)} for path in found)
    return [{"name": params["query"], "kind": 12, "location": place} for place in places]


def ask(params):
    responses = []
    for method, given in params["requests"]:
        write(frame(id="theirs", method=method, params=given))
        responses.append(receive())
    return {"responses": responses}


def unsteady(params):
    tries.append(params)
    return {"tries": len(tries)} if len(tries) > params["failures"] else Exception(-32801)


def crash(params):
    print("index is corrupt", file=sys.stderr, flush=True)
    os._exit(3)


METHODS = {
    "initialize": initialize,
    "shutdown": lambda _: None,
    "rest": rest_of_line,
    "say": lambda params: params["result"],
    "ask": ask,
    "unsteady": unsteady,
    "crash": crash,
    "workspace/symbol": symbols,
    "textDocument/definition": lambda params: (
        (found := declaration(params)) and {"uri": found["uri"], "range": found["range"]}
    ),
    "textDocument/documentSymbol": lambda _: [
        {"name": "a", "kind": 12, "range": span(0), "selectionRange": span(0)}
    ],
    "textDocument/prepareCallHierarchy": lambda params: (found := declaration(params)) and [found],
    "callHierarchy/incomingCalls": lambda params: [
        {
            "from": {**params["item"], "uri": params["item"]["uri"].replace("alpha", "beta")},
            "fromRanges": [span(4)],
        }
    ],
}

while True:
    message = receive()
    method, params, number = message.get("method"), message.get("params"), message.get("id")
    if method == "textDocument/didOpen":
        assert os.path.isfile(unquote(urlsplit(params["textDocument"]["uri"]).path))
        documents[params["textDocument"]["uri"]] = params["textDocument"]["text"]
        if HABITS.pop("loads", None) == "ready":
            write(frame(method="status", params={"state": "ready"}))
    elif method == "workspace/didChangeWatchedFiles":
        for change in params["changes"]:
            read_source(unquote(urlsplit(change["uri"]).path))
    elif method == "verbatim":
        for piece in params["pieces"]:
            write(piece.replace("@ID@", str(number).rjust(4)).encode())
            time.sleep(0.01)
    elif method and number is not None and not (method == "$/ping" and "deaf" in HABITS):
        result = METHODS.get(method, lambda _: Exception(-32601))(params)
        if isinstance(result, Exception):
            write(frame(id=number, error={"code": result.args[0], "message": "no"}))
        else:
            write(frame(id=number, result=result))

"""A server that does as little as it can: the tool `echo` replies with `size` bytes of text.

`python -S -I echo.py` serves stdio. `python -S -I echo.py PORT` serves Streamable HTTP on loopback.
`python -S -I echo.py lsp` is a language server, with `echo` as a method.
"""

import json
import os
import sys

TOOL = {"name": "echo", "inputSchema": {"type": "object", "properties": {"size": {"type": "integer"}}}}
compact = json.JSONEncoder(separators=(",", ":")).encode
USUAL_START = b'{"jsonrpc":"2.0","id":'

# What follows the id in a request, and what follows it in the reply: a repeated request is never parsed.
known: dict[bytes, bytes] = {}


def answer(line: bytes) -> bytes:
    start, _, rest = line.partition(b',"method"')
    if rest in known and start.startswith(USUAL_START):
        return start + known[rest]
    request = json.loads(line)
    if "id" not in request:
        return b""
    ending = f",{compact(outcome(request['method'], request.get('params') or {}))[1:]}\n".encode()
    head = USUAL_START + json.dumps(request["id"]).encode()
    if start == head and len(known) < 64:
        known[rest] = ending
    return head + ending


def outcome(method: str, params: "dict[str, object]") -> "dict[str, object]":
    arguments = params.get("arguments")
    size = arguments.get("size", 0) if isinstance(arguments, dict) else 0
    if method == "initialize":
        return {
            "result": {
                "protocolVersion": params.get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "echo", "version": "1"},
            }
        }
    if method == "echo":
        return {"result": "x" * int(str(params.get("size", 0)))}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method != "tools/call":
        return {"error": {"code": -32601, "message": "No such method."}}
    if params.get("name") != "echo" or not isinstance(size, int):
        return {"error": {"code": -32602, "message": "The only tool is echo, and its size is an integer."}}
    return {"result": {"content": [{"type": "text", "text": "x" * size}]}}


def serve_stdio() -> None:
    for line in sys.stdin.buffer:
        reply = answer(line)
        while reply:
            reply = reply[os.write(1, reply) :]


def serve_lsp() -> None:
    stdin = sys.stdin.buffer
    while header := stdin.readline():
        if body := answer(stdin.read(int(header[len(b"Content-Length:") :]) + 2)[2:]):
            os.writev(
                1, (b"Content-Length: %d\r\n\r\n" % len(body), body)
            )  # Joining them would copy the body.


def serve_http(port: int) -> None:
    import socketserver

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            while request_line := self.rfile.readline():
                length = 0
                while header := self.rfile.readline().strip():
                    if header.lower().startswith(b"content-length:"):
                        length = int(header.partition(b":")[2])
                body, reply, status = self.rfile.read(length), b"", b"405 Method Not Allowed"
                if request_line.startswith(b"POST"):
                    reply = answer(body)
                    status = b"200 OK" if reply else b"202 Accepted"
                head = b"HTTP/1.1 %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
                self.wfile.write(head % (status, len(reply)) + reply)

    socketserver.ThreadingTCPServer.allow_reuse_address = True
    socketserver.ThreadingTCPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    if sys.argv[1:] == ["lsp"]:
        serve_lsp()
    elif len(sys.argv) > 1:
        serve_http(int(sys.argv[1]))
    else:
        serve_stdio()

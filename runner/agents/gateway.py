"""The worker's one way out: a loopback server that hands each request to the session's thread."""

import hmac
import queue
import secrets
import socketserver
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, Self


@dataclass(frozen=True)
class Visit:
    path: str
    headers: Mapping[str, str]  # By lower-case name.
    body: bytes
    # The reply in pieces, then None. With no piece, it is "not found".
    reply: queue.SimpleQueue[bytes | None] = field(default_factory=queue.SimpleQueue)


class Gateway(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.token = secrets.token_urlsafe(24)  # Stands in for the API key, for this session only.
        self.visits: queue.SimpleQueue[Visit] = queue.SimpleQueue()
        self.closed = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Gateway
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # The worker is ended without warning.
            super().handle()

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        token = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if not hmac.compare_digest(token.encode(), self.server.token.encode()):
            self.send_error(401)
            return
        size = int(headers.get("content-length", 0))
        visit = Visit(self.path, headers, self.rfile.read(size))
        if len(visit.body) < size:
            return
        self.server.visits.put(visit)
        pieces = self._pieces(visit)
        if (first := next(pieces, None)) is None:
            if not self.server.closed:
                self.send_error(404)
            return
        self.send_response(200)
        is_json = first.lstrip().startswith(b"{")
        self.send_header("content-type", "application/json" if is_json else "text/event-stream")
        self.send_header("connection", "close")  # Which marks the end of the body.
        self.end_headers()
        self.wfile.write(first)
        self.wfile.writelines(pieces)

    def _pieces(self, visit: Visit) -> Iterator[bytes]:
        while not self.server.closed:
            with suppress(queue.Empty):
                if (piece := visit.reply.get(timeout=0.5)) is None:
                    return
                yield piece

    def log_message(self, format: str, *args: Any) -> None:
        """The session reports what matters."""

"""Streamable HTTP, through the SDK's transport.

The SDK's session layer is left out: it refuses a result or tool list that strays from the schema, and such a
server is still worth measuring. The event loop runs only while we ask, so it takes no CPU from a rival.
"""

import asyncio
import json
import logging
import socket
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp_types import JSONRPCError, JSONRPCRequest, JSONRPCResponse, jsonrpc_message_adapter

from runner.processes.tree import OUTPUT_CAP, ProcessTree, Server, describe_exit
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.calls import SessionError
from runner.transport.channel import OVERFLOW, SILENCE_SECONDS, Arrivals, NoReplyError, Trip, too_late
from runner.transport.loopback import is_loopback
from runner.transport.replies import ending, respond
from runner.transport.revisions import STATELESS_REVISIONS

_EXIT_SECONDS = 0.5
_CONNECT_PAUSE_SECONDS = 0.002
_CATCH_UP_TURNS = 8

# Without a handler, Python prints the SDK's logged tracebacks. Each fault reaches the caller as an answer.
logging.getLogger("mcp").addHandler(logging.NullHandler())

Request = tuple[int, SessionMessage]


class HttpChannel:
    def __init__(
        self,
        tree: ProcessTree,
        argv: Sequence[str],
        url: str,
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
    ) -> None:
        host, port = _address(url)
        self._tree, self._url, self._root = tree, url, cwd
        self._server: Server | None = None
        self._revision = ""
        self._header_maps: dict[str, dict[tuple[str, ...], str]] = {}
        self._received = 0  # Bytes since the last reply.
        self._statuses: dict[int, str] = {}  # Of the requests that HTTP refused, by their numbers.
        self._fault = ""
        self._replies: dict[str, tuple[int, SessionMessage]] = {}  # By id, each with when it came.
        self._news: asyncio.Future[None] | None = None
        self._loop = asyncio.new_event_loop()
        self._outbox: asyncio.Queue[SessionMessage | None] = asyncio.Queue()
        try:
            connected = self._loop.create_future()
            self._connection = self._loop.create_task(self._connect(connected))
            self._run_until(connected, timeout)
            if argv and _accepts(host, port):
                raise SessionError(f"Another program already listens at {url}; end it, or use another port.")
            self.started_ns = perf_counter_ns()
            if argv:
                self._server = tree.start(argv, cwd=cwd, env=env)
                self.started_ns = self._server.started_ns
                self._await_listener(host, port, timeout)
        except BaseException:
            self.close()
            raise

    def _await_listener(self, host: str, port: int, timeout: float) -> None:
        while not _accepts(host, port):
            late = perf_counter_ns() - self.started_ns > timeout * 1e9
            if (death := self._death()) or late:
                what = death or f"was still not listening after {timeout:g} s"
                words = f" Its last words: {words}" if (words := self.last_words()) else ""
                raise SessionError(
                    f"Nothing answers at {self._url}: the server {what}.{words}", timed_out=not death
                )
            time.sleep(_CONNECT_PAUSE_SECONDS)

    def _death(self, patience: float = 0) -> str:
        """A clean exit is not one: the command may have left a daemon to serve."""
        if self._server is None:
            return ""
        code = self._tree.status(self._server, patience=patience).exit_code
        return "" if code is None or (code == 0 and self._tree.usage().processes) else describe_exit(code)

    async def _connect(self, connected: asyncio.Future[None]) -> None:
        try:
            async with (
                _LenientClient(
                    timeout=None,
                    limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
                    trust_env=not is_loopback(self._url),
                    headers={"accept-encoding": "identity"},
                    event_hooks={"response": [self._inspect]},
                ) as client,
                streamable_http_client(
                    self._url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
                ) as (incoming, outgoing),
                anyio.create_task_group() as tasks,
            ):

                async def listen() -> None:
                    async for item in incoming:
                        if isinstance(item, SessionMessage):
                            self._take(item)

                tasks.start_soon(listen)
                connected.set_result(None)
                while message := await self._outbox.get():
                    await outgoing.send(message)
                tasks.cancel_scope.cancel()
        except Exception as error:
            self._fault = self._fault or f"The connection to {self._url} failed: {_cause(error)}."

    async def _inspect(self, response: httpx2.Response) -> None:
        if response.is_error and response.request.method == "POST":
            number = json.loads(response.request.content).get("id")
            self._statuses[number] = f"HTTP {response.status_code} {response.reason_phrase}"
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _CountedBody(response.stream, self._count)

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > OUTPUT_CAP:
            self._fault = OVERFLOW
            self._connection.cancel()

    def _take(self, item: SessionMessage) -> None:
        message = item.message
        if isinstance(message, JSONRPCRequest):
            self._outbox.put_nowait(self._wrap({"id": message.id, **respond(message.method, self._root)}))
        elif isinstance(message, JSONRPCResponse | JSONRPCError):
            self._replies.setdefault(str(message.id), (perf_counter_ns(), item))
            if self._news and not self._news.done():
                self._news.set_result(None)

    def _wrap(self, fields: Mapping[str, Json]) -> SessionMessage:
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: self._revision} if self._revision else {}
        if self._revision in STATELESS_REVISIONS and "method" in fields:
            headers[inbound.MCP_METHOD_HEADER] = fields["method"]
            if fields["method"] == "tools/call":
                name, arguments = fields["params"]["name"], fields["params"]["arguments"]
                headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
                headers |= inbound.mcp_param_headers(self._header_maps.get(name, {}), arguments)
        message = jsonrpc_message_adapter.validate_json(framing.encode(fields))
        return SessionMessage(message, ClientMessageMetadata(headers=headers))

    def prepare(self, number: int, method: str, params: Mapping[str, Json]) -> Request:
        return number, self._wrap({"id": number, "method": method, "params": params})

    def round_trip(self, request: Request, timeout: float) -> Trip:
        self._received = 0
        started = perf_counter_ns()
        number = self.send(request)
        try:
            while (left := timeout - (perf_counter_ns() - started) / 1e9) > 0:
                if arrivals := self.receive((number,), min(left, SILENCE_SECONDS)):
                    return started, *arrivals[number]
        except NoReplyError as error:
            error.started_ns = started
            raise
        raise too_late(timeout, started, perf_counter_ns())

    def send(self, request: Request) -> int:
        self._outbox.put_nowait(request[1])
        return request[0]

    def receive(self, numbers: Collection[int], seconds: float) -> Arrivals:
        if not (self._replies or self._connection.done()):
            self._news = self._loop.create_future()
            self._run_until(self._news, seconds)
        come, self._replies = self._replies, {}
        arrivals, now = {}, perf_counter_ns()
        for number in (number for number in numbers if str(number) in come):
            ended, item = come[str(number)]
            if getattr(item.metadata, "error_type", None) in (ConnectionClosedError, SessionNotFoundError):
                self._fault = self._fault or self._describe_loss(item)
                continue
            if (status := self._statuses.pop(number, "")) and isinstance(item.message, JSONRPCError):
                item.message.error.message += f" ({status})"
            arrivals[number] = ended, item.message.model_dump_json(by_alias=True, exclude_unset=True).encode()
        if arrivals:
            self._received = 0
            return arrivals
        if not self._fault and (death := self._death()):
            self._fault = f"The server {death} without answering."
        if self._fault or self._connection.done():
            raise NoReplyError("broken", self._fault or "The connection is closed.", now, now)
        return {}

    def _describe_loss(self, item: SessionMessage) -> str:
        if death := self._death(_EXIT_SECONDS):
            return f"The server {death} without answering."
        said = item.message.error.message if isinstance(item.message, JSONRPCError) else ""
        return f"The connection to {self._url} failed: {said}."

    def _run_until(self, future: asyncio.Future[Json], seconds: float) -> None:
        watched = (future, self._connection)
        self._loop.run_until_complete(asyncio.wait(watched, timeout=seconds, return_when="FIRST_COMPLETED"))

    def notify(self, method: str) -> None:
        self._outbox.put_nowait(self._wrap({"method": method}))
        self.catch_up()

    def use_revision(self, revision: str) -> None:
        self._revision = revision

    def use_tools(self, tools: tuple[Mapping[str, Json], ...]) -> None:
        """On the stateless revision, a tool's schema may ask for arguments to be repeated as headers."""
        for tool in tools:
            if inbound.find_invalid_x_mcp_header(tool.get("inputSchema")) is None:
                self._header_maps[tool["name"]] = inbound.x_mcp_header_map(tool.get("inputSchema"))

    def catch_up(self) -> None:
        for _ in range(_CATCH_UP_TURNS):
            self._loop.run_until_complete(asyncio.sleep(0))

    def is_open(self) -> bool:
        return not (self._fault or self._loop.is_closed() or self._death())

    def stderr_tail(self) -> str:
        return self._tree.status(self._server).stderr if self._server else ""

    def last_words(self) -> str:
        return ending(self.stderr_tail())

    def close(self) -> None:
        if self._loop.is_closed():
            return
        try:
            self._outbox.put_nowait(None)
            self._run_until(self._connection, _EXIT_SECONDS)
            if left := asyncio.all_tasks(self._loop):
                for task in left:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(left, timeout=_EXIT_SECONDS))
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        finally:
            self._loop.close()


class _LenientClient(httpx2.AsyncClient):
    """The SDK refuses a JSON body with bytes that are not UTF-8. They are replaced, as on stdio."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if "json" not in response.headers.get("content-type", ""):
            return response
        async with aclosing(response):
            text = (await response.aread()).decode("utf-8-sig", "replace")
        response.headers.pop("content-encoding", None)
        return httpx2.Response(response.status_code, headers=response.headers, text=text, request=request)


class _CountedBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, count: Callable[[int], None]) -> None:
        self._body, self._count = body, count

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._body:
            self._count(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


def _address(url: str) -> tuple[str, int]:
    with suppress(httpx2.InvalidURL, ValueError):
        parts = httpx2.URL(url)
        if parts.scheme in ("http", "https") and parts.host and 0 <= (parts.port or 0) < 1 << 16:
            return parts.host, parts.port or (443 if parts.scheme == "https" else 80)
    raise SessionError(f'"{url}" is not an HTTP address; write it like http://127.0.0.1:8000/mcp.')


def _accepts(host: str, port: int) -> bool:
    try:
        with socket.create_connection((host, port), timeout=1) as probe:
            return bool(probe.getsockname() != probe.getpeername())  # TCP lets a socket connect to itself.
    except OSError:
        return False


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__

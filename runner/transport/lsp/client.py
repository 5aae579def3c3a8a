"""The LSP client: the handshake, documents, timed requests and the shutdown."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from runner.errors import CellError
from runner.processes.tree import Pace, ProcessTree
from runner.spec.change import FileChanges
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.base_client import BaseClient, Content
from runner.transport.calls import Answer, Call, SessionError
from runner.transport.channel import SILENCE_SECONDS, NoReplyError
from runner.transport.lsp import handshake
from runner.transport.lsp.channel import FrameBuffer, LspChannel
from runner.transport.lsp.documents import Documents
from runner.transport.lsp.results import document_in, lsp_blocks
from runner.transport.lsp.watchers import Watchers
from runner.transport.pipes import Request
from runner.transport.replies import excerpt, read_reply

# LSP has no ping, but a server must refuse a request that begins with "$/" and that it does not know.
_PING = "$/ping"
_FIRST_PING_SECONDS = 2.0
_SHUTDOWN_SECONDS = 1.0
# The server's state changed under the request, which is to be sent again.
_AGAIN = (
    types.LSPErrorCodes.ContentModified,
    types.LSPErrorCodes.ServerCancelled,
    types.LSPErrorCodes.RequestCancelled,
)
_NOTHING: Mapping[str, Json] = {}
_LONGEST_ERROR = 4096
_REQUIRED = {types.TEXT_DOCUMENT_REFERENCES: {"context": {"includeDeclaration": False}}}


@dataclass(frozen=True)
class Awaited:
    """The notification by which a server says that it is ready. The pattern is sought in its params, as JSON."""

    method: str
    pattern: str


class LanguageClient(BaseClient[Request]):
    _FOLLOW_UP_PAUSE_SECONDS = 0.002
    _channel: LspChannel

    def __init__(
        self,
        tree: ProcessTree,
        *,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        initialize: Mapping[str, Json] = _NOTHING,
        settings: Mapping[str, Json] = _NOTHING,
        documents: Sequence[str] = (),
        awaited: Awaited | None = None,
        watches: bool = False,
    ) -> None:
        """Starts the server, opens the `documents` and waits for what is `awaited`. Raises CellError.

        Only a client that `watches` offers to tell of changed files, since a server may then stop looking itself.
        """
        self._root = cwd.absolute()
        self._frames = FrameBuffer(awaited.method if awaited else None)
        self._answers_pings: bool | None = None
        self._watchers = Watchers(self._root)

        def respond(method: str, params: Json) -> Mapping[str, Json]:
            self._watchers.note(method, params)
            return handshake.respond(self._root, settings, method, params)

        super().__init__(LspChannel(tree, argv, cwd, env, self._frames, respond), tuple(argv))
        try:
            params = handshake.initialize_params(self._root, initialize, watches=watches)
            self.protocol = self._initialize(params, settings, timeout)
            self._documents = Documents(self._root, self.protocol, self._channel.notify)
            self._open(documents, timeout)
            if awaited:
                self._await(awaited, timeout)
        except BaseException:
            self._channel.close()
            raise

    def _initialize(self, params: Json, settings: Mapping[str, Json], timeout: float) -> str:
        """Gives the encoding in which the server counts columns."""
        request = self._prepare(types.INITIALIZE, params)
        try:
            reply = read_reply(self._channel.round_trip(request, timeout)[2])
        except NoReplyError as error:
            raise self._not_opened(error) from None
        if reply.problem:
            raise self._refused(reply.problem)
        offers = reply.result.get("capabilities")
        encoding = (offers.get("positionEncoding") if isinstance(offers, dict) else None) or "utf-16"
        if encoding not in handshake.ENCODINGS:
            raise self._refused(f"It counts columns in {excerpt(str(encoding))}, which it was not offered.")
        self._channel.notify(types.INITIALIZED, {})
        if settings:  # Some servers never ask for them.
            self._channel.notify(types.WORKSPACE_DID_CHANGE_CONFIGURATION, {"settings": settings})
        return str(encoding)

    def _open(self, files: Sequence[str], timeout: float) -> None:
        """Returns once the server has read them, so that no later call waits behind that."""
        told = [file for file in files if self._documents.open(file)]
        if not told or self._answers_pings is False:
            return
        patience = timeout if self._answers_pings else min(timeout, _FIRST_PING_SECONDS)
        try:
            self._channel.round_trip(self._ping(), patience)
            self._answers_pings = True
        except NoReplyError:  # If the server is gone, the next call says so.
            self._answers_pings = bool(self._answers_pings)

    def _await(self, awaited: Awaited, timeout: float) -> None:
        deadline, last = time.monotonic() + timeout, "none"
        while True:
            self._channel.catch_up()
            while self._frames.notifications:
                last = json.dumps(self._frames.notifications.popleft(), ensure_ascii=False)
                if re.search(awaited.pattern, last, re.MULTILINE):
                    self._frames.awaited = None
                    return
            self._channel.wait(SILENCE_SECONDS)
            if not self.alive:
                raise SessionError(self._with_last_words("The server exited before it was ready."))
            if time.monotonic() > deadline:
                raise SessionError(
                    f"The server was not ready within {timeout:g} s; its last {awaited.method} was: {excerpt(last)}",
                    timed_out=True,
                )

    def call_block(self, calls: Sequence[Call], *, timeout: float, budget: float) -> list[Answer]:
        """A call at a place that does not exist ends the block before it, and is an error as the first."""
        if self._failure:
            return super().call_block(calls, timeout=timeout, budget=budget)
        placed: list[Call] = []
        for each in self._placed(calls, timeout):
            if isinstance(each, Answer):
                if placed:
                    break
                return [each]
            placed.append(each)
        return super().call_block(placed, timeout=timeout, budget=budget)

    def call_together(self, calls: Sequence[Call], pace: Pace) -> list[Answer]:
        """A call at a place that does not exist is an error, and is not sent."""
        if self._failure:
            return super().call_together(calls, pace)
        placed = list(self._placed(calls, pace.timeout))
        sent = iter(super().call_together([each for each in placed if isinstance(each, Call)], pace))
        answers = []
        for each in placed:
            if (answer := each if isinstance(each, Answer) else next(sent, None)) is None:
                break
            answers.append(answer)
        return answers

    def _placed(self, calls: Sequence[Call], timeout: float) -> Iterator[Call | Answer]:
        """Opens each call's document, and gives the call with its place, or the answer that there is none."""
        opened: set[str] = set()
        for call in calls:
            at = call.at or document_in(call.arguments, str(self._root))
            try:
                if at and at.file not in opened:
                    self._open([at.file], timeout)
                    opened.add(at.file)
                place = self._documents.params(at) if at else {}
            except CellError as error:
                yield Answer("error", str(error), (), b"", 0.0, time.perf_counter_ns())
            else:
                yield Call(call.tool, {**_REQUIRED.get(call.tool, {}), **place, **call.arguments}, at)

    def tell(self, files: FileChanges) -> None:
        """Open documents follow their files, and the server hears of those that it asked to have watched."""
        self._channel.catch_up()
        for file in files:
            self._documents.follow(file)
        if events := self._watchers.events(files):
            self._channel.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, events)

    def close(self) -> None:
        if self.alive:
            with suppress(NoReplyError):
                self._channel.round_trip(self._prepare(types.SHUTDOWN, None), _SHUTDOWN_SECONDS)
                self._channel.notify(types.EXIT)
        super().close()

    def _prepare(self, method: str, params: Mapping[str, Json] | None) -> Request:
        return self._channel.prepare(next(self._numbers), method, params)

    def _request(self, call: Call) -> Request:
        return self._prepare(call.tool, call.arguments)

    def _ping(self) -> Request:
        return self._prepare(_PING, {})

    def _follow_up(self, call: Call, message: bytes) -> Request | None:
        is_again = len(message) < _LONGEST_ERROR and b"-3280" in message and _error_code(message) in _AGAIN
        return self._request(call) if is_again else None

    def _read(self, call: Call, message: bytes) -> Content:
        parsed = next(framing.parse(message), None)
        if parsed is None or "result" not in parsed.fields or parsed.fields.get("error") is not None:
            reply = read_reply(message)
            return "error", reply.problem, (), reply.raw
        raw = framing.as_sent(parsed.payload)
        return "ok", "", lsp_blocks(raw, str(self._root), call.at), raw


def _error_code(message: bytes) -> Json:
    parsed = next(framing.parse(message), None)
    error = parsed.fields.get("error") if parsed else None
    return error.get("code") if isinstance(error, dict) else None

"""LSP's timed round trip: the same as MCP's, but each message comes after a header that gives its length."""

import os
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from time import perf_counter_ns

from runner.processes.tree import ProcessTree
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.channel import SILENCE_SECONDS, Trip
from runner.transport.pipes import BUFFER_BYTES, PipeChannel, Request

_TYPE = rb"(?:Content-Type:[^\r\n]{0,200}\r\n)?"
_HEADER = re.compile(rb"%sContent-Length: ?(\d{1,18})\r\n%s\r\n" % (_TYPE, _TYPE), re.IGNORECASE)
_LONGEST_HEADER = 512
_NOTIFICATIONS_KEPT = 1000


class FrameBuffer(framing.MessageBuffer):
    """Passes over whatever stands between messages, and over notifications but for those of `awaited`."""

    def __init__(self, awaited: str | None) -> None:
        super().__init__()
        self.awaited = awaited
        self.notifications: deque[Json] = deque(maxlen=_NOTIFICATIONS_KEPT)  # Their params.
        self._missing = 0  # Bytes of the unfinished message that have not come.

    def feed(self, chunk: bytes) -> list[bytes]:
        self.unfinished.append(chunk)
        self._missing -= len(chunk)
        if self._missing > 0:
            return []
        data, position, bodies = b"".join(self.unfinished), 0, []
        while header := _HEADER.search(data, position):
            self.keep_noise(data, position, header.start())
            position, end = header.start(), header.end() + int(header[1])
            if end > len(data):
                self._missing = end - len(data)
                break
            bodies.append(data[header.end() : end])
            position = end
        else:
            start = max(position, len(data) - _LONGEST_HEADER)
            self.keep_noise(data, position, start)
            position = start
        self.unfinished = [data[position:]] if position < len(data) else []
        if self.awaited:
            messages = (message.fields for body in bodies for message in framing.parse(body))
            self.notifications += (
                each.get("params") for each in messages if each.get("method") == self.awaited
            )
        return [body for body in bodies if b'"id"' in body]


class LspChannel(PipeChannel):
    def __init__(
        self,
        tree: ProcessTree,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        frames: FrameBuffer,
        respond: Callable[[str, Json], Mapping[str, Json]],
    ) -> None:
        super().__init__(tree, argv, cwd, env, frames)
        self._responder = respond

    def round_trip(self, request: Request, timeout: float) -> Trip:
        number, data = request
        if self._unsent or self._incoming.unfinished:
            self._unsent += data
            return self._converse(number, perf_counter_ns(), timeout)
        # The usual case, with as little as possible in the clock: one write, then reads up to the stated length.
        write, read, poll, now = os.write, os.readv, self._readable.poll, perf_counter_ns
        stdin, stdout, size, match, view = self._stdin, self._stdout, len(data), _HEADER.match, self._view
        wait_ms = max(0, int(min(timeout, SILENCE_SECONDS) * 1000))
        room, filled, ended, start, end = (view,), 0, 0, 0, -1
        started = now()
        try:
            sent = write(stdin, data)
        except OSError:
            sent = 0
        while sent == size and poll(wait_ms):
            count = read(stdout, room)
            ended = now()
            filled += count
            if not start and (header := match(view, 0, filled)):
                start = header.end()
                end = start + int(header[1])
            if filled >= end or not count or filled == BUFFER_BYTES or ended - started > timeout * 1e9:
                break
            room = (view[filled:],)
        if filled == end and (result := framing.plain_result(view[start:end], number)):
            return started, ended, self._keep(start, end, result)
        self._unsent += data[sent:]
        return self._converse(number, started, timeout, bytes(view[:filled]), ended)

    def wait(self, seconds: float) -> None:
        """Until the server writes, or can be written to if anything is left to send."""
        (self._either if self._unsent else self._readable).poll(seconds * 1000)

    def _encode(self, fields: Mapping[str, Json]) -> bytes:
        body = framing.encode(fields)[:-1]
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def _respond(self, request: framing.Message) -> Mapping[str, Json]:
        return self._responder(request.fields["method"], request.fields.get("params"))

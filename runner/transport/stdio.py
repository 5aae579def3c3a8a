"""MCP's timed round trip over a server's stdin and stdout.

It is written by hand because the SDK's client takes many times as long as a fast tool's whole answer.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter_ns

from runner.processes.tree import ProcessTree
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.channel import SILENCE_SECONDS, Trip
from runner.transport.pipes import BUFFER_BYTES, PipeChannel, Request
from runner.transport.replies import respond


class StdioChannel(PipeChannel):
    def __init__(self, tree: ProcessTree, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        super().__init__(tree, argv, cwd, env, framing.LineBuffer())
        self._root = cwd

    def round_trip(self, request: Request, timeout: float) -> Trip:
        number, data = request
        if self._unsent or self._incoming.unfinished:
            self._unsent += data
            return self._converse(number, perf_counter_ns(), timeout)
        # The usual case, with as little as possible in the clock: one write, then reads up to a newline.
        write, read, poll, now = os.write, os.readv, self._readable.poll, perf_counter_ns
        stdin, stdout, size, find, view = self._stdin, self._stdout, len(data), self._buffer.find, self._view
        wait_ms = max(0, int(min(timeout, SILENCE_SECONDS) * 1000))
        room, filled, ended, newline = (view,), 0, 0, -1
        started = now()
        try:
            sent = write(stdin, data)
        except OSError:
            sent = 0
        while sent == size and poll(wait_ms):
            count = read(stdout, room)
            ended = now()
            newline = find(10, filled, filled + count)
            filled += count
            if newline >= 0 or not count or filled == BUFFER_BYTES or ended - started > timeout * 1e9:
                break
            room = (view[filled:],)
        if newline == filled - 1 and (result := framing.plain_result(view[:filled], number)):
            return started, ended, self._keep(0, filled, result)
        self._unsent += data[sent:]
        return self._converse(number, started, timeout, bytes(view[:filled]), ended)

    def _encode(self, fields: Mapping[str, Json]) -> bytes:
        return framing.encode(fields)

    def _respond(self, request: framing.Message) -> Mapping[str, Json]:
        return respond(request.fields["method"], self._root)

    def use_revision(self, revision: str) -> None:
        """Stdio frames every revision alike."""

    def use_tools(self, tools: tuple[Mapping[str, Json], ...]) -> None:
        """Stdio sends every tool's arguments alike."""

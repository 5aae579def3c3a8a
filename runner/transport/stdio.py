"""The timed round trip over a server's stdin and stdout.

It is written by hand because the SDK's client takes many times as long as a fast tool's whole answer.
"""

import fcntl
import os
import select
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter_ns

from runner.processes.tree import OUTPUT_CAP, ProcessTree, describe_exit
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.channel import OVERFLOW, SILENCE_SECONDS, NoReplyError, Trip
from runner.transport.replies import ending, respond

_CHUNK = 1 << 16
_BUFFER_BYTES = 1 << 20
_LARGE_BYTES = 1 << 12
_EXIT_SECONDS = 0.5
_CATCH_UP_READS = 64

Request = tuple[int, bytes]


class StdioChannel:
    def __init__(self, tree: ProcessTree, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        self._tree = tree
        self._root = cwd
        their_stdin, self._stdin = os.pipe()
        self._stdout, their_stdout = os.pipe()
        if sys.platform == "linux":
            with suppress(OSError):  # A wider pipe spares a large reply a process switch every 64 KB.
                fcntl.fcntl(self._stdout, fcntl.F_SETPIPE_SZ, _BUFFER_BYTES)
        try:
            self._server = tree.start(argv, cwd=cwd, env=env, pipes=(their_stdin, their_stdout))
        except BaseException:
            os.close(self._stdin)
            os.close(self._stdout)
            raise
        finally:
            os.close(their_stdin)
            os.close(their_stdout)
        self.started_ns = self._server.started_ns
        os.set_blocking(self._stdin, False)
        self._readable = select.poll()
        self._readable.register(self._stdout, select.POLLIN)
        self._either = select.poll()
        self._either.register(self._stdout, select.POLLIN)
        self._either.register(self._stdin, select.POLLOUT)
        self._buffer = bytearray(_BUFFER_BYTES)  # Reused, because fresh memory costs page faults.
        self._view = memoryview(self._buffer)
        self._kept: dict[int, tuple[bytes, memoryview]] = {}
        self._lines = framing.LineBuffer()
        self._unsent = bytearray()
        self._at_end = False
        self._closed = False

    def prepare(self, number: int, method: str, params: Mapping[str, Json]) -> Request:
        return number, framing.encode({"id": number, "method": method, "params": params})

    def round_trip(self, request: Request, timeout: float) -> Trip:
        number, data = request
        if self._unsent or self._lines.unfinished:
            self._unsent += data
            return self._converse(number, perf_counter_ns(), timeout, [], 0)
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
            if newline >= 0 or not count or filled == _BUFFER_BYTES or ended - started > timeout * 1e9:
                break
            room = (view[filled:],)
        if newline == filled - 1 and (result := framing.plain_result(view[:filled], number)):
            return started, ended, self._keep(filled, result)
        self._unsent += data[sent:]
        return self._converse(number, started, timeout, [bytes(view[:filled])] if filled else [], ended)

    def _keep(self, size: int, result: slice) -> bytes:
        """Holds a large reply once however often a block repeats it: a growing heap slows the next call."""
        if size < _LARGE_BYTES:
            return bytes(self._view[:size])
        length = result.stop - result.start
        kept = self._kept.get(length)
        if not kept or not self._buffer.startswith(kept[1], result.start):
            line = bytes(self._view[:size])
            kept = self._kept[length] = line, memoryview(line)[result]
        return kept[0]

    def _converse(self, number: int, started: int, timeout: float, chunks: list[bytes], ended: int) -> Trip:
        """Writes and reads by turns, so that neither side can block the other, until the reply is in."""
        received = sum(map(len, self._lines.unfinished))
        while True:
            for chunk in chunks:
                received += len(chunk)
                if received > OUTPUT_CAP:
                    raise NoReplyError("broken", OVERFLOW, started, ended)
                if reply := self._take(chunk, number):
                    return started, ended, reply
            if self._at_end:
                raise self._gone(started, ended or perf_counter_ns())
            now = perf_counter_ns()
            left = timeout - (now - started) / 1e9
            if left <= 0:
                raise NoReplyError(
                    "timeout", f"The server did not answer within {timeout:g} s.", started, now
                )
            self._flush()
            ready = (self._either if self._unsent else self._readable).poll(min(left, SILENCE_SECONDS) * 1000)
            chunks = []
            if any(descriptor == self._stdout for descriptor, _ in ready):
                chunks = [os.read(self._stdout, _CHUNK)]
                ended = perf_counter_ns()
            elif not ready and self._has_exited() and not self._readable.poll(0):
                raise self._gone(started, perf_counter_ns())

    def _take(self, chunk: bytes, number: int | None) -> bytes | None:
        """Handles every message that a chunk completes, and returns the reply to `number` if it is one."""
        self._at_end = not chunk
        reply = None
        for line in self._lines.feed(chunk or b"\n"):
            if number is not None and framing.plain_result(line, number):
                reply = reply or line
                continue
            for message in framing.parse(line):
                if message.is_request:
                    self._queue_response(message)
                elif number is not None and message.answers(number):
                    reply = reply or framing.as_sent(message.source)
            if reply is None and b'"method"' not in line:
                self._lines.keep_noise(line, 0, len(line))  # Perhaps the reply, garbled.
        return reply

    def _queue_response(self, request: framing.Message) -> None:
        if isinstance(request.fields["id"], str | int) and len(self._unsent) < OUTPUT_CAP:
            response = respond(request.fields["method"], self._root)
            self._unsent += framing.encode({"id": request.fields["id"], **response})

    def _flush(self) -> None:
        if not self._unsent:
            return
        try:
            del self._unsent[: os.write(self._stdin, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:  # It has closed its stdin. What it still writes may say why.
            self._unsent.clear()

    def _has_exited(self) -> bool:
        """A child of a dead server may keep stdout open, so the end of the stream is not the only sign."""
        code = self._tree.status(self._server).exit_code
        # A wrapper may exit and leave the real server on its pipes.
        nobody_reads = any(
            descriptor == self._stdin and events & (select.POLLERR | select.POLLHUP)
            for descriptor, events in self._either.poll(0)
        )
        return nobody_reads if code == 0 else code is not None

    def _gone(self, started: int, ended: int) -> NoReplyError:
        code = self._tree.status(self._server, patience=_EXIT_SECONDS).exit_code
        what = "closed its stdout" if code is None else describe_exit(code)
        return NoReplyError("broken", f"The server {what} without answering.", started, ended)

    def notify(self, method: str) -> None:
        self._unsent += framing.encode({"method": method})
        self._flush()

    def use_revision(self, revision: str) -> None:
        """Stdio frames every revision alike."""

    def use_tools(self, tools: tuple[Mapping[str, Json], ...]) -> None:
        """Stdio sends every tool's arguments alike."""

    def catch_up(self) -> None:
        self._kept.clear()
        for _ in range(_CATCH_UP_READS):
            self._flush()
            if self._at_end or not self._readable.poll(0):
                return
            self._take(os.read(self._stdout, _CHUNK), None)

    def is_open(self) -> bool:
        if self._closed or self._at_end:
            return False
        hung_up = any(events & select.POLLHUP for _, events in self._readable.poll(0))
        return not hung_up and not self._has_exited()

    def stderr_tail(self) -> str:
        return self._tree.status(self._server).stderr

    def last_words(self) -> str:
        return ending(self.stderr_tail()) or ending(self._lines.last_noise())

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        os.close(self._stdin)
        try:
            self._tree.status(self._server, patience=_EXIT_SECONDS)
        finally:
            os.close(self._stdout)

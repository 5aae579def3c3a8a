"""A server's stdin and stdout, however its messages are framed."""

import fcntl
import os
import select
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter_ns

from runner.processes.tree import OUTPUT_CAP, ProcessTree, describe_exit
from runner.spec.text import Json
from runner.transport import framing
from runner.transport.channel import OVERFLOW, SILENCE_SECONDS, Arrivals, NoReplyError, Trip, too_late
from runner.transport.replies import ending

BUFFER_BYTES = 1 << 20
_CHUNK = 1 << 16
_LARGE_BYTES = 1 << 12
_EXIT_SECONDS = 0.5
_CATCH_UP_READS = 64

Request = tuple[int, bytes]


class PipeChannel(ABC):
    def __init__(
        self,
        tree: ProcessTree,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        incoming: framing.MessageBuffer,
    ) -> None:
        self._tree = tree
        their_stdin, self._stdin = os.pipe()
        self._stdout, their_stdout = os.pipe()
        if sys.platform == "linux":
            with suppress(OSError):  # A wider pipe spares a large reply a process switch every 64 KB.
                fcntl.fcntl(self._stdout, fcntl.F_SETPIPE_SZ, BUFFER_BYTES)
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
        self._buffer = bytearray(BUFFER_BYTES)  # Reused, because fresh memory costs page faults.
        self._view = memoryview(self._buffer)
        self._kept: dict[int, tuple[bytes, memoryview]] = {}
        self._incoming = incoming
        self._unsent = bytearray()
        self._received = 0  # Bytes since the last reply.
        self._at_end = False
        self._closed = False

    @abstractmethod
    def _encode(self, fields: Mapping[str, Json]) -> bytes: ...

    @abstractmethod
    def _respond(self, request: framing.Message) -> Mapping[str, Json]:
        """The result or error for a request of the server's."""

    def prepare(self, number: int, method: str, params: Mapping[str, Json] | None) -> Request:
        return number, self._encode({"id": number, **_call(method, params)})

    def notify(self, method: str, params: Mapping[str, Json] | None = None) -> None:
        self._unsent += self._encode(_call(method, params))
        self._flush()

    def _keep(self, start: int, end: int, result: slice) -> bytes:
        """Holds a large reply once however often a block repeats it: a growing heap slows the next call."""
        if end < _LARGE_BYTES:
            return bytes(self._view[start:end])
        length = result.stop - result.start
        kept = self._kept.get(length)
        if not kept or not self._buffer.startswith(kept[1], start + result.start):
            line = bytes(self._view[start:end])
            kept = self._kept[length] = line, memoryview(line)[result]
        return kept[0]

    def send(self, request: Request) -> int:
        self._unsent += request[1]
        self._flush()
        return request[0]

    def receive(self, numbers: Collection[int], seconds: float) -> Arrivals:
        """Writes and reads by turns, so that neither side can block the other."""
        if self._at_end:
            raise self._gone()
        self._flush()
        ready = (self._either if self._unsent else self._readable).poll(seconds * 1000)
        if any(descriptor == self._stdout for descriptor, _ in ready):
            chunk = os.read(self._stdout, _CHUNK)
            return self._arrivals(chunk, numbers, perf_counter_ns())
        if not ready and self._has_exited() and not self._readable.poll(0):
            raise self._gone()
        return {}

    def _converse(self, number: int, started: int, timeout: float, read: bytes = b"", ended: int = 0) -> Trip:
        """Goes on with a call that is not of the usual form. `read` is what had come by `ended`."""
        self._received = sum(map(len, self._incoming.unfinished))
        try:
            arrivals = self._arrivals(read, (number,), ended) if read else {}
            while not arrivals and (left := timeout - (perf_counter_ns() - started) / 1e9) > 0:
                arrivals = self.receive((number,), min(left, SILENCE_SECONDS))
        except NoReplyError as error:
            error.started_ns = started
            raise
        if not arrivals:
            raise too_late(timeout, started, perf_counter_ns())
        return started, *arrivals[number]

    def _arrivals(self, chunk: bytes, numbers: Collection[int], now: int) -> Arrivals:
        self._received += len(chunk)
        if self._received > OUTPUT_CAP:
            raise NoReplyError("broken", OVERFLOW, now, now)
        if replies := self._take(chunk, numbers):
            self._received = 0
        return {number: (now, reply) for number, reply in replies.items()}

    def _take(self, chunk: bytes, numbers: Collection[int]) -> dict[int, bytes]:
        """Handles every message that a chunk completes, and returns the first reply to each of `numbers`."""
        self._at_end = not chunk
        replies: dict[int, bytes] = {}
        for text in self._incoming.feed(chunk or b"\n"):
            if number := next((each for each in numbers if framing.plain_result(text, each)), None):
                replies.setdefault(number, text)
                continue
            known = len(replies)
            for message in framing.parse(text):
                if message.is_request:
                    self._queue_response(message)
                elif answered := [each for each in numbers if each not in replies and message.answers(each)]:
                    replies[answered[0]] = framing.as_sent(message.source)
            if len(replies) == known and b'"method"' not in text:
                self._incoming.keep_noise(text, 0, len(text))  # Perhaps a reply, garbled.
        return replies

    def _queue_response(self, request: framing.Message) -> None:
        if isinstance(request.fields["id"], str | int) and len(self._unsent) < OUTPUT_CAP:
            self._unsent += self._encode({"id": request.fields["id"], **self._respond(request)})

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

    def _gone(self) -> NoReplyError:
        now = perf_counter_ns()
        code = self._tree.status(self._server, patience=_EXIT_SECONDS).exit_code
        what = "closed its stdout" if code is None else describe_exit(code)
        return NoReplyError("broken", f"The server {what} without answering.", now, now)

    def catch_up(self) -> None:
        self._kept.clear()
        self._received = 0
        for _ in range(_CATCH_UP_READS):
            self._flush()
            if self._at_end or not self._readable.poll(0):
                return
            self._take(os.read(self._stdout, _CHUNK), ())

    def is_open(self) -> bool:
        if self._closed or self._at_end:
            return False
        hung_up = any(events & select.POLLHUP for _, events in self._readable.poll(0))
        return not hung_up and not self._has_exited()

    def stderr_tail(self) -> str:
        return self._tree.status(self._server).stderr

    def last_words(self) -> str:
        return ending(self.stderr_tail()) or ending(self._incoming.last_noise())

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        os.close(self._stdin)
        try:
            self._tree.status(self._server, patience=_EXIT_SECONDS)
        finally:
            os.close(self._stdout)


def _call(method: str, params: Mapping[str, Json] | None) -> dict[str, Json]:
    return {"method": method} if params is None else {"method": method, "params": params}

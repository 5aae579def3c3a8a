"""The runner's end of one launcher process."""

import marshal
import os
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import psutil

from runner.errors import CellError
from runner.processes.ledger import Entry
from runner.processes.members import MARKER, birth

_SCRIPT = Path(__file__).with_name("launcher.py")
_INTERPRETER_NEEDS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_REPLY_SECONDS = 30  # Beyond what a request itself may take. Longer than the launcher tries to end a tree.
_EXIT_SECONDS = 3
_WATCH_SECONDS = 0.02
_WATCH_SHARE = 0.02  # Of one core, at most, goes to watching a command.


class SpawnError(CellError):
    """The program could not be started."""


class LauncherLostError(CellError):
    def __init__(self) -> None:
        super().__init__(
            "The launcher of this backend's processes was killed or stopped, so they were all ended; "
            "check whether the tool signals its parent, or the machine ran out of memory."
        )


class Link:
    def __init__(self, ledger: Path) -> None:
        self.entry = Entry(ledger)
        self.reaped_ms = 0.0
        self.has_children = False
        try:
            self._spool = _open_spool()
            self._socket, theirs = socket.socketpair()
            with theirs:
                shared = (theirs.fileno(), self._spool.fileno())
                self._process = subprocess.Popen(
                    [sys.executable, "-S", "-I", _SCRIPT, *map(str, shared), f"{MARKER}={self.entry.token}"],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=shared,
                    cwd="/",
                    env=interpreter_env(),
                    start_new_session=True,
                )
        except OSError as error:
            self.entry.remove()
            raise CellError(f"Cannot start a launcher: {error.strerror}.") from None
        self.pid = self._process.pid
        self.entry.record([(self.pid, birth(self.pid) or "")])
        self._socket.settimeout(_REPLY_SECONDS)
        self._poller = select.poll()
        self._poller.register(self._socket, select.POLLIN)

    def ask(
        self,
        request: tuple[Any, ...],
        *,
        descriptors: Sequence[int] = (),
        takes: float = 0,
        meanwhile: Callable[[], None] | None = None,
    ) -> Any:
        """Calls a method of the launcher, which may work for `takes` seconds."""
        body = marshal.dumps(request)
        data = len(body).to_bytes(4, "big") + body
        try:
            if descriptors:
                data = data[socket.send_fds(self._socket, [data[:4]], descriptors) :]
            self._socket.sendall(data)
            self._await_reply(takes + _REPLY_SECONDS, meanwhile)
            reply = self._read(int.from_bytes(self._read(4), "big"))
        except OSError:
            raise LauncherLostError from None
        refusal, result, self.reaped_ms, self.has_children = marshal.loads(reply)
        if refusal:
            raise SpawnError(refusal)
        return result

    def take_outputs(self, pieces: Sequence[Sequence[tuple[int, int]]]) -> list[bytes]:
        """`pieces` says of each command where its output lies in the spool."""
        spool = self._spool.fileno()
        outputs = [b"".join(os.pread(spool, end - start, start) for start, end in own) for own in pieces]
        self._spool.truncate(0)
        return outputs

    def close(self) -> None:
        """The launcher ends its tree when the socket closes. If it cannot, the ledger finds the tree."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # A fork of the runner may hold a copy.
        self._socket.close()
        self._spool.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if self._is_stopped() else _EXIT_SECONDS)
        if self._process.returncode != 0 or sys.platform != "linux":
            self.entry.sweep()
            self._process.kill()
            self._process.wait()
        self.entry.remove()

    def _await_reply(self, seconds: float, meanwhile: Callable[[], None] | None) -> None:
        pause = _WATCH_SECONDS if meanwhile else 1.0
        # Pauses are added up, and no clock is read, so that Ctrl-Z on the runner does not use up the time.
        while not self._poller.poll(pause * 1000):
            seconds -= pause
            if seconds < 0 or self._is_stopped():
                raise LauncherLostError
            if meanwhile:
                began = time.thread_time()
                meanwhile()
                pause = max(_WATCH_SECONDS, (time.thread_time() - began) / _WATCH_SHARE)

    def _is_stopped(self) -> bool:
        try:
            return bool(psutil.Process(self.pid).status() == psutil.STATUS_STOPPED)
        except psutil.Error:
            return False

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._socket.recv(size - len(data))):
                raise LauncherLostError
            data += more
        return data


def interpreter_env() -> dict[str, str]:
    """The least environment in which this Python starts."""
    return {name: os.environ[name] for name in _INTERPRETER_NEEDS if name in os.environ}


def _open_spool() -> BinaryIO:
    if sys.platform == "linux" and hasattr(os, "memfd_create"):
        return open(os.memfd_create("stdout"), "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)

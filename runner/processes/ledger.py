"""A folder that records live process trees, so that a later run can end what a killed one left.

Each tree has one file, named by the token that its processes carry in their environment, and locked for as
long as its runner lives. The file also lists the processes seen, for those that drop their environment.
"""

import fcntl
import os
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from runner.errors import CellError
from runner.processes.members import find_marked

_SUFFIX = ".tree"
_KILL_SECONDS = 20


class Entry:
    """One live tree's file."""

    def __init__(self, ledger: Path) -> None:
        self.token = secrets.token_hex(16)
        self._path = ledger.absolute() / f"{self.token}{_SUFFIX}"
        self._known: set[tuple[int, str]] = set()
        self._boot = _boot()
        draft = self._path.with_suffix(".new")
        try:
            ledger.mkdir(parents=True, exist_ok=True)
            self._file = draft.open("xb", buffering=0)
            # Locked before it gets its name, or another run could take it for a dead one's.
            fcntl.flock(self._file, fcntl.LOCK_EX)
            draft.rename(self._path)
        except OSError as error:
            raise CellError(
                f"{ledger}: cannot record running processes ({error.strerror}); "
                "free some space, or point BENCH_RUN_CACHE at a folder that you can write to."
            ) from None

    def record(self, processes: Iterable[tuple[int, str]]) -> None:
        if new := set(processes) - self._known:
            self._known |= new
            with suppress(OSError):  # On a full disk the token still finds them.
                self._file.write("".join(f"{self._boot} {pid} {born}\n" for pid, born in new).encode())

    def sweep(self) -> None:
        """Ends the tree without its launcher's help."""
        _kill(self.token, self._known)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._file.close()


def clear_leftovers(ledger: Path) -> int:
    """Ends the processes of runs that died without doing so. Returns how many there were."""
    ended = 0
    for path in sorted(ledger.glob(f"*{_SUFFIX}")):
        # An entry that is locked, gone or another user's is not ours to clear.
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            ended += _kill(path.stem, _recorded(file.read()))
            path.unlink()
    return ended


def _boot() -> str:
    """Linux counts start times from boot, so they name a process only within one boot and pid namespace."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot}/{os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return "-"


def _recorded(content: bytes) -> set[tuple[int, str]]:
    boot = _boot()
    whole_lines = content.decode("ascii", "replace").split("\n")[:-1]
    rows = (line.split() for line in whole_lines)
    return {(int(row[1]), row[2]) for row in rows if len(row) == 3 and row[0] == boot and row[1].isdigit()}


def _kill(token: str, known: set[tuple[int, str]]) -> int:
    ended: set[psutil.Process] = set()
    deadline = time.monotonic() + _KILL_SECONDS
    while time.monotonic() < deadline:
        # All are stopped before any is killed: a child forked meanwhile is then still found by its parent.
        stopped: set[psutil.Process] = set()
        while time.monotonic() < deadline and (new := set(find_marked(token, known)) - stopped):
            for process in new:
                with suppress(psutil.Error):
                    process.suspend()
            stopped |= new
        live = [process for process in stopped | ended if _is_live(process)]
        if not live:
            break
        for process in live:
            with suppress(psutil.Error):  # psutil refuses if the pid has changed hands.
                process.kill()
        ended.update(live)
        time.sleep(0.005)
    return len(ended)


def _is_live(process: psutil.Process) -> bool:
    try:
        # A process whose main thread has exited looks like a zombie while its other threads run.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False

"""Finds the live processes of one tree, and reads their CPU time and memory."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import psutil

from runner.processes import darwin

MARKER = "BENCH_RUN_TREE"
TICK_MS = 1000 / os.sysconf("SC_CLK_TCK")
_MOST_PIDS_TO_PROBE = 2048
_SECONDS_FOR_PIDS_TO_WRAP = 5
_FORKED_WITHOUT_EXEC = 0x40


@dataclass(frozen=True)
class Member:
    pid: int
    born: str  # With the pid, names one process for good.
    cpu_ms: float  # Its own, and that of the children it has reaped.
    rss_bytes: int
    peak_rss_bytes: int


class Watcher(Protocol):
    def scan(self) -> list[Member]:
        """Every descendant of the launcher."""

    def note_childless(self) -> bool:
        """Hears that the launcher has no child. True if that proves the tree empty."""


def watch(launcher: int, token: str) -> Watcher:
    return ProcWatcher(launcher) if sys.platform == "linux" else PortableWatcher(launcher, token)


def birth(pid: int) -> str | None:
    """When a process began, in a form that a change of the wall clock leaves alone. None if it is gone."""
    if sys.platform == "linux":
        stat = _read_stat(pid)
        return stat.born if stat else None
    try:
        return repr(psutil.Process(pid).create_time())
    except psutil.Error:
        return None


def find_marked(token: str, known: Iterable[tuple[int, str]]) -> list[psutil.Process]:
    """Walks the machine for the known processes, those that carry the token, and their descendants."""
    roots = {pid for pid, born in known if birth(pid) == born}
    found = []
    children: dict[int, list[psutil.Process]] = {}
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if pid in roots or _carries(process, token):
                found.append(process)
            else:
                children.setdefault(process.ppid(), []).append(process)
    for process in found:
        found.extend(children.pop(process.pid, ()))
    return found


def _carries(process: psutil.Process, token: str) -> bool:
    try:
        return process.environ().get(MARKER) == token
    except (psutil.Error, OSError):
        return False


class PortableWatcher:
    """A best effort for systems on which the launcher cannot adopt orphans."""

    def __init__(self, launcher: int, token: str) -> None:
        self._launcher = (launcher, birth(launcher) or "")
        self._token = token
        self._members: list[Member] = []

    def scan(self) -> list[Member]:
        known = [self._launcher, *((member.pid, member.born) for member in self._members)]
        self._members = []
        for process in find_marked(self._token, known):
            with suppress(psutil.Error):
                if process.pid != self._launcher[0] and (born := birth(process.pid)):
                    rss = process.memory_info().rss
                    cpu_ms = sum(process.cpu_times()[:4]) * 1000 + darwin.reaped_ms(process.pid)
                    self._members.append(Member(process.pid, born, cpu_ms, rss, rss))
        return self._members

    def note_childless(self) -> bool:
        return False


@dataclass(frozen=True)
class _Stat:
    parent: int
    born: str
    own_ms: float
    reaped_ms: float
    is_thread: bool
    forked: bool
    memory_shape: tuple[bytes, bytes]


class ProcWatcher:
    """Looks only at known members and at the pids that Linux has handed out since the last scan.

    /proc/PID/task/TID/children would be simpler, but many kernels are built without it.
    """

    def __init__(self, launcher: int) -> None:
        self._launcher = launcher
        self.note_childless()

    def note_childless(self) -> bool:
        self._known: dict[int, str] = {}
        self._last_pid = _last_pid()
        self._looked_at = time.monotonic()
        self._absent: list[int] = []
        return True

    def scan(self) -> list[Member]:
        fresh = self._new_pids()
        stats = {pid: _read_stat(pid) for pid in (*self._known, *self._absent, *fresh)}
        # A pid is handed out a moment before /proc shows it, so an absent one gets a second look.
        self._absent = [pid for pid in fresh if stats[pid] is None]
        live = {pid: stat for pid, stat in stats.items() if stat and not stat.is_thread}
        found, unsure = [], []
        children: dict[int, list[int]] = {}
        for pid, stat in live.items():
            if stat.parent == self._launcher or self._known.get(pid) == stat.born:
                found.append(pid)
            elif stat.parent > 1 and stats.get(stat.parent, stat) is None:
                unsure.append(pid)  # Its parent died during the scan; see who adopts it.
            else:
                children.setdefault(stat.parent, []).append(pid)
        for family in (found, unsure):
            for pid in family:
                family.extend(children.pop(pid, ()))
        self._absent += unsure
        self._known = {pid: live[pid].born for pid in found}
        return [_measure(pid, live[pid]) for pid in found]

    def _new_pids(self) -> Iterable[int]:
        before, self._last_pid = self._last_pid, _last_pid()
        then, self._looked_at = self._looked_at, time.monotonic()
        if before and self._last_pid:
            count = self._last_pid - before
            recent = self._looked_at - then < _SECONDS_FOR_PIDS_TO_WRAP
            if count == 0 or (recent and 0 < count <= _MOST_PIDS_TO_PROBE):
                return range(before + 1, self._last_pid + 1)
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 8192)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def _last_pid() -> int:
    """0 where the kernel does not say."""
    return int(_read("/proc/sys/kernel/ns_last_pid") or 0)


def _read_stat(pid: int) -> _Stat | None:
    fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    if len(fields) < 36 or fields[0] == b"X":
        return None
    return _Stat(
        parent=int(fields[1]),
        born=fields[19].decode(),
        own_ms=(int(fields[11]) + int(fields[12])) * TICK_MS,
        reaped_ms=(int(fields[13]) + int(fields[14])) * TICK_MS,
        is_thread=fields[35] == b"-1",
        forked=bool(int(fields[6]) & _FORKED_WITHOUT_EXEC),
        memory_shape=(fields[20], fields[21]),
    )


def _measure(pid: int, stat: _Stat) -> Member:
    try:
        own_ms = time.clock_gettime_ns(~pid << 3 | 2) / 1e6  # The id that clock_getcpuclockid(3) gives.
    except OSError:
        own_ms = stat.own_ms
    status = _read(f"/proc/{pid}/status")
    if stat.forked and _borrowed_memory(pid, stat.parent):
        status = b""
    rss, peak = _size(status, b"\nVmRSS:"), _size(status, b"\nVmHWM:")
    return Member(pid, stat.born, own_ms + stat.reaped_ms, rss, peak)


def _borrowed_memory(pid: int, parent_pid: int) -> bool:
    """Between vfork and exec a process shows its parent's memory. True also if that just ended."""
    parent, child = _read_stat(parent_pid), _read_stat(pid)
    if child is None or not child.forked or child.memory_shape[0] == b"0":
        return True
    return parent is not None and parent.memory_shape == child.memory_shape


def _size(status: bytes, label: bytes) -> int:
    kilobytes = status.partition(label)[2].split(None, 1)
    return int(kilobytes[0]) * 1024 if kilobytes else 0

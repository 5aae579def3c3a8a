"""All the processes of one backend: running them, measuring them and ending them."""

import math
import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from runner.errors import CellError
from runner.processes.link import LauncherLostError, Link, SpawnError
from runner.processes.members import MARKER, TICK_MS, Member, Watcher, watch

OUTPUT_CAP = 64 << 20
OUTPUT_CAP_TEXT = f"{OUTPUT_CAP >> 20} MiB"
_SCAN_ATTEMPTS = 4


@dataclass(frozen=True)
class Pace:
    """How several callers ask at once."""

    in_flight: int
    timeout: float  # Seconds for one call, with its wait behind the others.
    limit: float = math.inf  # Seconds after which no further call is begun.


@dataclass(frozen=True)
class Finished:
    ending: Literal["exit", "timeout", "overflow", "spawn-failed"]
    exit_code: int | None  # Negative for a signal.
    problem: str
    stdout: bytes
    stderr: str  # The tail.
    wall_ms: float
    cpu_ms: float | None
    peak_rss_bytes: int | None
    ended_ns: int = 0  # time.perf_counter_ns() when the clock stopped.


@dataclass(frozen=True)
class Usage:
    cpu_ms: float  # Since the tree was made; it never goes down.
    rss_bytes: int
    peak_rss_bytes: int  # The largest sum of live processes' peaks seen since a server started or all ended.
    processes: int


@dataclass(frozen=True)
class Server:
    """A process that runs until it exits or its tree is ended."""

    pid: int
    started_ns: int
    launcher: Link


@dataclass(frozen=True)
class ServerStatus:
    exit_code: int | None
    stderr: str


class ProcessTree:
    """For one thread at a time."""

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        self._link: Link | None = None
        self._watcher: Watcher | None = None
        self._members: list[Member] = []
        self._cpu_ms = 0.0
        self._unlisted_ms = 0.0  # Used by processes that no living process or launcher accounts for.
        self._peak = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float) -> Finished:
        try:
            request = ("run", *_encode(argv, cwd, env, self._connect()), timeout, OUTPUT_CAP)
            return self._run([argv], request, timeout)[0]
        except SpawnError as error:
            return _not_started(argv, str(error))

    def run_together(
        self, commands: Sequence[Sequence[str]], *, cwd: Path, env: Mapping[str, str], pace: Pace
    ) -> list[Finished]:
        """In their order. None is begun after one that does not exit by itself, or after `OUTPUT_CAP` in all."""
        link, encoded = self._connect(), []
        for argv in commands:
            try:
                encoded.append(_encode(argv, cwd, env, link))
            except SpawnError as error:
                if encoded:
                    break
                return [_not_started(argv, str(error))]
        request = ("run_together", [each[0] for each in encoded], *encoded[0][1:], astuple(pace), OUTPUT_CAP)
        return self._run(commands, request, pace.timeout)

    def _run(
        self, commands: Sequence[Sequence[str]], request: tuple[Any, ...], timeout: float
    ) -> list[Finished]:
        """Commands that ran together share their CPU time by their length, and have one peak of memory."""
        link = self._connect()
        before = self._account()
        cpu_before = self._cpu_ms
        sums = [0]

        def sample() -> None:
            sums.append(sum(member.rss_bytes for member in self._scan()))

        results, largest = self._ask(request, takes=timeout * len(commands), meanwhile=sample)
        after = self._account()
        peak = max(*sums, largest + _daemon_memory(before, after))
        outputs = link.take_outputs([result[4] for result in results])
        all_ns = sum(ended - started for _, _, started, ended, _, _ in results)
        problems = {
            "exit": "",
            "timeout": f"The command did not finish within {timeout:g} s.",
            "overflow": f"The command wrote more than {OUTPUT_CAP_TEXT}, the cap on a reply.",
        }
        if any(result[0] != "exit" for result in results):
            self._peak = 0
        return [
            _not_started(argv, os.fsdecode(tail))
            if ending == "spawn-failed"
            else Finished(
                ending=ending,
                exit_code=code,
                problem=problems[ending],
                stdout=output[:OUTPUT_CAP],
                stderr=tail.decode(errors="replace"),
                wall_ms=(ended - started) / 1e6,
                cpu_ms=(self._cpu_ms - cpu_before) * ((ended - started) / all_ns),
                peak_rss_bytes=peak,
                ended_ns=ended,
            )
            for argv, output, (ending, code, started, ended, _, tail) in zip(
                commands, outputs, results, strict=False
            )
        ]

    def start(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], pipes: Sequence[int] = ()
    ) -> Server:
        """Starts a server with `pipes` as its stdin and stdout. With none, its stdout joins its stderr."""
        link = self._connect()
        self._account()
        try:
            pid, started_ns = self._ask(("start", *_encode(argv, cwd, env, link)), descriptors=pipes)
        except SpawnError as error:
            raise SpawnError(_cannot_start(argv, str(error))) from None
        self._peak = 0
        self._scan()
        return Server(pid, started_ns, link)

    def status(self, server: Server, *, patience: float = 0) -> ServerStatus:
        """Waits up to `patience` seconds for the server to exit."""
        if server.launcher is self._link:
            try:
                code, tail = self._ask(("status", server.pid, patience), takes=patience)
            except LauncherLostError as error:
                return ServerStatus(-signal.SIGKILL, str(error))
            return ServerStatus(code, tail.decode(errors="replace"))
        return ServerStatus(-signal.SIGKILL, "")

    def usage(self) -> Usage:
        members = self._account()
        self._peak = max(self._peak, sum(member.peak_rss_bytes for member in members))
        return Usage(self._cpu_ms, sum(member.rss_bytes for member in members), self._peak, len(members))

    def end_all(self) -> None:
        self._peak = 0
        if self._link is None:
            return
        with suppress(LauncherLostError):  # Losing the launcher ends the tree too.
            self._account()
            survivors = self._ask(("end_all",))
            if self._account():
                self.close()  # Without adoption, the ledger may know some that the launcher does not.
            if survivors:
                raise CellError(
                    f"SIGKILL did not end process {', '.join(map(str, survivors))}; "
                    "it may be stuck on a disk, or run as another user. End it yourself."
                )

    def close(self) -> None:
        link, self._link, self._watcher = self._link, None, None
        self._members = []
        self._unlisted_ms = self._cpu_ms
        self._peak = 0
        if link:
            link.close()

    def _connect(self) -> Link:
        if self._link is None:
            self._link = Link(self._ledger)
            self._watcher = watch(self._link.pid, self._link.entry.token)
            self._ask(("reap",))
        assert self._link
        return self._link

    def _ask(
        self,
        request: tuple[Any, ...],
        *,
        descriptors: Sequence[int] = (),
        takes: float = 0,
        meanwhile: Callable[[], None] | None = None,
    ) -> Any:
        assert self._link
        try:
            return self._link.ask(request, descriptors=descriptors, takes=takes, meanwhile=meanwhile)
        except SpawnError:
            raise
        except BaseException:  # Ctrl-C included: the reply would be taken for the next request's.
            self.close()
            raise

    def _scan(self) -> list[Member]:
        assert self._link
        assert self._watcher
        self._members = self._watcher.scan()
        self._link.entry.record((member.pid, member.born) for member in self._members)
        return self._members

    def _account(self) -> list[Member]:
        """Brings the CPU total up to date, and returns the live processes."""
        if self._link is None or self._watcher is None:
            return []
        settled = True
        if not self._link.has_children and self._watcher.note_childless():
            self._members = []
        else:
            # A process reaped during a scan may be counted twice or not at all, so scan until none was.
            for _ in range(_SCAN_ATTEMPTS):
                self._ask(("reap",))
                known = {member.pid for member in self._members}
                if settled := known <= {member.pid for member in self._scan()}:
                    break
        total = self._unlisted_ms + self._link.reaped_ms + sum(member.cpu_ms for member in self._members)
        # Reaped children's time is rounded down to ticks. A larger drop is a child that nobody waited for.
        if settled and self._cpu_ms - total > 2 * TICK_MS * len(self._members):
            self._unlisted_ms += self._cpu_ms - total
        self._cpu_ms = max(self._cpu_ms, total)
        return self._members


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    try:
        return f"was killed by {signal.Signals(-code).name}"
    except ValueError:
        return f"was killed by signal {-code}"


def _encode(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], link: Link
) -> tuple[list[bytes], bytes, dict[bytes, bytes]]:
    marked = {**env, MARKER: link.entry.token}
    try:
        return (
            [os.fsencode(argument) for argument in argv],
            os.fsencode(cwd.absolute()),
            {os.fsencode(name): os.fsencode(value) for name, value in marked.items()},
        )
    except UnicodeEncodeError as error:
        raise SpawnError(f"{error.object[error.start : error.end]!a} cannot be passed to a program") from None


def _not_started(argv: Sequence[str], why: str) -> Finished:
    return Finished("spawn-failed", None, _cannot_start(argv, why), b"", "", 0.0, None, None)


def _cannot_start(argv: Sequence[str], why: str) -> str:
    return f"Cannot start {Path(argv[0]).name} ({why}).".encode(errors="replace").decode()


def _daemon_memory(before: Sequence[Member], after: Sequence[Member]) -> int:
    """What the processes that outlive a command held during it. A peak counts only if it is a new one."""
    old_peaks = {(member.pid, member.born): member.peak_rss_bytes for member in before}
    return sum(
        member.peak_rss_bytes
        if member.peak_rss_bytes > old_peaks.get((member.pid, member.born), 0)
        else member.rss_bytes
        for member in after
    )

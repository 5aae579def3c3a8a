"""The lean parent of one backend's processes: it starts, times and reaps them, and adopts their orphans.

Run as `python -S -I launcher.py SOCKET_FD SPOOL_FD MARKER`. A child's peak memory starts at its parent's, so
this script imports little and holds no output: a command's stdout goes to the spool, a file that the runner
reads afterwards. Requests and replies are marshalled tuples, each after its length in four bytes.
"""

import _signal  # type: ignore[import-not-found]  # `signal` and `socket` cost a megabyte of imports.
import _socket
import marshal
import os
import select
import sys
import time

CHUNK = 1 << 16
TAIL_BYTES = 1 << 14
LARGEST_PIPE = 1 << 20
GRACE_SECONDS = 0.5
KILL_SECONDS = 20
LINUX = sys.platform == "linux"
PR_SET_CHILD_SUBREAPER = 36

# Of one command: how it ended, its exit code, its clock's start and end, its pieces of the spool, and its stderr.
Result = tuple[str, int | None, int, int, list[tuple[int, int]], bytes]
Report = tuple[list[Result], int]  # With the largest peak of memory.


class Child:
    """A process that the runner asked for."""

    def __init__(self) -> None:
        self.pid = 0
        self.started_ns = 0
        self.ended_ns = 0
        self.exit_code: int | None = None
        self.tail = b""
        self.stdout = -1  # The pipe that goes to the spool.
        self.pieces: list[tuple[int, int]] = []  # Where its output lies in the spool.
        self.spooled = 0
        self.write_ends: list[int] = []
        self.pipes: set[int] = set()

    def keep_tail(self, data: bytes) -> None:
        self.tail = (self.tail + data)[-TAIL_BYTES:]

    def result(self, cap: int) -> Result:
        ending = "overflow" if self.spooled > cap else "timeout" if self.exit_code is None else "exit"
        code = self.exit_code if ending == "exit" else None
        return ending, code, self.started_ns, self.ended_ns, self.pieces, self.tail


class Launcher:
    def __init__(self, control: int, spool: int, marker: str) -> None:
        self.control = _socket.socket(fileno=control)
        self.spool = spool
        self.marker = marker
        self.null = os.open(os.devnull, os.O_RDWR)
        self.silent, _ = os.pipe()  # A stdin that never ends, for servers that would exit if it did.
        self.signals, wake = os.pipe()
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        self.poller = select.poll()
        self.poller.register(control, select.POLLIN)
        self.poller.register(self.signals, select.POLLIN)
        self.owners: dict[int, Child] = {}
        self.spool_end = 0
        self.running: dict[int, Child] = {}
        self.servers: dict[int, Child] = {}
        self.closing = False
        self.has_children = False
        self.reaped_ms = 0.0
        self.reaped_peak = 0

    def serve(self) -> None:
        while True:
            if not self.wait(None):
                continue
            (action, *arguments), descriptors = self.receive()
            try:
                reply = (None, getattr(self, action)(*arguments, *descriptors))
            except SpawnError as error:
                reply = error.args
            data = marshal.dumps((*reply, self.reaped_ms, self.has_children))
            self.control.sendall(len(data).to_bytes(4, "big") + data)

    def receive(self) -> "tuple[tuple[str, ...], list[int]]":
        data, extras, _, _ = self.control.recvmsg(4, _socket.CMSG_SPACE(8))
        descriptors = [number for _, _, packed in extras for number in memoryview(packed).cast("i")]
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        while len(data) < 4 or len(data) < 4 + int.from_bytes(data[:4], "big"):
            more = self.control.recv(CHUNK)
            if not more:
                raise SystemExit
            data += more
        return marshal.loads(data[4:]), descriptors

    def wait(self, seconds: float | None) -> bool:
        """Handles one round of exits and output. True if the runner has written or gone."""
        called = False
        for descriptor, _ in self.poller.poll(None if seconds is None else min(seconds, 3600) * 1000):
            if descriptor == self.signals:
                self.reap()
                if _signal.SIGTERM in os.read(descriptor, 256) and not self.closing:
                    raise SystemExit
            elif descriptor in self.owners:
                self.drain(descriptor)
            else:
                called = True
        return called

    def reap(self) -> None:
        while True:
            try:
                pid, status, used = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                self.has_children = False
                return
            now = time.perf_counter_ns()
            if not pid:
                return
            self.reaped_ms += (used.ru_utime + used.ru_stime) * 1000
            self.reaped_peak = max(self.reaped_peak, used.ru_maxrss * (1024 if LINUX else 1))
            if child := self.running.pop(pid, None):
                child.ended_ns = now
                child.exit_code = os.waitstatus_to_exitcode(status)

    def drain(self, pipe: int) -> int:
        """Reads once. A pipe stays open for as long as a daemon holds its other end."""
        try:
            data = os.read(pipe, CHUNK)
        except BlockingIOError:
            return 0
        child = self.owners[pipe]
        if not data:
            self.poller.unregister(pipe)
            os.close(pipe)
            del self.owners[pipe]
            child.pipes.remove(pipe)
        elif pipe == child.stdout:
            written = 0
            while written < len(data):
                written += os.pwrite(self.spool, data[written:], self.spool_end + written)
            goes_on = child.pieces and child.pieces[-1][1] == self.spool_end
            start = child.pieces.pop()[0] if goes_on else self.spool_end
            self.spool_end += written
            child.pieces.append((start, self.spool_end))
            child.spooled += written
        else:
            child.keep_tail(data)
        return len(data)

    def catch_up(self, child: Child) -> None:
        """Reads what is in the child's pipes now, without following a writer that never stops."""
        for pipe in list(child.pipes):
            left = LARGEST_PIPE
            while left > 0 and (count := self.drain(pipe)):
                left -= count

    def open_pipe(self, child: Child) -> tuple[int, int]:
        ours, theirs = os.pipe()
        os.set_blocking(ours, False)
        self.owners[ours] = child
        child.pipes.add(ours)
        self.poller.register(ours, select.POLLIN)
        return ours, theirs

    def spawn(
        self, child: Child, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], streams: list[int]
    ) -> None:
        actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(streams)]
        defaults = (_signal.SIGPIPE, _signal.SIGXFSZ)
        try:
            os.chdir(cwd)
            child.started_ns = time.perf_counter_ns()
            # A process group of its own keeps a script's `kill 0` away from the launcher.
            child.pid = os.posix_spawn(
                argv[0], argv, env, file_actions=actions, setpgroup=0, setsigdef=defaults
            )
        except OSError as error:
            raise SpawnError(f"{error.strerror}: {os.fsdecode(error.filename or argv[0])}", None) from None
        except ValueError as error:
            raise SpawnError(str(error), None) from None
        self.running[child.pid] = child
        self.has_children = True

    def begin(self, child: Child, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes]) -> None:
        child.stdout, stdout = self.open_pipe(child)
        child.write_ends = [stdout, self.open_pipe(child)[1]]
        try:
            self.spawn(child, argv, cwd, env, [self.null, *child.write_ends])
        except SpawnError:
            self.finish(child)
            raise

    def finish(self, child: Child) -> None:
        """Stops its clock first, so that the end of a pipe neither wakes us nor is cleared away on the clock."""
        child.ended_ns = child.ended_ns or time.perf_counter_ns()
        for descriptor in child.write_ends:
            os.close(descriptor)
        self.catch_up(child)
        child.stdout = -1

    def run(self, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], timeout: float, cap: int) -> Report:
        child = Child()
        self.reaped_peak = self.spool_end = 0
        self.begin(child, argv, cwd, env)
        while child.exit_code is None and child.spooled <= cap:
            left = timeout - (time.perf_counter_ns() - child.started_ns) / 1e9
            if left <= 0:
                break
            if self.wait(left):  # The runner says nothing during a command, so it is gone.
                raise SystemExit
        self.finish(child)
        ended = child.result(cap)
        if ended[0] != "exit":
            self.end_all()
        return [ended], self.reaped_peak

    def run_together(
        self,
        commands: list[list[bytes]],
        cwd: bytes,
        env: dict[bytes, bytes],
        pace: tuple[int, float, float],
        cap: int,
    ) -> Report:
        """A command's clock starts when the one before it ends, so the wait for a core to start it on counts."""
        in_flight, timeout, limit = pace
        self.reaped_peak = self.spool_end = 0
        began = time.perf_counter_ns()
        free = [began] * in_flight  # Since when each idle caller has been so.
        unbegun = commands[::-1]
        deadlines: dict[Child, float] = {}
        results: dict[Child, Result] = {}  # In the order of their starts.
        while unbegun or deadlines:
            if unbegun and free:
                child, due = Child(), free.pop(0)
                try:
                    self.begin(child, unbegun.pop(), cwd, env)
                except SpawnError as error:
                    results[child] = "spawn-failed", None, due, due, [], os.fsencode(error.args[0])
                    unbegun.clear()
                    continue
                child.started_ns, deadlines[child], results[child] = (
                    due,
                    due + timeout * 1e9,
                    child.result(cap),
                )
            patience = 0 if unbegun and free else (min(deadlines.values()) - time.perf_counter_ns()) / 1e9
            if self.wait(max(patience, 0)):
                raise SystemExit
            now = time.perf_counter_ns()
            for child, deadline in list(deadlines.items()):
                if child.exit_code is not None or child.spooled > cap or now >= deadline:
                    self.finish(child)
                    del deadlines[child]
                    free.append(child.ended_ns)
                    results[child] = child.result(cap)
                    if results[child][0] != "exit" or self.spool_end > cap or now - began > limit * 1e9:
                        unbegun.clear()
                    if child.exit_code is None:
                        send(_signal.SIGKILL, [child.pid])
        if any(result[0] != "exit" for result in results.values()):
            self.end_all()
        return list(results.values()), self.reaped_peak

    def start(self, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes], *pipes: int) -> tuple[int, int]:
        """Starts a server on the runner's two pipes. With none, its stdout joins its stderr."""
        child = Child()
        log = self.open_pipe(child)[1]
        streams = [*pipes, log] if pipes else [os.dup(self.silent), log, log]
        try:
            self.spawn(child, argv, cwd, env, streams)
        finally:
            for descriptor in set(streams):
                os.close(descriptor)
        self.servers[child.pid] = child
        return child.pid, child.started_ns

    def status(self, pid: int, patience: float) -> tuple[int | None, bytes]:
        """A server's exit code and stderr, after waiting up to `patience` seconds for it to exit."""
        child = self.servers[pid]
        deadline = time.monotonic() + patience
        self.reap()
        while child.exit_code is None and (left := deadline - time.monotonic()) > 0:
            if self.wait(left):
                raise SystemExit
        self.catch_up(child)
        return child.exit_code, child.tail

    def end_all(self) -> list[int]:
        """Ends every descendant. Returns those that even SIGKILL did not end."""
        started = time.monotonic()
        warned: set[int] = set()
        pause = 0.002
        while True:
            self.reap()
            # On Linux every orphan comes here, so having no child proves that nothing is left.
            if LINUX and not self.has_children:
                return []
            left = descendants(self.marker)
            waited = time.monotonic() - started
            if waited > KILL_SECONDS or not (left or self.has_children):
                return left
            if waited > GRACE_SECONDS:
                send(_signal.SIGKILL, left)
            else:
                send(_signal.SIGTERM, [pid for pid in left if pid not in warned])
                send(_signal.SIGCONT, [pid for pid in left if pid not in warned])
                warned.update(left)
            self.linger(pause)
            pause = min(pause * 2, 0.02)

    def linger(self, seconds: float) -> None:
        """Keeps draining, so that a process which logs as it shuts down is not blocked."""
        deadline = time.monotonic() + seconds
        while (self.has_children or not LINUX) and (left := deadline - time.monotonic()) > 0:
            if self.wait(left):
                raise SystemExit

    def shut_down(self) -> None:
        self.closing = True
        self.poller.unregister(self.control)
        self.end_all()


class SpawnError(Exception):
    """Its arguments are the reply: why, and no result."""


def send(number: int, pids: list[int]) -> None:
    for pid in pids:
        try:
            # A group's leader takes its group along at once, which a process cannot outrun by forking.
            group = os.getpgid(pid)
            if number == _signal.SIGKILL and group != os.getpid():
                os.killpg(group, number)
            os.kill(pid, number)
        except OSError:
            continue


def descendants(marker: str) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in proc_parents() if LINUX else ps_parents(marker):
        children.setdefault(parent, []).append(pid)
    found = children.pop(os.getpid(), [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return found


def proc_parents() -> list[tuple[int, int]]:
    pairs = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as file:
                pairs.append((int(name), int(file.read(512).rpartition(b")")[2].split()[1])))
        except (OSError, IndexError):
            continue
    return pairs


def ps_parents(marker: str) -> list[tuple[int, int]]:
    """Without /proc there is no adoption either: a process that carries the marker counts as our child."""
    ours, theirs = os.pipe()
    show_environment = "e" if LINUX else "-E"
    argv = ["/bin/ps", "axww", show_environment, "-o", "pid=,ppid=,command="]
    ps = os.posix_spawn(argv[0], argv, {}, file_actions=[(os.POSIX_SPAWN_DUP2, theirs, 1)])
    os.close(theirs)
    pairs = []
    with open(ours, "rb") as listing:
        for line in listing:
            fields = line.split(None, 2)
            if len(fields) == 3 and fields[0].isdigit() and int(fields[0]) not in (ps, os.getpid()):
                pairs.append((int(fields[0]), os.getpid() if marker.encode() in line else int(fields[1])))
    os.waitpid(ps, 0)
    return pairs


def adopt_orphans() -> None:
    import ctypes

    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))):
        raise SystemExit("This kernel does not let the launcher adopt orphans.")


def main() -> None:
    control, spool = int(sys.argv[1]), int(sys.argv[2])
    os.set_inheritable(control, False)
    os.set_inheritable(spool, False)
    # What the runner's own parent ignored or blocked (nohup, a background job) must not reach a tool.
    for number in _signal.valid_signals() - {_signal.SIGPIPE, _signal.SIGXFSZ}:
        if _signal.getsignal(number) == _signal.SIG_IGN:
            _signal.signal(number, _signal.SIG_DFL)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    if LINUX:
        adopt_orphans()
    launcher = Launcher(control, spool, sys.argv[3])
    for number in (_signal.SIGCHLD, _signal.SIGTERM):
        _signal.signal(number, lambda *_: None)  # The wake-up pipe does the work.
    try:
        launcher.serve()
    finally:
        launcher.shut_down()


if __name__ == "__main__":
    main()

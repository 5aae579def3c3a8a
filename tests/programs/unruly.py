"""Scripted commands that leave processes behind, or use CPU and memory where a plain wait does not see it.

`unruly.py BEHAVIOUR FOLDER`. A process that stays names a file in FOLDER after its pid.
"""

import os
import signal
import sys
import time
from pathlib import Path

MEGABYTE = 1 << 20
folder = Path(sys.argv[2])


def detach(work):
    """Runs `work` in a daemon, and returns once that calls the function which it is given."""
    ready, tell = os.pipe()
    if os.fork() == 0:
        os.setsid()
        if os.fork() == 0:
            (folder / f"{os.getpid()}.pid").touch()
            work(lambda: os.write(tell, b"."))
        os._exit(0)
    os.read(ready, 1)


def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def await_file(name):
    while not (folder / name).exists():
        time.sleep(0.005)


def stay(ready):
    ready()
    time.sleep(600)


def stubborn():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    detach(stay)
    print("started")


def stubborn_and_slow():
    stubborn()
    (folder / f"{os.getpid()}.pid").touch()
    (folder / "running").touch()
    time.sleep(600)


def anonymous():
    """A daemon with an empty environment."""
    detach(lambda ready: os.execve("/bin/sleep", ["sleep", "600"], {}) if ready() else None)


def polite():
    def work(ready):
        signal.signal(signal.SIGTERM, lambda *_: ((folder / "warned").touch(), os._exit(0)))
        stay(ready)

    detach(work)


def hopping():
    """A daemon that keeps moving to a new pid, and holds the pipe FOLDER/alive open."""

    def work(ready):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.open(folder / "alive", os.O_WRONLY)
        ready()
        until = time.monotonic() + 60
        while time.monotonic() < until and os.fork() == 0:
            os.setsid()
            time.sleep(0.002)

    detach(work)


def chatty():
    def work(ready):
        ready()
        await_file("go")
        for stream in (sys.stdout, sys.stderr):
            print("x" * MEGABYTE, file=stream, flush=True)
        (folder / "done").touch()

    detach(work)
    print("started")


def worker():
    """A daemon that burns CPU and takes memory when `request` asks it to."""

    def work(ready):
        ready()
        await_file("go")
        held = b"x" * (80 * MEGABYTE)
        burn(0.2)
        del held
        (folder / "done").touch()
        time.sleep(600)

    detach(work)


def request():
    (folder / "go").touch()
    await_file("done")


def detached_burst():
    detach(lambda ready: (burn(0.2), ready()))


def unwaited():
    """A daemon whose child the kernel reaps, so that its CPU time is credited to nobody."""

    def work(ready):
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if os.fork() == 0:
            burn(0.3)
            ready()
            await_file("leave")
            os._exit(0)
        await_file("go")
        burn(0.1)
        (folder / "done").touch()
        time.sleep(600)

    detach(work)


def three_at_once():
    for number in range(3):
        if os.fork() == 0:
            held = b"x" * (50 * MEGABYTE)
            (folder / f"holding{number}").touch()
            for other in range(3):
                await_file(f"holding{other}")
            time.sleep(0.7)
            os._exit(0 if held else 1)
    for _ in range(3):
        os.wait()


def signal_parent():
    stubborn()
    (folder / f"{os.getpid()}.pid").touch()
    os.kill(os.getppid(), signal.Signals[sys.argv[3]])
    time.sleep(600)


globals()[sys.argv[1]]()

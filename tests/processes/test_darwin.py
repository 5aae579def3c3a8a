"""Against a stand-in for macOS's library, which writes at the offsets of its header."""

import ctypes
import os
import struct
import subprocess
from types import SimpleNamespace

import pytest

from runner.processes import darwin, members


@pytest.fixture
def apple_silicon(monkeypatch):
    def proc_pid_rusage(pid, flavour, buffer):
        ctypes.memmove(buffer, struct.pack("16x16Q", *[7] * 10, 24_000_000, 12_000_000, *[7] * 4), 144)
        return 0 if pid > 0 and flavour == 1 else -1

    def mach_timebase_info(buffer):
        ctypes.memmove(buffer, struct.pack("2I", 125, 3), 8)

    system = SimpleNamespace(proc_pid_rusage=proc_pid_rusage, mach_timebase_info=mach_timebase_info)
    monkeypatch.setattr(darwin, "_system", lambda: system)


def test_ticks_become_milliseconds(apple_silicon):
    assert (darwin.reaped_ms(os.getpid()), darwin.reaped_ms(-1)) == (1500, 0)


def test_a_servers_reaped_children_count_as_its_own(apple_silicon):
    token = f"test-{os.getpid()}"
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={members.MARKER: token}) as server:
        found = members.PortableWatcher(os.getpid(), token).scan()
    assert 1500 <= next(member.cpu_ms for member in found if member.pid == server.pid) < 1600

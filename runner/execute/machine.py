"""The machine that measures, and how busy other programs keep it."""

import os
import platform
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from runner.plan.fingerprint import digest
from runner.store.records import Machine

# Over less time, the clock ticks that the system counts in are too coarse.
_SHORTEST_LOAD_SECONDS = 1.0


def this_machine() -> Machine:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    cpu, cores, memory = _cpu_name(), _usable_cores(), psutil.virtual_memory().total
    python = platform.python_version()
    # The memory that a system reports moves a little from boot to boot.
    identity = digest(platform.node(), system, cpu, cores, round(memory / 2**30), python)[:12]
    return Machine(identity, system, cpu, cores, memory, python)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cpu_name() -> str:
    with suppress(OSError):
        if platform.system() == "Darwin":
            command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
        if name := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return name.group(1)
    return platform.machine()


class LoadMeter:
    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._others = self._others_seconds()

    def foreign_cores(self, tools_cpu_ms: float) -> float | None:
        """The mean number of cores that neither bench-run nor its tools kept busy, since the meter was made."""
        elapsed = time.perf_counter() - self._began
        if elapsed < _SHORTEST_LOAD_SECONDS:
            return None
        return max(0.0, self._others_seconds() - self._others - tools_cpu_ms / 1000) / elapsed

    @staticmethod
    def _others_seconds() -> float:
        times = psutil.cpu_times()
        busy = sum(float(getattr(times, kind, 0)) for kind in ("user", "nice", "system", "steal"))
        return busy - time.process_time()

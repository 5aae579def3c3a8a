"""The machine that measures."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

from runner.plan.fingerprint import digest
from runner.store.records import Machine


def this_machine() -> Machine:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    cpu, cores, memory = _cpu_name(), _usable_cores(), psutil.virtual_memory().total
    python = platform.python_version()
    # The memory that a system reports moves a little from boot to boot.
    identity = digest(platform.node(), system, cpu, cores, round(memory / 2**30), python)[:12]
    return Machine(identity, system, cpu, cores, memory, python, _node_version())


def _node_version() -> str | None:
    """Tools from npm run on it, unless they install their own."""
    with suppress(OSError, subprocess.SubprocessError):
        printed = subprocess.run(["node", "--version"], capture_output=True, check=True, timeout=10).stdout
        return printed.decode(errors="replace").strip().removeprefix("v")[:40]
    return None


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

"""How busy other programs keep the machine."""

import time
from contextlib import suppress

import psutil

# Over less time, the clock ticks that the system counts in are too coarse.
_SHORTEST_LOAD_SECONDS = 1.0


class LoadMeter:
    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._others = _others_seconds()

    def foreign_cores(self, tools_cpu_ms: float) -> float | None:
        """The mean number of cores that neither bench-run nor its tools kept busy, since the meter was made."""
        elapsed = time.perf_counter() - self._began
        if elapsed < _SHORTEST_LOAD_SECONDS:
            return None
        return max(0.0, _others_seconds() - self._others - tools_cpu_ms / 1000) / elapsed


def _others_seconds() -> float:
    """Without steal time: a host that throttles this machine adds it to our own work, with nothing else running."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system - _own_seconds()


def _own_seconds() -> float:
    """Of bench-run, the helpers that it has waited for, and its live children, which are the tools' launchers."""
    process = psutil.Process()
    own = process.cpu_times()
    seconds = own.user + own.system + own.children_user + own.children_system
    for child in process.children():
        with suppress(psutil.Error):
            times = child.cpu_times()
            seconds += times.user + times.system
    return seconds

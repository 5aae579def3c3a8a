"""How busy other programs keep the machine."""

import time

import psutil

# Over less time, the clock ticks that the system counts in are too coarse.
_SHORTEST_LOAD_SECONDS = 1.0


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

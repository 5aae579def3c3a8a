"""Sets the time left that a real run shows, and the time that `plan` gives, against what the run then took.

Usage: python benchmarks/time_left.py [SPEC]. It forgets the cache's record of earlier runs, and runs the spec twice.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BENCH_RUN, Figure, show

import runner
from runner.execute.forecast.rates import record_path
from runner.execute.progress import Silence
from runner.provision.cache import Cache


class Watcher(Silence):
    def __init__(self) -> None:
        self.told: list[tuple[float, float]] = []

    def advance(self, spent: float, left: float, at_most: float | None) -> None:
        self.told.append((spent, left))


def timed_run(spec: str, name: str) -> tuple[float, list[Figure]]:
    watcher = Watcher()
    with tempfile.TemporaryDirectory() as folder:
        seconds = runner.run(spec, Path(folder, "out"), progress=watcher).seconds
    length = sum(seconds.values()) - sum(
        seconds.get(activity, 0) for activity in ("fetches and installs", "answer keys", "report")
    )
    # In the last fiftieth, a moment is a large factor.
    ratios = [left / (length - spent) for spent, left in watcher.told if 0.1 <= spent / length <= 0.98]
    detail = f"{len(ratios)} readings in {length:.0f} s"
    return length, [
        Figure(f"Time left / true, after the first tenth of a {name} run: {end}", value, detail, 2, 0.5)
        for end, value in (("least", min(ratios)), ("most", max(ratios)))
    ]


def main(spec: str = "builtin:spec/quick.yaml") -> int:
    record_path(Cache.default()).unlink(missing_ok=True)
    _, first = timed_run(spec, "first")
    cells = json.loads(
        subprocess.run([*BENCH_RUN, "plan", spec, "--json"], capture_output=True, check=True).stdout
    )
    planned = sum(cell["estimated_seconds"] or 0 for cell in cells)
    length, second = timed_run(spec, "second")
    return show(
        [*first, *second, Figure("`plan` / the second run", planned / length, f"{planned:.0f} s", 2, 0.5)]
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Measures tools that do nothing among the real ones, since the floor moves with the machine during a run."""

import statistics
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from runner.execute.progress import TimeAccount
from runner.processes.tree import ProcessTree
from runner.provision.cache import Cache
from runner.store.records import Floor
from runner.transport.floor import Block, Floored, idle_tool

_OPENING_BLOCKS = 8  # So that the shortest run has a spread.
_TURN_EVERY_SECONDS = 1.0


class FloorMeter:
    def __init__(self, cache: Cache, folder: Path, account: TimeAccount) -> None:
        self._cache, self._folder, self._account = cache, folder, account
        self._running: dict[str, Block] = {}
        self._medians: dict[str, list[float]] = {}  # Of each block, by transport.
        self._last_turn = 0.0

    def start(self, transports: Iterable[str | None], stack: ExitStack) -> None:
        """Until `stack` closes. Each group gets new processes, as its backends do."""
        self._running = {}
        for transport in sorted(set(get_args(Floored)).intersection(transports)):
            with self._account.spent_on("floor"):
                tree = stack.enter_context(ProcessTree(self._cache.ledger))
                block = self._running[transport] = stack.enter_context(
                    idle_tool(tree, transport, self._folder)
                )
                block()  # A warm-up.
                if transport not in self._medians:
                    self._medians[transport] = [statistics.median(block()) for _ in range(_OPENING_BLOCKS)]

    def take_turn(self) -> None:
        """Call it between the backends' blocks."""
        if time.monotonic() - self._last_turn >= _TURN_EVERY_SECONDS:
            with self._account.spent_on("floor"):
                for transport, block in self._running.items():
                    self._medians[transport].append(statistics.median(block()))
            self._last_turn = time.monotonic()

    def floors(self) -> dict[str, Floor]:
        return {transport: _floor(medians) for transport, medians in self._medians.items()}


def _floor(medians: list[float]) -> Floor:
    twentieths = statistics.quantiles(medians, n=20, method="inclusive")
    low, lower, median, upper, high = (twentieths[place - 1] for place in (2, 5, 10, 15, 18))
    return Floor(median, (upper - lower) / median, low, high)

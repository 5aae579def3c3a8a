"""What a run tells whoever is watching, and the account of where its time went."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, Protocol

Activity = Literal["fetches and installs", "answer keys", "tools", "floor"]
OWN_WORK = "bench-run"
_RESERVE_SHARE = 0.1
_MOST_RESERVE_SECONDS = 45


class Progress(Protocol):
    """Called only between timed blocks, and from one thread; it must not start any of its own."""

    def say(self, message: str) -> None: ...

    def waiting(self, activity: str) -> None:
        """Untimed work is under way."""

    def begin_group(self, label: str, number: int, of: int) -> None: ...

    def advance(self, done: float) -> None:
        """The share of the current group that is measured."""


class Silence:
    def say(self, message: str) -> None:
        pass

    def waiting(self, activity: str) -> None:
        pass

    def begin_group(self, label: str, number: int, of: int) -> None:
        pass

    def advance(self, done: float) -> None:
        pass


class TimeAccount:
    def __init__(self, budget: float | None = None) -> None:
        # Some is held back for ending the tools and drawing the report.
        self._budget = (
            math.inf if budget is None else budget - min(_RESERVE_SHARE * budget, _MOST_RESERVE_SECONDS)
        )
        self._began = time.perf_counter()
        self._seconds: dict[str, float] = defaultdict(float)
        self._open = False

    @contextmanager
    def spent_on(self, activity: Activity) -> Iterator[None]:
        """Within another activity, the time stays that one's."""
        if self._open:
            yield
            return
        self._open, began = True, time.perf_counter()
        try:
            yield
        finally:
            self._open = False
            self._seconds[activity] += time.perf_counter() - began

    def seconds_left(self) -> float:
        """Of the budget. What the cache keeps is outside it, or a short one could never get past an install."""
        cached = sum(self._seconds.get(activity, 0) for activity in ("fetches and installs", "answer keys"))
        return self._budget - (time.perf_counter() - self._began - cached)

    def seconds(self) -> dict[str, float]:
        rest = time.perf_counter() - self._began - sum(self._seconds.values())
        return {**self._seconds, OWN_WORK: rest}

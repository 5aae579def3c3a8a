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
_LEAST_RESERVE_SHARE = 0.02  # A long run has a long report.


class Progress(Protocol):
    """Called only between timed blocks, and from one thread; it must not start any of its own."""

    def say(self, message: str) -> None: ...

    def waiting(self, activity: str) -> None:
        """Untimed work is under way."""

    def begin_group(self, label: str, number: int, of: int) -> None: ...

    def advance(self, spent: float, left: float, at_most: float | None) -> None:
        """In seconds. Under a budget, `left` is for the current pass, and more may follow up to `at_most`."""


class Silence:
    def say(self, message: str) -> None:
        pass

    def waiting(self, activity: str) -> None:
        pass

    def begin_group(self, label: str, number: int, of: int) -> None:
        pass

    def advance(self, spent: float, left: float, at_most: float | None) -> None:
        pass


class TimeAccount:
    def __init__(self, budget: float | None = None, since: float | None = None) -> None:
        """`since` is when the budget began, by `perf_counter`, if that was before now."""
        self._began = time.perf_counter()
        # Some is held back for ending the tools and drawing the report.
        self._budget = math.inf
        if budget is not None:
            reserve = min(_RESERVE_SHARE * budget, _MOST_RESERVE_SECONDS)
            gone = self._began - (since or self._began)
            self._budget = budget - gone - max(reserve, _LEAST_RESERVE_SHARE * budget)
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

    def seconds_spent(self) -> float:
        """Without what the cache keeps, or a short budget could never get past an install."""
        cached = sum(self._seconds.get(activity, 0) for activity in ("fetches and installs", "answer keys"))
        return time.perf_counter() - self._began - cached

    def seconds_left(self) -> float:
        """Of the budget."""
        return self._budget - self.seconds_spent()

    def tell(self, progress: Progress, needed: float) -> None:
        """`needed` is what the work that is known should take."""
        spent = self.seconds_spent()
        at_most = max(self._budget - spent, 0)
        progress.advance(spent, min(needed, at_most), at_most if at_most < math.inf else None)

    def seconds(self) -> dict[str, float]:
        rest = time.perf_counter() - self._began - sum(self._seconds.values())
        return {**self._seconds, OWN_WORK: rest}

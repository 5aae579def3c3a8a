"""What a run tells whoever is watching, and the account of where its time went."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, Protocol

Activity = Literal["fetches and installs", "answer keys", "tools", "floor"]
OWN_WORK = "bench-run"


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
    def __init__(self) -> None:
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

    def seconds(self) -> dict[str, float]:
        rest = time.perf_counter() - self._began - sum(self._seconds.values())
        return {**self._seconds, OWN_WORK: rest}

"""Shows a run's progress on stderr: a live line on a terminal, plain lines in a log."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from runner.cli.output import duration, printable, say
from runner.execute.progress import Progress

_REDRAW_SECONDS = 0.2
_LOG_EVERY_SECONDS = 30.0


@contextmanager
def show_progress() -> Iterator[Progress]:
    console = Console(stderr=True)
    if not sys.stderr.isatty() or console.is_dumb_terminal or os.environ.get("CI"):
        yield PlainProgress()
        return
    # No refresh thread: it would compete with a timed call for the interpreter.
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        yield LiveProgress(live)


def _time_left(left: float, at_most: float | None) -> str:
    if at_most is None:
        return f"about {duration(left)} left"
    return (
        f"{duration(left)} to {duration(at_most)} left"
        if left < at_most
        else f"at most {duration(left)} left"
    )


def _share(spent: float, left: float, at_most: float | None) -> float:
    """Under a budget it is the budget's, so that it does not start again with each pass."""
    return spent and spent / (spent + (at_most or left))


class PlainProgress:
    def __init__(self) -> None:
        self._label = ""
        self._logged = time.monotonic()

    def say(self, message: str) -> None:
        self._logged = time.monotonic()
        say(message)

    def waiting(self, activity: str) -> None:
        if time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self.say(activity)

    def begin_group(self, label: str, number: int, of: int) -> None:
        self._label = f"[{number}/{of}] {label}"
        self.say(self._label)

    def advance(self, spent: float, left: float, at_most: float | None) -> None:
        self.waiting(
            f"{self._label}: {_share(spent, left, at_most):.0%} of the run, {_time_left(left, at_most)}"
        )


class LiveProgress:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._label = self._left = ""
        self._share = 0.0
        self._shown = ""
        self._drawn = 0.0

    def say(self, message: str) -> None:
        self._live.console.print(Text(printable(message)), soft_wrap=True)

    def waiting(self, activity: str) -> None:
        self._draw(activity)

    def begin_group(self, label: str, number: int, of: int) -> None:
        self._label = f"[{number}/{of}] {label}"
        self._draw(self._label)

    def advance(self, spent: float, left: float, at_most: float | None) -> None:
        self._share, self._left = _share(spent, left, at_most), _time_left(left, at_most)
        self._draw(self._label)

    def _draw(self, activity: str) -> None:
        if activity == self._shown and time.monotonic() - self._drawn < _REDRAW_SECONDS:
            return
        self._shown, self._drawn = activity, time.monotonic()
        line = Table.grid(padding=(0, 1))
        bar = ProgressBar(total=1, completed=self._share, width=20)
        line.add_row(
            bar,
            Text(printable(activity), no_wrap=True, overflow="ellipsis"),
            Text(self._left, "dim"),
        )
        self._live.update(line, refresh=True)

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


class Estimate:
    """Takes the groups still to come to be as long as the mean of those measured so far."""

    def __init__(self) -> None:
        self.label = ""
        self._number = self._of = 0
        self._began = self._measuring_since = time.monotonic()
        self._done: float | None = None
        self._lengths: list[float] = []

    def begin_group(self, label: str, number: int, of: int) -> None:
        if self._done is not None:  # A group that was taken from the store says nothing of the others.
            self._lengths.append(time.monotonic() - self._began)
        self.label, self._number, self._of = f"[{number}/{of}] {label}", number, of
        self._began, self._done = time.monotonic(), None

    def advance(self, done: float) -> None:
        if self._done is None:
            self._measuring_since = time.monotonic()
        self._done = done

    @property
    def share(self) -> float:
        return (self._number - 1 + (self._done or 0)) / self._of if self._of else 0

    def left(self) -> str:
        now = time.monotonic()
        spent, lengths = now - self._began, self._lengths
        if self._done:
            here = (now - self._measuring_since) * (1 - self._done) / self._done
            lengths = [*lengths, spent + here]
        elif lengths:
            here = max(sum(lengths) / len(lengths) - spent, 0)
        else:
            return ""
        return f"about {duration(here + (self._of - self._number) * sum(lengths) / len(lengths))} left"


class PlainProgress:
    def __init__(self) -> None:
        self._estimate = Estimate()
        self._logged = time.monotonic()

    def say(self, message: str) -> None:
        self._logged = time.monotonic()
        say(message)

    def waiting(self, activity: str) -> None:
        if time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self.say(activity)

    def begin_group(self, label: str, number: int, of: int) -> None:
        self._estimate.begin_group(label, number, of)
        self.say(self._estimate.label)

    def advance(self, done: float) -> None:
        self._estimate.advance(done)
        if time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self.say(", ".join(filter(None, (f"{self._estimate.label}: {done:.0%}", self._estimate.left()))))


class LiveProgress:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._estimate = Estimate()
        self._shown = ""
        self._drawn = 0.0

    def say(self, message: str) -> None:
        self._live.console.print(Text(printable(message)), soft_wrap=True)

    def waiting(self, activity: str) -> None:
        self._draw(activity)

    def begin_group(self, label: str, number: int, of: int) -> None:
        self._estimate.begin_group(label, number, of)
        self._draw(self._estimate.label)

    def advance(self, done: float) -> None:
        self._estimate.advance(done)
        self._draw(self._estimate.label)

    def _draw(self, activity: str) -> None:
        if activity == self._shown and time.monotonic() - self._drawn < _REDRAW_SECONDS:
            return
        self._shown, self._drawn = activity, time.monotonic()
        line = Table.grid(padding=(0, 1))
        bar = ProgressBar(total=1, completed=self._estimate.share, width=20)
        line.add_row(
            bar,
            Text(printable(activity), no_wrap=True, overflow="ellipsis"),
            Text(self._estimate.left(), "dim"),
        )
        self._live.update(line, refresh=True)

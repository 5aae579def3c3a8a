"""The time that a budget gives one cell."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from runner.execute.drive.tool import Tool
from runner.plan.matrix import Group, Overrun
from runner.store.records import Remark


class Allowance:
    """A group's backends share its allowance. Once that is spent, only those that had less than an even part go on."""

    def __init__(self, tool: Tool, group: Group) -> None:
        self._tool, self._group = tool, group
        self._began = time.perf_counter()
        self._spent = self._first_setup = self._granted = 0.0
        self._until = math.inf
        self._earlier = group.overruns.get(tool.workspace.backend.name)

    def grant(self, *, is_paid: bool) -> bool:
        """Limits the next setup or block. It may take half of what is left, so that a hang leaves its rivals some."""
        shared, timeout = self._group.allowance or math.inf, self._group.scenario.timeout
        own = max(
            shared - (time.perf_counter() - self._began), shared / len(self._group.backends) - self._spent
        )
        granted = min(self._tool.account.seconds_left() / 2, own)
        if granted <= 0 or (self._earlier and granted < 2 * self._earlier.seconds):
            return False
        self._granted, self._earlier = granted, None
        self._until = time.perf_counter() + granted
        self._tool.timeout = min(granted, timeout)
        self._tool.deadline = math.inf if is_paid else self._until
        return True

    @contextmanager
    def spending(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self._spent += time.perf_counter() - began
        self._first_setup = self._first_setup or self._spent

    @property
    def is_reached(self) -> bool:
        """If so, a failure is the budget's and not the tool's."""
        return time.perf_counter() >= self._until

    def shortfall(self, stopped: str | None, made: int, left: int) -> list[Remark]:
        """Why the cell is unfinished, if that can be told. The budget has just ended the step `stopped`, if any."""
        if stopped and self._granted >= self._spent / 2:
            return [Remark("overran", asdict(Overrun(stopped, self._granted)))]
        if self._earlier:
            return [Remark("overran", asdict(self._earlier))]
        if not made:
            return []
        needs = self._first_setup + (self._spent - self._first_setup) / made * left
        return [Remark("unfinished", {"left": left, "seconds": needs})]

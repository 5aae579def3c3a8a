"""Follows a run, learns what its work takes, and tells the watcher how long the rest should take."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from runner.execute.drive.builds import BuildName
from runner.execute.forecast.rates import Rates, Work
from runner.execute.forecast.workload import Share, Workload, builds_of, workload
from runner.execute.progress import Progress, TimeAccount
from runner.plan.matrix import Group
from runner.spec.backend import Backend

_TELL_EVERY_SECONDS = 0.2
# A large plan holds thousands of pieces of work, so the groups to come are added up less often.
_ADD_UP_EVERY_SHARE = 0.02  # Of the time so far.


class Forecast:
    """Each report of work charges it with all the time since the last report."""

    def __init__(self, rates: Rates, account: TimeAccount, progress: Progress) -> None:
        self._rates, self._account, self._progress = rates, account, progress
        self._built: set[BuildName] = set()
        self._ahead: dict[tuple[str, str], Workload] = {}  # By scenario and repo.
        self._current: Workload | None = None
        self._done: Counter[Work] = Counter()  # In the current session.
        self._ahead_seconds = 0.0
        self._reported = account.seconds_spent()
        self._told = self._added_up = -math.inf

    def expect(self, groups: Iterable[tuple[Group, int, Sequence[Share]]]) -> None:
        """The groups of one pass, each with its likely number of cases."""
        self._ahead.clear()
        built = set(self._built)
        for group, cases, shares in groups:
            self._ahead[group.name] = workload(group, cases, shares, built)
            built.update(builds_of(group, [share.backend for share in shares]).values())

    def begin_group(self, group: Group) -> None:
        """One that a budget put off was not expected again."""
        self._current = self._ahead.pop(group.name, None) or workload(group, 1, (), ())
        self._done = Counter()
        self._reported, self._added_up = self._account.seconds_spent(), -math.inf

    def begin_session(self, cases: int, shares: Sequence[Share], checkouts: int = 0) -> None:
        """`shares` holds this session and those after it. Each of the `checkouts` to come needs a build."""
        load = workload(self._now.group, cases, shares, () if checkouts else self._built)
        self._current, self._done = replace(load, setups=checkouts or 1), Counter()
        self._charge(self._now.rest, 1)

    def has_set_up(self, backend: Backend) -> None:
        self._built.update(builds_of(self._now.group, [backend]).values())
        self._charge(self._now.opening(backend.name, is_first=True), 1)

    def has_asked(self, backend: Backend, task: str, calls: int) -> None:
        """`calls` includes any that were dropped because it kept failing."""
        is_first = not self._done[self._now.asking(backend, task, is_first=True)]
        self._charge(self._now.asking(backend, task, is_first=is_first), calls)

    def has_done_chores(self) -> None:
        self._charge(self._now.rest, 0)

    def has_lost(self, backend: Backend) -> None:
        """It takes no further part. Work that was broken off says nothing of how long it takes."""
        shares = [share for share in self._now.shares if share.backend is not backend]
        self._current = replace(self._now, shares=shares)
        self._reported = self._account.seconds_spent()

    def end_group(self) -> None:
        if self._done:
            self.has_done_chores()

    @property
    def _now(self) -> Workload:
        assert self._current
        return self._current

    def _charge(self, work: Work, units: int) -> None:
        spent = self._account.seconds_spent()
        self._rates.add(work, spent - self._reported, units)
        self._done[work] += units
        self._reported = spent
        if spent - self._told >= _TELL_EVERY_SECONDS:
            self._told = spent
            self._account.tell(self._progress, self._seconds_left(spent))

    def _seconds_left(self, spent: float) -> float:
        if spent - self._added_up >= _ADD_UP_EVERY_SHARE * spent:
            self._added_up = spent
            self._ahead_seconds = sum(self._seconds(each, Counter()) for each in self._ahead.values())
        return self._seconds(self._now, self._done) + self._ahead_seconds

    def _seconds(self, load: Workload, done: Counter[Work]) -> float:
        units = load.units(self._rates)
        return sum(max(units[work] - done[work], 0) * self._rates.seconds(work) for work in units)

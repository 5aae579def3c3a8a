"""Spends a time budget: every case once, then more sessions for the comparisons that are still open."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from runner.execute.schedule.backlog import Backlog, FairBacklog
from runner.plan.matrix import Group
from runner.store.writer import Store

# At its first turn, a group may take this many even shares of the budget, or this part of it if that is more.
_EVEN_SHARES = 3
_LEAST_PART = 1 / 10


def spend(
    groups: Sequence[Group],
    store: Store,
    measure: Callable[[Backlog], None],
    seconds_left: Callable[[], float],
    files: Mapping[str, int],
) -> None:
    """`measure` takes the sessions that each group names. A group with lanes names none, and runs as its spec says."""
    backlog = FairBacklog(files, seconds_left, store.cells().values())
    for each in filter(None, _passes(groups, store, seconds_left)):
        backlog.add(each)
        measure(backlog)


def _passes(
    groups: Sequence[Group], store: Store, seconds_left: Callable[[], float]
) -> Iterator[list[Group]]:
    in_looks = [replace(group, sessions=(1,)) for group in groups if not group.has_lanes]
    unfinished = {name for name, cell in store.cells().items() if cell.state in ("running", "failed")}
    sharing = sum(not unfinished.isdisjoint(group.cells) for group in in_looks)
    allowance = seconds_left() * max(_EVEN_SHARES / (sharing or len(groups) or 1), _LEAST_PART)
    yield [replace(group, allowance=allowance) for group in in_looks]
    yield [group for group in groups if group.has_lanes]
    # Imported late, so that a run without a budget measures without the statistics in memory.
    from runner.execute.schedule.looks import Looks

    looks = Looks(in_looks)
    while seconds_left() > 0 and (again := looks.next(store.results())):
        yield again

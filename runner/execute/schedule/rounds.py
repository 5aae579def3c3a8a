"""Measures one group: its backends take turns, a block each, in seeded order."""

import itertools
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from runner.execute.drive.builds import Builds
from runner.execute.drive.sampler import Slot
from runner.execute.forecast.time_left import Forecast
from runner.execute.forecast.workload import Share
from runner.execute.progress import Progress
from runner.execute.schedule.backend_session import BackendSession
from runner.execute.schedule.floors import FloorMeter
from runner.execute.schedule.load_meter import LoadMeter
from runner.plan.matrix import Group
from runner.spec.case import Case
from runner.store.writer import Store

T = TypeVar("T")

SETTLE_SECONDS = 15.0
_LOOK_SECONDS = 0.1
_QUIET_CPU_MS = 15  # CPU time is counted in ticks of 10 ms.


@dataclass(frozen=True)
class GroupRun:
    group: Group
    cases: Sequence[Case]
    backends: Sequence[BackendSession]
    seed: int
    run: int
    floors: FloorMeter
    forecast: Forecast

    @property
    def sessions(self) -> Sequence[int]:
        return self.group.sessions or range(1, self.group.scenario.sessions + 1)


def measure(group_run: GroupRun, store: Store, builds: Builds, progress: Progress) -> None:
    for session in group_run.sessions:
        backends = [backend for backend in group_run.backends if backend.takes_part(session)]
        if not backends:
            continue
        batch = f"{group_run.run}.{session}"
        group_run.forecast.begin_session(len(group_run.cases), _shares(group_run, session))
        for backend in _shuffled(backends, _dice(group_run, session, "setup")):
            progress.waiting(f"{group_run.group}: setting up {backend.cell.backend}")
            backend.begin_session(session, batch, builds)
            if backend.takes_part(session):
                group_run.forecast.has_set_up(backend.backend)
            else:
                group_run.forecast.has_lost(backend.backend)
        load, cpu_before = LoadMeter(), _cpu_ms(group_run.backends)
        _measure_session(group_run, backends, session, batch)
        foreign_load = load.foreign_cores(_cpu_ms(group_run.backends) - cpu_before)
        backends = [backend for backend in backends if not backend.is_cut_short]
        sessions = {
            backend.cell.name: backend.end_session(session, batch, foreign_load) for backend in backends
        }
        store.finish_session(sessions, (backend.cell for backend in backends))


def _shares(group_run: GroupRun, session: int) -> list[Share]:
    to_come = [number for number in group_run.sessions if number >= session]
    counts = ((each, sum(map(each.takes_part, to_come))) for each in group_run.backends)
    return [Share(each.backend, each.cell.na_tasks, sessions) for each, sessions in counts if sessions]


def _measure_session(group_run: GroupRun, backends: list[BackendSession], session: int, batch: str) -> None:
    scenario = group_run.group.scenario
    cases: Sequence[Case | None] = group_run.cases or [None]
    rounds = itertools.count(1)
    warmups, runs = group_run.group.repeats(len(cases))
    order = _dice(group_run, session, "backends")
    for step in scenario.measure:
        slots = (Slot(step, session, batch, count) for count in rounds)
        for backend in backends:
            backend.queue_warmups(step, cases, warmups)
        _take_turns(group_run, backends, slots, order)
        if len(backends) > 1:
            _let_servers_settle(backends)
            group_run.forecast.has_done_chores()
        dice = _dice(group_run, session, step.name)
        orders = [_shuffled(cases, dice) for _ in range(runs)]
        for backend in backends:
            backend.queue_runs(step, orders)
        _take_turns(group_run, backends, slots, order)


def _let_servers_settle(backends: Sequence[BackendSession]) -> None:
    """A question often starts work in the background, which would slow down whoever is timed next."""
    deadline = time.monotonic() + min(SETTLE_SECONDS, backends[0].tool.account.seconds_left() / 4)
    busy = _still_busy([backend for backend in backends if backend.tool.started and backend.settles])
    while busy and time.monotonic() < deadline:
        with busy[0].tool.account.spent_on("tools"):
            busy = _still_busy(busy)
    for backend in busy:
        backend.settles = False
    for backend in backends:
        backend.forget_idling()


def _still_busy(servers: list[BackendSession]) -> list[BackendSession]:
    before = [backend.tool.tree.usage().cpu_ms for backend in servers]
    if servers:
        time.sleep(_LOOK_SECONDS)
    used = (backend.tool.tree.usage().cpu_ms - then for backend, then in zip(servers, before, strict=True))
    return [backend for backend, cpu_ms in zip(servers, used, strict=True) if cpu_ms > _QUIET_CPU_MS]


def _take_turns(
    group_run: GroupRun, backends: list[BackendSession], slots: Iterator[Slot], dice: random.Random
) -> None:
    """One that is well ahead sits rounds out, so that fast and slow backends span the same minutes."""
    # A budget may end in a first session, and whoever is through by then has a result.
    in_step = not group_run.group.sessions or group_run.group.goes_on
    strides = dict.fromkeys(backends, 0.0)
    while busy := [backend for backend in backends if backend.done < 1]:
        slot, slowest = next(slots), min(backend.done for backend in busy)
        for backend in _shuffled(busy, dice):
            before, calls = backend.done, backend.calls_left
            if not in_step or before - slowest <= strides[backend] / 2:
                backend.take_block(slot)
                if backend.is_cut_short:
                    group_run.forecast.has_lost(backend.backend)
                else:
                    group_run.forecast.has_asked(backend.backend, slot.step.name, calls - backend.calls_left)
                strides[backend] = backend.done - before
                if len(backends) > 1 and backend.is_restless is not False:
                    _let_servers_settle([backend])
                group_run.floors.take_turn()
                group_run.forecast.has_done_chores()


def _dice(group_run: GroupRun, session: int, purpose: str) -> random.Random:
    return random.Random(
        repr((group_run.seed, group_run.group.scenario.name, group_run.group.repo.name, session, purpose))
    )


def _shuffled(items: Sequence[T], dice: random.Random) -> list[T]:
    return dice.sample(list(items), len(items))


def _cpu_ms(backends: Sequence[BackendSession]) -> float:
    return sum(backend.tool.tree.usage().cpu_ms for backend in backends)

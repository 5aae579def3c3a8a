"""Measures one group: its backends take turns, a block each, in seeded order."""

import itertools
import random
import statistics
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
from runner.plan.checkouts import PINNED, Checkout, Checkouts, by_checkout, files_key
from runner.plan.corpus import Corpus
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
    corpus: Corpus

    @property
    def repeats(self) -> tuple[int, int]:
        return self.group.repeats(len(self.cases) or 1)

    @property
    def sessions(self) -> Sequence[int]:
        return self.group.sessions or range(1, self.group.scenario.sessions + 1)


@dataclass(frozen=True)
class _Stage:
    """The cases of one checkout in one session."""

    checkout: Checkout
    cases: Sequence[Case]
    cases_left: int  # With those of the checkouts to come.
    place: int  # Of the checkout, from 0.
    checkouts: int
    session: int
    batch: str

    @property
    def ends_session(self) -> bool:
        return self.place == self.checkouts - 1


def measure(group_run: GroupRun, store: Store, builds: Builds, progress: Progress) -> None:
    """A checkout is built once, and takes its part of every session before the next one replaces it."""
    parts = by_checkout(group_run.cases) or {PINNED: []}
    rounds = {session: itertools.count(1) for session in group_run.sessions}
    loads: dict[int, list[float]] = {session: [] for session in group_run.sessions}
    apart = f".{group_run.group.backends[0].name}" if group_run.group.put_off else ""
    with Checkouts(group_run.corpus) as checkouts:
        for place, (checkout, cases) in enumerate(parts.items()):
            cases_left = sum(map(len, itertools.islice(parts.values(), place, None)))
            for backend in group_run.backends:
                backend.leave_checkout()
            for session in group_run.sessions:
                batch = f"{group_run.run}.{session}{apart}"
                stage = _Stage(checkout, cases, cases_left, place, len(parts), session, batch)
                if backends := _set_up(group_run, stage, checkouts, store, builds, progress):
                    load, cpu_before = LoadMeter(), _cpu_ms(group_run.backends)
                    _measure_stage(group_run, backends, stage, rounds[session])
                    if (cores := load.foreign_cores(_cpu_ms(group_run.backends) - cpu_before)) is not None:
                        loads[session].append(cores)
                    _finish(
                        [each for each in backends if not each.is_cut_short], stage, loads[session], store
                    )


def _set_up(
    group_run: GroupRun, stage: _Stage, checkouts: Checkouts, store: Store, builds: Builds, progress: Progress
) -> list[BackendSession]:
    """Gives the backends that take part."""

    def corpus() -> Corpus:
        made = checkouts.corpus(stage.checkout)
        if commit := stage.checkout.commit:
            store.save_repo_files(files_key(made.repo, commit), made.snapshot.files)
        return made

    _, runs = group_run.repeats
    backends = [
        backend
        for backend in group_run.backends
        if backend.takes_part(stage.session)
        and (stage.ends_session or backend.has_left(stage.session, stage.cases, runs))
    ]
    if backends:
        _forecast(group_run, stage)
    which = f" on commit {stage.place + 1} of {stage.checkouts}" if stage.checkouts > 1 else ""
    for backend in _shuffled(backends, _dice(group_run, stage, "setup")):
        progress.waiting(f"{group_run.group}: setting up {backend.cell.backend}{which}")
        backend.begin_session(
            stage.session, stage.batch, builds, corpus, is_only_checkout=stage.checkouts == 1
        )
        if backend.takes_part(stage.session):
            group_run.forecast.has_set_up(backend.backend)
        else:
            group_run.forecast.has_lost(backend.backend)
    return backends


def _forecast(group_run: GroupRun, stage: _Stage) -> None:
    to_come = [number for number in group_run.sessions if number >= stage.session]
    counts = ((each, sum(map(each.takes_part, to_come))) for each in group_run.backends)
    shares = [Share(each.backend, each.cell.na_tasks, sessions) for each, sessions in counts if sessions]
    is_new = stage.checkout != PINNED and stage.session == group_run.sessions[0]
    group_run.forecast.begin_session(stage.cases_left, shares, stage.checkouts - stage.place if is_new else 0)


def _finish(backends: list[BackendSession], stage: _Stage, loads: Sequence[float], store: Store) -> None:
    if not stage.ends_session:
        for backend in backends:
            backend.pause_session(stage.session)
        return
    load = statistics.fmean(loads) if loads else None
    sessions = {each.cell.name: each.end_session(stage.session, stage.batch, load) for each in backends}
    store.finish_session(sessions, (backend.cell for backend in backends))


def _measure_stage(
    group_run: GroupRun, backends: list[BackendSession], stage: _Stage, rounds: Iterator[int]
) -> None:
    cases: Sequence[Case | None] = stage.cases or [None]
    warmups, runs = group_run.repeats
    order = _dice(group_run, stage, "backends")
    for step in group_run.group.scenario.measure:
        slots = (Slot(step, stage.session, stage.batch, count) for count in rounds)
        for backend in backends:
            backend.queue_warmups(step, cases, warmups)
        _take_turns(group_run, backends, slots, order)
        if len(backends) > 1:
            _let_servers_settle(backends)
            group_run.forecast.has_done_chores()
        dice = _dice(group_run, stage, step.name)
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
                if len(backends) == 1:
                    backend.forget_idling()  # It had no rival to slow down.
                group_run.forecast.has_done_chores()


def _dice(group_run: GroupRun, stage: _Stage, purpose: str) -> random.Random:
    group, later = group_run.group, (stage.place,) if stage.place else ()
    return random.Random(
        repr((group_run.seed, group.scenario.name, group.repo.name, stage.session, purpose, *later))
    )


def _shuffled(items: Sequence[T], dice: random.Random) -> list[T]:
    return dice.sample(list(items), len(items))


def _cpu_ms(backends: Sequence[BackendSession]) -> float:
    return sum(backend.tool.tree.usage().cpu_ms for backend in backends)

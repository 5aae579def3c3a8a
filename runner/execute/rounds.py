"""Measures one group: its backends take turns, a block each, in seeded order."""

import itertools
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from runner.execute.builds import Builds
from runner.execute.entrant import Entrant
from runner.execute.load_meter import LoadMeter
from runner.execute.progress import Progress
from runner.execute.sampler import Slot
from runner.plan.matrix import Group
from runner.spec.case import Case
from runner.store.writer import Store

T = TypeVar("T")

SETTLE_SECONDS = 15.0
_LOOK_SECONDS = 0.1
_QUIET_CPU_MS = 15  # CPU time is counted in ticks of 10 ms.


@dataclass(frozen=True)
class Race:
    group: Group
    cases: Sequence[Case]
    entrants: Sequence[Entrant]
    seed: int
    run: int


def measure(race: Race, store: Store, builds: Builds, progress: Progress) -> None:
    for session in range(1, race.group.scenario.sessions + 1):
        entrants = [entrant for entrant in race.entrants if entrant.takes_part(session)]
        if not entrants:
            continue
        batch = f"{race.run}.{session}"
        for entrant in _shuffled(entrants, _dice(race, session, "setup")):
            progress.waiting(f"{race.group}: setting up {entrant.cell.backend}")
            entrant.begin_session(session, batch, builds)
        load, cpu_before = LoadMeter(), _cpu_ms(race.entrants)
        _measure_session(race, entrants, session, batch, progress)
        foreign_load = load.foreign_cores(_cpu_ms(race.entrants) - cpu_before)
        sessions = {
            entrant.cell.name: entrant.end_session(session, batch, foreign_load) for entrant in entrants
        }
        store.finish_session(sessions, (entrant.cell for entrant in entrants))


def _measure_session(
    race: Race, entrants: list[Entrant], session: int, batch: str, progress: Progress
) -> None:
    scenario = race.group.scenario
    cases: Sequence[Case | None] = race.cases or [None]
    rounds = itertools.count(1)
    order, warm_share = _dice(race, session, "backends"), scenario.warmup / (scenario.warmup + scenario.runs)
    for number, step in enumerate(scenario.measure):

        def report(start: float, share: float, number: int = number) -> Callable[[float], None]:
            tasks_done = (session - 1) * len(scenario.measure) + number
            total = scenario.sessions * len(scenario.measure)
            return lambda done: progress.advance((tasks_done + start + share * done) / total)

        slots = (Slot(step, session, batch, count) for count in rounds)
        for entrant in entrants:
            entrant.queue_warmups(step, cases)
        _take_turns(entrants, slots, order, report(0, warm_share))
        if len(entrants) > 1:
            _let_servers_settle(entrants)
        dice = _dice(race, session, step.name)
        orders = [_shuffled(cases, dice) for _ in range(scenario.runs)]
        for entrant in entrants:
            entrant.queue_runs(step, orders)
        _take_turns(entrants, slots, order, report(warm_share, 1 - warm_share))


def _let_servers_settle(entrants: Sequence[Entrant]) -> None:
    """A question often starts work in the background, which would slow down whoever is timed next."""
    deadline = time.monotonic() + SETTLE_SECONDS
    busy = _still_busy([entrant for entrant in entrants if entrant.tool.started and entrant.settles])
    while busy and time.monotonic() < deadline:
        with busy[0].tool.account.spent_on("tools"):
            busy = _still_busy(busy)
    for entrant in busy:
        entrant.settles = False
    for entrant in entrants:
        entrant.forget_idling()


def _still_busy(servers: list[Entrant]) -> list[Entrant]:
    before = [entrant.tool.tree.usage().cpu_ms for entrant in servers]
    if servers:
        time.sleep(_LOOK_SECONDS)
    used = (entrant.tool.tree.usage().cpu_ms - then for entrant, then in zip(servers, before, strict=True))
    return [entrant for entrant, cpu_ms in zip(servers, used, strict=True) if cpu_ms > _QUIET_CPU_MS]


def _take_turns(
    entrants: list[Entrant], slots: Iterator[Slot], dice: random.Random, report: Callable[[float], None]
) -> None:
    """One that is well ahead sits rounds out, so that fast and slow backends span the same minutes."""
    strides = dict.fromkeys(entrants, 0.0)
    while busy := [entrant for entrant in entrants if entrant.done < 1]:
        slot, slowest = next(slots), min(entrant.done for entrant in busy)
        report(slowest)
        for entrant in _shuffled(busy, dice):
            before = entrant.done
            if before - slowest <= strides[entrant] / 2:
                entrant.take_block(slot)
                strides[entrant] = entrant.done - before
                if len(entrants) > 1 and entrant.is_restless is not False:
                    _let_servers_settle([entrant])


def _dice(race: Race, session: int, purpose: str) -> random.Random:
    return random.Random(repr((race.seed, race.group.scenario.name, race.group.repo.name, session, purpose)))


def _shuffled(items: Sequence[T], dice: random.Random) -> list[T]:
    return dice.sample(list(items), len(items))


def _cpu_ms(entrants: Sequence[Entrant]) -> float:
    return sum(entrant.tool.tree.usage().cpu_ms for entrant in entrants)

"""How often the true leader of twelve backends is named, and how often a winner is named among equals.

Simulated runs go through the real store, the budget's schedule and the verdicts.
Usage: python benchmarks/verdicts.py [TRIALS [DESIGN...]]. Designs are numbered from 1; by default, all.
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from harness import Figure, show

from runner.execute.schedule.backlog import Backlog
from runner.execute.schedule.budget import spend
from runner.plan.matrix import Flags, Group, make_plan
from runner.results.samples import load_samples
from runner.spec.backend import Action, Backend, Server, VersionProbe
from runner.spec.benchmark import MatrixEntry, Spec
from runner.spec.case import Case, Expect
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario, Step, Task
from runner.stats.verdicts import Measure
from runner.store.records import Cell, Sample, Session
from runner.store.writer import Store, open_store
from runner.tables.verdicts import verdicts

BACKENDS = tuple("abcdefghijkl")
# Standard deviations, in natural logarithms of time.
SESSION = 0.15  # How one process of a tool differs from the next.
DRIFT = 0.2  # The machine, from one session to the next.
CASE = 0.5  # How cases differ.
AFFINITY = 0.3  # How a case suits one backend more than another.
NOISE = 0.1  # Of one call. It is exponential, and one call in twenty takes three times as long besides.
# The ten behind the leader and the runner-up, against the runner-up.
SLOWER = tuple(np.geomspace(1.3, 50, 10))
LESS_RIGHT = tuple(np.linspace(0.75, 0.3, 10))


@dataclass(frozen=True)
class Design:
    name: str
    measure: Measure
    at_least: float = 0
    at_most: float = 1
    times: tuple[float, ...] = (1,) * 12
    right: tuple[float, ...] = (1,) * 12
    cases: int = 25
    sessions: int | None = 3  # None: as many as the looks ask for.


DESIGNS = (
    Design("10 times faster, one session", "time", times=(0.1, 1, *SLOWER), sessions=1),
    Design("10 times faster, three sessions", "time", 0.9, times=(0.1, 1, *SLOWER)),
    Design("Twice as fast, three sessions", "time", times=(0.5, 1, *SLOWER)),
    Design("Twice as fast, with looks", "time", 0.85, times=(0.5, 1, *SLOWER), sessions=None),
    Design(
        "95% right against 80%, 100 cases",
        "quality",
        0.8,
        right=(0.95, 0.8, *LESS_RIGHT),
        cases=100,
        sessions=1,
    ),
    Design("Twelve equals in time, three sessions", "time", at_most=0.05),
    Design("Two equals lead in time, three sessions", "time", at_most=0.05, times=(1, 1, *SLOWER)),
    Design("Two equals lead in time, with looks", "time", at_most=0.05, times=(1, 1, *SLOWER), sessions=None),
    Design(
        "Two equals lead at 80% right, 100 cases",
        "quality",
        at_most=0.05,
        right=(0.8, 0.8, *(0.3,) * 10),
        cases=100,
        sessions=1,
    ),
)


class Simulation:
    def __init__(self, design: Design, store: Store, seed: tuple[int, int]) -> None:
        self._design, self._store = design, store
        self._random = np.random.default_rng(seed)
        self._cases = tuple(Case(str(number), expect=Expect(("a",))) for number in range(design.cases))
        self._truths: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def measure(self, backlog: Backlog) -> None:
        for group in backlog:
            if group.scenario.name not in self._truths:
                self._begin(group)
            for session in group.sessions:
                self._session(group, session)

    def _begin(self, group: Group) -> None:
        design, random, shape = self._design, self._random, (len(BACKENDS), self._design.cases)
        logs = (
            np.log(design.times)[:, None]
            + random.normal(0, CASE, shape[1])
            + random.normal(0, AFFINITY, shape)
        )
        self._truths[group.scenario.name] = (logs, random.random(shape) < np.array(design.right)[:, None])
        cells = [
            Cell(*name, "done", 1, cases=self._cases, in_looks=design.sessions is None)
            for name in group.cells
        ]
        self._store.save_cells(cells)

    def _session(self, group: Group, session: int) -> None:
        random, (logs, right) = self._random, self._truths[group.scenario.name]
        drift, size = random.normal(0, DRIFT), self._design.cases
        for name in group.cells:
            own = BACKENDS.index(name[2])
            noise = random.exponential(NOISE, size) + np.log(3) * (random.random(size) < 0.05)
            times = np.exp(logs[own] + drift + random.normal(0, SESSION) + noise)
            for case, time, is_right in zip(self._cases, times.tolist(), right[own].tolist(), strict=True):
                sample = Sample("ask", case.id, session, 1, False, "ok", batch=str(session), wall_ms=time)
                graded = replace(sample, grade="exact" if is_right else "wrong", accepted=is_right)
                self._store.add_sample(name, graded, save_now=False)
        self._store.finish_session(dict.fromkeys(group.cells, Session(session, str(session))), ())


def winner(design: Design, seed: tuple[int, int]) -> str | None:
    scenarios = {"race": Scenario("race", (Step("ask"),))}
    tasks = {"ask": Action(call="ask")}
    spec = Spec(
        "simulation",
        repos={"r": Repo("r", Source("pypi", "r==1"))},
        tasks={"ask": Task("ask")},
        backends={name: Backend(name, name, VersionProbe(()), tasks, server=Server()) for name in BACKENDS},
        scenarios=scenarios,
        matrix=(MatrixEntry(tuple(scenarios), ("r",), BACKENDS),),
    )
    groups = make_plan(spec, Flags()).groups
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder)) as store:
        store.save_spec(spec, ())
        simulation = Simulation(design, store, seed)
        if design.sessions is None:
            spend(groups, store, simulation.measure, seconds_left=lambda: 3600, files={})
        else:
            sessions = tuple(range(1, design.sessions + 1))
            simulation.measure(Backlog(replace(group, sessions=sessions) for group in groups))
        (task,) = verdicts(load_samples(store.results()))
    return next(verdict.winner for verdict in task if verdict.measure == design.measure)


def main() -> int:
    trials, figures = int(sys.argv[1]) if len(sys.argv) > 1 else 300, []
    for number in map(int, sys.argv[2:]) if sys.argv[2:] else range(1, len(DESIGNS) + 1):
        design = DESIGNS[number - 1]
        named = [winner(design, (number, trial)) for trial in range(trials)]
        among_equals = design.at_most < 1
        share = sum(name is not None if among_equals else name == BACKENDS[0] for name in named) / trials
        has_target = among_equals or design.at_least > 0
        detail = f"{'any winner' if among_equals else 'the leader'}, in {trials} trials"
        figures.append(
            Figure(design.name, share, detail, design.at_most if has_target else None, design.at_least)
        )
    return show(figures)


if __name__ == "__main__":
    sys.exit(main())

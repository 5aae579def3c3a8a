"""How often a report names a winner among equal backends, and how often it finds a real one.

Simulated runs go through the real store and analysis. Usage: python benchmarks/false_winners.py [TRIALS]
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_ind

from runner.report.assemble import layout_chapters
from runner.results.samples import load_samples
from runner.spec.backend import Action, Backend, Server, VersionProbe
from runner.spec.benchmark import MatrixEntry, Spec
from runner.spec.layout import Section, Table, Value
from runner.spec.scenario import Scenario, Step, Task
from runner.spec.text import Template
from runner.stats.estimates import ERROR_RATE
from runner.store.reader import open_results
from runner.store.records import Cell, Sample, Session
from runner.store.writer import open_store
from runner.tables.model import Grid

Floats = NDArray[np.float64]

BACKENDS = ("a", "b", "c")
# Standard deviations, in natural logarithms of time.
PROCESS = 0.08  # How one process of a tool differs from the next.
DRIFT = 0.04  # The machine's step from one round to the next.
CASE = 0.5  # How cases differ.
AFFINITY = 0.05  # How a case suits one backend more than another.
NOISE = 0.1  # Of one call. It is exponential, and one call in twenty takes three times as long besides.


@dataclass(frozen=True)
class Design:
    server: bool
    sessions: int
    rounds: int
    cases: int

    def __str__(self) -> str:
        kind = "server" if self.server else "command"
        return f"{kind} | {self.sessions} | {self.rounds} | {self.cases}"


@dataclass(frozen=True)
class Rates:
    """Shares of the trials."""

    any_winner: float
    naive_winner: float  # By t-tests that take every call as independent, with the same correction.
    last_loses: float  # To the first backend.
    covered: float  # The first backend's interval holds its true median.


DESIGNS = (
    Design(server=True, sessions=3, rounds=10, cases=1),
    Design(server=True, sessions=3, rounds=5, cases=2),
    Design(server=True, sessions=3, rounds=5, cases=8),
    Design(server=True, sessions=6, rounds=5, cases=4),
    Design(server=False, sessions=1, rounds=3, cases=1),
    Design(server=False, sessions=1, rounds=5, cases=1),
    Design(server=False, sessions=1, rounds=20, cases=1),
    Design(server=False, sessions=1, rounds=10, cases=8),
)
_LAYOUT = tuple(
    Section(table=Table((value,), rows=("backend",), each=("repo",)))
    for value in (Value(statistic="ratio", columns=("rival",)), Value(interval=True))
)


def simulate(design: Design, trials: int, *, slowdown: float = 1.0, seed: int = 0) -> Rates:
    """Each trial is a repo with a table of its own. The last backend is `slowdown` times as slow."""
    random = np.random.default_rng(seed)
    drawn = [_draw(design, random) for _ in range(trials)]
    for logs, _ in drawn:
        logs[-1] += np.log(slowdown)
    with tempfile.TemporaryDirectory() as folder:
        _store(Path(folder), design, [np.exp(logs) for logs, _ in drawn])
        with open_results(Path(folder)) as results:
            ratios, medians = (chapter.grids for chapter in layout_chapters(load_samples(results), _LAYOUT))
    intervals = [grid.rows[0].entries[0].interval for grid in medians]
    truths = [truth for _, truth in drawn]
    return Rates(
        float(np.mean([_has_winner(grid) for grid in ratios])),
        float(np.mean([_has_naive_winner(logs) for logs, _ in drawn])),
        float(np.mean([grid.rows[-1].entries[0].verdict == "loss" for grid in ratios])),
        float(np.mean([bool(i and i.low <= t <= i.high) for i, t in zip(intervals, truths, strict=True)])),
    )


def _draw(design: Design, random: np.random.Generator) -> tuple[Floats, float]:
    """Logarithms of times by backend, session, round and case; and the median that endless runs would give."""
    shape = (len(BACKENDS), design.sessions, design.rounds, design.cases)
    drift = random.normal(0, DRIFT, design.sessions * design.rounds).cumsum().reshape(1, *shape[1:3], 1)
    processes = random.normal(0, PROCESS, (*shape[:2], 1, 1) if design.server else shape)
    logs = drift + processes + _noise(random, shape)
    many = 20_000
    endless = random.choice(drift.ravel(), many) + random.normal(0, PROCESS, many) + _noise(random, (many,))
    if design.cases > 1:
        logs += random.normal(0, CASE, design.cases) + random.normal(0, AFFINITY, (shape[0], 1, 1, shape[3]))
        endless += random.normal(0, np.hypot(CASE, AFFINITY), many)
    return logs, float(np.exp(np.median(endless)))


def _noise(random: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return np.asarray(random.exponential(NOISE, shape) + np.log(3) * (random.random(shape) < 0.05))


def _store(folder: Path, design: Design, trials: list[Floats]) -> None:
    action = Action(call="ask") if design.server else Action(run=(Template("ask"),))
    server = Server() if design.server else None
    repos = tuple(map(str, range(len(trials))))
    spec = Spec(
        "simulation",
        tasks={"ask": Task("ask")},
        backends={
            name: Backend(name, name, VersionProbe(()), {"ask": action}, server=server) for name in BACKENDS
        },
        scenarios={"race": Scenario("race", (Step("ask"),), runs=design.rounds)},
        matrix=(MatrixEntry(("race",), repos, BACKENDS),),
    )
    with open_store(folder) as store:
        for repo, times in zip(repos, trials, strict=True):
            cells = [Cell("race", repo, backend, "done", 1) for backend in BACKENDS]
            store.save_cells(cells)
            for cell, own in zip(cells, times, strict=True):
                for sample in _samples(own):
                    store.add_sample(cell.name, sample, save_now=False)
            for number in range(1, design.sessions + 1):
                store.finish_session({cell.name: Session(number, str(number)) for cell in cells}, cells)
        store.save_spec(spec, spec.cells())


def _samples(times: Floats) -> Iterator[Sample]:
    for (session, run, case), time in np.ndenumerate(times):
        place = (str(case), session + 1, run + 1)
        yield Sample(
            "ask",
            *place,
            False,
            "ok",
            round=run,
            batch=str(session + 1),
            grade="exact",
            accepted=True,
            wall_ms=time,
        )


def _has_winner(grid: Grid) -> bool:
    return any(entry.verdict == "win" for row in grid.rows for entry in row.entries)


def _has_naive_winner(logs: Floats) -> bool:
    centred = logs - logs.mean(axis=(0, 1, 2))
    pairs = list(combinations(centred.reshape(len(logs), -1), 2))
    return any(ttest_ind(ours, theirs).pvalue < ERROR_RATE / len(pairs) for ours, theirs in pairs)


def main() -> int:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print(
        "| Backends | Sessions | Rounds | Cases | False winner | With plain t-tests | 2× found | Median covered |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    worst = 0.0
    for seed, design in enumerate(DESIGNS):
        equal = simulate(design, trials, seed=seed)
        unequal = simulate(design, max(trials // 4, 1), slowdown=2, seed=seed)
        shares = (equal.any_winner, equal.naive_winner, unequal.last_loses, equal.covered)
        print(f"| {design} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
        worst = max(worst, equal.any_winner)
    # Three standard errors allow for the simulation's own chance.
    return int(worst > ERROR_RATE + 3 * (ERROR_RATE * (1 - ERROR_RATE) / trials) ** 0.5)


if __name__ == "__main__":
    sys.exit(main())

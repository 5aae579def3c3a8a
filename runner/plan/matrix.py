"""Expands a spec's matrix, narrowed and adjusted by the command line's flags."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from runner.errors import UsageError
from runner.plan.withheld import without_case_files
from runner.spec.agent import FREE, Agent
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.placeholders import literal
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario
from runner.spec.text import Json, Template, unknown

_CALLS_IN_A_LOOK = 20  # Of one backend and task, in a session.


@dataclass(frozen=True)
class Flags:
    """An empty list of names selects all."""

    scenarios: tuple[str, ...] = ()
    repos: tuple[str, ...] = ()
    backends: tuple[str, ...] = ()
    repo_paths: Mapping[str, Path] = field(default_factory=dict)
    programs: Mapping[str, Path] = field(default_factory=dict)
    runs: int | None = None
    sessions: int | None = None
    cases: tuple[str, ...] = ()
    agent: Mapping[str, Json] = field(default_factory=dict)  # Settings that replace a scenario's.
    max_spend: float | None = None
    budget: float | None = None  # Seconds.

    def given(self) -> dict[str, Json]:
        """By their names in `runner.run`."""
        flags = {
            "scenario": self.scenarios,
            "repo": (*self.repos, *(f"{name}={path}" for name, path in self.repo_paths.items())),
            "backend": self.backends,
            "program": tuple(f"{name}={path}" for name, path in self.programs.items()),
            "runs": self.runs,
            "sessions": self.sessions,
            "case": self.cases,
            "budget": self.budget,
            "max_spend": self.max_spend,
            **{"max_budget" if name == "budget_usd" else name: value for name, value in self.agent.items()},
        }
        return {name: value for name, value in flags.items() if value}


@dataclass(frozen=True)
class Overrun:
    """A step that a budget ended, and how long it had been given."""

    step: str
    seconds: float


@dataclass(frozen=True)
class Group:
    scenario: Scenario
    repo: Repo
    backends: tuple[Backend, ...]
    sessions: tuple[int, ...] = ()  # Under a budget, the ones to take now, in place of the scenario's.
    allowance: float | None = None  # The seconds after which its slower backends are put off.
    put_off: bool = False  # If so, it has one backend, which goes on without its rivals.
    overruns: Mapping[str, Overrun] = field(default_factory=dict)  # By backend, from earlier on this repo.

    def only(self, backends: Collection[str]) -> "Group":
        return replace(self, backends=tuple(each for each in self.backends if each.name in backends))

    @property
    def name(self) -> tuple[str, str]:
        return self.scenario.name, self.repo.name

    @property
    def cells(self) -> list[tuple[str, str, str]]:
        return [(self.scenario.name, self.repo.name, backend.name) for backend in self.backends]

    @property
    def has_lanes(self) -> bool:
        return any(backend.lane for backend in self.backends)

    @property
    def goes_on(self) -> bool:
        """Whether it adds sessions to cells that are whole already."""
        return bool(self.sessions) and self.sessions[0] > 1

    def repeats(self, cases: int) -> tuple[int, int]:
        """The warm-ups and runs of a session. Sessions decide verdicts, so a budget buys those and few repeats."""
        scenario = self.scenario
        if not self.sessions:
            return scenario.warmup, scenario.runs
        is_cheap = self.goes_on and not scenario.has_cycles
        runs = min(scenario.runs, -(-_CALLS_IN_A_LOOK // cases) if is_cheap else 1)
        return warmups_in_a_look(scenario), runs

    def __str__(self) -> str:
        more = f", up to session {self.sessions[-1]}" if self.goes_on else ""
        rest = f", the rest of {self.backends[0].name}" if self.put_off else ""
        return f"{self.scenario.name} on {self.repo.name}{more}{rest}"


def warmups_in_a_look(scenario: Scenario) -> int:
    """A reset throws away all that a warm-up could have warmed."""
    return 0 if any(step.name == "reset" for step in scenario.before_each) else min(scenario.warmup, 1)


@dataclass(frozen=True)
class Plan:
    written: Spec
    spec: Spec  # With the flags applied.
    groups: tuple[Group, ...]
    flags: Flags


def make_plan(written: Spec, flags: Flags) -> Plan:
    cells = list(written.cells())
    if not cells:
        raise UsageError(f'{written.name}: the spec has no "matrix", so there is nothing to run; add one')
    # A repo that only holds case files can be read from a folder too, which selects nothing.
    holders = {source.in_repo for scenario in written.scenarios.values() for source in scenario.case_files}
    holders -= {cell[1] for cell in cells}
    wanted = (
        flags.scenarios,
        (*flags.repos, *(name for name in flags.repo_paths if name not in holders)),
        _with_swept(flags.backends, written, {cell[2] for cell in cells}),
    )
    for position, (kind, names) in enumerate(zip(("scenario", "repo", "backend"), wanted, strict=True)):
        _require(kind, names, getattr(written, f"{kind}s"), {cell[position] for cell in cells})
    scenarios = [written.scenarios[name] for name in {cell[0] for cell in cells}]
    if not any(scenario.case_files or scenario.generators for scenario in scenarios):
        _require("case", flags.cases, (), {case.id for scenario in scenarios for case in scenario.cases})
    spec = without_case_files(_with_flags(written, flags))
    members: dict[tuple[str, str], list[Backend]] = {}
    for cell in cells:
        selected = all(not names or name in names for name, names in zip(cell, wanted, strict=True))
        if selected and _may_ask(spec.scenarios[cell[0]], cell[1], flags.cases):
            members.setdefault(cell[:2], []).append(spec.backends[cell[2]])
    if not members:
        raise UsageError(
            'no cell of the matrix fits all the flags; "bench-run plan" without them lists the cells'
        )
    groups = (
        Group(spec.scenarios[key[0]], spec.repos[key[1]], tuple(found)) for key, found in members.items()
    )
    return Plan(written, spec, tuple(groups), flags)


def _with_swept(names: Iterable[str], spec: Spec, in_matrix: set[str]) -> tuple[str, ...]:
    """A backend's name also selects what sweeps made of it."""

    def meant(name: str) -> list[str]:
        return [each for each in in_matrix if name in (each, spec.backends[each].swept)] or [name]

    return tuple(each for name in names for each in meant(name))


def _may_ask(scenario: Scenario, repo: str, case_ids: tuple[str, ...]) -> bool:
    if not case_ids:
        return True
    here = scenario.on(repo)
    return bool(here.case_files or here.generators) or any(case.id in case_ids for case in here.cases)


def _require(kind: str, names: Iterable[str], defined: Iterable[str], in_matrix: set[str]) -> None:
    for name in names:
        if name in defined and name not in in_matrix:
            raise UsageError(
                f'--{kind}: "{name}" is defined, but is not in the spec\'s "matrix"; add it there'
            )
        if name not in in_matrix:
            raise UsageError(f"--{kind}: {unknown(kind, name, in_matrix)}")


def _with_flags(spec: Spec, flags: Flags) -> Spec:
    local = {
        name: replace(spec.repos[name], source=Source("path", str(path)))
        for name, path in flags.repo_paths.items()
    }
    scenarios = {name: _scenario_with_flags(scenario, flags) for name, scenario in spec.scenarios.items()}
    backends = dict(spec.backends)
    for program, path in flags.programs.items():
        users = [backend for backend in backends.values() if program in program_names(backend)]
        if not users:
            known = {name for backend in backends.values() for name in program_names(backend)}
            raise UsageError(f"--program: {unknown('program', program, known)}")
        backends.update({backend.name: _with_program(backend, program, path) for backend in users})
    return replace(spec, repos={**spec.repos, **local}, scenarios=scenarios, backends=backends)


def _scenario_with_flags(scenario: Scenario, flags: Flags) -> Scenario:
    agent = scenario.agent and _agent_with_flags(scenario.agent, flags)
    if agent and agent.api == "openai" and agent.driver != "pydantic-ai":
        raise UsageError(f"{agent.driver} speaks only the anthropic API; add --driver pydantic-ai")
    return replace(
        scenario, runs=flags.runs or scenario.runs, sessions=flags.sessions or scenario.sessions, agent=agent
    )


def _agent_with_flags(written: Agent, flags: Flags) -> Agent:
    """A spec's prices are those of its own model, and zero prices those of its own endpoint."""
    agent = replace(written, **flags.agent)
    if written.prices == FREE:
        prices_hold = (agent.api, agent.base_url) == (written.api, written.base_url)
    else:
        prices_hold = agent.model == written.model
    base_url = agent.base_url or os.environ.get(f"{agent.api.upper()}_BASE_URL") or None
    return replace(agent, base_url=base_url, prices=agent.prices if prices_hold else None)


def program_names(backend: Backend) -> set[str]:
    probes = [backend.version, *(part.version for part in backend.parts if part.version)]
    commands = [probe.run for probe in probes]
    commands += [call.run for action in backend.tasks.values() for call in action.chain]
    commands += [backend.server.run] if backend.server else []
    return {command[0].source for command in commands if command and "{" not in command[0].source}


def _with_program(backend: Backend, program: str, path: Path) -> Backend:
    """The user's own copy of the program whose version is read takes the place of the install."""
    parts = tuple(
        replace(part, install=None) if part.version and part.version.run[0].source == program else part
        for part in backend.parts
    )
    # As if a spec beside the program had named it, so that moving it reruns nothing and a cluster gets a copy.
    own = Template("{{ here }}/" + literal(Path(path).name).source, str(Path(path).parent))
    install = None if backend.version.run[0].source == program else backend.install
    return replace(backend, install=install, parts=parts, programs={**backend.programs, program: own})

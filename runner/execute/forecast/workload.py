"""Counts the work of a group."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from runner.execute.drive.builds import BuildName, build_name, build_steps
from runner.execute.forecast.rates import Kind, Rates, Work
from runner.plan.fingerprint import digest
from runner.plan.matrix import Group
from runner.spec.backend import Backend
from runner.spec.change import CHANGE_STEPS
from runner.spec.repo import Repo

_CASES_IN_A_FILE = 10  # A guess, for a file that lies in a repo and is not read yet.


@dataclass(frozen=True)
class Share:
    """What one backend has still to do in a group."""

    backend: Backend
    na_tasks: Collection[str]
    sessions: int


@dataclass(frozen=True)
class Workload:
    group: Group
    cases: int
    shares: Sequence[Share]
    builders: Collection[str]  # The backends that have no build to start from.
    setups: int = 1  # One for each checkout.

    @cached_property
    def _repo(self) -> str:
        return repo_key(self.group.repo)

    @property
    def rest(self) -> Work:
        return Work("rest", self.group.scenario.name, "", self._repo, "")

    def opening(self, backend: str, *, is_first: bool) -> Work:
        if is_first and backend in self.builders:
            return Work("build", "", "", self._repo, backend)
        return Work("start", self.group.scenario.name, "", self._repo, backend)

    def asking(self, backend: Backend, task: str, *, is_first: bool) -> Work:
        scenario = self.group.scenario
        is_cycle = scenario.has_cycles or backend.lane
        kind: Kind = "cycle" if is_cycle else "first" if is_first else "call"
        return Work(kind, scenario.name, task, self._repo, backend.name)

    def units(self, rates: Rates) -> Mapping[Work, int]:
        """The rates tell which backends are so slow that they get fewer runs."""
        found = {self.rest: max((share.sessions for share in self.shares), default=0)}
        for share in self.shares:
            for work, units in self._of(share, rates):
                found[work] = found.get(work, 0) + units
        return {work: units for work, units in found.items() if units}

    def _of(self, share: Share, rates: Rates) -> Iterator[tuple[Work, int]]:
        backend = share.backend
        yield self.opening(backend.name, is_first=True), self.setups
        yield self.opening(backend.name, is_first=False), share.sessions - 1
        for step in self.group.scenario.measure:
            if step.name not in share.na_tasks:
                later = self.asking(backend, step.name, is_first=False)
                yield self.asking(backend, step.name, is_first=True), share.sessions
                yield later, share.sessions * (self.cases * self._repeats(backend, rates.seconds(later)) - 1)

    def _repeats(self, backend: Backend, seconds: float) -> int:
        if backend.blind:
            return 1
        warmups, runs = self.group.repeats(self.cases)
        if backend.lane or not warmups:
            return runs
        return warmups + min([runs, *(rule.runs for rule in self.group.scenario.slow if seconds > rule.over)])


def workload(group: Group, cases: int, shares: Sequence[Share], built: Collection[BuildName]) -> Workload:
    needed = builds_of(group, [share.backend for share in shares])
    return Workload(group, max(cases, 1), shares, {name for name in needed if needed[name] not in built})


def builds_of(group: Group, backends: Sequence[Backend]) -> dict[str, BuildName]:
    steps = ((backend, build_steps(group.scenario, backend)) for backend in backends)
    return {backend.name: build_name(group.repo.name, backend, own) for backend, own in steps if own}


def likely_cases(group: Group, chosen: Collection[str]) -> int:
    """Before any is generated. `chosen` holds those that the command line names."""
    from runner.cases.generators.queries import KINDS

    scenario = group.scenario.on(group.repo.name)
    generated = sum(
        len(each.steps or CHANGE_STEPS)
        if each.kind == "changes"
        else each.count * (len(KINDS) if each.kind == "queries" else 1)
        for each in scenario.generators
    )
    cases = len(scenario.cases) + generated + _CASES_IN_A_FILE * len(scenario.case_files)
    return min(cases, len(chosen) or cases)


def repo_key(repo: Repo) -> str:
    return digest(repo)[:12]

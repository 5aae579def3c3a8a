"""The part of a spec that its matrix uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Task


@dataclass(frozen=True)
class InUse:
    spec: Spec

    @cached_property
    def groups(self) -> dict[tuple[str, str], list[Backend]]:
        """By scenario and repo."""
        groups: dict[tuple[str, str], list[Backend]] = {}
        for scenario, repo, backend in self.spec.cells():
            groups.setdefault((scenario, repo), []).append(self.spec.backends[backend])
        return groups

    @cached_property
    def scenarios(self) -> list[Scenario]:
        return [self.spec.scenarios[name] for name in dict.fromkeys(name for name, _ in self.groups)]

    @cached_property
    def repos(self) -> list[Repo]:
        return [self.spec.repos[name] for name in dict.fromkeys(name for _, name in self.groups)]

    @cached_property
    def backends(self) -> list[Backend]:
        """Those that lanes offer too."""
        return list({each.name: each for s in self.scenarios for each in self.taking_part(s)}.values())

    @cached_property
    def tasks(self) -> list[Task]:
        steps = dict.fromkeys(step.name for scenario in self.scenarios for step in scenario.steps)
        return [self.spec.tasks[name] for name in steps if name in self.spec.tasks]

    def repos_of(self, scenario: Scenario) -> list[str]:
        return [repo for name, repo in self.groups if name == scenario.name]

    def backends_of(self, scenario: Scenario) -> list[Backend]:
        groups = (self.groups[scenario.name, repo] for repo in self.repos_of(scenario))
        return list({backend.name: backend for group in groups for backend in group}.values())

    def taking_part(self, scenario: Scenario) -> Iterator[Backend]:
        for backend in self.backends_of(scenario):
            yield from (backend, *self.spec.members(backend))

    def doing(self, task: Task) -> list[Backend]:
        """The backends that do the task as some step, or that are asked to and cannot."""
        found: dict[str, Backend] = {}
        for scenario in self.scenarios:
            if any(step.name == task.name for step in scenario.measure):
                found |= {each.name: each for each in self.backends_of(scenario)}
            if any(step.name == task.name for step in scenario.steps):
                found |= {each.name: each for each in self.taking_part(scenario) if each.action(task.name)}
        return list(found.values())

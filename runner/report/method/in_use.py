"""The part of a spec that a report describes: the cells of its matrix, or those that a folder holds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Task
from runner.store.records import CellName

_Named = TypeVar("_Named", Backend, Repo)


@dataclass(frozen=True)
class Setting:
    """One cell's definitions. Flags can make them differ from another cell's of the same name."""

    scenario: Scenario
    repo: Repo
    backend: Backend
    members: tuple[Backend, ...]  # Those that a lane offers.
    in_looks: bool = False  # A budget chose its runs and sessions.
    other_commits: str = ""  # What to say after the pinned one.

    @property
    def cell(self) -> CellName:
        return self.scenario.name, self.repo.name, self.backend.name


@dataclass(frozen=True)
class InUse:
    spec: Spec
    every: tuple[Setting, ...]
    doubts: tuple[str, ...] = ()  # What cannot be known of how the cells were measured.

    @cached_property
    def settings(self) -> list[Setting]:
        """Of the competitors, which blind controls are not."""
        return [each for each in self.every if not each.backend.blind]

    @cached_property
    def controls(self) -> list[Backend]:
        return _distinct(each.backend for each in self.every if each.backend.blind)

    @cached_property
    def groups(self) -> dict[tuple[str, str], list[Setting]]:
        """By scenario and repo."""
        groups = defaultdict(list)
        for each in self.settings:
            groups[each.cell[:2]].append(each)
        return dict(groups)

    @cached_property
    def scenarios(self) -> list[Scenario]:
        """For their repeats and agents, see `settings_of`."""
        return list({each.scenario.name: each.scenario for each in self.settings}.values())

    @cached_property
    def repos(self) -> list[Repo]:
        return _distinct(each.repo for each in self.settings)

    @cached_property
    def backends(self) -> list[Backend]:
        """Those that lanes offer too."""
        return _distinct(backend for each in self.settings for backend in (each.backend, *each.members))

    @cached_property
    def tasks(self) -> list[Task]:
        steps = dict.fromkeys(step.name for scenario in self.scenarios for step in scenario.steps)
        return [self.spec.tasks[name] for name in steps if name in self.spec.tasks]

    def settings_of(self, scenario: Scenario) -> list[Setting]:
        return [each for (name, _), group in self.groups.items() if name == scenario.name for each in group]

    def repos_of(self, scenario: Scenario) -> list[str]:
        return [repo for name, repo in self.groups if name == scenario.name]

    def backends_of(self, scenario: Scenario) -> list[Backend]:
        return list({each.backend.name: each.backend for each in self.settings_of(scenario)}.values())

    def taking_part(self, scenario: Scenario) -> list[Backend]:
        return _distinct(b for each in self.settings_of(scenario) for b in (each.backend, *each.members))

    def doing(self, task: Task) -> list[Backend]:
        """The backends that do the task as some step, or that are asked to and cannot."""
        found: dict[str, Backend] = {}
        for scenario in self.scenarios:
            if any(step.name == task.name for step in scenario.measure):
                found |= {each.name: each for each in self.backends_of(scenario)}
            if any(step.name == task.name for step in scenario.steps):
                found |= {each.name: each for each in self.taking_part(scenario) if each.action(task.name)}
        return list(found.values())


def as_written(spec: Spec) -> InUse:
    settings = (
        Setting(spec.scenarios[name], spec.repos[repo], backend, spec.members(backend))
        for name, repo, backend in ((*cell[:2], spec.backends[cell[2]]) for cell in spec.cells())
    )
    return InUse(spec, tuple(settings))


def _distinct(definitions: Iterable[_Named]) -> list[_Named]:
    by_name: dict[str, list[_Named]] = defaultdict(list)
    for each in definitions:
        if each not in by_name[each.name]:
            by_name[each.name].append(each)
    return [each for same_name in by_name.values() for each in same_name]

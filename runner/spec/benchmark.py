"""A whole spec, after includes and `extends`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from runner.spec.backend import Backend
from runner.spec.layout import Section
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Task
from runner.spec.text import Place, Template


@dataclass(frozen=True)
class NotApplicableRule:
    when: Template
    reason: Template
    place: Place = Place()


@dataclass(frozen=True)
class MatrixEntry:
    scenarios: tuple[str, ...]
    repos: tuple[str, ...]
    backends: tuple[str, ...]


@dataclass(frozen=True)
class Spec:
    name: str
    title: str = ""
    about: str = ""
    author: str = ""
    interest: str = ""
    seed: int = 0
    repos: Mapping[str, Repo] = field(default_factory=dict)
    tasks: Mapping[str, Task] = field(default_factory=dict)
    backends: Mapping[str, Backend] = field(default_factory=dict)
    scenarios: Mapping[str, Scenario] = field(default_factory=dict)
    not_applicable: tuple[NotApplicableRule, ...] = ()
    matrix: tuple[MatrixEntry, ...] = ()
    reports: tuple[Section, ...] = ()

    def members(self, backend: Backend) -> tuple[Backend, ...]:
        """The backends that a lane offers."""
        return tuple(self.backends[member.backend] for member in backend.lane.members) if backend.lane else ()

    def cells(self) -> Iterator[tuple[str, str, str]]:
        """Each (scenario, repo, backend) of the matrix, once, in the order written."""
        return iter(
            dict.fromkeys(
                (scenario, repo, backend)
                for entry in self.matrix
                for scenario in entry.scenarios
                for repo in entry.repos
                for backend in entry.backends
            )
        )

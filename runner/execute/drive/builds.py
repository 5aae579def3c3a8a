"""Keeps a copy of an untimed build, so that later scenarios start from it instead of building again."""

import shutil
from collections import Counter
from itertools import takewhile
from pathlib import Path

from runner.execute.drive.workspace import Workspace
from runner.plan.matrix import Plan
from runner.provision.copies import remove_tree
from runner.spec.backend import Backend
from runner.spec.scenario import RESERVED_STEPS, Scenario, Step

BuildName = tuple[str, str, str]


def build_steps(scenario: Scenario, backend: Backend) -> tuple[Step, ...]:
    """The opening steps of the setup whose whole effect lies in files. Empty if none of them runs anything."""

    def leaves_only_files(step: Step) -> bool:
        action = backend.action(step.name)
        return step.name != "start" and not (action and action.needs_server)

    if scenario.changes_repo:  # Its copy is unlike any other scenario's.
        return ()
    steps = tuple(takewhile(leaves_only_files, scenario.setup))
    return (
        steps if any(step.name not in RESERVED_STEPS and backend.action(step.name) for step in steps) else ()
    )


class Builds:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self._folder = folder
        self._kept: dict[BuildName, Path] = {}
        self._took: dict[BuildName, dict[str, float]] = {}
        self._count = 0
        self._keeps_all = plan.flags.budget is not None  # Any group may be measured again.
        self._wanted = Counter(
            build_name(group.repo.name, backend, build_steps(group.scenario, backend))
            for group in plan.groups
            for backend in group.backends
        )

    def restore(self, workspace: Workspace, steps: tuple[Step, ...], took: dict[str, float]) -> bool:
        """`took` gains the milliseconds of the steps that made the copy."""
        if not workspace.corpus.is_pinned:
            return False
        name = build_name(workspace.corpus.repo.name, workspace.backend, steps)
        self._wanted[name] -= 1
        if name not in self._kept:
            return False
        took.update(self._took[name])
        workspace.remove()
        if self._wanted[name] <= 0 and not self._keeps_all:
            self._kept.pop(name).rename(workspace.folder)
            return True
        return _copy(self._kept[name], workspace.folder)

    def keep(self, workspace: Workspace, steps: tuple[Step, ...], took: dict[str, float]) -> None:
        """Only of the repo as it is pinned, or disk use would grow with the number of commits."""
        name = build_name(workspace.corpus.repo.name, workspace.backend, steps)
        if steps and workspace.corpus.is_pinned and (self._keeps_all or self._wanted[name] > 0):
            self._count += 1
            if _copy(workspace.folder, copy := self._folder / f"built-{self._count}"):
                self._kept[name], self._took[name] = copy, dict(took)


def build_name(repo: str, backend: Backend, steps: tuple[Step, ...]) -> BuildName:
    return (
        repo,
        backend.name,
        repr([(step.name, [(k, v.source) for k, v in step.inputs.items()]) for step in steps]),
    )


def _copy(source: Path, destination: Path) -> bool:
    """With modification times, by which tools tell that nothing changed. What cannot be copied is built again."""
    try:
        shutil.copytree(source, destination, symlinks=True)
    except OSError:
        remove_tree(destination)
        return False
    return True

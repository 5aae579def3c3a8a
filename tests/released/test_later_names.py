"""A spec for release 0.1.0 may have given its own meaning to any name that was shipped later."""

import json
from pathlib import Path

import pytest
import yaml
from project import ALPHA, FINDER

from runner.load.loader import load_spec
from runner.plan.fingerprint import definition
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview

THEN = json.loads((Path(__file__).parent / "shipped-0.1.0/names.json").read_text())["spec/full.yaml"]
INCLUDE = ["builtin:spec/full.yaml"]


@pytest.fixture(scope="module")
def today():
    return load_spec(INCLUDE[0])


@pytest.fixture
def own(today):
    """Only keys that release 0.1.0 knows. "mine" stands in where nothing of a kind is new."""
    repos, tasks, backends, scenarios = (
        [*sorted(getattr(today, kind).keys() - THEN[kind]), "mine"]
        for kind in ("repos", "tasks", "backends", "scenarios")
    )
    backend = {
        "version": {"run": [*FINDER, "version"]},
        "tasks": {task: {"run": [*FINDER, "find", "{{ case.query }}"]} for task in tasks},
    }
    return {
        "repos": {name: {"source": {"path": "repo"}, "language": "zig"} for name in repos},
        "tasks": {name: {"accept": ["exact"]} for name in tasks},
        "backends": dict.fromkeys(backends, backend),
        "scenarios": {name: {"measure": tasks, "cases": [ALPHA]} for name in scenarios},
        "matrix": [{"scenarios": scenarios, "repos": repos, "backends": backends}],
    }


def written(project, spec):
    project.path.write_text(yaml.safe_dump(json.loads(json.dumps(spec))))
    return load_spec(project.path)


def planned(project, spec):
    cells = preview(make_plan(spec, Flags()), project.cache)
    return {(cell.scenario, cell.repo, cell.backend): (cell.status, len(cell.na_tasks)) for cell in cells}


def test_the_users_cells_are_those_of_a_spec_that_includes_nothing(project, own):
    alone, together = written(project, own), written(project, {**own, "include": INCLUDE})
    assert [cell for cell in alone.cells() if definition(together, *cell) != definition(alone, *cell)] == []
    outcomes = planned(project, together)
    assert {outcomes[cell] for cell in alone.cells()} == {("run", 0)}


def test_the_shipped_cells_are_planned_as_without_the_users_names(project, own, today):
    together = planned(project, written(project, {**own, "include": INCLUDE, "matrix": []}))
    plain = {tuple(name.removeprefix("builtin:") for name in cell): each for cell, each in together.items()}
    assert plain == planned(project, today)


def test_a_variant_of_a_shipped_backend_gets_nothing_of_a_shipped_task_of_the_same_name(project, own):
    (backend, *_) = own["backends"].values()
    variants = {"variant": {"extends": "ripgrep", "tasks": backend["tasks"]}}
    spec = written(project, {**own, "include": INCLUDE, "backends": {**own["backends"], **variants}})
    for task in own["tasks"]:
        action = spec.backends["variant"].tasks[task]
        assert (action.ok_exit, action.caveat, spec.backends["ripgrep"].action(task)) == ((0,), "", None)

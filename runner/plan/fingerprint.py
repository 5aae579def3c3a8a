"""Digests of what can change a result. Prose, and where the spec's files lie, are left out."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace

from runner.plan.method_fields import METHOD_FIELDS
from runner.spec.agent import REFERENCE
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.scenario import Scenario, Step
from runner.spec.text import Json
from runner.spec.uses import step_uses


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(essence(parts), sort_keys=True).encode()).hexdigest()


def definition(spec: Spec, scenario_name: str, repo_name: str, backend_name: str) -> str:
    """What the spec says about a cell, which can be known without running anything."""
    scenario, backend = spec.scenarios[scenario_name].on(repo_name), spec.backends[backend_name]
    repo = spec.repos[repo_name]
    if repo.source.kind == "path":
        repo = replace(repo, source=replace(repo.source, location=""))
    return digest(
        method(spec, scenario, backend, scenario.cases), repo, scenario.case_files, scenario.generators
    )


def method(spec: Spec, scenario: Scenario, backend: Backend, cases: Sequence[Case]) -> str:
    """The commands, settings and cases of one backend in one scenario."""
    actions = {step.name: action for step in scenario.steps if (action := backend.action(step.name))}
    uses = (
        use for step in scenario.steps if step.name in actions for use in step_uses(step, actions[step.name])
    )
    inputs = {use.field for use in uses if use.root == "case"}
    inputs |= {REFERENCE} if scenario.agent and scenario.agent.judge else set()
    starts = any(step.name == "start" for step in scenario.steps)
    needs_server = starts or any(action.needs_server for action in actions.values())
    return digest(
        spec.seed,
        scenario,
        replace(backend, tasks=actions, server=backend.server if needs_server else None),
        [
            method(spec, replace(scenario, measure=(), setup=(*scenario.setup, Step("start"))), each, ())
            for each in spec.members(backend)
        ],
        [spec.tasks[name] for name in actions],
        [_asked(case, inputs, actions) for case in cases],
    )


def paid_run_keys(
    spec: Spec, scenario: Scenario, lane: Backend, cases: Sequence[Case], circumstances: object
) -> dict[str, str]:
    """By case, `WAY:CASE`: all that one agent run depends on, which is not how many there are or who judges them."""
    assert scenario.agent
    single = replace(
        scenario, runs=1, sessions=1, warmup=0, agent=replace(scenario.agent, judge=None, prices=None)
    )
    way = digest(method(spec, single, lane, ()), circumstances)[:16]
    return {case.id: f"{way}:{method(spec, single, lane, [case])[:16]}" for case in cases} or {"": f"{way}:"}


def _asked(case: Case, inputs: set[str | None], tasks: Iterable[str]) -> object:
    """An input that no command uses, such as a note, is prose too."""
    used = {name: value for name, value in case.inputs.items() if name in inputs}
    asked = case.id, used, [case.expectation(task) for task in tasks]
    return (*asked, case.repo_commit, case.without_docs) if case.repo_commit or case.without_docs else asked


def essence(value: object) -> Json:
    """A piece of a spec as JSON, with only what can change a result."""
    if is_dataclass(value):
        # Defaults are left out, so that a key added to the language changes no stored digest.
        named = METHOD_FIELDS[type(value)]
        own = ((field, getattr(value, field.name)) for field in fields(value) if field.name in named)
        return {field.name: essence(item) for field, item in own if item != field.default and item != {}}
    if isinstance(value, Mapping):
        return {key: essence(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [essence(item) for item in value]
    return value

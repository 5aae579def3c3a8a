"""Completes agent lanes from the tasks and backends that they refer to, and checks them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from runner.documents.names import check_names
from runner.documents.nodes import Map, Text, descend
from runner.spec.agent import Member
from runner.spec.backend import Action, Backend
from runner.spec.benchmark import Spec
from runner.spec.scenario import Scenario
from runner.spec.text import Fault


def with_lanes_completed(spec: Spec) -> Spec:
    """A lane does every task that has a prompt, and by default offers the tools that a backend's tasks call."""
    tasks = {
        name: Action(prompt=task.prompt, place=task.place) for name, task in spec.tasks.items() if task.prompt
    }

    def completed(member: Member) -> Member:
        if member.allow or member.command or member.backend not in spec.backends:
            return member
        actions = spec.backends[member.backend].tasks.values()
        calls = (each.call for action in actions for each in action.chain if each.call)
        return replace(member, allow=tuple(dict.fromkeys(calls)))

    lanes = {
        name: replace(
            each, tasks=tasks, lane=replace(each.lane, members=tuple(map(completed, each.lane.members)))
        )
        for name, each in spec.backends.items()
        if each.lane
    }
    return replace(spec, backends={**spec.backends, **lanes})


def check_lanes(spec: Spec, nodes: Mapping[Text, Map], backends: Iterable[str]) -> Iterator[Fault]:
    for node in nodes.values():
        members = list(descend(node, "lane", "backends", "*"))
        names: list[Any] = [
            member.get("backend") if isinstance(member, Map) else member for member in members
        ]
        yield from check_names("backend", names, backends)
        for number, (member, name) in enumerate(zip(members, names, strict=True)):
            if name in names[:number] and name:
                yield Fault(name.place, f'the lane offers "{name}" twice; remove one')
            elif name in spec.backends and (problem := _member_problem(spec.backends[name], member)):
                yield Fault(name.place, problem)
    for entry in spec.matrix:
        lanes = [name for name in entry.backends if name in spec.backends and spec.backends[name].lane]
        for scenario in (
            spec.scenarios[name] for name in entry.scenarios if lanes and name in spec.scenarios
        ):
            yield from (Fault(scenario.place, problem) for problem in _scenario_problems(spec, scenario))


def _member_problem(backend: Backend, member: Text | Map) -> str | None:
    keys = member if isinstance(member, Map) else {}
    if backend.lane:
        return f'"{backend.name}" is a lane itself; list its tools and backends instead'
    if "command" in keys:
        return None
    if not backend.server or backend.server.transport != "stdio":
        return (
            f'"{backend.name}" has no stdio server for MCP; offer its command line with "command" and "usage"'
        )
    if "allow" not in keys and not any(action.needs_server for action in backend.tasks.values()):
        return f'no task of "{backend.name}" calls its server; list the tools to offer in "allow"'
    return None


def _scenario_problems(spec: Spec, scenario: Scenario) -> Iterator[str]:
    name = f'scenario "{scenario.name}"'
    if not any(step.name in spec.tasks and spec.tasks[step.name].prompt for step in scenario.measure):
        return
    if scenario.agent is None:
        yield f'{name} has agent lanes, but no "agent"; add one that names the model'
    elif scenario.agent.api == "openai" and scenario.agent.driver != "pydantic-ai":
        yield f'{name} uses the openai API, which needs "driver: pydantic-ai"'
    if scenario.before_each or scenario.verify or any(step.name == "touch" for step in scenario.setup):
        yield f'{name} has agent lanes, whose every run starts clean; remove "before_each", "verify" and "touch"'

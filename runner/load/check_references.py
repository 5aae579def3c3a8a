"""Checks the names by which one part of a spec refers to another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from runner.documents.names import check_names
from runner.documents.nodes import Map, Text, descend
from runner.load.build import case_items, is_case
from runner.spec.metrics import METRICS, built_in
from runner.spec.scenario import RESERVED_STEPS
from runner.spec.text import Fault, unknown


@dataclass(frozen=True)
class Defined:
    repos: frozenset[str]
    tasks: frozenset[str]
    backends: frozenset[str]
    scenarios: frozenset[str]


def check_task(name: Text, task: Map, defined: Defined) -> Iterator[Fault]:
    yield from check_names("task", descend(task, "asked_as", "*"), defined.tasks)
    for score in descend(task, "score"):
        if not ((metric := built_in(score)) and metric.is_share):
            yield Fault(
                score.place,
                unknown(
                    "score",
                    score,
                    (each.name.replace("@K", "@10") for each in METRICS.values() if each.is_share),
                ),
            )
    if name in RESERVED_STEPS:
        yield Fault(name.place, f'"{name}" is a reserved step, so no task can have that name; rename it')


def check_backend(backend: Map, defined: Defined) -> Iterator[Fault]:
    yield from check_names("task", backend.get("tasks", ()), defined.tasks)
    yield from check_names("task", _all([backend], "each_task", "except", "*"), defined.tasks)
    actions = [*descend(backend, "tasks", "*"), *descend(backend, "tasks", "*", "first", "*")]
    if not backend.faulty:
        yield from _check_protocol(list(descend(backend, "server")), actions)
    if "server" not in backend and not backend.faulty:
        for call in _all(actions, "call"):
            yield Fault(call.place, '"call" needs an MCP server; give the backend a "server", or use "run"')
    for pattern in descend(backend, "tasks", "*", "metrics", "*"):
        if not re.compile(pattern).groups:
            yield Fault(
                pattern.place, "a metric's pattern needs a group around the number, as in 'took ([\\d.]+)'"
            )


def _check_protocol(server: list[Map], actions: list[Map]) -> Iterator[Fault]:
    if _all(server, "speaks") == ["lsp"]:
        for key in _keys(server):
            if key in ("url", "protocol"):
                yield Fault(key.place, f'"{key}" is for MCP servers; a language server is started with "run"')
        return
    for key in _keys([*server, *_all(server, "ready"), *actions]):
        if key in ("at", "initialize", "settings", "projects", "notification"):
            yield Fault(
                key.place, f'"{key}" is for language servers; give the server "speaks: lsp", or remove it'
            )


def check_scenario(scenario: Map, defined: Defined) -> Iterator[Fault]:
    for key in ("setup", "before_each"):
        yield from check_names("task", step_names(scenario, key), defined.tasks | set(RESERVED_STEPS))
    for key in ("measure", "verify"):
        names = step_names(scenario, key)
        yield from check_names("task", (name for name in names if name not in RESERVED_STEPS), defined.tasks)
        for number, name in enumerate(names):
            if name in RESERVED_STEPS:
                yield Fault(
                    name.place, f'"{key}" takes only tasks; move "{name}" to "setup" or "before_each"'
                )
            elif key == "measure" and name in names[:number]:
                yield Fault(name.place, f'"{name}" is measured twice; remove one, or raise "runs"')
    for key in _keys([scenario]) if "in_flight" in scenario else ():
        if key in ("before_each", "verify", "agent") and scenario[key]:
            yield Fault(
                key.place, f'"{key}" takes one call at a time, so it cannot go with "in_flight"; remove one'
            )
    items = [item for item in case_items(scenario) if isinstance(item, Map)]
    sources = [item for item in items if not is_case(scenario, item)]
    repos = _all(items, "repo") + _all(sources, "in_repo") + _keys(_all(sources, "names"))
    yield from check_names("repo", repos, defined.repos)
    yield from check_names("backend", _all(sources, "indexers", "*"), defined.backends)
    yield from check_names(
        "task", _keys(_all(items, "expect", "tasks") + _all(sources, "answers")), defined.tasks
    )


def check_matrix(entries: list[Map], defined: Defined) -> Iterator[Fault]:
    for kind in ("scenario", "repo", "backend"):
        yield from check_names(kind, _all(entries, f"{kind}s", "*"), getattr(defined, f"{kind}s"))


def step_names(scenario: Map, key: str) -> list[Text]:
    steps = (step.get("task") if isinstance(step, Map) else step for step in scenario.get(key, ()))
    return [step for step in steps if step is not None]


def _all(nodes: list[Map], *path: str) -> list[Any]:
    return [found for node in nodes for found in descend(node, *path)]


def _keys(maps: list[Map]) -> list[Text]:
    return [key for node in maps for key in node]

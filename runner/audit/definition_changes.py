"""How two folders define the same backend, scenario, task or repo, key by key."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from runner.plan.fingerprint import essence
from runner.report.method.as_measured import as_measured
from runner.report.method.in_use import Setting
from runner.spec.benchmark import Spec
from runner.spec.redaction import HIDDEN, looks_secret
from runner.spec.text import Json
from runner.store.reader import Results


@dataclass(frozen=True)
class KeyChange:
    key: str  # Dotted, as in `backends.NAME.tasks.TASK.run`.
    old: str | None  # None if it is not set.
    new: str | None


def changed_keys(old: Results, new: Results) -> list[KeyChange]:
    """Of the cells that both hold. Prose is left out, and so is what those cells do not use."""
    before = {setting.cell: setting for setting in as_measured(old).every}
    found: dict[KeyChange, None] = {}
    for setting in as_measured(new).settings:
        if setting.cell in before:
            was, now = dict(_keys(old.spec, before[setting.cell])), dict(_keys(new.spec, setting))
            for key in (key for key in {**was, **now} if was.get(key) != now.get(key)):
                found[KeyChange(key, _shown(key, was.get(key)), _shown(key, now.get(key)))] = None
    return sorted(found, key=lambda change: change.key)


def _keys(spec: Spec, setting: Setting) -> Iterator[tuple[str, str]]:
    # How often it was asked shows in the intervals, and under a budget is no part of the definition.
    scenario = replace(setting.scenario, runs=1, sessions=1)
    used = {step.name for step in scenario.steps}
    for backend in (setting.backend, *setting.members):
        tasks = {name: action for name, action in backend.tasks.items() if name in used}
        yield from _flat(f"backends.{backend.name}", essence(replace(backend, tasks=tasks)))
    for name in used & spec.tasks.keys():
        yield from _flat(f"tasks.{name}", essence(spec.tasks[name]))
    yield from _flat(f"scenarios.{scenario.name}", essence(scenario))
    yield from _flat(f"scenarios.{scenario.name}.cases", essence(scenario.generators))
    yield from _flat(
        f"repos.{setting.repo.name}", {"only": [*setting.repo.only], "exclude": [*setting.repo.exclude]}
    )


def _flat(key: str, value: Json) -> Iterator[tuple[str, str]]:
    if (text := _text(value)) is not None:
        yield key, text
    elif isinstance(value, list) and value and None not in (words := list(map(_text, value))):
        yield key, shlex.join(map(str, words))
    else:
        for name, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flat(f"{key}.{name}", item)


def _text(value: Json) -> str | None:
    """A template, or a step without inputs, is written as plain text."""
    if isinstance(value, dict) and value.keys() in ({"source"}, {"name"}):
        (value,) = value.values()
    return None if isinstance(value, dict | list) else value if isinstance(value, str) else json.dumps(value)


def _shown(key: str, text: str | None) -> str | None:
    return HIDDEN if text and looks_secret(key.rpartition(".")[2], text) else text

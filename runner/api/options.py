"""The options of a run: checked, and turned into a plan."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from runner.errors import UsageError
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, Plan, make_plan
from runner.spec.agent import Api, Driver
from runner.spec.text import unknown

Names = str | Sequence[str]
_Dollars = Annotated[float, Field(gt=0, le=1_000_000, allow_inf_nan=False)]
# The options that replace a setting of a scenario's agent, and that setting's name.
_AGENT_SETTINGS = {
    **{name: name for name in ("model", "driver", "api", "base_url", "max_turns")},
    "max_budget": "budget_usd",
}


@with_config(ConfigDict(strict=True))
class Options(TypedDict, total=False):
    """Each is the flag of that name. One that may be repeated takes a name, or several."""

    scenario: Names
    repo: Names | Mapping[str, str | Path]
    backend: Names
    case: Names
    program: Names | Mapping[str, str | Path]
    runs: Annotated[int, Field(ge=1, le=1_000_000)]
    sessions: Annotated[int, Field(ge=1, le=10_000)]
    budget: str
    max_spend: _Dollars
    model: str
    driver: Driver
    api: Api
    base_url: str
    max_turns: Annotated[int, Field(ge=1)]
    max_budget: _Dollars


def checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are given, with each repeatable one as a tuple of words. None is the same as leaving one out."""
    for name in options.keys() - Options.__annotations__.keys():
        raise UsageError(unknown("option", name, Options.__annotations__))
    given = {name: value for name, value in options.items() if value is not None}
    try:
        TypeAdapter(Options).validate_python(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise UsageError(f"{flag(name)} {given[name]!r}: {fault['msg'].replace('Input', 'it')}") from None
    if "base_url" in given and not re.match(r"https?://[^/\s]", given["base_url"]):
        raise UsageError("--base-url: it must start with http:// or https://, as in http://127.0.0.1:8080/v1")
    for name in given.keys() & {"scenario", "repo", "backend", "case", "program"}:
        given[name] = _words(given[name])
    return {name: given[name] for name in Options.__annotations__ if given.get(name, ()) != ()}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def as_arguments(given: Mapping[str, Any]) -> Iterator[str]:
    for name, value in given.items():
        if value is True:
            yield flag(name)
        elif value:
            for word in value if isinstance(value, tuple) else [value]:
                yield from (flag(name), str(word))


def load_plan(spec: str | os.PathLike[str], options: Mapping[str, Any]) -> Plan:
    return plan_of(spec, checked(options))


def plan_of(spec: str | os.PathLike[str], given: Mapping[str, Any]) -> Plan:
    """`given` is what `checked` gives."""
    if "budget" in given and "sessions" in given:
        raise UsageError("--sessions and --budget both say how many sessions to take; leave one out")
    written = load_spec(os.fspath(spec))
    names, folders = parse_repos(given.get("repo", ()), written.repos)
    flags = Flags(
        scenarios=given.get("scenario", ()),
        repos=names,
        backends=given.get("backend", ()),
        repo_paths=folders,
        programs=dict(map(parse_program, given.get("program", ()))),
        runs=given.get("runs"),
        sessions=given.get("sessions"),
        cases=given.get("case", ()),
        agent={setting: given[name] for name, setting in _AGENT_SETTINGS.items() if name in given},
        max_spend=given.get("max_spend"),
        budget=_seconds(given["budget"]) if "budget" in given else None,
    )
    return make_plan(written, flags)


def _seconds(budget: str) -> float:
    found = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([smh])", budget.strip().lower())
    if not found or float(found[1]) == 0:
        raise UsageError(f'--budget "{budget}": write a number above 0 and a unit, as in 90s, 20m or 2h')
    return float(found[1]) * {"s": 1, "m": 60, "h": 3600}[found[2]]


def _words(value: Names | Mapping[str, str | Path]) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={path}" for name, path in value.items())
    return (value,) if isinstance(value, str) else tuple(value)


def parse_repos(values: Sequence[str], defined: Collection[str]) -> tuple[tuple[str, ...], dict[str, Path]]:
    names = tuple(value for value in values if value in defined or "=" not in value)
    folders = {}
    for name, _, path in (value.partition("=") for value in values if value not in names):
        folders[name] = _absolute(path)
        if not path or not os.path.isdir(folders[name]):
            raise UsageError(f'--repo {name}={path}: "{path}" is not a folder; give the folder of a checkout')
    return names, folders


def parse_program(value: str) -> tuple[str, Path]:
    name, _, path = value.partition("=")
    if not os.path.isfile(_absolute(path)) or not os.access(_absolute(path), os.X_OK):
        raise UsageError(f"--program {value}: write NAME=PATH, where PATH is an executable file")
    return name, _absolute(path)


def _absolute(path: str) -> Path:
    """A shell does not expand `~` after `=`."""
    return Path(os.path.abspath(os.path.expanduser(path)))

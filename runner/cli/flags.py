"""The flags that `run` and `plan` share."""

import math
import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from runner.errors import UsageError
from runner.spec.agent import Api, Driver

if TYPE_CHECKING:
    from runner.plan.matrix import Plan

F = TypeVar("F", bound=Callable[..., Any])

_AGENT_SETTINGS = ("model", "driver", "api", "base_url", "max_turns", "budget_usd")


class _Dollars(click.FloatRange):
    def __init__(self) -> None:
        super().__init__(0, 1_000_000, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        amount = super().convert(value, param, ctx)
        # NaN is outside no range, and no spending would ever reach it.
        return self.fail(f"{value!r} is not an amount", param, ctx) if math.isnan(amount) else amount


def _web_address(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.match(r"https?://[^/\s]", value):
        raise click.BadParameter("it must start with http:// or https://, as in http://127.0.0.1:8080/v1")
    return value


_OPTIONS = (
    click.option(
        "--backend", "backends", multiple=True, metavar="N", help="Only this backend; may be repeated."
    ),
    click.option(
        "--scenario", "scenarios", multiple=True, metavar="N", help="Only this scenario; may be repeated."
    ),
    click.option(
        "--repo",
        "repos",
        multiple=True,
        metavar="N[=PATH]",
        help="Only this repo; may be repeated. With a PATH, it is read from that folder.",
    ),
    click.option(
        "--program",
        "programs",
        multiple=True,
        metavar="NAME=PATH",
        help="Run your own copy of a program, in place of the installed one.",
    ),
    click.option("--runs", type=click.IntRange(1, 1_000_000), metavar="N", help="Runs, in every scenario."),
    click.option(
        "--sessions", type=click.IntRange(1, 10_000), metavar="N", help="Sessions, in every scenario."
    ),
    click.option("--case", "cases", multiple=True, metavar="ID", help="Only this case; may be repeated."),
    click.option(
        "--max-spend",
        type=_Dollars(),
        metavar="USD",
        help="Agents: the most that this result folder may cost, to within one request. Without it nothing is spent.",
    ),
    click.option("--model", metavar="ID", help="Agents: the model."),
    click.option("--driver", type=click.Choice(get_args(Driver)), help="Agents: the agent loop."),
    click.option("--api", type=click.Choice(get_args(Api)), help="Agents: the endpoint's wire format."),
    click.option("--base-url", callback=_web_address, metavar="URL", help="Agents: the endpoint."),
    click.option(
        "--max-turns", type=click.IntRange(1), metavar="N", help="Agents: the most requests in a run."
    ),
    click.option(
        "--max-budget", "budget_usd", type=_Dollars(), metavar="USD", help="Agents: the most for a run."
    ),
)


def plan_flags(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def load_plan(spec: str, *, repos: Sequence[str], programs: Sequence[str], **others: Any) -> "Plan":
    from runner.load.loader import load_spec
    from runner.plan.matrix import Flags, make_plan

    written = load_spec(spec)
    given = {name: others.pop(name) for name in _AGENT_SETTINGS}
    others["agent"] = {name: value for name, value in given.items() if value is not None}
    names, folders = parse_repos(repos, written.repos)
    return make_plan(
        written, Flags(repos=names, repo_paths=folders, programs=dict(map(parse_program, programs)), **others)
    )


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

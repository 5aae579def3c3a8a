"""The flags that `run` and `plan` share. `api.options` checks their values."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from runner.spec.agent import Api, Driver

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = (
    click.option("--backend", multiple=True, metavar="N", help="Only this backend; may be repeated."),
    click.option("--scenario", multiple=True, metavar="N", help="Only this scenario; may be repeated."),
    click.option(
        "--repo",
        multiple=True,
        metavar="N[=PATH]",
        help="Only this repo; may be repeated. With a PATH, it is read from that folder.",
    ),
    click.option(
        "--program",
        multiple=True,
        metavar="NAME=PATH",
        help="Run your own copy of a program, in place of the installed one.",
    ),
    click.option("--runs", type=int, metavar="N", help="Runs, in every scenario."),
    click.option("--sessions", type=int, metavar="N", help="Sessions, in every scenario."),
    click.option("--case", multiple=True, metavar="ID", help="Only this case; may be repeated."),
    click.option(
        "--max-spend",
        type=float,
        metavar="USD",
        help="Agents: the most that this result folder may cost, to within one request. Without it nothing is spent.",
    ),
    click.option("--model", metavar="ID", help="Agents: the model."),
    click.option("--driver", type=click.Choice(get_args(Driver)), help="Agents: the agent loop."),
    click.option("--api", type=click.Choice(get_args(Api)), help="Agents: the endpoint's wire format."),
    click.option("--base-url", metavar="URL", help="Agents: the endpoint."),
    click.option("--max-turns", type=int, metavar="N", help="Agents: the most requests in a run."),
    click.option("--max-budget", type=float, metavar="USD", help="Agents: the most for a run."),
)


def plan_flags(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command

"""The flags that `run` and `plan` share."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from runner.errors import UsageError

if TYPE_CHECKING:
    from runner.plan.matrix import Plan

F = TypeVar("F", bound=Callable[..., Any])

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
)


def plan_flags(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def load_plan(spec: str, *, repos: Sequence[str], programs: Sequence[str], **others: Any) -> "Plan":
    from runner.load.loader import load_spec
    from runner.plan.matrix import Flags, make_plan

    written = load_spec(spec)
    names, folders = _repos(repos, written.repos)
    return make_plan(
        written, Flags(repos=names, repo_paths=folders, programs=dict(map(_program, programs)), **others)
    )


def _repos(values: Sequence[str], defined: Collection[str]) -> tuple[tuple[str, ...], dict[str, Path]]:
    names = tuple(value for value in values if value in defined or "=" not in value)
    folders = {}
    for name, _, path in (value.partition("=") for value in values if value not in names):
        folders[name] = _absolute(path)
        if not path or not os.path.isdir(folders[name]):
            raise UsageError(f'--repo {name}={path}: "{path}" is not a folder; give the folder of a checkout')
    return names, folders


def _program(value: str) -> tuple[str, Path]:
    name, _, path = value.partition("=")
    if not os.path.isfile(_absolute(path)) or not os.access(_absolute(path), os.X_OK):
        raise UsageError(f"--program {value}: write NAME=PATH, where PATH is an executable file")
    return name, _absolute(path)


def _absolute(path: str) -> Path:
    """A shell does not expand `~` after `=`."""
    return Path(os.path.abspath(os.path.expanduser(path)))

"""The commands that help to write a spec."""

import re
import shlex
import sys
from pathlib import Path

import click

from runner.cli.output import count, printable, say
from runner.errors import UsageError


@click.command()
@click.argument("repo", type=click.Path(path_type=Path), default=".")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="bench.yaml",
    metavar="FILE",
    show_default=True,
    help="The spec to write. An existing file is never overwritten.",
)
def init(repo: Path, out: Path) -> None:
    """Write a small spec for your own repo (by default, this folder)."""
    from runner.author.starter import write_starter
    from runner.provision.cache import Cache

    if obstacle := write_starter(repo, out, Cache.default()):
        say(f"The spec asks nothing about symbols: {obstacle}.")
    say(f"Wrote {out}. Run it with: bench-run {shlex.quote(str(out))}")


@click.command(options_metavar="[OPTIONS]")
@click.argument("name")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@click.option("--pypi", multiple=True, metavar="PACKAGE", help="Install this first; may be repeated.")
@click.option("--npm", multiple=True, metavar="PACKAGE", help="The same, from npm.")
@click.option("--conda", multiple=True, metavar="PACKAGE", help="The same, from conda-forge.")
@click.option(
    "--env", multiple=True, metavar="NAME=VALUE", help="A variable for the server; may be repeated."
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 3600),
    default=60,
    metavar="SECONDS",
    show_default=True,
    help="How long the server has to start and list its tools.",
)
@click.option("--full", is_flag=True, help="Show the whole description of each tool and parameter.")
def add(
    name: str,
    command: tuple[str, ...],
    env: tuple[str, ...],
    timeout: int,
    full: bool,
    **packages: tuple[str, ...],
) -> None:
    """Start an MCP server, and print a backend definition for it.

    In COMMAND and --env, {{ repo.dir }} stands for the repo and {{ home }} for the server's private home.
    """
    if not re.fullmatch(r"[^\x00-\x1f\x7f]{1,200}", name):
        raise UsageError("NAME must be one line of up to 200 characters, such as my-tool")
    if wrong := [each for each in env if not re.match(r"[^=]+=", each)]:
        raise UsageError(f"--env {wrong[0]}: write NAME=VALUE")

    from runner.author.proposal import propose
    from runner.provision.cache import Cache
    from runner.spec.backend import Install

    wanted = Install(packages["pypi"], packages["npm"], packages["conda"]) if any(packages.values()) else None
    variables = {key: value for key, _, value in (each.partition("=") for each in env)}
    say(f"{'Installing and starting' if wanted else 'Starting'} {name}.")
    sys.stdout.write(propose(name, command, variables, wanted, Cache.default(), timeout=timeout, full=full))
    say(
        f"Save this as FILE, then try it: bench-run check FILE --backend {shlex.quote(name)} --repo mine=PATH"
    )


@click.command()
@click.argument("spec")
@click.option(
    "--backend", required=True, metavar="NAME", help="The backend to try. It need not be in the matrix."
)
@click.option(
    "--repo",
    metavar="N[=PATH]",
    help="The repo to try it on; with a PATH, that folder, under any name.  [default: the first in the matrix]",
)
@click.option(
    "--program", "programs", multiple=True, metavar="NAME=PATH", help="Run your own copy of a program."
)
@click.option("--full", is_flag=True, help="Show whole replies.")
def check(spec: str, backend: str, repo: str | None, programs: tuple[str, ...], full: bool) -> int:
    """Try each task of one backend once, and probe it for traps."""
    from runner.api.options import parse_program, parse_repos
    from runner.author.checking import check_backend
    from runner.author.probes import Finding
    from runner.author.transcript import describe, is_fault
    from runner.author.trials import plan_trials
    from runner.cli.progress import PlainProgress
    from runner.load.loader import load_spec
    from runner.plan.matrix import Flags
    from runner.provision.cache import Cache
    from runner.spec.redaction import mask_for

    written = load_spec(spec)
    names, folders = parse_repos([] if repo is None else [repo], written.repos)
    flags = Flags(repos=names, repo_paths=folders, programs=dict(map(parse_program, programs)))
    plan, mask = plan_trials(written, backend, flags), mask_for(written)
    print(printable(f"{backend} on {plan.groups[0].repo.name}"), flush=True)
    faults = findings = 0
    for event in check_backend(plan, Cache.default(), PlainProgress()):
        print(printable(mask(describe(event, full=full))), end="\n\n", flush=True)
        faults += is_fault(event)
        findings += isinstance(event, Finding) and not event.is_fault
    print(f"{count(faults, 'fault')} to fix, {count(findings, 'finding')} to weigh.")
    return 1 if faults else 0

"""Starts an MCP server in a throwaway workspace, and proposes a backend for it."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from packaging.utils import canonicalize_name

from runner.author.guessing import ServerTool, guesses
from runner.author.templates import fill
from runner.errors import CellError, NotAvailableError, UsageError
from runner.execute.drive.tool import Tool, command_outcome, last_words
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.installs import Toolchain
from runner.execute.progress import TimeAccount
from runner.grade.escapes import without_colour
from runner.plan.corpus import Corpus
from runner.processes.tree import ProcessTree
from runner.provision.cache import Cache
from runner.provision.installs import Installed, install
from runner.spec.backend import Backend, Install, VersionProbe
from runner.spec.placeholders import literal, render
from runner.spec.repo import Repo, Source
from runner.spec.text import Json, Template

_READER = Path(__file__).with_name("tool_reader.py")
_PLACEHOLDER = re.compile(r"(\{\{ *(?:repo\.dir|home) *\}\})")
_VERSION = r"(\d+\.\d+[\w.+-]*)"
_VERSION_SECONDS = 30


@dataclass(frozen=True)
class _Version:
    probe: Mapping[str, Json]
    tried: bool


def propose(
    name: str,
    command: Sequence[str],
    env: Mapping[str, str],
    wanted: Install | None,
    cache: Cache,
    *,
    timeout: float,
    full: bool,
) -> str:
    words = [_template(_anchored(word, is_program=not at)) for at, word in enumerate(command)]
    variables = {key: _template(value) for key, value in env.items()}
    backend = Backend(name, name, VersionProbe(()), {}, wanted, env=variables)
    with cache.work_slot() as folder, ProcessTree(cache.ledger) as tree:
        installed = install(wanted, cache) if wanted else None
        corpus = Corpus(Repo("empty", Source("path", str(folder))))
        toolchain = Toolchain((), (installed,) if installed else (), installed)
        workspace = Workspace(folder / "server", backend, corpus, toolchain)
        workspace.reset(with_repo=False)
        served = _read_server(Tool(workspace, tree, timeout, TimeAccount()), words)
        tree.end_all()
        packages = _pinned(wanted, installed) if wanted and installed else {}
        version = _version(Tool(workspace, tree, _VERSION_SECONDS, TimeAccount()), words, packages)
    tools = [ServerTool.of(listed) for listed in served["tools"]]
    said = literal(served["version"] or "unknown").source
    return fill(
        "backend.yaml.jinja",
        name=name,
        install=packages,
        version=version or _Version({"run": ["echo", said]}, tried=False),
        env={key: value.source for key, value in variables.items()},
        command=[word.source for word in words],
        tasks=list(guesses(tools)),
        tools=tools,
        full=full,
    )


def _anchored(word: str, *, is_program: bool) -> str:
    """A server runs in a copy of the repo, where a path to one of the user's files would lead nowhere."""
    is_file = os.path.isfile(word) and ("/" in word or ("." in word and not is_program))
    return os.path.abspath(word) if is_file else word


def _template(text: str) -> Template:
    """Two placeholders are understood; everything else stays text."""
    parts = _PLACEHOLDER.split(text)
    return Template("".join(part if at % 2 else literal(part).source for at, part in enumerate(parts)))


def _read_server(tool: Tool, words: Sequence[Template]) -> Mapping[str, Json]:
    program, *arguments = (render(word, tool.workspace.values()) for word in words)
    try:
        found = tool.workspace.program(program)
    except NotAvailableError:
        raise UsageError(
            f'the program "{program}" is not on this machine; give its path, or install it with --pypi or --npm'
        ) from None
    finished = tool.run([sys.executable, "-I", str(_READER), json.dumps(sys.path), found, *arguments])
    problem = command_outcome(finished).problem
    served: dict[str, Json] = {} if problem else json.loads(finished.stdout)
    if not problem and "problem" in served:
        problem = f"{last_words(served['problem'])}. It printed: {last_words(finished.stderr) or 'nothing'}"
    if problem:
        raise CellError(
            f"cannot read the tools of {program}: {problem}\nThe command must serve MCP over stdio. It starts in an"
            " empty folder, with a new home and no variables but those of --env. If it needs an index in order to"
            " start, build one and give its absolute path."
        )
    if not served["tools"]:
        raise CellError(f"{program} serves MCP, but lists no tools; check its options")
    return served


def _pinned(wanted: Install, installed: Installed) -> dict[str, list[str]]:
    """A package that was named without a version gets the one that was installed."""
    versions = {
        canonicalize_name(name): version
        for name, _, version in (p.rpartition("==") for p in installed.packages)
    }

    def pin(package: str, sign: str) -> str:
        version = versions.get(canonicalize_name(re.sub(r"\[[^]]*\]$", "", package)))
        return f"{package}{sign}{version}" if version else package

    registries = {"pypi": (wanted.pypi, "=="), "npm": (wanted.npm, "@"), "conda": (wanted.conda, "=")}
    return {key: [pin(p, sign) for p in packages] for key, (packages, sign) in registries.items() if packages}


def _version(tool: Tool, words: Sequence[Template], packages: Mapping[str, Sequence[str]]) -> _Version | None:
    """The first command that prints a version. An interpreter's own is not the tool's, so its script is asked."""
    sources = [word.source for word in words]
    is_interpreter = re.fullmatch(
        r"(python|node|ruby|perl|java|uvx?|npx|bunx?|deno|(ba)?sh|env)[\d.]*", Path(sources[0]).name
    )
    options = len(list(takewhile(lambda word: word.startswith("-"), sources[1:])))
    commands = [[*sources[: options + 2 if is_interpreter else 1], "--version"]]
    if package := re.match(r"[\w.-]+", next(iter(packages.get("pypi", ())), "")):
        commands.append(
            ["python", "-c", f"import importlib.metadata as m; print(m.version('{package.group()}'))"]
        )
    for command in commands:
        outcome = command_outcome(
            tool.run([render(Template(word), tool.workspace.values()) for word in command])
        )
        printed = without_colour(outcome.blocks[0]).strip()
        # A server that ignores the flag may log a line with some other number in it.
        if (
            not outcome.problem
            and re.search(_VERSION, printed.partition("\n")[0])
            and not printed.startswith("{")
        ):
            return _Version({"run": command, "match": _VERSION}, tried=True)
    return None

"""How each cell of a folder was measured, which the flags of its own command decided.

The prose is the latest spec's, since it may be corrected without measuring again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import cast

from runner.plan.matrix import program_names
from runner.report.method.in_use import InUse, Setting
from runner.spec.backend import Backend, Install
from runner.spec.credentials import mask_credentials
from runner.spec.repo import Source, SourceKind
from runner.spec.text import Template
from runner.store.reader import Results
from runner.store.records import Cell, RepoFacts, Run

_AGENT_FLAGS = ("--model", "--driver", "--api", "--base-url", "--max-turns", "--max-budget")


def as_measured(results: Results) -> InUse:
    asked: dict[str, set[str]] = defaultdict(set)
    for cell in results.cells.values():
        asked[cell.scenario].update(case.id for case in cell.cases)
    settings = tuple(_setting(results, cell, asked[cell.scenario]) for cell in results.cells.values())
    return InUse(results.spec, settings, tuple(_doubts(results)))


def own_programs(results: Results, cell: Cell) -> list[str]:
    """Those of its backend that the user supplied with --program."""
    run, known = results.runs.get(cell.run), program_names(results.spec.backends[cell.backend])
    return [name for name in (_programs(run) if run else ()) if name in known]


def other_commits(cell: Cell) -> str:
    """Follows a repo's pinned commit, where that is not what all the cases were asked on."""
    pinned = cell.repo_facts and cell.repo_facts.commit
    others = [case.repo_commit for case in cell.cases if case.repo_commit not in (None, pinned)]
    if not others:
        return ""
    share = (
        "every case" if len(others) == len(cell.cases) else f"{len(others):,} of {len(cell.cases):,} cases"
    )
    commits = f"{len(set(others)):,} other commits" if len(set(others)) > 1 else others[0]
    return f", but with {share} asked on {commits}"


def _backend(results: Results, cell: Cell, name: str) -> Backend:
    """The cell's backend, or one that its lane offers."""
    latest = results.spec.backends[name]
    own = results.spec_of(cell).backends.get(name, latest)
    backend = replace(latest, install=own.install, parts=own.parts, programs=own.programs)
    run = results.runs.get(cell.run)
    return _with_own_programs(backend, cell, run, results) if run and run.flags is None else backend


def _setting(results: Results, cell: Cell, asked: set[str]) -> Setting:
    latest, own = results.spec, results.spec_of(cell)
    scenario, flagged = latest.scenarios[cell.scenario], own.scenarios[cell.scenario]
    scenario = replace(
        scenario,
        runs=cell.runs or flagged.runs,
        sessions=cell.sessions or flagged.sessions,
        agent=flagged.agent,
        cases=tuple(case for case in scenario.cases if case.id in asked or not asked),
    )
    repo = replace(latest.repos[cell.repo], source=own.repos[cell.repo].source)
    if facts := cell.repo_facts:
        repo = replace(repo, source=_source(repo.source, facts), language=facts.language)
    backend = _backend(results, cell, cell.backend)
    members = tuple(_backend(results, cell, each.name) for each in latest.members(backend))
    return Setting(scenario, repo, backend, members, cell.in_looks, other_commits(cell))


def _source(source: Source, facts: RepoFacts) -> Source:
    kind, _, shown = facts.source.partition(": ")
    if (kind, shown) != (source.kind, mask_credentials(source.shown)):
        source = Source(cast(SourceKind, kind), shown)
    return replace(source, commit=facts.commit)


# Format 1 kept one spec, with the flags of the last command. A cell's own flags are only in its command line.


def _with_own_programs(backend: Backend, cell: Cell, run: Run, results: Results) -> Backend:
    own, stored = _programs(run), _programs(_runs_of_format_1(results)[-1])
    if own == stored:
        return backend
    programs = {name: path for name, path in backend.programs.items() if name not in stored}
    programs |= {name: Template(path) for name, path in own.items() if name in program_names(backend)}
    main = backend.version.run[0].source if backend.version.run else ""
    if main in own:
        return replace(backend, programs=programs, install=None)
    # The last command's flag took the packages out of the stored spec.
    lost = Install() if main in stored and cell.install_bytes else None
    return replace(backend, programs=programs, install=backend.install or lost)


def _doubts(results: Results) -> Iterator[str]:
    agents = {tuple(tuple(_values(run, flag)) for flag in _AGENT_FLAGS) for run in _runs_of_format_1(results)}
    if len(agents) > 1:
        yield (
            "The release that wrote this folder kept only the last command's settings for agents, and earlier"
            ' commands had others. Their flags are under "Machine and command".'
        )


def _runs_of_format_1(results: Results) -> list[Run]:
    return [run for _, run in sorted(results.runs.items()) if run.flags is None]


def _programs(run: Run) -> Mapping[str, str]:
    values = _values(run, "--program") if run.flags is None else run.flags.get("program", ())
    return dict(value.partition("=")[::2] for value in values)


def _values(run: Run, flag: str) -> Iterator[str]:
    for before, word in pairwise(run.command):
        if before == flag:
            yield word
        elif word.startswith(f"{flag}="):
            yield word.removeprefix(f"{flag}=")

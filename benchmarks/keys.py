"""Measures a repo's compiler key against the census, against other engines, and against what its tests do.

Usage: python benchmarks/keys.py REPO[=PATH] [--engine BACKEND]... [--tests PYTHON] [--program NAME=PATH]...
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Figure, show, write_spec

import runner
from runner.api.options import load_plan
from runner.cases.keys.mentions import Mention, Mentions
from runner.cases.keys.scip import Index, read_index
from runner.cases.keys.symbol_key import is_well_known
from runner.cases.source.sources import Sources
from runner.execute.prepare.installs import Installs
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import Silence, TimeAccount
from runner.plan.case_book import indexer_for
from runner.provision.cache import Cache

SCENARIOS = ["hard-definitions", "hard-uses", "hard-callers"]
LEAST_LINKED_PERCENT = 75


def key_of(spec: Path, options: runner.Options) -> tuple[Path, Sources, Index]:
    plan, cache = load_plan(spec, options), Cache.default()
    group = plan.groups[0]
    with cache.work_slot() as folder:
        installs = Installs(plan, cache, Silence())
        corpus = installs.corpus(group.repo.name)
        indexer = indexer_for(plan.spec, group.scenario.generators[0], group.scenario.name, corpus)
        index = indexer and Workspaces(folder, cache, installs, Silence(), TimeAccount()).index(
            indexer, corpus
        )
    if not index:
        sys.exit(f"no indexer runs on {group.repo.name} here; see docs/keys.md")
    sources = Sources(corpus.snapshot.root, corpus.snapshot.files)
    return corpus.snapshot.root, sources, read_index(index, sources)


def percent(what: str, part: int, whole: int, *, at_least: float = 0) -> Figure:
    value = 100 * part / whole if whole else float("nan")
    return Figure(f"{what}, %", value, f"{part:,} of {whole:,}", 100 if at_least else None, at_least)


def against_the_census(sources: Sources, index: Index) -> Iterator[Figure]:
    """Where a name is declared only once, syntax alone says what a use of it most likely means."""
    mentions = Mentions(sources, index)
    declared = [
        (file, each)
        for file in sorted(filter(sources.is_central, sources.files))
        for each in sources.census(file).declarations
        if is_well_known(each)
    ]
    known = 0
    uses: Counter[str] = Counter()
    for file, declaration in declared:
        found = mentions.of(declaration.name)
        symbols = {
            s for each in found if (each.file, each.at) == (file, declaration.at) for s in each.symbols
        }
        known += bool(symbols)
        if symbols and sum(each.role == "declaration" for each in found) == 1:
            for use in (each for each in found if each.role == "use"):
                is_own = any(symbol.startswith(own) for symbol in use.symbols for own in symbols)
                uses["linked to it" if is_own else "linked elsewhere" if use.symbols else "not linked"] += 1
    yield percent("Declarations of the census that the key has", known, len(declared))
    for outcome in ("linked to it", "linked elsewhere", "not linked"):
        yield percent(f"Uses of a name that is declared once: {outcome}", uses[outcome], uses.total())


def traced_calls(root: Path, python: Path, folder: Path) -> list[dict[str, Any]]:
    copy, output = shutil.copytree(root, folder / "repo", symlinks=True), folder / "calls.json"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": f"{copy / 'src'}{os.pathsep}{copy}"}
    # -P keeps this folder's modules from shadowing the repo's.
    command = (python.absolute(), "-P", Path(__file__).resolve().with_name("traced_tests.py"), output)
    subprocess.run(command, cwd=copy, env=env, stdout=sys.stderr, check=True)
    return list(json.loads(output.read_bytes()))


def against_the_tests(calls: list[dict[str, Any]], sources: Sources, index: Index) -> Iterator[Figure]:
    """Of each call that is written with the name of the function that ran."""
    mentions = Mentions(sources, index)
    pairs: dict[tuple[Mention, Mention], str] = {}
    for call in calls:
        (file, first_line, name), (row, last_row, column, last_column) = call["callee"], call["span"]
        found = mentions.of(name) if name.isidentifier() and column is not None else ()
        declared = (each for each in found if each.role == "declaration" and each.file == file)
        callee = next((each for each in declared if each.line >= first_line), None)
        sites = [
            each
            for each in found
            if each.file == call["file"]
            and each.at in sources.census(each.file).calls
            and (row - 1, column) <= each.at < (last_row - 1, last_column)
        ]
        if callee and len(sites) == 1:
            pairs[sites[0], callee] = outcome_of(sites[0], callee, index)
    counts = Counter(pairs.values())
    ran = counts["ran"]
    yield percent("Calls linked to the function that ran", ran, len(pairs), at_least=LEAST_LINKED_PERCENT)
    yield percent("The same, or to the method that it overrides", ran + counts["overridden"], len(pairs))
    yield percent("Calls linked to something else", counts["wrong"], len(pairs))
    yield percent("Calls not linked, which the cases make optional", counts["unlinked"], len(pairs))


def outcome_of(site: Mention, callee: Mention, index: Index) -> str:
    if not site.symbols or site.symbols & callee.symbols:
        return "ran" if site.symbols else "unlinked"
    is_overridden = any(site.symbols & index.related.get(each, set()) for each in callee.symbols)
    return "overridden" if is_overridden else "wrong"


def against_engines(spec: Path, out: Path, options: runner.Options) -> Iterator[Figure]:
    samples = runner.run(spec, out, **options).samples
    graded = samples[samples["grade"].notna() & ~samples["warmup"].fillna(False).astype(bool)]
    for (backend, task), asked in graded.groupby(["backend", "task"], sort=False):
        yield percent(
            f"{backend} gives just the key's answer: {task}", sum(asked["grade"] == "exact"), len(asked)
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repo", help="a repo of repos.yaml")
    parser.add_argument("--engine", action="append", default=[], help="a backend to ask the hard cases")
    parser.add_argument("--tests", type=Path, help="a Python (3.11 or later) that can run the repo's tests")
    parser.add_argument("--program", action="append", default=[], help="as for bench-run")
    parser.add_argument("--out", type=Path, help="keep the engines' results in this folder")
    given = parser.parse_args()
    options = runner.Options(repo=[given.repo], program=given.program)
    cells = {
        "scenarios": SCENARIOS,
        "repos": [given.repo.partition("=")[0]],
        "backends": given.engine or ["ripgrep"],
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        include = ["builtin:scenarios.yaml", "builtin:repos.yaml"]
        spec = write_spec(folder / "keys.yaml", {"include": include, "matrix": [cells]})
        root, sources, index = key_of(spec, options)
        figures = list(against_the_census(sources, index))
        if given.tests:
            figures += against_the_tests(traced_calls(root, given.tests, folder), sources, index)
        if given.engine:
            figures += against_engines(spec, given.out or folder / "out", options)
    return show(figures)


if __name__ == "__main__":
    sys.exit(main())

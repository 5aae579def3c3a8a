"""What a machine can find in a spec that may tilt a comparison."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from runner.cases.source.languages import LANGUAGES
from runner.report.method.figures import (
    listed,
    shown_figures,
    thin_percentiles,
    unequal_caps,
    unequal_transports,
    ungraded,
)
from runner.report.method.gates import removals
from runner.report.method.in_use import InUse
from runner.spec.backend import Backend, Install, VersionProbe
from runner.spec.layout import Section
from runner.spec.repo import Repo

_FULL_COMMIT = 40
_PINNED = {
    "pypi": re.compile(r"===?\s*[^\s*,;]+\s*(;|$)|@[0-9a-f]{40}|#sha256="),
    "npm": re.compile(r".@=?\d+\.\d+\.\d+[\w.+-]*$|#[0-9a-f]{40}$"),
    "conda": re.compile(r"(?<![<>!~=])==?\d+\.[\w.]+(=\S+)?$"),
}


def findings(in_use: InUse, layout: Sequence[Section]) -> dict[str, tuple[str, ...]]:
    """By the name of each check, what it found."""
    figures = list(shown_figures(in_use, layout))
    checks = {
        "Ungraded timings": ungraded(in_use, figures),
        "Unequal caps in one table": unequal_caps(figures),
        "Unequal transports in one table": unequal_transports(figures),
        "Unpinned tools": _unpinned_tools(in_use),
        "Unpinned repos": _unpinned_repos(in_use),
        "A key made by a competitor": _competitors_keys(in_use),
        "A key that shares a competitor's engine": _shared_engines(in_use),
        "A gate that removes only some backends": _one_sided_gates(in_use),
        "A gap in a definition": _definition_gaps(in_use),
        "Too few runs for a percentile": thin_percentiles(figures),
    }
    return {name: tuple(dict.fromkeys(found)) for name, found in checks.items()}


def _unpinned_tools(in_use: InUse) -> Iterator[str]:
    sources = (source for scenario in in_use.scenarios for source in scenario.generators)
    indexers = [in_use.spec.backends[name] for source in sources for name in source.indexers]
    supplied = []
    for backend in (*in_use.backends, *indexers):
        installs = [each for each in (backend.install, *(part.install for part in backend.parts)) if each]
        if loose := [package for install in installs for package in _loose(install)]:
            yield f"{backend.name} installs {listed(loose)}, which a later release can satisfy. Name one version."
        if not backend.install and not backend.lane:
            supplied.append(backend.name)
        supplied += (f"{p.name} (for {backend.name})" for p in backend.parts if p.version and not p.install)
    if supplied:
        yield (
            f"The spec installs nothing for {listed(supplied)}, so the version is whatever the machine has."
            " A run records it."
        )


def _loose(install: Install) -> Iterator[str]:
    for registry, pinned in _PINNED.items():
        yield from (package for package in getattr(install, registry) if not pinned.search(package))


def _unpinned_repos(in_use: InUse) -> Iterator[str]:
    for repo in in_use.repos:
        if repo.source.kind == "path":
            yield f"{repo.name} is a local folder, which can change. A run records its commit and a digest."
        elif repo.source.kind == "git" and len(repo.source.commit or "") < _FULL_COMMIT:
            yield f"{repo.name} has a shortened commit, which can become ambiguous. Write it in full."


def _competitors_keys(in_use: InUse) -> Iterator[str]:
    shared: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for scenario in in_use.scenarios:
        indexers = [in_use.spec.backends[name] for source in scenario.generators for name in source.indexers]
        for indexer, rival in product(indexers, in_use.taking_part(scenario)):
            probes = (rival.version, *(part.version for part in rival.parts if part.version))
            if indexer.family == rival.family or _words(indexer.version) in map(_words, probes):
                shared[indexer.name].append((scenario.name, rival.name))
    for name, found in shared.items():
        scenarios, rivals = zip(*found, strict=True)
        yield (
            f"{name} can make the key of {listed(scenarios)}, and the same program can be measured there, as"
            f" {listed(rivals)}. Its mistakes would count as right answers."
        )


def _shared_engines(in_use: InUse) -> Iterator[str]:
    rivals: dict[tuple[str, str], list[str]] = defaultdict(list)
    for each in in_use.settings:
        sources = each.scenario.on(each.repo.name).generators
        indexers = (in_use.spec.backends[name] for source in sources for name in source.indexers)
        for indexer, rival in product(indexers, (each.backend, *each.members)):
            engines = (rival.engine, *(part.engine for part in rival.parts))
            if indexer.engine and indexer.engine in engines and _may_read(indexer, each.repo):
                rivals[indexer.name, indexer.engine].append(rival.name)
    for (name, engine), names in rivals.items():
        yield (
            f"{name} can make a key with {engine}, which is also the engine of {listed(names)}. Mistakes that"
            " they share would count as right answers."
        )


def _may_read(backend: Backend, repo: Repo) -> bool:
    return not (backend.languages and repo.language) or repo.language in backend.languages


def _words(probe: VersionProbe) -> list[str]:
    return [word.source for word in probe.run]


def _one_sided_gates(in_use: InUse) -> Iterator[str]:
    for rule in in_use.spec.not_applicable:
        if found := [removal for removal in removals(in_use, rule) if removal.spared]:
            removed = [name for removal in found for name in removal.removed]
            spared = (name for removal in found for name in removal.spared)
            yield (
                f"The rule at {rule.place} can remove {listed(removed)} where {listed(spared)} still run."
                " Check that it states a limit of those tools, not a result that they would have had."
            )


def _definition_gaps(in_use: InUse) -> Iterator[str]:
    """Where a tool could read a repo, and the spec has no way to ask it."""
    repos: dict[tuple[str, str, tuple[str, ...]], list[str]] = defaultdict(list)
    for each in in_use.settings:
        backend, language = each.backend, each.repo.language
        for step in each.scenario.steps:
            action = backend.action(step.name)
            if not (action and action.languages):
                continue
            lacking = set(backend.languages or (known.name for known in LANGUAGES)) - set(action.languages)
            if not language and lacking:
                repos[backend.name, step.name, action.languages].append(
                    f"{each.repo.name} (unless its language, which the spec does not give, is among them)"
                )
            elif (
                language
                and language not in action.languages
                and language in (backend.languages or (language,))
            ):
                repos[backend.name, step.name, action.languages].append(f"{each.repo.name} ({language})")
    for (name, task, languages), where in repos.items():
        yield (
            f"{task} of {name} is written only for {', '.join(languages)}, so it is n/a on {listed(where)}."
            " That is a limit of the spec, not of the tool, and its rivals gain by it. Extend the definition."
        )

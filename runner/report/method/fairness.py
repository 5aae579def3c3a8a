"""What a machine can find in a spec that may tilt a comparison."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from runner.cases.generators.queries import KINDS
from runner.cases.source.languages import LANGUAGES
from runner.report.method.gates import removals
from runner.report.method.in_use import InUse
from runner.spec.backend import Action, Backend, Install, VersionProbe
from runner.spec.layout import ANY, INPUT_PREFIX, Section, Table, Value
from runner.spec.metrics import metric_of
from runner.spec.repo import Repo
from runner.spec.scenario import Scenario, Step, Task
from runner.spec.uses import step_uses
from runner.stats.estimates import SAMPLES_NEEDED
from runner.tables import formats

_MOST_LISTED = 12
_FULL_COMMIT = 40
_PINNED = {
    "pypi": re.compile(r"===?\s*[^\s*,;]+\s*(;|$)|@[0-9a-f]{40}|#sha256="),
    "npm": re.compile(r".@=?\d+\.\d+\.\d+[\w.+-]*$|#[0-9a-f]{40}$"),
    "conda": re.compile(r"(?<![<>!~=])==?\d+\.[\w.]+(=\S+)?$"),
}


@dataclass(frozen=True)
class _Figure:
    """One backend's task, as one value of one table shows it."""

    section: Section
    table: Table
    value: Value
    scenario: Scenario  # With the cases of one repo.
    step: Step
    backend: Backend

    @property
    def action(self) -> Action:
        return self.backend.tasks[self.step.name]

    @property
    def is_time(self) -> bool:
        return self.value.metric in ("wall_ms", "cpu_ms")

    @property
    def dimensions(self) -> tuple[str, ...]:
        return (*self.table.each, *self.table.rows, *self.value.columns)


def findings(in_use: InUse, layout: Sequence[Section]) -> dict[str, tuple[str, ...]]:
    """By the name of each check, what it found."""
    figures = list(_figures(in_use, layout))
    checks = {
        "Ungraded timings": _ungraded(in_use, figures),
        "Unequal caps in one table": _unequal(figures, _cap),
        "Unequal transports in one table": _unequal([f for f in figures if f.is_time], _transport),
        "Unpinned tools": _unpinned_tools(in_use),
        "Unpinned repos": _unpinned_repos(in_use),
        "A key made by a competitor": _competitors_keys(in_use),
        "A key that shares a competitor's engine": _shared_engines(in_use),
        "A gate that removes only some backends": _one_sided_gates(in_use),
        "A gap in a definition": _definition_gaps(in_use),
        "Too few runs for a percentile": _thin_percentiles(figures),
    }
    return {name: tuple(dict.fromkeys(found)) for name, found in checks.items()}


def _listed(names: Iterable[str]) -> str:
    return formats.listing(names, _MOST_LISTED)


def _figures(in_use: InUse, layout: Sequence[Section]) -> Iterator[_Figure]:
    values = [
        (section, table, value)
        for section in layout
        if (table := section.table)
        for value in table.values
        if not value.formula and metric_of(value).source != "fact"
    ]
    for each in (each for each in in_use.settings if each.scenario.asks_on(each.repo.name)):
        scenario = each.scenario.on(each.repo.name)
        for step in (step for step in scenario.measure if each.backend.action(step.name)):
            names = dict(zip(("scenario", "repo", "backend", "task"), (*each.cell, step.name), strict=True))
            for section, table, value in values:
                if _keeps(value.where, names, has_cases=scenario.has_cases):
                    yield _Figure(section, table, value, scenario, step, each.backend)


def _keeps(where: Mapping[str, tuple[str, ...]], names: Mapping[str, str], *, has_cases: bool) -> bool:
    return all(
        (names[name] in wanted or ANY in wanted) if name in names else has_cases
        for name, wanted in where.items()
    )


def _ungraded(in_use: InUse, figures: Sequence[_Figure]) -> Iterator[str]:
    backends: dict[tuple[str, str], list[str]] = defaultdict(list)
    for figure in figures:
        scenario, backend = figure.scenario, figure.backend
        steps = [step for step in (figure.step, *scenario.verify) if backend.action(step.name)]
        if figure.is_time and not _is_graded(scenario, backend, steps, in_use.spec.tasks):
            backends[scenario.name, figure.step.name].append(backend.name)
    for (name, task), names in backends.items():
        yield (
            f"{name} times {task} for {_listed(names)} with no expected answer, in some or all cases, so a"
            " wrong reply would be timed, and none is ranked. Give each case an expect, or add a verify step"
            " that they can do."
        )


def _is_graded(
    scenario: Scenario, backend: Backend, steps: Sequence[Step], tasks: Mapping[str, Task]
) -> bool:
    """A case file inside a repo is not read here. The report marks its ungraded cases."""
    if any(str(use) == "touch.symbol" for step in steps for use in step_uses(step, backend.tasks[step.name])):
        return True
    scanned = {scan.input for step in steps if (scan := tasks[step.name].scan)}
    written = (
        scanned & case.inputs.keys() or any(case.expectation(step.name) for step in steps)
        for case in scenario.cases
    )
    made = (source.kind != "queries" or scanned & set(source.inputs) for source in scenario.generators)
    return scenario.has_cases and all(written) and all(made)


def _cap(figure: _Figure) -> str:
    undeclared = "a cap of unstated size" if figure.action.capped_if else "none declared"
    cap = figure.action.traits.get("cap", undeclared)
    return "none declared" if cap.lower() == "none" else cap


def _transport(figure: _Figure) -> str:
    transport = figure.backend.transport(figure.step.name) or ""
    return formats.TRANSPORTS.get(transport, transport)


def _unequal(figures: Sequence[_Figure], property_of: Callable[[_Figure], str]) -> Iterator[str]:
    places: dict[tuple[int, str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    titles: dict[int, str] = {}
    for figure in figures:
        if "backend" not in figure.table.each:
            titles[id(figure.section)] = _title(figure.section)
            place = (id(figure.section), figure.scenario.name, figure.step.name)
            places[place][property_of(figure)].append(figure.backend.name)
    # One sentence for each difference, however many tables and scenarios show it.
    shown_in: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for (section, scenario, task), holders in places.items():
        if len(holders) > 1:
            difference = "; ".join(f"{text} ({_listed(names)})" for text, names in holders.items())
            shown_in[task, difference].append((scenario, titles[section]))
    for (task, difference), where in shown_in.items():
        scenarios, tables = zip(*where, strict=True)
        yield f"{task} in {_listed(scenarios)}: {difference}. Side by side in {formats.listing(tables, 3)}."


def _title(section: Section) -> str:
    return f'"{section.title}"' if section.title else f"the table at {section.place}"


def _unpinned_tools(in_use: InUse) -> Iterator[str]:
    sources = (source for scenario in in_use.scenarios for source in scenario.generators)
    indexers = [in_use.spec.backends[name] for source in sources for name in source.indexers]
    supplied = []
    for backend in (*in_use.backends, *indexers):
        installs = [each for each in (backend.install, *(part.install for part in backend.parts)) if each]
        if loose := [package for install in installs for package in _loose(install)]:
            yield f"{backend.name} installs {_listed(loose)}, which a later release can satisfy. Name one version."
        if not backend.install and not backend.lane:
            supplied.append(backend.name)
        supplied += (f"{p.name} (for {backend.name})" for p in backend.parts if p.version and not p.install)
    if supplied:
        yield (
            f"The spec installs nothing for {_listed(supplied)}, so the version is whatever the machine has."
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
            f"{name} can make the key of {_listed(scenarios)}, and the same program can be measured there, as"
            f" {_listed(rivals)}. Its mistakes would count as right answers."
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
            f"{name} can make a key with {engine}, which is also the engine of {_listed(names)}. Mistakes that"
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
                f"The rule at {rule.place} can remove {_listed(removed)} where {_listed(spared)} still run."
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
            f"{task} of {name} is written only for {', '.join(languages)}, so it is n/a on {_listed(where)}."
            " That is a limit of the spec, not of the tool, and its rivals gain by it. Extend the definition."
        )


def _thin_percentiles(figures: Sequence[_Figure]) -> Iterator[str]:
    thin: dict[tuple[str, str], dict[str, tuple[int, str]]] = defaultdict(dict)
    for figure in figures:
        statistic = figure.value.statistic or ""
        if statistic not in SAMPLES_NEEDED:
            continue
        scenario = figure.scenario
        options = [
            (scenario.runs, ""),
            *sorted((rule.runs, " for a slow backend") for rule in scenario.slow)[:1],
        ]
        for runs, whose in options:
            if (most := _most_samples(figure, runs)) is not None and most < SAMPLES_NEEDED[statistic]:
                least = thin[_title(figure.section), statistic]
                least[scenario.name] = min((most, whose), least.get(scenario.name, (most, whose)))
                break
    for (title, statistic), least in thin.items():
        scenarios = (f"{name} gives at most {most:,}{whose}" for name, (most, whose) in least.items())
        yield (
            f"A {statistic} in {title} needs {SAMPLES_NEEDED[statistic]} samples, and"
            f" {formats.listing(scenarios, _MOST_LISTED, '; ')}. Raise runs, or show the median."
        )


def _most_samples(figure: _Figure, runs: int) -> int | None:
    """Behind one figure on one repo; None where that depends on the repo's contents."""
    scenario, value = figure.scenario, figure.value
    calls = {"first": 1, "repeats": runs - (scenario.warmup == 0)}.get(value.calls, runs)
    by_case = calls * (1 if value.per_session else scenario.sessions)
    if "case" in figure.dimensions or not scenario.has_cases:
        return by_case
    if scenario.case_files:
        return None
    inputs = [name.removeprefix(INPUT_PREFIX) for name in figure.dimensions if name.startswith(INPUT_PREFIX)]
    alike = [repr([case.inputs.get(name) for name in inputs]) for case in scenario.cases]
    written = max(map(alike.count, set(alike)), default=0)
    kinds = 1 if "kind" in inputs else len(KINDS)
    made = sum(source.count * (kinds if source.kind == "queries" else 1) for source in scenario.generators)
    return by_case * (written + made)

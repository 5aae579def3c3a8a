"""The fairness checks of what a layout's tables would show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from runner.cases.generators.queries import KINDS
from runner.report.method.in_use import InUse
from runner.spec.backend import Action, Backend
from runner.spec.layout import ANY, INPUT_PREFIX, Section, Table, Value
from runner.spec.metrics import metric_of
from runner.spec.scenario import Scenario, Step, Task
from runner.spec.uses import asked_of_touch
from runner.stats.estimates import SAMPLES_NEEDED
from runner.tables import formats

_MOST_LISTED = 12


@dataclass(frozen=True)
class Figure:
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
        metric = metric_of(self.value)
        return metric.unit == "ms" and not metric.given_by

    @property
    def dimensions(self) -> tuple[str, ...]:
        return (*self.table.each, *self.table.rows, *self.value.columns)


def listed(names: Iterable[str]) -> str:
    return formats.listing(names, _MOST_LISTED)


def shown_figures(in_use: InUse, layout: Sequence[Section]) -> Iterator[Figure]:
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
                    yield Figure(section, table, value, scenario, step, each.backend)


def _keeps(where: Mapping[str, tuple[str, ...]], names: Mapping[str, str], *, has_cases: bool) -> bool:
    return all(
        (names[name] in wanted or ANY in wanted) if name in names else has_cases
        for name, wanted in where.items()
    )


def ungraded(in_use: InUse, figures: Sequence[Figure]) -> Iterator[str]:
    backends: dict[tuple[str, str], list[str]] = defaultdict(list)
    for figure in figures:
        scenario, backend = figure.scenario, figure.backend
        steps = [step for step in (figure.step, *scenario.verify) if backend.action(step.name)]
        if figure.is_time and not _is_graded(scenario, backend, steps, in_use.spec.tasks):
            backends[scenario.name, figure.step.name].append(backend.name)
    for (name, task), names in backends.items():
        yield (
            f"{name} times {task} for {listed(names)} with no expected answer, in some or all cases, so a"
            " wrong reply would be timed, and none is ranked. Give each case an expect, or add a verify step"
            " that they can do."
        )


def _is_graded(
    scenario: Scenario, backend: Backend, steps: Sequence[Step], tasks: Mapping[str, Task]
) -> bool:
    """A case file inside a repo is not read here. The report marks its ungraded cases."""
    if any("symbol" in asked_of_touch(step, backend.tasks[step.name]) for step in steps):
        return True
    scanned = {scan.input for step in steps if (scan := tasks[step.name].scan)}
    written = (
        scanned & case.inputs.keys() or any(case.expectation(step.name) for step in steps)
        for case in scenario.cases
    )
    made = (source.kind != "queries" or scanned & set(source.inputs) for source in scenario.generators)
    return scenario.has_cases and all(written) and all(made)


def unequal_caps(figures: Sequence[Figure]) -> Iterator[str]:
    return _unequal(figures, _cap)


def unequal_transports(figures: Sequence[Figure]) -> Iterator[str]:
    return _unequal([figure for figure in figures if figure.is_time], _transport)


def _cap(figure: Figure) -> str:
    undeclared = "a cap of unstated size" if figure.action.capped_if else "none declared"
    cap = figure.action.traits.get("cap", undeclared)
    return "none declared" if cap.lower() == "none" else cap


def _transport(figure: Figure) -> str:
    transport = figure.backend.transport(figure.step.name) or ""
    return formats.TRANSPORTS.get(transport, transport)


def _unequal(figures: Sequence[Figure], property_of: Callable[[Figure], str]) -> Iterator[str]:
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
            difference = "; ".join(f"{text} ({listed(names)})" for text, names in holders.items())
            shown_in[task, difference].append((scenario, titles[section]))
    for (task, difference), where in shown_in.items():
        scenarios, tables = zip(*where, strict=True)
        yield f"{task} in {listed(scenarios)}: {difference}. Side by side in {formats.listing(tables, 3)}."


def _title(section: Section) -> str:
    return f'"{section.title}"' if section.title else f"the table at {section.place}"


def thin_percentiles(figures: Sequence[Figure]) -> Iterator[str]:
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


def _most_samples(figure: Figure, runs: int) -> int | None:
    """Behind one figure on one repo; None where that depends on the repo's contents."""
    scenario, value = figure.scenario, figure.value
    calls = {"first": 1, "repeats": runs - (scenario.warmup == 0)}.get(value.calls, runs)
    by_case = calls * (1 if value.per_session else scenario.sessions)
    if metric_of(value).counts in ("first", "cases"):
        by_case = 1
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

"""Loads a spec: every file, every check, and then either a Spec or all its faults."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from runner.documents.nodes import Map, Text, descend
from runner.documents.shape import check_shape
from runner.load import build, check_inputs, check_placeholders, check_references, lanes
from runner.load.case_sources import with_local_cases
from runner.load.check_changes import check_changes
from runner.load.includes import Files, read_files
from runner.load.layout import LayoutNames, build_section, check_section
from runner.load.models import with_models_named
from runner.load.shadowing import make_way
from runner.load.stand_ins import with_stand_ins
from runner.load.sweeps import with_sweeps
from runner.load.variants import Holders, definitions, resolve_variants
from runner.spec.benchmark import Spec
from runner.spec.text import Fault, SpecError
from runner.spec.uses import action_uses

_NAMED = ("repos", "tasks", "backends", "scenarios")
Definitions = dict[str, dict[Text, Map]]


def load_spec(name: str | Path) -> Spec:
    """`name` is a path, or `builtin:` and a shipped file. Raises SpecError with every fault."""
    files = read_files(str(name))
    make_way(files)
    faults = files.faults
    holders = {section: definitions(files.documents, section, faults) for section in _NAMED}
    resolve_variants(holders["repos"], "repo", files.unread_names, faults)
    families = resolve_variants(holders["backends"], "backend", files.unread_names, faults)
    for document in files.documents:
        faults += check_shape(document)

    named = {section: _sound(holders[section]) for section in _NAMED}
    defined = check_references.Defined(
        *(frozenset(holders[section]) | files.unread_names for section in _NAMED)
    )
    spec = _build(Path(str(name).rpartition(":")[2]).stem, files, named, families)
    spec = lanes.with_lanes_completed(spec)
    spec = with_models_named(with_sweeps(spec, _listed(files, "matrix"), faults), faults)
    spec = with_local_cases(with_stand_ins(spec), faults)
    faults += lanes.check_lanes(spec, named["backends"], defined.backends)
    faults += _check_nodes(files, named, defined)
    faults += _misspelt_expectations(spec, named["scenarios"])
    for key, node in named["scenarios"].items():
        faults += check_inputs.check_scenario(spec, spec.scenarios[key], cases_are_whole=not node.faulty)
        faults += check_changes(spec, spec.scenarios[key])

    sections = _listed(files, "reports")
    names = layout_names(spec, defined)
    faults += [fault for section in sections for fault in check_section(section, names)]
    if faults:
        raise SpecError(faults)
    return replace(spec, reports=tuple(build_section(section) for section in sections))


def _sound(holders: Holders) -> dict[Text, Map]:
    """Leaves out what was cut out, and variants that could not be merged."""
    nodes = {name: holder.get(name) for name, holder in holders.items()}
    return {name: node for name, node in nodes.items() if isinstance(node, Map) and "extends" not in node}


def _listed(files: Files, section: str) -> list[Map]:
    return [item for document in files.documents for item in descend(document, section, "*")]


def _build(default_name: str, files: Files, named: Definitions, families: dict[str, str]) -> Spec:
    root = files.documents[-1] if files.documents else {}
    repos = {str(name): build.repo(name, node) for name, node in named["repos"].items()}
    return Spec(
        name=str(root.get("name") or default_name),
        title=str(root.get("title", "")).strip(),
        about=str(root.get("about", "")).strip(),
        author=str(root.get("author", "")).strip(),
        interest=str(root.get("interest", "")).strip(),
        seed=int(root.get("seed", 0)),
        repos=repos,
        tasks={str(name): build.task(name, node) for name, node in named["tasks"].items()},
        backends={
            str(name): build.backend(name, node, families[name]) for name, node in named["backends"].items()
        },
        scenarios={str(name): build.scenario(name, node) for name, node in named["scenarios"].items()},
        not_applicable=tuple(map(build.rule, _listed(files, "not_applicable"))),
        matrix=tuple(map(build.matrix_entry, _listed(files, "matrix"))),
    )


def _check_nodes(files: Files, named: Definitions, defined: check_references.Defined) -> Iterator[Fault]:
    for name, task in named["tasks"].items():
        yield from check_references.check_task(name, task, defined)
        yield from check_placeholders.check_task(task)
    for backend in named["backends"].values():
        yield from check_references.check_backend(backend, defined)
        yield from check_placeholders.check_backend(backend)
    for scenario in named["scenarios"].values():
        yield from check_references.check_scenario(scenario, defined)
        yield from check_placeholders.check_scenario(scenario)
    for rule in _listed(files, "not_applicable"):
        yield from check_placeholders.check_rule(rule)
    yield from check_references.check_matrix(_listed(files, "matrix"), defined)


def _misspelt_expectations(spec: Spec, scenarios: dict[Text, Map]) -> Iterator[Fault]:
    """Any key of a case can be an input, so a misspelt `expect` would leave the case ungraded in silence."""
    for scenario in scenarios.values():
        for case in descend(scenario, "cases", "*"):
            if isinstance(case, Map) and "id" in case and "expect" not in case:
                for key in case:
                    if get_close_matches(key.lower(), ["expect"], cutoff=0.8) and not _is_input(spec, key):
                        yield Fault(key.place, f'unknown key "{key}"; did you mean "expect"?')


def _is_input(spec: Spec, key: str) -> bool:
    actions = (action for backend in spec.backends.values() for action in backend.tasks.values())
    return any((use.root, use.field) == ("case", key) for action in actions for use in action_uses(action))


def layout_names(spec: Spec, defined: check_references.Defined) -> LayoutNames:
    scenarios = spec.scenarios.values()
    inputs = {name for scenario in scenarios for case in scenario.cases for name in case.inputs}
    inputs |= {
        name for scenario in scenarios for generator in scenario.generators for name in generator.inputs
    }
    actions = (action for backend in spec.backends.values() for action in backend.tasks.values())
    return LayoutNames(
        scenarios=defined.scenarios,
        repos=defined.repos,
        backends=defined.backends | frozenset(spec.backends),
        tasks=defined.tasks,
        metrics=frozenset(name for action in actions for name in action.metrics),
        inputs=None if any(scenario.case_files for scenario in scenarios) else frozenset(inputs),
    )

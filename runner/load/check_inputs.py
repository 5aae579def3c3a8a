"""Checks that each scenario can give its tasks what they use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from runner.documents.names import missing_fields
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.scenario import Scenario, Step
from runner.spec.text import Fault, Place
from runner.spec.uses import Use, step_uses

Needs = Mapping[str, str]  # For each input, who uses it.


def check_scenario(spec: Spec, scenario: Scenario, *, cases_are_whole: bool) -> Iterator[Fault]:
    """Only the backends and repos that the matrix gives the scenario are considered."""
    yield from duplicate_ids(scenario.cases)
    for entry in spec.matrix:
        if scenario.name not in entry.scenarios:
            continue
        yield from _check_steps(spec, scenario, entry.backends)
        needs = needed_inputs(spec, scenario, entry.backends)
        asked = [case for case in scenario.cases if case.repo is None or case.repo in entry.repos]
        yield from check_cases(asked, needs)
        for generator in scenario.generators:
            if generator.repo is None or generator.repo in entry.repos:
                yield from _lacking(generator.place, "a generated case", generator.inputs, needs)
        if cases_are_whole and not scenario.has_cases:
            for name, user in needs.items():
                message = (
                    f'scenario "{scenario.name}" has no cases, but {user} uses "case.{name}"; add "cases"'
                )
                yield Fault(scenario.place, message)
    for generator in scenario.generators:
        for indexer in (spec.backends[name] for name in generator.indexers if name in spec.backends):
            if not indexer.artifacts or [bool(action.run) for action in indexer.tasks.values()] != [True]:
                message = f'the indexer "{indexer.name}" needs exactly one task, a "run", and an artifact'
                yield Fault(generator.place, message)


def needed_inputs(spec: Spec, scenario: Scenario, backends: Iterable[str]) -> Needs:
    needs: dict[str, str] = {}
    for use, user in _uses(spec, scenario.before_each + scenario.measure + scenario.verify, backends):
        if use.root == "case" and use.field not in (None, "id") and not use.optional:
            needs.setdefault(str(use.field), user)
    for step in scenario.measure + scenario.verify:
        scan = spec.tasks[step.name].scan if step.name in spec.tasks else None
        if scan and scan.input and scan.input not in step.inputs and scenario.has_cases:
            needs.setdefault(scan.input, f'the scan of task "{step.name}"')
    return needs


def used_inputs(spec: Spec, scenario: Scenario, backends: Sequence[str]) -> set[str]:
    """With those that a case may leave out."""
    used = {str(use.field) for use, _ in _uses(spec, scenario.steps, backends) if use.root == "case"}
    return used | needed_inputs(spec, scenario, backends).keys()


def check_cases(cases: Iterable[Case], needs: Needs) -> Iterator[Fault]:
    for case in cases:
        yield from _lacking(case.place, f'case "{case.id}"', tuple(case.inputs), needs)


def duplicate_ids(cases: Iterable[Case]) -> Iterator[Fault]:
    seen: dict[str, list[Case]] = {}
    for case in (case for case in cases if case.id):
        earlier = seen.setdefault(case.id, [])
        if clash := next(
            (other for other in earlier if None in (other.repo, case.repo) or other.repo == case.repo), None
        ):
            yield Fault(
                case.place, f'duplicate case "{case.id}"; it is also at {clash.place}, so change one id'
            )
        earlier.append(case)


def _check_steps(spec: Spec, scenario: Scenario, backends: Sequence[str]) -> Iterator[Fault]:
    name = f'scenario "{scenario.name}"'
    for use, user in _uses(spec, scenario.setup, backends):
        if use.root == "case" and not use.optional:
            message = f'{user} uses "{use}", but the "setup" of {name} has no case; move it to "before_each"'
            yield Fault(scenario.place, message)
    if all(step.name != "touch" for step in scenario.setup + scenario.before_each):
        for use, user in _uses(spec, scenario.steps, backends):
            if use.root == "touch" and not use.optional:
                yield Fault(scenario.place, f'{user} uses "{use}", but {name} has no "touch" step; add one')


def _uses(spec: Spec, steps: Sequence[Step], backends: Iterable[str]) -> Iterator[tuple[Use, str]]:
    for backend in (spec.backends[name] for name in backends if name in spec.backends):
        for step in steps:
            if action := backend.action(step.name):
                user = f'task "{step.name}" of backend "{backend.name}"'
                yield from ((use, user) for use in step_uses(step, action))


def _lacking(place: Place, subject: str, inputs: tuple[str, ...], needs: Needs) -> Iterator[Fault]:
    for name in _missing(tuple(needs), inputs):
        nearest = get_close_matches(name, [key for key in inputs if key not in needs], n=1)
        advice = f'is "{nearest[0]}" meant to be it?' if nearest else "add it"
        yield Fault(place, f'{subject} lacks the input "{name}", which {needs[name]} uses; {advice}')


@cache
def _missing(needed: tuple[str, ...], present: tuple[str, ...]) -> list[str]:
    return missing_fields(needed, present)

"""Checks a scenario whose cases change the repo, which then has the files to itself."""

from collections.abc import Iterator

from runner.spec.benchmark import Spec
from runner.spec.scenario import Scenario
from runner.spec.text import Fault


def check_changes(spec: Spec, scenario: Scenario) -> Iterator[Fault]:
    if scenario.changes_repo:
        problems = _problems(spec, scenario)
        yield from (
            Fault(scenario.place, f'scenario "{scenario.name}" generates changes, {each}')
            for each in problems
        )
    for generator in scenario.generators:
        if generator.steps and generator.kind != "changes":
            yield Fault(generator.place, '"steps" is for "generate: changes"; remove it')


def _problems(spec: Spec, scenario: Scenario) -> Iterator[str]:
    if scenario.cases or scenario.case_files or any(each.kind != "changes" for each in scenario.generators):
        yield "so it can have no other cases; move those to a scenario of their own"
    if scenario.verify:
        yield 'which bring their own checks; remove "verify"'
    if scenario.in_flight:
        yield 'which are made one at a time; remove "in_flight"'
    for step in scenario.setup + scenario.before_each:
        if step.name in ("reset", "touch"):
            yield f'which the step "{step.name}" would disturb; remove it'
    if any(step.inputs for step in scenario.measure):
        yield 'which choose the name that is asked for; remove "with" from "measure"'
    paired = (name for entry in spec.matrix if scenario.name in entry.scenarios for name in entry.backends)
    if lane := next((name for name in paired if name in spec.backends and spec.backends[name].lane), None):
        yield f'which cannot be made under the agent lane "{lane}"; remove that from its matrix entry'

"""Chooses the repo, scenario and cases with which each task of one backend is tried."""

from collections.abc import Iterator
from dataclasses import replace

from runner.author.templates import FOLDER
from runner.errors import UsageError
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, Plan, make_plan
from runner.spec.backend import Backend
from runner.spec.benchmark import MatrixEntry, Spec
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario, Step
from runner.spec.text import unknown
from runner.spec.uses import step_uses


def plan_trials(spec: Spec, name: str, flags: Flags) -> Plan:
    """One group for each scenario that is needed, with only the tasks that it is to try. They share a repo."""
    if name not in spec.backends:
        raise UsageError(f"--backend: {unknown('backend', name, spec.backends)}")
    backend = spec.backends[name]
    if backend.lane:
        raise UsageError(
            f'"{name}" is an agent lane, which costs money to try; check the backends that it offers'
        )
    repo = _repo(spec, name, flags)
    shipped = load_spec(FOLDER / "trials.yaml")
    untried = dict.fromkeys(task for task in backend.tasks if backend.action(task))
    if not untried:
        raise UsageError(f'{backend.place}: "{name}" does no task; give one a "run" or a "call"')
    chosen = {}
    for scenario in _candidates(spec, shipped, backend, repo.name):
        if steps := tuple(
            s for s in scenario.measure if s.name in untried and _can_ask(scenario, s, backend)
        ):
            chosen[scenario.name] = replace(scenario, measure=steps, agent=None)
            untried = {task: None for task in untried if task not in [step.name for step in steps]}
    taken = {step.name for scenario in chosen.values() for step in scenario.steps}
    bare = [Step(task) for task in untried if task not in taken and not inputs_of(Step(task), backend)]
    if bare:
        chosen[""] = Scenario("", tuple(bare))
    if not chosen:
        raise UsageError(
            f'no scenario has cases on {repo.name} for a task of "{name}"; add one, or pass --repo'
        )
    tried = replace(
        spec,
        repos={**spec.repos, repo.name: repo},
        tasks={**shipped.tasks, **spec.tasks},
        scenarios=chosen,
        matrix=(MatrixEntry(tuple(chosen), (repo.name,), (name,)),),
    )
    return make_plan(tried, flags)


def inputs_of(step: Step, backend: Backend) -> list[str]:
    """The inputs of a case that the step cannot do without."""
    uses = step_uses(step, backend.tasks[step.name])
    return list(dict.fromkeys(u.field for u in uses if u.root == "case" and u.field and not u.optional))


def _repo(spec: Spec, backend: str, flags: Flags) -> Repo:
    for name, path in flags.repo_paths.items():
        return spec.repos.get(name) or Repo(name, Source("path", str(path)))
    cells = sorted(spec.cells(), key=lambda cell: cell[2] != backend)
    wanted = next(iter([*flags.repos, *(cell[1] for cell in cells), *spec.repos]), None)
    if wanted is None:
        raise UsageError("the spec has no repo to try the backend on; pass --repo NAME=PATH")
    if wanted not in spec.repos:
        raise UsageError(
            f"--repo: {unknown('repo', wanted, spec.repos)}; for a folder, write --repo NAME=PATH"
        )
    return spec.repos[wanted]


def _candidates(spec: Spec, shipped: Spec, backend: Backend, repo: str) -> Iterator[Scenario]:
    """The backend's own first, so that a trial is graded as its run will be. Others avoid an indexer if they can."""
    own = [cell[0] for cell in spec.cells() if cell[2] == backend.name]
    names = dict.fromkeys([*own, *(cell[0] for cell in spec.cells()), *spec.scenarios])
    spare = [each for each in shipped.scenarios.values() if each.name not in names]
    for scenario in (*(spec.scenarios[name] for name in names), *spare):
        here = scenario.on(repo)
        if scenario.name not in own:
            cheap = (
                replace(each, indexers=()) if each.kind == "symbols" else each for each in here.generators
            )
            here = replace(here, generators=tuple(cheap))
        if here.has_cases or not scenario.has_cases:
            yield here


def _can_ask(scenario: Scenario, step: Step, backend: Backend) -> bool:
    offers = [*(case.inputs for case in scenario.cases), *(each.inputs for each in scenario.generators)]
    needed = set(inputs_of(step, backend)) - {"id"}
    return not needed or bool(scenario.case_files) or any(needed <= set(offer) for offer in offers)

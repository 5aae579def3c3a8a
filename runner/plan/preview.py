"""What `bench-run plan` shows: every cell, with its commands or its n/a reason."""

import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Literal

from runner.errors import CellError, UnaskableError
from runner.plan.applicability import cell_reason, na_tasks, no_case_reason
from runner.plan.case_book import CaseBook
from runner.plan.checkouts import PINNED, by_checkout
from runner.plan.corpus import Corpus, PendingError, facts
from runner.plan.index_cache import INDEX_CACHE, INDEX_FILE, index_key
from runner.plan.matrix import Group, Plan
from runner.plan.question import Question, Touch, fill_call, make_question
from runner.provision.cache import Cache
from runner.provision.repos import cached_repo
from runner.spec.agent import FREE
from runner.spec.backend import Action, Backend, Server
from runner.spec.benchmark import Spec
from runner.spec.case import Case, CaseNote
from runner.spec.placeholders import Fields, Values, render
from runner.spec.scenario import RESERVED_STEPS, Scenario, Step, done_after
from runner.spec.uses import action_uses, step_uses, uses

_TOUCH = Touch("<touch.symbol>", "<touch.file>", "<touch.absent>")


@dataclass(frozen=True)
class PlannedStep:
    stage: str
    step: str
    case: str | None = None
    command: str | None = None


@dataclass(frozen=True)
class PlannedCell:
    scenario: str
    repo: str
    backend: str
    status: Literal["run", "na", "pending", "error"]
    reason: str | None = None
    na_tasks: Mapping[str, str] = field(default_factory=dict)
    cases: tuple[str, ...] = ()
    steps: tuple[PlannedStep, ...] = ()
    max_cost_usd: float | None = None  # For a lane: every known run at its budget.
    max_case_cost_usd: float | None = None  # The same for one case.
    estimated_seconds: float | None = None  # From earlier runs.
    commits: int = 0  # How many its cases name.
    builds: int = 0  # How often the tasks of its setup run, which is once for each checkout.
    notes: tuple[CaseNote, ...] = ()  # What its case files hold that is not asked.


def preview(plan: Plan, cache_: Cache) -> Iterator[PlannedCell]:
    @cache
    def corpus(name: str) -> Corpus:
        return Corpus(
            plan.spec.repos[name], cached_repo(plan.spec.repos[name], cache_), cache_, may_fetch=False
        )

    book = CaseBook(plan, corpus, partial(_cached_index, cache_))
    previewer = _Previewer(plan)
    for group in plan.groups:
        try:
            cases, waiting = _known_cases(book, group)
            cells = [
                previewer.cell(group, corpus(group.repo.name), each, cases, waiting)
                for each in group.backends
            ]
        except CellError as error:
            status: Literal["na", "error"] = "na" if isinstance(error, UnaskableError) else "error"
            names = group.scenario.name, group.repo.name
            cells = [PlannedCell(*names, each.name, status, str(error)) for each in group.backends]
        notes = book.notes(group)
        yield from (replace(cell, notes=notes) if notes else cell for cell in cells)


def _cached_index(cache_: Cache, indexer: Backend, corpus: Corpus) -> Path:
    folder = cache_.finished(INDEX_CACHE, index_key(indexer, corpus))
    if folder is None:
        raise PendingError(f'"{indexer.name}" has not made its answer key yet')
    return folder / INDEX_FILE


def _known_cases(book: CaseBook, group: Group) -> tuple[tuple[Case, ...], str | None]:
    try:
        return book.cases(group), None
    except PendingError as pending:
        return group.scenario.on(group.repo.name).cases, f"cases are pending: {pending}"


class _Previewer:
    def __init__(self, plan: Plan) -> None:
        self._spec = plan.spec
        # Most commands read the same on every repo, and a large matrix repeats them many times.
        self._known: dict[tuple[object, ...], tuple[PlannedStep, ...]] = {}
        self._held: list[Case] = []  # So that no other case can come to have the same id().
        self._naming_the_repo = {
            name for name, backend in plan.spec.backends.items() if _names_the_repo(plan.spec, backend)
        }

    def cell(
        self, group: Group, corpus: Corpus, backend: Backend, cases: tuple[Case, ...], waiting: str | None
    ) -> PlannedCell:
        scenario = group.scenario
        cell = partial(PlannedCell, scenario.name, group.repo.name, backend.name)
        try:
            na = na_tasks(self._spec, scenario, corpus, backend)
        except PendingError as pending:
            na = {step.name: reason for step in scenario.measure if (reason := backend.na_reason(step.name))}
            waiting = f"an n/a rule is pending: {pending}"
        except CellError as error:
            return cell("error", str(error))
        if scenario.has_cases and not cases and not waiting:
            na = {step.name: na.get(step.name, no_case_reason(corpus)) for step in scenario.measure}
        if len(na) == len(scenario.measure):
            return cell("na", cell_reason(na), na)
        try:
            steps = self._shared_steps(group, corpus, backend, cases, na)
        except CellError as error:
            return cell("error", str(error), na)
        planned = cell("pending" if waiting else "run", waiting, na, tuple(case.id for case in cases), steps)
        checkouts = by_checkout(cases) or {PINNED: []}
        builders = (backend, *self._spec.members(backend))
        is_built = any(each.action(step.name) for each in builders for step in scenario.setup)
        commits = len({each.commit for each in checkouts if each.commit})
        planned = replace(planned, commits=commits, builds=len(checkouts) if is_built else 0)
        if not backend.lane:
            return planned
        each = _most_cost(scenario) * (len(scenario.measure) - len(na))
        return replace(
            planned, max_cost_usd=each * (len(cases) if scenario.has_cases else 1), max_case_cost_usd=each
        )

    def _shared_steps(
        self, group: Group, corpus: Corpus, backend: Backend, cases: tuple[Case, ...], na: Mapping[str, str]
    ) -> tuple[PlannedStep, ...]:
        stand_ins = any(step.inputs for step in group.scenario.steps)
        repo = corpus.repo.name if stand_ins or backend.name in self._naming_the_repo else None
        key = (group.scenario.name, backend.name, repo, tuple(na), *map(id, cases))
        if key not in self._known:
            self._known[key] = tuple(self._steps(group, corpus, backend, cases, na))
            self._held += cases
        return self._known[key]

    def _steps(
        self, group: Group, corpus: Corpus, backend: Backend, cases: tuple[Case, ...], na: Mapping[str, str]
    ) -> Iterator[PlannedStep]:
        for member in self._spec.members(backend):
            for step in group.scenario.setup:
                if member.action(step.name):
                    yield from _task_steps("setup", step, corpus, member, (), again=False)
        earlier: list[Step] = []
        for stage in ("setup", "before_each", "measure", "verify"):
            for step in getattr(group.scenario, stage):
                if step.name == "start" and backend.server:
                    yield PlannedStep(
                        stage, step.name, command=_server(backend.server, _values(corpus, backend))
                    )
                elif step.name in RESERVED_STEPS and (backend.server or step.name in ("reset", "touch")):
                    yield PlannedStep(stage, step.name)
                elif backend.action(step.name) and not (stage == "measure" and step.name in na):
                    asked, again = cases if stage != "setup" else (), step.name in done_after(earlier)
                    yield from _task_steps(stage, step, corpus, backend, asked, again=again)
                earlier.append(step)


def _task_steps(
    stage: str, step: Step, corpus: Corpus, backend: Backend, cases: tuple[Case, ...], *, again: bool
) -> Iterator[PlannedStep]:
    action = backend.tasks[step.name].again() if again else backend.tasks[step.name]
    used = step_uses(step, action)
    unknown = Case("<case.id>", {str(use.field): f"<{use}>" for use in used if use.root == "case"})
    values = _values(corpus, backend)
    for case in cases if unknown.inputs and cases else (unknown,):
        try:
            question = make_question(step, action, case, _TOUCH, values)
            shown = list(_chain(question)) if action.first else [question.shown]
        except CellError:
            # A name in angle brackets may not pass a filter that the real value would.
            if case is not unknown and all(
                use.root in ("case", "vars", "backend", "python", "here") for use in used
            ):
                raise
            shown = list(map(_unfilled, action.chain))
        yield from (
            PlannedStep(stage, step.name, None if case is unknown else case.id, each) for each in shown
        )


class _Unpicked(str):
    """Stands for a value that only a reply can give, and for any part of it."""

    def __getitem__(self, key: object) -> "_Unpicked":
        return _Unpicked(f"{self.removesuffix('>')}.{key}>")


def _chain(question: Question) -> Iterator[str]:
    for link, call in enumerate(question.rubric.action.chain):
        try:
            yield fill_call(call, {**question.values, "picked": _Unpicked("<picked>")}).shown
        except CellError:
            if link == 0:
                raise
            yield _unfilled(call)


def _unfilled(call: Action) -> str:
    return shlex.join(part.source for part in call.run) or f"{call.call} {call.args.source}"


def _server(server: Server, values: Values) -> str:
    return shlex.join(render(part, values) for part in server.run or filter(None, [server.url]))


def _names_the_repo(spec: Spec, backend: Backend) -> bool:
    backends = (backend, *spec.members(backend))
    used = [use for each in backends for action in each.tasks.values() for use in action_uses(action)]
    used += [use for part in (backend.server.run if backend.server else ()) for use in uses(part.source)]
    return any(use.root == "repo" and use.field != "dir" for use in used)


def _most_cost(scenario: Scenario) -> float:
    """Of asking one lane one question."""
    assert scenario.agent
    return (
        0.0
        if scenario.agent.prices == FREE
        else scenario.runs * scenario.sessions * scenario.agent.budget_usd
    )


def _values(corpus: Corpus, backend: Backend) -> Values:
    """What is known only during a run stands as its name in angle brackets."""

    def repo(name: str) -> object:
        try:
            return "<repo.dir>" if name == "dir" else corpus.fact(name)
        except PendingError:
            return f"<repo.{name}: pending>"

    return {
        **facts(corpus, backend),
        **{name: f"<{name}>" for name in ("home", "nonce", "port")},
        "touch": Fields.of(vars(_TOUCH)),
        "repo": Fields(repo),
        "install": Fields(lambda name: f"<install.{name}>"),
        "programs": Fields(lambda name: f"<programs.{name}>"),
        "python": sys.executable,
    }

"""Tries each task of one backend once, and probes it for traps."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from runner.author import probes
from runner.author.probes import Finding
from runner.errors import BenchRunError, CellError
from runner.execute.drive.steps import Exchange, StepError, StepRunner
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.identity import Identity
from runner.execute.prepare.installs import Installs
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import Progress, TimeAccount
from runner.grade.reply import Reading
from runner.plan.applicability import na_tasks
from runner.plan.case_book import CaseBook
from runner.plan.checkouts import PINNED, Checkouts, by_checkout
from runner.plan.matrix import Group, Plan
from runner.provision.cache import Cache
from runner.spec.case import Case
from runner.spec.scenario import RESERVED_STEPS, Scenario, Step
from runner.spec.uses import asks_absent

# A tool without its index may wait for one for as long as it is allowed to.
_UNINDEXED_SECONDS = 20


@dataclass(frozen=True)
class Attempt:
    task: str
    occasion: str
    exchange: Exchange
    accepted: bool
    general: Reading | None = None  # How the reply reads without the action's `reply.locations`.


@dataclass(frozen=True)
class Untried:
    task: str
    reason: str
    is_fault: bool = False


Event = Identity | Attempt | Untried | Finding


def check_backend(plan: Plan, cache: Cache, progress: Progress) -> Iterator[Event]:
    """`plan` comes from `plan_trials`."""
    with cache.work_slot() as folder:
        installs = Installs(plan, cache, progress)
        installs.gather()
        yield from _Check(
            plan, installs, Workspaces(folder, cache, installs, progress, TimeAccount()), progress
        ).events()


class _Check:
    def __init__(self, plan: Plan, installs: Installs, workspaces: Workspaces, progress: Progress) -> None:
        self._plan, self._workspaces, self._progress = plan, workspaces, progress
        (self._backend,) = plan.groups[0].backends
        self._corpus = installs.corpus(plan.groups[0].repo.name)
        self._book = CaseBook(plan, installs.corpus, workspaces.index)
        self._shown: set[str] = set()
        self._findings: dict[tuple[str, str], Finding] = {}  # By trap and task.

    def events(self) -> Iterator[Event]:
        identity = None
        for group in self._plan.groups:
            na = na_tasks(self._plan.spec, group.scenario, self._corpus, self._backend)
            self._shown |= na.keys()
            yield from (Untried(task, f"n/a: {reason}") for task, reason in na.items())
            if steps := tuple(step for step in group.scenario.measure if step.name not in na):
                if identity is None:
                    identity = self._workspaces.identity(
                        self._workspaces.workspace(self._backend, self._corpus)
                    )
                    yield identity
                yield from self._try(replace(group, scenario=replace(group.scenario, measure=steps)))
        for task in (task for task in self._backend.tasks if task not in self._shown):
            reason = self._backend.na_reason(task)
            yield Untried(
                task, f"n/a: {reason}" if reason else "not tried: no scenario got as far as asking it"
            )
        yield from self._findings.values()

    def _note(self, task: str, findings: Iterator[Finding]) -> None:
        for finding in findings:
            self._findings.setdefault((finding.trap, task), finding)

    def _try(self, group: Group) -> Iterator[Event]:
        scenario = group.scenario
        if scenario.changes_repo:  # Its questions have answers only after a change, which a run makes.
            return
        try:
            cases = self._book.with_scanned_answers(group, self._book.cases(group))
        except CellError as error:
            self._shown |= {step.name for step in scenario.measure}
            yield from (Untried(step.name, f"not tried: {error}", is_fault=True) for step in scenario.measure)
            return
        checkout, own = next(iter((by_checkout(cases) or {PINNED: []}).items()))
        pinned = self._corpus
        with Checkouts(pinned) as checkouts:
            self._corpus = checkouts.corpus(checkout)
            yield from self._try_cases(scenario, own)
        self._corpus = pinned

    def _try_cases(self, scenario: Scenario, cases: Sequence[Case]) -> Iterator[Event]:
        asked = [(step, _best(cases, step)) for step in scenario.measure]
        workspace = self._workspaces.workspace(self._backend, self._corpus)
        with self._workspaces.tool(workspace, scenario.timeout) as tool:
            step_runner = StepRunner(tool, scenario, self._plan.spec)
            workspace.reset()
            before = probes.files_in(workspace)
            try:
                yield from self._steps(step_runner, "setup", scenario.setup, None)
                for step, case in asked:
                    yield from self._steps(step_runner, "before_each", scenario.before_each, case)
                    before = probes.files_in(workspace) if Step("reset") in scenario.before_each else before
                    yield from self._measured(step_runner, scenario, step, case, cases)
            except StepError as error:
                yield Untried(", ".join(step.name for step, _ in asked), f"not tried: {error}", is_fault=True)
                self._shown |= {step.name for step, _ in asked}
                return
            self._note("", probes.stray_files(workspace, before))
        if questions := [(step, case) for step, case in asked if case]:
            self._progress.waiting("probing for traps")
            self._without_setup(scenario, questions)
            self._with_planted_files(scenario, questions)

    def _steps(
        self, step_runner: StepRunner, stage: str, steps: Sequence[Step], case: Case | None
    ) -> Iterator[Event]:
        for step in steps:
            if step.name in RESERVED_STEPS:
                step_runner.perform(stage, [step])
            elif self._backend.action(step.name):
                is_new = step.name not in self._shown
                attempt = self._attempt(step_runner, step, case, stage)
                if is_new or attempt.exchange.problem:
                    yield attempt
                if attempt.exchange.problem:
                    raise StepError(stage, step, attempt.exchange)

    def _measured(
        self,
        step_runner: StepRunner,
        scenario: Scenario,
        step: Step,
        case: Case | None,
        cases: Sequence[Case],
    ) -> Iterator[Event]:
        attempt = self._attempt(step_runner, step, case, f'case "{case.id}"' if case else "")
        yield attempt
        if attempt.exchange.problem:
            return
        # A name that is nowhere has a probe of its own.
        for check in (
            each for each in scenario.verify if self._backend.action(each.name) and not asks_absent(each)
        ):
            yield self._attempt(step_runner, check, case, f"verifying {step.name}")
        if case:
            self._note(
                step.name, probes.answer_cache(step_runner, step, case, [c for c in cases if c is not case])
            )
            self._note(step.name, probes.answers_to_nonsense(step_runner, step, case))

    def _attempt(self, step_runner: StepRunner, step: Step, case: Case | None, occasion: str) -> Attempt:
        self._progress.waiting(f"trying {step.name}")
        tool, call = step_runner.tool, self._backend.tasks[step.name].needs_server
        processes = 0 if call else tool.tree.usage().processes
        (exchange,) = step_runner.ask(step, [case])
        self._shown.add(step.name)
        if not call:
            self._note(step.name, probes.leftover_daemon(tool, step, processes))
        elif exchange.question and (listed := tool.tools()) and listed.tools:
            self._note(step.name, probes.unfit_arguments(step, exchange, listed.tools))
        score = exchange.reading.score if exchange.reading and not exchange.problem else None
        accepted = score is not None and score.accepted_by(self._plan.spec.tasks[step.name])
        if not (accepted and score and score.recall):
            self._note(step.name, probes.hidden_failure(step, exchange, "In its trial"))
        return Attempt(step.name, occasion, exchange, accepted, _general_reading(exchange, tool.workspace))

    def _without_setup(self, scenario: Scenario, questions: Sequence[tuple[Step, Case]]) -> None:
        if not any(self._backend.action(step.name) for step in scenario.setup):
            return
        workspace = self._workspaces.workspace(self._backend, self._corpus)
        with self._workspaces.tool(workspace, min(scenario.timeout, _UNINDEXED_SECONDS)) as tool:
            workspace.reset()
            step_runner = StepRunner(tool, scenario, self._plan.spec)
            for step, case in questions:
                (exchange,) = step_runner.ask(step, [case])
                if exchange.outcome.broke:
                    return
                self._note(step.name, probes.hidden_failure(step, exchange, "Without its setup"))

    def _with_planted_files(self, scenario: Scenario, questions: Sequence[tuple[Step, Case]]) -> None:
        workspace, symbol = (
            self._workspaces.workspace(self._backend, self._corpus),
            f"Zq{secrets.token_hex(6)}",
        )
        listing = [
            (step, case) for step, case in questions if (e := case.expectation(step.name)) is None or e.paths
        ]
        asked = [
            (step, made) for step, case in listing if (made := probes.nonsense(step, case, workspace, symbol))
        ]
        if not asked:
            return
        with self._workspaces.tool(workspace, scenario.timeout) as tool:
            step_runner = StepRunner(tool, scenario, self._plan.spec)
            try:
                workspace.reset()
                planted = probes.plant(workspace, symbol)
                step_runner.perform("setup", [step for step in scenario.setup if step.name != "reset"])
            except (BenchRunError, StepError) as error:
                observation = f"The probe for a result cap could not be set up: {error}"
                self._note(
                    "", iter([Finding("not probed", observation, "Look for a cap in the tool's manual.")])
                )
                return
            for step, case in asked:
                self._note(step.name, probes.result_cap(step_runner, step, case, planted))


def _general_reading(exchange: Exchange, workspace: Workspace) -> Reading | None:
    if exchange.problem or not exchange.question:
        return None
    rubric = exchange.question.rubric
    if rubric.action.reply.locations is None:
        return None
    action = replace(rubric.action, reply=replace(rubric.action.reply, locations=None))
    return workspace.read_all(exchange.answers, replace(rubric, action=action))


def _best(cases: Sequence[Case], step: Step) -> Case | None:
    """The first whose answer is a few files or strings: silence cannot pass it, and a cap does not fail it."""

    def awkwardness(case: Case) -> tuple[bool, bool]:
        expect = case.expectation(step.name)
        size = len(expect.paths or expect.contains or ()) if expect else 0
        return size == 0, bool(expect and expect.paths and size > 3)

    return min(cases, key=awkwardness, default=None)

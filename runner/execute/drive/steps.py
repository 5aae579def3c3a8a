"""Carries out a scenario's steps for one backend, and judges the replies."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from runner.errors import BenchRunError, CellError
from runner.execute.drive.builds import Builds, build_steps
from runner.execute.drive.chain import Trail, follow, follow_together
from runner.execute.drive.tool import Outcome, Tool, failure
from runner.grade.reply import Reading, Rubric
from runner.plan.changes import TOUCH_SYMBOL, lasting_symbol
from runner.plan.corpus import Corpus
from runner.plan.question import Question, make_question
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.scenario import RESERVED_STEPS, Scenario, Step, Task, done_after
from runner.spec.uses import asked_of_touch, step_uses
from runner.store.records import Cell, Status
from runner.store.writer import Store


@dataclass(frozen=True)
class Exchange:
    """A question, what came back, and how it reads. The last two are missing where it got less far."""

    outcome: Outcome
    question: Question | None = None
    reading: Reading | None = None
    trail: Trail | None = None  # Of a chain, whose `outcome` is that of all its calls together.

    @property
    def calls(self) -> list[tuple[Question, Outcome]]:
        if self.trail:
            return [(each.question, each.outcome) for each in self.trail.calls]
        return [(self.question, self.outcome)] if self.question else []

    @property
    def answers(self) -> list[tuple[str, ...]]:
        """The blocks of each reply that is graded."""
        return [each.outcome.blocks for each in self.trail.answers] if self.trail else [self.outcome.blocks]

    @property
    def command(self) -> str | None:
        """The call that `outcome.raw` answers."""
        if self.trail:
            return self.trail.answers[-1].question.shown if self.trail.answers else None
        return self.question.shown if self.question else None

    @property
    def problem(self) -> str | None:
        return self.outcome.problem or (self.reading.error if self.reading else None)

    def is_right(self, task: Task) -> bool:
        return bool(not self.problem and self.reading and self.reading.score.accepted_by(task))

    @property
    def is_excused(self) -> bool:
        """Asked for a name that is nowhere, a tool may fairly answer with an error."""
        expect = self.question.rubric.expect if self.question else None
        return bool(self.problem and not self.outcome.broke and expect and expect.is_only_decoys)

    @property
    def status(self) -> Status:
        return "error" if self.problem and self.outcome.status == "ok" else self.outcome.status


class StepError(Exception):
    def __init__(self, stage: str, step: Step, exchange: Exchange) -> None:
        super().__init__(f'{stage} step "{step.name}": {exchange.problem}')
        self.step, self.exchange = step.name, exchange


class StepRunner:
    is_paid = False  # Whether a sample costs money, so that none is a warm-up and each is saved at once.

    def __init__(self, tool: Tool, scenario: Scenario, spec: Spec) -> None:
        self.tool = tool
        self.setup_ms: dict[str, float] = {}  # By step.
        self.is_behind = False  # Whether the tool, or the copy, may not be as it was before the last change.
        self.settled_at = 0.0  # When it last came to be so, by time.monotonic().
        self._workspace = tool.workspace
        self._scenario = scenario
        self._spec = spec
        self._fresh = False
        self._done: set[str] = set()  # The tasks that were done in this repo copy.
        self._setup_leaves_daemon = False
        self._questions: dict[tuple[int, str | None], Question] = {}
        # Repeats mostly give the reply that was just graded.
        self._last_read: dict[tuple[int, str | None], tuple[tuple[str, ...], Rubric, Reading]] = {}

    def set_up(self, builds: Builds) -> None:
        """Raises StepError."""
        if self._scenario.changes_repo:
            self.start_over()
            return
        steps = build_steps(self._scenario, self._workspace.backend)
        if builds.restore(self._workspace, steps, self.setup_ms):
            self._done = done_after(steps)
            if any(step.name == "touch" for step in steps):
                self._workspace.adopt_touch(self._lasting_symbol())
        else:
            self.perform("setup", (Step("reset"), *steps))
            # A daemon that the build left holds state that no copy would.
            self._setup_leaves_daemon = bool(steps and self.tool.tree.usage().processes)
            if not self._setup_leaves_daemon:
                builds.keep(self._workspace, steps, self.setup_ms)
        self.perform("setup", self._scenario.setup[len(steps) :])
        self.tool.after_restart = self._after_restart

    def start_over(self) -> None:
        """The setup of a scenario that changes the repo. Raises CellError or StepError."""
        from runner.execute.drive.changes import prepare_copy

        self.move_to(self._workspace.corpus)
        self.perform("setup", [Step("reset")])
        prepare_copy(self._workspace, self._lasting_symbol())
        self.tool.follows_changes = True
        self.perform("setup", self._scenario.setup)
        self.tool.after_restart = self._after_restart
        self.is_behind, self.settled_at = False, time.monotonic()

    def move_to(self, corpus: Corpus) -> None:
        """To other files of the repo, which must then be set up. Nothing that was learnt of the earlier ones stays."""
        self.tool.stop()
        self.tool.after_restart = lambda: None
        self._workspace.move_to(corpus)
        self._fresh = False
        self._questions.clear()
        self._last_read.clear()

    def renew(self, builds: Builds) -> None:
        """New processes for a new session: no server or daemon keeps what it learnt. Raises StepError."""
        was_started = self.tool.started
        self.tool.stop()
        if self._setup_leaves_daemon or self._scenario.changes_repo:
            self.set_up(builds)
        elif was_started:
            self.perform("setup", self._server_setup())

    def review(self, cell: Cell, store: Store) -> str | None:
        """Scores a finished session's stored answers, where grading could not. Gives the first problem."""
        return None

    def _server_setup(self) -> list[Step]:
        """The steps of the setup whose effect ends with the server: its start, and the calls to it."""
        steps: list[Step] = []
        for step in self._scenario.setup:
            action = self._workspace.backend.action(step.name)
            if step.name in ("stop", "reset"):
                steps.clear()
            elif step.name == "start" or (action and action.needs_server):
                steps.append(step)
        return steps

    def _after_restart(self) -> None:
        self.tool.after_restart = lambda: None  # A setup call that kills the server must not loop.
        try:
            self.perform("setup", self._server_setup())
        except StepError as error:
            raise CellError(f"after a restart, {error}") from None
        finally:
            self.tool.after_restart = self._after_restart

    def perform(self, stage: str, steps: Sequence[Step], case: Case | None = None) -> None:
        """Steps that are no samples. Raises StepError."""
        for step in steps:
            began = time.perf_counter()
            if step.name in RESERVED_STEPS:
                try:
                    self._reserved(step.name, stage)
                except BenchRunError as error:
                    raise StepError(stage, step, Exchange(failure(error))) from None
            elif self._workspace.backend.action(step.name):
                (exchange,) = self.ask(step, [case])
                if exchange.problem:
                    raise StepError(stage, step, exchange)
            if stage == "setup":
                self.setup_ms.setdefault(step.name, (time.perf_counter() - began) * 1000)

    def ask(
        self, step: Step, cases: Sequence[Case | None], budget: float = 0, in_flight: int | None = None
    ) -> list[Exchange]:
        """One block. Filling in comes before it and reading after it, so that neither delays a call."""
        self._fresh = False
        questions = []
        if self._workspace.backend.tasks[step.name].run_again and step.name not in self._done:
            cases = cases[:1]  # The next call's command depends on how this one ends.
        for case in cases:
            try:
                questions.append(self._question(step, case))
            except BenchRunError as error:
                if not questions:
                    return [Exchange(Outcome("error", str(error)))]
                break
        if questions[0].rubric.action.first:
            trails = (
                follow_together(self.tool, questions, in_flight)
                if in_flight
                else self._follow(questions, budget)
            )
            return [
                Exchange(trail.outcome(), question, self._read_trail(question, trail), trail)
                for trail, question in zip(trails, questions, strict=False)
            ]
        outcomes = (
            self.tool.ask_together(questions, in_flight) if in_flight else self.tool.ask(questions, budget)
        )
        exchanges = [
            Exchange(outcome, question, self._read(step, case, question, outcome))
            for outcome, question, case in zip(outcomes, questions, cases, strict=False)
        ]
        if not all(exchange.problem for exchange in exchanges):
            self._done.add(step.name)
        return exchanges

    def _follow(self, questions: Sequence[Question], budget: float) -> list[Trail]:
        deadline = time.perf_counter() + budget
        trails = []
        for question in questions:
            trails.append(follow(self.tool, question))
            if trails[-1].problem or time.perf_counter() >= deadline:
                break
        return trails

    def _read_trail(self, question: Question, trail: Trail) -> Reading | None:
        if trail.problem:
            return None
        answers, lookups = ([each.outcome.blocks for each in made] for made in (trail.answers, trail.lookups))
        reading = self._workspace.read_all(answers, question.rubric, lookups)
        return replace(reading, capped=reading.capped or trail.capped)

    def _reserved(self, word: str, stage: str) -> None:
        if word == "reset" and not self._fresh:
            self.tool.stop()
            self._workspace.reset()
            self._done.clear()
        elif word == "touch" and stage == "setup":
            self._workspace.touch(self._lasting_symbol(), lasting=True)
        elif word == "touch":
            self._workspace.touch(TOUCH_SYMBOL.format(secrets.token_hex(6)), lasting=False)
        elif word == "start":
            self.tool.start()
        elif word == "stop" and self._workspace.backend.server:
            self.tool.stop()
        self._fresh = word == "reset"

    def _lasting_symbol(self) -> str:
        return lasting_symbol(self._spec.seed, self._workspace.corpus)

    def _question(self, step: Step, case: Case | None) -> Question:
        key = (id(step), case.id if case else None)
        if question := self._questions.get(key):
            return question
        action = self._workspace.backend.tasks[step.name]
        if step.name in self._done:
            action = action.again()
        question = make_question(
            step,
            action,
            case,
            self._workspace.touched,
            self._workspace.values(),
            is_verified=self._scenario.verifies(step),
            task=self._spec.tasks[step.name],
        )
        roots = {use.root for use in step_uses(step, action)}
        if not (roots & {"nonce", "touch"} or asked_of_touch(step, action) or action.run_again):
            self._questions[key] = question
        return question

    def _read(self, step: Step, case: Case | None, question: Question, outcome: Outcome) -> Reading | None:
        if outcome.status != "ok":
            return None
        key = (id(step), case.id if case else None)
        last = self._last_read.get(key)
        if last and last[:2] == (outcome.blocks, question.rubric) and self._workspace.still_fits(last[2]):
            return last[2]
        reading = self._workspace.read(outcome.blocks, question.rubric)
        self._last_read[key] = (outcome.blocks, question.rubric, reading)
        return reading

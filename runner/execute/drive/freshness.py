"""Makes a case's change under a tool, and asks until its answer has followed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from runner.errors import BenchRunError
from runner.execute.drive.changes import Changer
from runner.execute.drive.steps import Exchange, StepError, StepRunner
from runner.execute.drive.tool import failure
from runner.execute.drive.waiting import Awaited
from runner.plan.changes import asked_before
from runner.spec.case import Case
from runner.spec.change import FileChanges
from runner.spec.scenario import Scenario, Step, Task

# Between two questions: a tenth of the wait so far, and no less than this. Every reply is stored.
_PAUSE_SHARE = 0.1
_LEAST_PAUSE_SECONDS = 0.01
# Some tools compare file times in whole seconds, and would miss a change that follows their last update sooner.
_LEAST_GAP_SECONDS = 1.0


@dataclass(frozen=True)
class Followed:
    before: list[Awaited]  # The last answer to each of the questions before the change.
    after: list[Awaited]  # Every answer after it.


class Follower:
    def __init__(self, steps: StepRunner, scenario: Scenario, step: Step, task: Task) -> None:
        self._steps, self._scenario, self._step, self._task = steps, scenario, step, task
        self._tool = steps.tool

    def follow(self, case: Case) -> Followed:
        """Raises StepError."""
        assert case.change
        try:
            if self._steps.is_behind:
                self._steps.start_over()
            self._tool.start()
            before = self._ask_before(case)
            knew = self._is_up_to_date(before)
            changer = Changer(self._tool.workspace, case.change)
            self._sleep(self._steps.settled_at + _LEAST_GAP_SECONDS - time.monotonic())
            self._steps.is_behind = True
            began = self._change(changer.make, case)
            after = self._poll(case, began, is_patient=knew, excuses=bool(before[-1].exchange.problem))
            if not after[-1].exchange.outcome.broke:
                self._change(changer.undo, case)
                # Waiting here also keeps the work of catching up out of a rival's turn.
                self._steps.is_behind = knew and not self._is_up_to_date(self._ask_before(case))
                self._steps.settled_at = time.monotonic()
        except BenchRunError as error:
            raise StepError("change", Step(case.change.step), Exchange(failure(error))) from None
        return Followed(before, after)

    def _change(self, change: Callable[[], FileChanges], case: Case) -> int:
        """Gives the moment at which the files were as they should be."""
        files = change()
        began = time.perf_counter_ns()
        self._tool.tell(files)
        self._steps.perform("before_each", self._scenario.before_each, case)
        return began

    def _ask_before(self, case: Case) -> list[Awaited]:
        return [self._poll(each, time.perf_counter_ns(), excuses=True)[-1] for each in asked_before(case)]

    def _is_up_to_date(self, answers: list[Awaited]) -> bool:
        return all(each.exchange.is_right(self._task) or each.exchange.is_excused for each in answers)

    def _poll(self, case: Case, began: int, *, excuses: bool, is_patient: bool = True) -> list[Awaited]:
        """Only a tool that has a process can come to know better, so no other is asked twice."""
        patience = min(self._scenario.patience, self._tool.timeout) if is_patient else 0
        answers = []
        while True:
            waited_ms = (time.perf_counter_ns() - began) / 1e6
            (exchange,) = self._steps.ask(self._step, [case])
            outcome, is_last = exchange.outcome, waited_ms >= patience * 1000
            if outcome.ended_ns and outcome.wall_ms:  # A server also works while the call is made ready.
                waited_ms = (outcome.ended_ns - began) / 1e6 - outcome.wall_ms
            answers.append(Awaited(self._step, exchange, waited_ms))
            is_right = exchange.is_right(self._task) or (excuses and exchange.is_excused)
            if is_right or is_last or outcome.broke or not self._tool.has_processes:
                return answers
            elapsed = (time.perf_counter_ns() - began) / 1e9
            pause = max(elapsed * _PAUSE_SHARE, _LEAST_PAUSE_SECONDS)
            self._sleep(min(pause, patience - elapsed))

    def _sleep(self, seconds: float) -> None:
        with self._tool.account.spent_on("tools"):
            time.sleep(max(seconds, 0))

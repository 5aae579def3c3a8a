"""Asks a sample's checks, and waits for a tool that acknowledged its work before it had done it."""

import time
from dataclasses import dataclass

from runner.execute.drive.steps import Exchange, StepRunner
from runner.spec.case import Case
from runner.spec.scenario import Step, Task


@dataclass(frozen=True)
class Awaited:
    step: Step
    exchange: Exchange  # The last attempt.
    waited_ms: float  # From the first attempt to the start of the last.


def await_answer(steps: StepRunner, step: Step, task: Task, case: Case | None, patience: float) -> Awaited:
    """Only a tool that still has a process can come to know better, so no other is asked twice."""
    began, waited = time.perf_counter(), 0.0
    while True:
        (exchange,) = steps.ask(step, [case])
        elapsed = time.perf_counter() - began
        if (
            exchange.is_right(task)
            or exchange.is_excused
            or exchange.outcome.broke
            or elapsed >= min(patience, steps.tool.timeout)
            or not steps.tool.has_processes
        ):
            return Awaited(step, exchange, waited * 1000)
        steps.tool.pause(elapsed)
        waited = time.perf_counter() - began

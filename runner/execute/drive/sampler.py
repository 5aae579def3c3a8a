"""Takes one backend's samples, a block at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runner.errors import BenchRunError
from runner.execute.drive.artifacts import Footprint, footprint
from runner.execute.drive.graded import check_fields, graded_fields, with_change, with_checks
from runner.execute.drive.steps import Exchange, StepError, StepRunner
from runner.execute.drive.tool import failure
from runner.execute.drive.waiting import Awaited, await_answer
from runner.grade.reply import decoded
from runner.spec.case import Case
from runner.spec.metrics import BUSY_MS
from runner.spec.scenario import Scenario, Step, Task
from runner.store.records import Call, Check, Sample

BLOCK_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Turn:
    """One sample that is yet to be taken."""

    case: Case | None
    run: int
    warmup: bool


@dataclass(frozen=True)
class Slot:
    """Where a block stands in the run."""

    step: Step
    session: int
    batch: str
    round: int


@dataclass(frozen=True, slots=True)
class Taken:
    sample: Sample
    broke: bool
    was_dragged_along: bool = False  # It was in flight beside a call that broke, which is one failure.


class Sampler:
    def __init__(self, steps: StepRunner, scenario: Scenario, tasks: Mapping[str, Task], run_id: int) -> None:
        self._run_id = run_id
        self._steps = steps
        self._workspace = steps.tool.workspace
        self._root = str(self._workspace.repo_dir)
        self._scenario = scenario
        self._tasks = tasks
        self._asked: set[tuple[int, str, str | None]] = set()

    def take(self, slot: Slot, turns: Sequence[Turn]) -> list[Taken]:
        """Samples for the first turn, and for as many more as fit in a block."""
        if self._scenario.changes_repo:
            return [self._take_change(slot, turns[0])]
        if self._scenario.before_each or self._scenario.verify:
            return [self._take_one(slot, turns[0])]
        if self._scenario.in_flight:
            return self._take_together(slot, turns, self._scenario.in_flight)
        exchanges = self._steps.ask(slot.step, [turn.case for turn in turns], BLOCK_SECONDS)
        size = footprint(self._workspace, with_digests=False)
        pairs = zip(turns, exchanges, strict=False)
        return [Taken(self._sample(slot, turn, each, size), each.outcome.broke) for turn, each in pairs]

    def not_taken(self, slot: Slot, turn: Turn, error: StepError) -> Sample:
        """Shows the step that failed, whose time is not the sample's."""
        outcome = replace(error.exchange.outcome, wall_ms=None, cpu_ms=None, peak_rss_bytes=None)
        sample = self._sample(slot, turn, replace(error.exchange, outcome=outcome), Footprint())
        commit = (turn.case and turn.case.repo_commit) or sample.commit  # Its checkout may be what failed.
        return replace(sample, reason=str(error), reply_bytes=None, expect=None, commit=commit)

    def _take_together(self, slot: Slot, turns: Sequence[Turn], in_flight: int) -> list[Taken]:
        exchanges = self._steps.ask(slot.step, [turn.case for turn in turns], in_flight=in_flight)
        size = footprint(self._workspace, with_digests=False)
        block, has_broken = [], False
        for turn, exchange in zip(turns, exchanges, strict=False):
            sample, outcome = self._sample(slot, turn, exchange, size), exchange.outcome
            if outcome.busy_ms is not None:
                sample = replace(sample, scores={**sample.scores, BUSY_MS: outcome.busy_ms})
            block.append(Taken(sample, outcome.broke, was_dragged_along=outcome.broke and has_broken))
            has_broken |= outcome.broke
        return block

    def _take_one(self, slot: Slot, turn: Turn) -> Taken:
        try:
            self._steps.perform("before_each", self._scenario.before_each, turn.case)
            (exchange,) = self._steps.ask(slot.step, [turn.case])
            taken = self._checked(slot, turn, exchange)
        except StepError as error:
            taken = Taken(self.not_taken(slot, turn, error), broke=True)
        try:
            self._workspace.restore()
        except BenchRunError as error:
            stuck = StepError("before_each", Step("touch"), Exchange(failure(error)))
            return Taken(self.not_taken(slot, turn, stuck), broke=True)
        return taken

    def _take_change(self, slot: Slot, turn: Turn) -> Taken:
        from runner.execute.drive.freshness import Follower

        assert turn.case
        try:
            followed = Follower(self._steps, self._scenario, slot.step, self._tasks[slot.step.name]).follow(
                turn.case
            )
        except StepError as error:
            return Taken(self.not_taken(slot, turn, error), broke=True)
        last = followed.after[-1].exchange
        sample = self._sample(slot, turn, last, footprint(self._workspace, with_digests=False))
        checked = [(self._check(each), each.exchange) for each in (*followed.before, *followed.after)]
        return Taken(with_change(sample, checked), any(exchange.outcome.broke for _, exchange in checked))

    def _checked(self, slot: Slot, turn: Turn, exchange: Exchange) -> Taken:
        is_cold = any(step.name == "reset" for step in self._scenario.before_each)
        is_checked = exchange.status == "ok" and bool(self._scenario.verify)
        # A check may write to the index. But a process that is still building must not get the time of sizing it.
        may_be_building = is_checked and self._steps.tool.has_processes
        size = None if may_be_building else footprint(self._workspace, with_digests=is_cold)
        answers = self._ask_checks(turn.case) if is_checked else []
        sample = self._sample(slot, turn, exchange, size or footprint(self._workspace, with_digests=is_cold))
        return self._verified(sample, answers) if answers else Taken(sample, exchange.outcome.broke)

    def _sample(self, slot: Slot, turn: Turn, exchange: Exchange, size: Footprint) -> Sample:
        outcome = exchange.outcome
        case = turn.case.id if turn.case else None
        first = (slot.session, slot.step.name, case) not in self._asked
        self._asked.add((slot.session, slot.step.name, case))
        return Sample(
            task=slot.step.name,
            case=case,
            session=slot.session,
            run=turn.run,
            warmup=turn.warmup,
            run_id=self._run_id,
            commit=self._workspace.corpus.snapshot.commit,
            round=slot.round,
            batch=slot.batch,
            first=first,
            wall_ms=outcome.wall_ms,
            cpu_ms=outcome.cpu_ms,
            peak_rss_bytes=outcome.peak_rss_bytes,
            artifact_bytes=size.bytes,
            digests=size.digests,
            command=exchange.command,
            earlier_calls=_earlier_calls(exchange),
            raw_reply=outcome.raw,
            stderr=outcome.stderr,
            agent=outcome.agent,
            **graded_fields(exchange, self._tasks[slot.step.name], self._root),
        )

    def _ask_checks(self, case: Case | None) -> list[Awaited]:
        tool = self._steps.tool
        was_started = tool.started
        answers = [
            await_answer(self._steps, step, self._tasks[step.name], case, self._scenario.patience)
            for step in self._scenario.verify
            if self._workspace.backend.action(step.name)
        ]
        if tool.started and not was_started:
            tool.stop()  # Left running, it would answer the next check from this build.
        return answers

    def _verified(self, sample: Sample, answers: Sequence[Awaited]) -> Taken:
        checked = [(self._check(answer), answer.exchange) for answer in answers]
        return Taken(with_checks(sample, checked), any(exchange.outcome.broke for _, exchange in checked))

    def _check(self, answer: Awaited) -> Check:
        task, exchange = self._tasks[answer.step.name], answer.exchange
        is_call = self._workspace.backend.tasks[task.name].call is not None
        return Check(
            task=task.name,
            command=exchange.command or "",
            earlier_calls=_earlier_calls(exchange),
            raw_reply=decoded(exchange.outcome.raw or b"") if is_call else None,
            wall_ms=exchange.outcome.wall_ms,
            waited_ms=answer.waited_ms,
            **check_fields(exchange, task, self._root),
        )


def _earlier_calls(exchange: Exchange) -> tuple[Call, ...]:
    if (trail := exchange.trail) is None:
        return ()
    return tuple(
        Call(each.question.shown, decoded(each.outcome.raw or b""), each.link == trail.last_link, each.capped)
        for each in trail.earlier
    )

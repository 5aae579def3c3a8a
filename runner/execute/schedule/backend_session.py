"""One cell while its group is measured: what it has still to ask, and what has gone wrong."""

import statistics
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from runner.errors import BenchRunError
from runner.execute.drive.builds import Builds
from runner.execute.drive.sampler import BLOCK_SECONDS, Sampler, Slot, Taken, Turn
from runner.execute.drive.steps import Exchange, StepError, StepRunner
from runner.execute.drive.tool import failure
from runner.execute.prepare.admission import local_inputs
from runner.execute.schedule.allowance import Allowance
from runner.execute.sharing import sample_filter
from runner.plan.corpus import Corpus
from runner.plan.matrix import Group
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.metrics import BUSY_MS
from runner.spec.scenario import Step
from runner.spec.uses import step_uses
from runner.store.columns import to_json
from runner.store.records import Cell, Remark, Session
from runner.store.writer import SampleName, Store

# A sample that took this long is saved at once, and never taken twice.
SLOW_SECONDS = 1.0
# However fast a backend is, its runs are spread over this many rounds, so that a passing disturbance hits all alike.
LEAST_ROUNDS = 5
# A block of several callers is long, so that its ends, where fewer are in flight, weigh little.
LEAST_CALLS_TOGETHER = 100
LEAST_CALLS_PER_CALLER = 6
# Hangs and crashes after which a case, or (in a row) the whole task, is no longer asked.
BREAKS_PER_CASE = 2
BREAKS_IN_A_ROW = 3
# Between two of its turns, a backend that uses more CPU than both of these works in the background.
RESTLESS_CPU_MS = 25
RESTLESS_CORES = 0.1
# A finished session is worth a moment beyond the budget, to ask for the server's tools.
_LEAST_LISTING_SECONDS = 2.0


class BackendSession:
    def __init__(self, cell: Cell, steps: StepRunner, spec: Spec, store: Store, group: Group) -> None:
        self.cell = cell
        self.tool = steps.tool
        self.settles = True  # Until its server has once stayed busy for as long as anyone waits.
        # Whether it has ever worked between its turns, once that is known.
        self.is_restless: bool | None = None
        self.is_cut_short = False  # By the budget. Its session then does not count.
        self._allowance = Allowance(steps.tool, group)
        self._warmups = group.repeats(1)[0]
        self._calls_made = 0
        self.sessions_done = store.finished_sessions(cell.name)
        self._scenario = spec.scenarios[cell.scenario]
        self._store = store
        self._local_inputs = partial(local_inputs, spec, self._scenario, spec.backends[cell.backend])
        self._shareable = sample_filter(spec, spec.backends[cell.backend])
        self._steps = steps
        self._sampler = Sampler(self._steps, self._scenario, spec.tasks, cell.run)
        self._is_set_up = False
        self._out = False
        self._problem = cell.reason
        self._not_asked = 0
        self._breaks: Counter[tuple[str, str | None]] = Counter()
        self._breaks_in_a_row: Counter[str] = Counter()
        self._failed_setups = 0  # In a row, each on a checkout of its own.
        self._setup_error: StepError | None = None  # On the current checkout.
        self._session = 0
        self._saved: dict[int, set[SampleName]] = {}  # By session.
        self._is_control = spec.backends[cell.backend].blind  # Its time is of no use, so it is not repeated.
        self._warmup_seconds: list[float] = []
        self._runs: dict[str, int] = {}  # By task; decided once, so that sessions are of one size.
        self._queue: deque[Turn] = deque()
        self._queued = 0
        self._block_size = 1
        self._has_artifacts = False
        self._answering: set[str] = set()  # The tasks whose own reply was a right answer.
        self._idle_since: tuple[float, float] | None = None
        # By session.
        self._idle_ms: dict[int, float] = defaultdict(float)
        self._idle_cpu_ms: dict[int, float] = defaultdict(float)

    def takes_part(self, session: int) -> bool:
        return not self._out and session not in self.sessions_done

    @property
    def backend(self) -> Backend:
        return self.tool.workspace.backend

    @property
    def calls_left(self) -> int:
        """In its current queue."""
        return len(self._queue)

    @property
    def done(self) -> float:
        """The share of its current queue that is taken."""
        return 1 - len(self._queue) / self._queued if self._queued else 1.0

    def has_left(self, session: int, cases: Sequence[Case], runs: int) -> bool:
        """False if an interrupted run saved all that it would ask of these cases."""
        saved = self._saved_in(session)
        return any(
            (step.name, case.id, run) not in saved
            for step in self._scenario.measure
            if step.name not in self.cell.na_tasks
            for run in range(1, self._runs.get(step.name, 1 if self._is_control else runs) + 1)
            for case in cases
        )

    def leave_checkout(self) -> None:
        self.tool.stop()
        self._is_set_up, self._setup_error = False, None

    def begin_session(
        self,
        session: int,
        batch: str,
        builds: Builds,
        corpus: Callable[[], Corpus],
        *,
        is_only_checkout: bool,
    ) -> None:
        """On one checkout, which `corpus` makes. Of several, one that cannot be set up fails only its own cases."""
        self._session, self._idle_since = session, None
        self._saved_in(session)
        if not self._has_time(session) or self._setup_error or self._failed_setups >= BREAKS_IN_A_ROW:
            return
        with self._allowance.spending():
            error = self._set_up(builds, corpus)
        if error is None:
            self._failed_setups = 0
        elif self._allowance.is_reached:
            self._cut_short(session, error.step)
        elif is_only_checkout:
            self._give_up(error, session, batch)
        else:
            self.tool.stop()
            self._setup_error = error
            self._failed_setups += 1

    def _set_up(self, builds: Builds, corpus: Callable[[], Corpus]) -> StepError | None:
        try:
            if self._is_set_up:
                self._steps.renew(builds)
            else:
                self._steps.move_to(corpus())
                self._steps.set_up(builds)
                self._is_set_up = True
        except StepError as error:
            return error
        except BenchRunError as error:
            return StepError("setup", Step("reset"), Exchange(failure(error)))
        return None

    def _saved_in(self, session: int) -> set[SampleName]:
        if session not in self._saved:
            self._saved[session] = self._store.resume_session(self.cell.name, session)
        return self._saved[session]

    def queue_warmups(self, step: Step, cases: Sequence[Case | None], warmups: int) -> None:
        self._warmup_seconds = []
        runs = range(1, 1 if self._steps.is_paid or self._is_control or self._setup_error else warmups + 1)
        self._fill(step, [Turn(case, run, True) for run in runs for case in cases])

    def queue_runs(self, step: Step, orders: Sequence[Sequence[Case | None]]) -> None:
        """`orders` holds the order of the cases in each run."""
        seconds = statistics.median(self._warmup_seconds or [0])
        allowed = (
            [1] if self._is_control else [rule.runs for rule in self._scenario.slow if seconds > rule.over]
        )
        runs = 1 if self._setup_error else self._runs.setdefault(step.name, min(allowed, default=len(orders)))
        turns = (Turn(case, run, False) for run, cases in enumerate(orders[:runs], 1) for case in cases)
        saved = self._saved[self._session]
        self._fill(step, [turn for turn in turns if (step.name, _id(turn), turn.run) not in saved])

    def take_block(self, slot: Slot) -> None:
        if not self._has_time(slot.session):
            return
        if self._setup_error:
            while self._queue:
                sample = self._sampler.not_taken(slot, self._queue.popleft(), self._setup_error)
                self._record(Taken(sample, broke=False))
            return
        is_first_block = self._idle_since is None
        self._end_idling()
        with self._allowance.spending():
            block = self._sampler.take(slot, list(islice(self._queue, self._next_size())))
        has_missed = not block[-1].sample.accepted or any(taken.broke for taken in block)
        # A paid run has its scenario's whole timeout, so its miss is its own.
        if has_missed and not self._steps.is_paid and self._allowance.is_reached:
            self._cut_short(slot.session, slot.step.name)
            return
        self._calls_made += len(block)
        for taken in block:
            self._queue.popleft()
            self._record(taken)
        if is_first_block:
            self._forget_outputs()
        if any(taken.broke for taken in block):
            self._keep_only_hopeful(slot.step)
        # Enough that the clock, not the count, ends the next block; filling in more would be wasted.
        mean_ms = statistics.fmean(taken.sample.wall_ms or 1 for taken in block)
        self._block_size = int(2 * BLOCK_SECONDS * 1000 / mean_ms) + 1
        self._begin_idling()

    def _next_size(self) -> int:
        if in_flight := self._scenario.in_flight:
            # Blocks are of even size, since a short last one could not keep its callers busy.
            blocks = len(self._queue) // max(LEAST_CALLS_TOGETHER, LEAST_CALLS_PER_CALLER * in_flight)
            return -(-len(self._queue) // max(blocks, 1))
        return min(self._block_size, -(-self._queued // LEAST_ROUNDS))

    def forget_idling(self) -> None:
        """What it did since its last block slowed down no measured call."""
        if self._idle_since:
            self._watch_idling(*self._idle_since)
            self._begin_idling()

    def pause_session(self, session: int) -> None:
        """It goes on with the next checkout. What it has so far is saved, so that no resume builds this one again."""
        self._end_idling()
        if self.cell.state == "running":
            self._store.keep_unfinished(self.cell.name, session)

    def end_session(self, session: int, batch: str, foreign_load: float | None) -> Session:
        self._end_idling()
        self.tool.timeout = min(self._scenario.timeout, max(self.tool.timeout, _LEAST_LISTING_SECONDS))
        tools = self.tool.tools()  # Last, so that a faulty tool list cannot spoil a measurement.
        if problem := self._steps.review(self.cell, self._store):
            self._problem = self._problem or problem
        self._forget_outputs()
        self.sessions_done.add(session)
        finished = self._out or self.cell.in_looks or len(self.sessions_done) == self._scenario.sessions
        if self.cell.in_looks:
            runs, sessions = (self.cell.runs, self.cell.sessions) if session > 1 else (0, 0)
            self.cell = replace(self.cell, runs=max([runs, *self._runs.values()]), sessions=sessions + 1)
        self.cell = replace(self.cell, reason=self._reason(finished))
        if finished:
            self.cell = replace(
                self.cell, state="failed" if self._problem else "done", remarks=self._remarks()
            )
        return Session(
            number=session,
            batch=batch,
            protocol=self.tool.protocol,
            tools=to_json(tools.tools) if tools and (tools.tools or not tools.problem) else None,
            tools_problem=tools.problem if tools else None,
            idle_cpu_ms=self._idle_cpu_ms[session],
            idle_ms=self._idle_ms[session],
            foreign_load=foreign_load,
            stderr=self.tool.stderr,
            setup_ms=dict(self._steps.setup_ms),
        )

    def _has_time(self, session: int) -> bool:
        if not self._allowance.grant(is_paid=self._steps.is_paid):
            self._cut_short(session)
        return not self.is_cut_short

    def _cut_short(self, session: int, stopped: str | None = None) -> None:
        self._out = self.is_cut_short = True
        self._queue.clear()
        self._idle_since = None
        self.tool.stop()
        self.pause_session(session)
        if self.cell.in_looks and self.cell.state == "running":
            questions = (len(self._scenario.measure) - len(self.cell.na_tasks)) * (len(self.cell.cases) or 1)
            left = questions * (self._warmups + 1) - len(self._saved[session]) - self._calls_made
            why = self._allowance.shortfall(stopped, self._calls_made, max(left, 1))
            self.cell = replace(self.cell, remarks=(*self.cell.remarks, *why))
            self._store.save_cells([self.cell])

    def _forget_outputs(self) -> None:
        """A file that changed while the cell ran, such as a log, must not make a resumed run start over."""
        now = self._local_inputs() if self.cell.inputs else {}
        if (unchanged := dict(self.cell.inputs.items() & now.items())) != self.cell.inputs:
            self.cell = replace(self.cell, inputs=unchanged)
            self._store.save_cells([self.cell])

    def _fill(self, step: Step, turns: list[Turn]) -> None:
        self._queue = deque(() if self._out or step.name in self.cell.na_tasks else turns)
        self._keep_only_hopeful(step)
        self._queued, self._block_size = len(self._queue), 1

    def _keep_only_hopeful(self, step: Step) -> None:
        before = len(self._queue)
        is_hopeless = self._failed_setups >= BREAKS_IN_A_ROW and not self._setup_error
        if is_hopeless or self._breaks_in_a_row[step.name] >= BREAKS_IN_A_ROW:
            self._queue.clear()
        elif self._breaks:
            self._queue = deque(
                turn for turn in self._queue if self._breaks[step.name, _id(turn)] < BREAKS_PER_CASE
            )
        self._not_asked += before - len(self._queue)

    def _record(self, taken: Taken) -> None:
        sample = self._shareable(taken.sample)
        if sample.reason:
            sample = replace(sample, reason=self._without_folders(sample.reason))
        seconds = sample.scores.get(BUSY_MS, sample.wall_ms or 0) / 1000
        waited = max((check.waited_ms for check in sample.checks), default=0) / 1000
        # A cell that is whole already counts every saved sample, so it gains whole sessions only.
        is_slow = seconds + waited >= SLOW_SECONDS and sample.status == "ok" and self.cell.state == "running"
        self._store.add_sample(
            self.cell.name,
            sample,
            save_now=self._steps.is_paid or is_slow,
        )
        self._has_artifacts |= sample.artifact_bytes is not None
        if sample.grade and sample.accepted and not sample.checks:
            self._answering.add(sample.task)
        if not taken.broke:
            self._breaks_in_a_row[sample.task] = 0
        elif not taken.was_dragged_along:
            self._breaks_in_a_row[sample.task] += 1
            self._breaks[sample.task, sample.case] += 1
        if sample.status != "ok":
            self._problem = self._problem or sample.reason
        if sample.warmup:  # A slow error must lower the runs too, or it is repeated for hours.
            self._warmup_seconds.append(seconds)

    def _without_folders(self, reason: str) -> str:
        """A reason goes into reports, which are read elsewhere. The reply and stderr stay as they were."""
        workspace = self.tool.workspace
        return reason.replace(str(workspace.repo_dir), "<repo>").replace(str(workspace.home), "<home>")

    def _give_up(self, error: StepError, session: int, batch: str) -> None:
        self._out = True
        self.tool.stop()
        for step in self._scenario.measure:
            if step.name not in self.cell.na_tasks:
                sample = self._sampler.not_taken(Slot(step, session, batch, 0), Turn(None, 0, False), error)
                self._record(Taken(sample, broke=False))

    def _begin_idling(self) -> None:
        self._idle_since = (time.perf_counter(), self.tool.tree.usage().cpu_ms)

    def _end_idling(self) -> None:
        if self._idle_since:
            wall_ms, cpu_ms = self._watch_idling(*self._idle_since)
            self._idle_ms[self._session] += wall_ms
            self._idle_cpu_ms[self._session] += cpu_ms
            self._idle_since = None

    def _watch_idling(self, since: float, cpu_ms_then: float) -> tuple[float, float]:
        wall_ms, cpu_ms = (time.perf_counter() - since) * 1000, self.tool.tree.usage().cpu_ms - cpu_ms_then
        self.is_restless = self.is_restless or cpu_ms > max(RESTLESS_CPU_MS, RESTLESS_CORES * wall_ms)
        return wall_ms, cpu_ms

    def _reason(self, finished: bool) -> str | None:
        if finished and self._not_asked:
            return f"{self._problem} (it kept failing, so {self._not_asked} more calls were not made)"
        return self._problem

    def _remarks(self) -> tuple[Remark, ...]:
        if self._problem:  # Its own failure says it all.
            return self.cell.remarks_but("retried")
        backend = self.backend
        artifacts = backend.artifacts
        # A scenario whose every step asks a question builds nothing, so it proves nothing about them.
        steps = (step for step in self._scenario.steps if step.name not in self._answering)
        used = (step_uses(step, action) for step in steps if (action := backend.action(step.name)))
        builds = any(all(use.root != "case" for use in uses) for uses in used)
        if artifacts and builds and not self._has_artifacts:
            paths = [artifact.path.source for artifact in artifacts]
            return (*self.cell.remarks_but("no-artifacts"), Remark("no-artifacts", {"paths": paths}))
        return self.cell.remarks


def _id(turn: Turn) -> str | None:
    return turn.case.id if turn.case else None

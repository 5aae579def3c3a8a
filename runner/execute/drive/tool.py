"""Puts questions to one backend, over either transport, and keeps its server."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from runner.errors import BenchRunError, CellError
from runner.execute.drive.servers import start_server
from runner.execute.drive.workspace import Workspace
from runner.execute.progress import TimeAccount
from runner.grade.escapes import without_colour
from runner.grade.reply import decoded, means_nothing_found
from runner.plan.question import Question, fill_at, pattern
from runner.processes.tree import Finished, Pace, ProcessTree, describe_exit
from runner.spec.backend import Action, Ready
from runner.spec.change import FileChanges
from runner.spec.placeholders import render_json
from runner.store.records import AgentFacts, Status
from runner.transport.client import Client
from runner.transport.session import Answer, Call, Session, SessionError, ToolList

if TYPE_CHECKING:  # Its types are slow to load.
    from runner.transport.lsp.client import LanguageClient

_LAST_WORDS = 300


@dataclass(frozen=True)
class Outcome:
    """What came back from one question, before any rule or grade."""

    status: Status
    problem: str | None = None
    broke: bool = False  # The tool hung or died, which is likely to happen again.
    blocks: tuple[str, ...] = ()
    raw: bytes | None = None
    stderr: str | None = None
    wall_ms: float | None = None
    cpu_ms: float | None = None
    peak_rss_bytes: int | None = None
    agent: AgentFacts | None = None
    ended_ns: int | None = None  # Of a call to a server, by time.perf_counter_ns().
    busy_ms: float | None = None  # Among several callers: its share of the time that their block took.


def failure(error: BenchRunError) -> Outcome:
    return Outcome("timeout" if getattr(error, "timed_out", False) else "error", str(error), broke=True)


class Tool:
    def __init__(self, workspace: Workspace, tree: ProcessTree, timeout: float, account: TimeAccount) -> None:
        self.workspace = workspace
        self.tree = tree
        self.protocol: str | None = None
        self.stderr = ""
        self.after_restart: Callable[[], None] = lambda: None
        self.timeout = timeout
        self.deadline = math.inf  # A budget's, by `perf_counter`, for several calls together.
        self.account = account
        self.follows_changes = False  # Whether files change just before its questions.
        self._session: Session | None = None

    @property
    def started(self) -> bool:
        """Also true of a server that has died since."""
        return self._session is not None

    @property
    def has_processes(self) -> bool:
        """A server that somebody else runs counts too."""
        return self.started or self.tree.usage().processes > 0

    def pause(self, waited_seconds: float) -> None:
        """Between two polls. It adds at most a fiftieth to the wait, and leaves the tool room to work."""
        with self.account.spent_on("tools"):
            time.sleep(min(max(waited_seconds / 50, 0.002), 0.5))

    def start(self) -> None:
        """Starts the server, if there is one and it is not running, and waits until it is ready."""
        server = self.workspace.backend.server
        if server is None or (self._session and self._session.alive):
            return
        if self._session:
            self.stop()
        with self.account.spent_on("tools"):
            try:
                self._session = start_server(
                    server, self.workspace, self.tree, self._allowed(), watches=self.follows_changes
                )
                self.protocol = self._session.protocol
                if server.ready and server.ready.call:
                    self._await(self._session, server.ready)
            except BenchRunError:
                self.stop()
                raise

    def stop(self) -> None:
        """Ends the server and every other process of the backend."""
        session, self._session = self._session, None
        with self.account.spent_on("tools"):
            if session:
                self.stderr = session.stderr_tail()
                session.close()
            self.tree.end_all()

    def tell(self, files: FileChanges) -> None:
        """As an editor tells a language server. MCP has no such message."""
        if self._session and self.workspace.backend.speaks_lsp:
            cast("LanguageClient", self._session).tell(files)

    def tools(self) -> ToolList | None:
        if not (isinstance(self._session, Client) and self._session.alive):
            return None
        with self.account.spent_on("tools"):
            self.stderr = self._session.stderr_tail()
            return self._session.list_tools(self.timeout)

    def ask(self, questions: Sequence[Question], budget: float = 0) -> list[Outcome]:
        """Asks the first question, and more while the `budget` of seconds lasts and nothing breaks."""
        try:
            if questions[0].rubric.action.call:
                return self._call(questions, budget)
            return self._run(questions, budget)
        except BenchRunError as error:
            return [failure(error)]

    def ask_together(self, questions: Sequence[Question], in_flight: int) -> list[Outcome]:
        """Asks the first question, and more while nothing breaks, with several under way at a time."""
        try:
            if questions[0].rubric.action.call:
                if not self.started:
                    self.start()  # Off the clock, or the first calls alone would pay for it.
                return self._call(questions, 0, in_flight)
            commands, workspace = [self._command(each.argv) for each in questions], self.workspace
            with self.account.spent_on("tools"):
                finished = self.tree.run_together(
                    commands, cwd=workspace.repo_dir, env=workspace.env, pace=self._pace(in_flight)
                )
            return _with_shares(self._command_outcomes(finished, questions), finished)
        except BenchRunError as error:
            return [failure(error)]

    def run(self, argv: Sequence[str]) -> Finished:
        command, workspace = self._command(argv), self.workspace
        with self.account.spent_on("tools"):
            return self.tree.run(command, cwd=workspace.repo_dir, env=workspace.env, timeout=self._allowed())

    def _allowed(self) -> float:
        if (left := self.deadline - time.perf_counter()) <= 0:
            raise SessionError("the time budget ran out", timed_out=True)
        return min(self.timeout, left)

    def _pace(self, in_flight: int) -> Pace:
        """No call is begun after one timeout's time, so that a block cannot outlast a budget."""
        allowed = self._allowed()
        return Pace(in_flight, allowed, limit=allowed)

    def _command(self, argv: Sequence[str]) -> list[str]:
        return [self.workspace.program(argv[0]), *argv[1:]]

    def _run(self, questions: Sequence[Question], budget: float) -> list[Outcome]:
        deadline = time.perf_counter() + budget
        finished = []
        for question in questions:
            finished.append(self.run(question.argv))
            if finished[-1].ending != "exit" or time.perf_counter() >= deadline:
                break
        return self._command_outcomes(finished, questions)

    def _command_outcomes(self, finished: Sequence[Finished], questions: Sequence[Question]) -> list[Outcome]:
        self.stderr = finished[-1].stderr or self.stderr
        pairs = zip(finished, questions, strict=False)
        return [command_outcome(each, question.rubric.action.ok_exit) for each, question in pairs]

    def _call(
        self, questions: Sequence[Question], budget: float, in_flight: int | None = None
    ) -> list[Outcome]:
        calls = [question.call for question in questions]
        activating = self._session is None
        if self._session:
            if not self.follows_changes:  # The pings would delay the answer to a change.
                self._session.wake()
            if not self._session.alive:  # It is replaced off the clock.
                self.start()
                self.after_restart()
        before = self.tree.usage()
        if activating:
            self.start()
            del calls[1:]
        assert self._session
        with self.account.spent_on("tools"):
            if in_flight:
                answers = self._session.call_together(calls, self._pace(in_flight))
            else:
                answers = self._session.call_block(calls, timeout=self._allowed(), budget=budget)
        after = self.tree.usage()
        # Reading the CPU clock between calls would slow them, so a block's calls share its CPU time by their length.
        asked_ms = self._session.lead_in_ms + sum(answer.wall_ms for answer in answers)
        cpu_share = (after.cpu_ms - before.cpu_ms) / (asked_ms or 1)
        outcomes = [
            _unless_empty(_call_outcome(answer, cpu_share, after.peak_rss_bytes), question.rubric.action)
            for answer, question in zip(answers, questions, strict=False)
        ]
        if activating:
            outcomes = [replace(outcomes[0], wall_ms=(answers[0].ended_ns - self._session.started_ns) / 1e6)]
        if any(each.broke for each in outcomes):
            self.stderr = self._session.stderr_tail()
            outcomes = [
                replace(each, stderr=self.stderr or None) if each.broke else each for each in outcomes
            ]
            self.tree.end_all()  # A hung server must not use CPU while rivals are measured.
        return _with_shares(outcomes, answers) if in_flight else outcomes

    def _await(self, session: Session, ready: Ready) -> None:
        began = time.perf_counter()
        while True:
            values = self.workspace.values()
            left = max(min(self.timeout - (time.perf_counter() - began), self._allowed()), 0.05)
            call = Call(ready.call, render_json(ready.args, values), fill_at(ready.at, values))
            (answer,) = session.call_block([call], timeout=left, budget=0)
            text = without_colour("\n".join(answer.blocks))
            wanted = pattern(ready.match, values) if ready.match else ""
            if answer.outcome == "ok" and re.search(wanted, text, re.MULTILINE):
                return
            elapsed = time.perf_counter() - began
            said = answer.problem or f"its last reply was: {last_words(text) or 'empty'}"
            if answer.outcome == "broken":
                raise CellError(f"the server did not become ready: {said}")
            if answer.outcome == "timeout" or elapsed >= self.timeout:
                raise SessionError(
                    f"the server was not ready within {self.timeout:g} s; {said}", timed_out=True
                )
            self.pause(elapsed)


def command_outcome(finished: Finished, ok_exit: Sequence[int] = (0,)) -> Outcome:
    text = decoded(finished.stdout)
    problem = finished.problem or None
    if finished.ending == "exit" and finished.exit_code not in ok_exit:
        problem = f"the command {describe_exit(finished.exit_code or 0)}"
    if problem and (words := last_words(finished.stderr) or last_words(text)):
        problem = f"{problem.rstrip('.')}: {words}"
    return Outcome(
        status="timeout" if finished.ending == "timeout" else "error" if problem else "ok",
        problem=problem,
        broke=finished.ending != "exit",
        blocks=(text,),
        raw=finished.stdout,
        stderr=finished.stderr or None,
        wall_ms=None if finished.ending == "spawn-failed" else finished.wall_ms,
        cpu_ms=finished.cpu_ms,
        peak_rss_bytes=finished.peak_rss_bytes,
    )


def _call_outcome(answer: Answer, cpu_share: float, peak_rss_bytes: int) -> Outcome:
    return Outcome(
        status="error" if answer.outcome == "broken" else answer.outcome,
        problem=answer.problem or None,
        broke=answer.outcome in ("timeout", "broken"),
        blocks=answer.blocks,
        raw=answer.raw or None,
        wall_ms=answer.wall_ms,
        ended_ns=answer.ended_ns,
        # With no process of ours behind it, a server's use of the machine is unknown, not nothing.
        cpu_ms=cpu_share * answer.wall_ms if peak_rss_bytes else None,
        peak_rss_bytes=peak_rss_bytes or None,
    )


def _unless_empty(outcome: Outcome, action: Action) -> Outcome:
    """Some servers flag "nothing found" as an error."""
    is_flagged = outcome.status == "error" and outcome.blocks
    if is_flagged and means_nothing_found(action, without_colour("\n".join(outcome.blocks))):
        return replace(outcome, status="ok", problem=None)
    return outcome


def _with_shares(outcomes: Sequence[Outcome], timed: Sequence[Answer | Finished]) -> list[Outcome]:
    """The time from the first call's start to the last one's end, shared out by the calls' lengths."""
    made = [(each.ended_ns / 1e6, each.wall_ms) for each in timed if each.wall_ms]
    if not made:
        return list(outcomes)
    span_ms = max(ended for ended, _ in made) - min(ended - wall for ended, wall in made)
    share = span_ms / sum(wall for _, wall in made)
    return [replace(each, busy_ms=share * (each.wall_ms or 0)) for each in outcomes]


def last_words(text: str) -> str:
    words = " ".join(without_colour(text[-4 * _LAST_WORDS :]).split())
    return words if len(words) <= _LAST_WORDS else "..." + words[-_LAST_WORDS:]

"""Grades a stored sample again by today's rules, from its own question and raw reply."""

import json
from collections.abc import Sequence
from dataclasses import replace

from runner.errors import BenchRunError
from runner.execute.drive.graded import check_fields, graded_fields, with_change, with_checks
from runner.execute.drive.steps import Exchange
from runner.execute.drive.tool import Outcome
from runner.grade.escapes import without_colour
from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, decoded, means_nothing_found, read_replies
from runner.plan.question import Question, asked_texts
from runner.spec.backend import Action
from runner.spec.benchmark import Spec
from runner.spec.metrics import BUSY_MS
from runner.store.records import Call, Cell, Check, Sample
from runner.transport.content import text_blocks


class UnreadableError(BenchRunError):
    """What is stored of a sample is not enough to grade it."""


class StoredReplies:
    """Of one cell."""

    def __init__(self, spec: Spec, cell: Cell, finder: PathFinder) -> None:
        self._tasks = spec.tasks
        self._backend = spec.backends[cell.backend]
        self._finder = finder
        self._changes_repo = spec.scenarios[cell.scenario].changes_repo

    def regraded(self, sample: Sample) -> Sample:
        """Of a sample whose status is `ok`. Raises UnreadableError."""
        if self._changes_repo:
            return self._after_change(sample)
        exchange, root = self._exchange(sample, sample.raw_reply)
        if sample.agent:
            exchange = replace(exchange, outcome=replace(exchange.outcome, agent=sample.agent))
        again = replace(sample, **graded_fields(exchange, self._tasks[sample.task], root))
        if BUSY_MS in sample.scores:  # It was measured, and is not in the reply.
            again = replace(again, scores={**again.scores, BUSY_MS: sample.scores[BUSY_MS]})
        return (
            with_checks(again, [self._check(each) for each in sample.checks])
            if again.status == "ok"
            else again
        )

    def _after_change(self, sample: Sample) -> Sample:
        if sample.checks[-1].status == "ok":
            exchange, root = self._exchange(sample, sample.raw_reply)
            sample = replace(sample, **graded_fields(exchange, self._tasks[sample.task], root))
        return with_change(sample, [self._check(each) for each in sample.checks])

    def _check(self, check: Check) -> tuple[Check, Exchange]:
        if check.status != "ok":  # In a sample that is `ok`, it must be an error that is no failure.
            question = Question((), {}, Rubric(Action(), check.expect))
            return check, Exchange(
                Outcome(check.status, "it failed", broke=check.status != "error"), question
            )
        exchange, root = self._exchange(check, None if check.raw_reply is None else check.raw_reply.encode())
        return replace(check, **check_fields(exchange, self._tasks[check.task], root)), exchange

    def _exchange(self, stored: Sample | Check, raw: bytes | None) -> tuple[Exchange, str]:
        """With the root of the copy that it was asked on."""
        action, asked = self._backend.action(stored.task), stored.question
        if action is None or asked is None:
            raise UnreadableError("the stored spec does not ask this question")
        # A chain that ended early made no last call.
        own = (
            [] if action.first and not stored.command else [self._own_blocks(stored, action, raw, asked.root)]
        )
        earlier = [
            (call.is_answer, self._earlier_blocks(call, action, asked.root)) for call in stored.earlier_calls
        ]
        answers = [blocks for is_answer, blocks in earlier if is_answer]
        lookups = [blocks for is_answer, blocks in earlier if not is_answer]
        texts, task = asked_texts(action, asked.inputs), self._tasks[stored.task]
        rubric = Rubric(action, stored.expect, asked.drop, asked.ignore, texts, task)
        dead, added = set(asked.dead), set(asked.added)
        reading = read_replies(
            answers + own,
            rubric,
            self._finder,
            asked.root,
            lookups,
            holds=lambda path: path in added or (path in self._finder and path not in dead),
        )
        reading = replace(reading, capped=reading.capped or any(call.capped for call in stored.earlier_calls))
        outcome = Outcome("ok", blocks=tuple(own[0]) if own else (), raw=raw)
        return Exchange(outcome, Question((), {}, rubric, inputs=asked.inputs), reading), asked.root

    def _own_blocks(
        self, stored: Sample | Check, action: Action, raw: bytes | None, root: str
    ) -> Sequence[str]:
        if raw is None and isinstance(stored, Check):
            if action.call and action.reply.block:
                raise UnreadableError("its check kept the reply's blocks only joined")
            return (stored.reply,)
        if raw is None:
            raise UnreadableError("its raw reply is missing")
        if action.prompt:
            return (_said(stored.reply or "", raw),)
        return (
            self._call_blocks(stored.command or "", raw, root, [action]) if action.call else (decoded(raw),)
        )

    def _earlier_blocks(self, call: Call, action: Action, root: str) -> Sequence[str]:
        made_by = [each for each in action.chain if each.call and call.command.startswith(f"{each.call} {{")]
        if made_by:
            return self._call_blocks(call.command, call.raw_reply.encode(), root, made_by)
        return (call.raw_reply,)

    def _call_blocks(self, command: str, raw: bytes, root: str, made_by: Sequence[Action]) -> Sequence[str]:
        try:
            if self._backend.speaks_lsp:
                from runner.transport.lsp.results import stored_blocks  # Its types are slow to load.

                return stored_blocks(raw, root, command)
            result = json.loads(raw.decode(errors="surrogateescape"), strict=False)
        except ValueError:
            result = None
        if isinstance(result, dict):
            blocks = text_blocks(result)
            if not result.get("isError"):
                return blocks
            plain = without_colour("\n".join(blocks))
            if any(means_nothing_found(each, plain) for each in made_by):
                return blocks
        raise UnreadableError("its raw reply is an error, or no result")


def _said(answer: str, transcript: bytes) -> str:
    """An agent's answer, which must be in its transcript."""
    try:
        turns = (turn for turn in json.loads(transcript, strict=False) if turn["role"] == "assistant")
        said = "".join(part.get("text", "") for turn in turns for part in turn["parts"])
    except (ValueError, TypeError, KeyError, AttributeError):
        said = None
    if said is None or "".join(answer.split()) not in "".join(said.split()):
        raise UnreadableError("its transcript does not hold the answer that was graded")
    return answer

"""Turns an exchange into the graded fields of a sample. A run, `verify` and `regrade` all come here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runner.execute.drive.steps import Exchange, StepError
from runner.grade.grading import BEST_TO_WORST, RULES
from runner.grade.reply import Reading
from runner.spec.agent import CAPS
from runner.spec.scenario import Step, Task
from runner.store.records import Asked, Check, NamedLocation, Sample, with_ready_time

_UNANSWERED = Reading("")
_WRONG_BEFORE = "it was wrong before the change, so its answer after it proves nothing"


def graded_fields(exchange: Exchange, task: Task, root: str) -> dict[str, Any]:
    outcome, question = exchange.outcome, exchange.question
    reply = exchange.reading.text if exchange.reading else "\n".join(outcome.blocks)
    answer = _answer(exchange)
    reading = answer or _UNANSWERED
    return {
        "rules": RULES,
        "status": exchange.status,
        "reason": exchange.problem,
        "question": _as_asked(exchange, root),
        "expect": question.rubric.expect if question else None,
        "reply": reply if outcome.raw is not None else None,
        "reply_bytes": _reply_bytes(exchange, reply),
        "accepted": bool(answer and answer.score.accepted_by(task)),
        "capped": reading.capped,
        "found": len(answer.paths) if answer else None,
        "paths": answer.paths if answer else None,
        "locations": _locations(reading),
        "metrics": reading.metrics,
        "scores": reading.scores,
        "ranking": reading.ranking,
        **vars(reading.score),
    }


def check_fields(exchange: Exchange, task: Task, root: str) -> dict[str, Any]:
    fields = graded_fields(exchange, task, root)
    own = {name: fields[name] for name in ("expect", "status", "grade", "question")}
    own["accepted"] = fields["accepted"] or exchange.is_excused
    return {**own, "reply": "\n".join(exchange.outcome.blocks), "repo_paths": fields["paths"] or ()}


def with_checks(sample: Sample, checked: Sequence[tuple[Check, Exchange]]) -> Sample:
    """The worst grade of a sample and its checks becomes its own, and it is accepted only if all are."""
    sample = replace(sample, checks=tuple(check for check, _ in checked))
    checked = [(check, exchange) for check, exchange in checked if not exchange.is_excused]
    for check, exchange in checked:
        if exchange.problem:
            reason = str(StepError("verify", Step(check.task), exchange))
            return replace(sample, status=exchange.status, reason=reason, grade=None, accepted=False)
    is_build, worst = sample.grade is None, sample
    for check, exchange in checked:
        if exchange.reading and _badness(check) > _badness(worst):
            reading = exchange.reading
            worst = replace(sample, accepted=check.accepted, scores=reading.scores, **vars(reading.score))
    return with_ready_time(worst) if is_build else worst


def with_change(sample: Sample, checked: Sequence[tuple[Check, Exchange]]) -> Sample:
    """The checks are the two answers before a change, then every one after it. The last is the sample's own."""
    declared, absent, *after = (check for check, _ in checked)
    first, last = after[0], after[-1]
    # An error says "not found" only from a tool that also answers so for a name that is nowhere.
    first_is_right, last_is_right = (
        each.accepted and (each.status == "ok" or absent.status != "ok") for each in (first, last)
    )
    sample = replace(sample, checks=(declared, absent, *after))
    for check, exchange in checked:
        if exchange.outcome.broke or (check is declared and exchange.problem):
            return replace(
                sample, status=exchange.status, reason=exchange.problem, grade=None, accepted=False
            )
    if last.status != "ok":  # It gave a reply, so that is a result.
        sample = replace(sample, status="ok", grade="exact" if last_is_right else "empty")
    if unknown := next((each for each in (declared, absent) if not each.accepted), None):
        return replace(sample, grade=unknown.grade, accepted=False, reason=_WRONG_BEFORE)
    scores = {
        **sample.scores,
        "stale": float(not first_is_right),
        "never": float(not last_is_right),
        "dead_paths": len({path for each in after if each.question for path in each.question.dead}),
    }
    ready = {"ready_ms": last.waited_ms + (last.wall_ms or 0)} if last_is_right else {}
    return replace(sample, accepted=last_is_right, scores=scores | ready)


def _badness(graded: Sample | Check) -> tuple[bool, int]:
    return not graded.accepted, BEST_TO_WORST.index(graded.grade) if graded.grade else -1


def _answer(exchange: Exchange) -> Reading | None:
    agent, reading = exchange.outcome.agent, exchange.reading
    if not (reading and exchange.question) or exchange.status != "ok":
        return None
    return reading.cut_short(exchange.question.rubric.expect) if agent and agent.ending in CAPS else reading


def _as_asked(exchange: Exchange, root: str) -> Asked | None:
    if (question := exchange.question) is None:
        return None
    rubric, reading = question.rubric, exchange.reading or _UNANSWERED
    return Asked(question.inputs, rubric.drop, rubric.ignore, root, reading.dead, reading.added)


def _locations(reading: Reading) -> tuple[NamedLocation, ...] | None:
    if reading.marks is None:
        return None
    marked = zip(reading.locations, reading.marks, strict=True)
    return tuple(NamedLocation(*place, hit=mark == "hit", free=mark == "free") for place, mark in marked)


def _reply_bytes(exchange: Exchange, reply: str) -> int | None:
    outcome, question = exchange.outcome, exchange.question
    if outcome.raw is None or question is None or outcome.status == "timeout":
        return None
    action = question.rubric.action
    is_untouched_stdout = bool(action.run) and not action.first and (reply,) == outcome.blocks
    return len(outcome.raw) if is_untouched_stdout else len(reply.encode())

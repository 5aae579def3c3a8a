"""Makes the calls of a chain, each with what the one before it picked."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from runner.errors import CellError
from runner.execute.drive.tool import Outcome, Tool
from runner.grade.escapes import without_colour
from runner.grade.picking import matched, selected
from runner.grade.reply import reported_error
from runner.plan.question import Question, fill_call, pattern
from runner.spec.backend import Action
from runner.spec.placeholders import Values, holds
from runner.spec.text import Json


@dataclass(frozen=True)
class Made:
    """One call that was made."""

    link: int  # Its place in the chain, from 0. Several calls have the same where several values were picked.
    question: Question
    outcome: Outcome
    capped: bool = False  # With its reply, the pick had more values than its limit.


@dataclass(frozen=True)
class Trail:
    """All the calls that were made for one answer."""

    calls: tuple[Made, ...]
    last_link: int
    problem: str | None = None

    @property
    def capped(self) -> bool:
        return any(each.capped for each in self.calls)

    @property
    def lookups(self) -> list[Made]:
        return [each for each in self.calls if each.link < self.last_link]

    @property
    def answers(self) -> list[Made]:
        return [each for each in self.calls if each.link == self.last_link]

    @property
    def earlier(self) -> tuple[Made, ...]:
        """All but the final answer, which is the sample's own call. A chain that ended early has none."""
        return self.calls[:-1] if self.answers else self.calls

    def outcome(self) -> Outcome:
        """The calls as one. Each was timed alone, so the work between them is in no figure."""
        if not self.calls:
            return Outcome("error", self.problem)
        outcomes = [each.outcome for each in self.calls]
        last = outcomes[-1] if self.answers else replace(outcomes[-1], blocks=(), raw=b"")
        return replace(
            last,
            status="error" if self.problem and last.status == "ok" else last.status,
            problem=self.problem,
            wall_ms=_total([each.wall_ms for each in outcomes]),
            cpu_ms=_total([each.cpu_ms for each in outcomes]),
            peak_rss_bytes=max(each.peak_rss_bytes or 0 for each in outcomes) or None,
        )


def follow(tool: Tool, question: Question) -> Trail:
    action, values = question.rubric.action, question.values
    calls: list[Made] = []
    picks: list[Json] = [None]
    problem = None
    speaks_lsp = tool.workspace.backend.speaks_lsp
    for link, call in enumerate(action.chain):
        try:
            questions = [fill_call(call, {**values, "picked": each}) for each in picks]
            found = []
            for asked, outcome in _ask_all(tool, questions):
                calls.append(Made(link, asked, outcome))
                if outcome.problem:
                    raise CellError(outcome.problem)
                found += _pick(call, action, outcome, values, is_lsp=speaks_lsp and bool(call.call))
        except CellError as error:
            problem = f"call {link + 1} of {len(action.chain)}: {error}"
            break
        if call.pick:
            distinct = list({json.dumps(each, sort_keys=True): each for each in found}.values())
            picks = distinct[: call.pick.limit]
            if len(picks) < len(distinct):
                calls[-1] = replace(calls[-1], capped=True)
    return Trail(tuple(calls), len(action.first), problem)


def _ask_all(tool: Tool, questions: Sequence[Question]) -> Iterator[tuple[Question, Outcome]]:
    while questions:
        outcomes = tool.ask(questions, math.inf)
        yield from zip(questions, outcomes, strict=False)
        questions = questions[len(outcomes) :]


def _pick(call: Action, last: Action, outcome: Outcome, values: Values, *, is_lsp: bool) -> list[Json]:
    if (pick := call.pick) is None:
        return []
    text = without_colour("\n".join(outcome.blocks))
    if error := reported_error(call, text) or reported_error(last, text):
        raise CellError(error)
    if call.empty_if and re.search(call.empty_if, text, re.MULTILINE):
        return []
    if pick.pattern:
        found = matched(pattern(pick.pattern, values), outcome.blocks)
    else:
        # A language server's text is only a view of its JSON, which is what it wants back.
        documents = [(outcome.raw or b"").decode(errors="replace")] if is_lsp else outcome.blocks
        found = selected(str(pick.select), documents)
    return [each for each in found if pick.when is None or holds(pick.when, {**values, "picked": each})]


def _total(figures: Sequence[float | None]) -> float | None:
    known = [each for each in figures if each is not None]
    return sum(known) if len(known) == len(figures) else None

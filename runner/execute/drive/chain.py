"""Makes the calls of a chain, each with what the one before it picked."""

import json
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from runner.errors import CellError
from runner.execute.drive.tool import Outcome, Tool
from runner.grade.escapes import without_colour
from runner.grade.picking import matched, selected
from runner.grade.reply import means_nothing_found, reported_error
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
            busy_ms=_total([each.busy_ms for each in outcomes]),
            peak_rss_bytes=max(each.peak_rss_bytes or 0 for each in outcomes) or None,
        )


class _Chain:
    """One question on its way, a link at a time."""

    def __init__(self, question: Question, *, speaks_lsp: bool) -> None:
        self.problem: str | None = None
        self._action, self._values, self._speaks_lsp = question.rubric.action, question.values, speaks_lsp
        self._calls: list[Made] = []
        self._picks: list[Json] = [None]

    @property
    def trail(self) -> Trail:
        return Trail(tuple(self._calls), len(self._action.first), self.problem)

    def questions(self, link: int) -> list[Question]:
        if self.problem:
            return []
        try:
            return [
                fill_call(self._action.chain[link], {**self._values, "picked": each}) for each in self._picks
            ]
        except CellError as error:
            self._fail(link, error)
            return []

    def take(self, link: int, answered: Iterable[tuple[Question, Outcome]]) -> None:
        """Reads no further than the first that failed."""
        if self.problem:
            return
        call, found = self._action.chain[link], []
        try:
            for asked, outcome in answered:
                self._calls.append(Made(link, asked, outcome))
                if outcome.problem:
                    raise CellError(outcome.problem)
                is_lsp = self._speaks_lsp and bool(call.call)
                found += _pick(call, self._action, outcome, self._values, is_lsp=is_lsp)
        except CellError as error:
            self._fail(link, error)
            return
        if call.pick:
            distinct = list({json.dumps(each, sort_keys=True): each for each in found}.values())
            self._picks = distinct[: call.pick.limit]
            if len(self._picks) < len(distinct):
                self._calls[-1] = replace(self._calls[-1], capped=True)

    def _fail(self, link: int, error: CellError) -> None:
        self.problem = f"call {link + 1} of {len(self._action.chain)}: {error}"


def follow(tool: Tool, question: Question) -> Trail:
    chain = _Chain(question, speaks_lsp=tool.workspace.backend.speaks_lsp)
    for link in range(len(question.rubric.action.chain)):
        chain.take(link, _ask_all(tool, chain.questions(link)))
    return chain.trail


def follow_together(tool: Tool, questions: Sequence[Question], in_flight: int) -> list[Trail]:
    """All make their first call before any makes its second, so that no picking delays a call in flight.

    Chains that could not go on, as when something broke, are left out with all after them.
    """
    chains = [_Chain(each, speaks_lsp=tool.workspace.backend.speaks_lsp) for each in questions]
    for link in range(len(questions[0].rubric.action.chain)):
        wanted = [chain.questions(link) for chain in chains]
        every = [question for own in wanted for question in own]
        outcomes = deque(tool.ask_together(every, in_flight) if every else ())
        # A block may end early, but a chain that was begun is finished.
        while link and len(outcomes) < len(every) and not any(each.broke for each in outcomes):
            outcomes += tool.ask_together(every[len(outcomes) :], in_flight)
        for place, own in enumerate(wanted):
            answered = [(question, outcomes.popleft()) for question in own if outcomes]
            chains[place].take(link, answered)
            if len(answered) < len(own) and not chains[place].problem:
                del chains[place:]
                break
    return [chain.trail for chain in chains]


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
    if means_nothing_found(call, text):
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

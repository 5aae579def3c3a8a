"""What agent runs add to the columns of samples: their usage, how each ended, and whether it solved its task."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from runner.spec.agent import CAPS, ENDINGS, REFERENCE, Judge
from runner.spec.layout import OUTCOMES, TOKEN_KINDS
from runner.store.columns import from_json
from runner.store.reader import Results
from runner.store.records import AgentFacts, Judgement

TOOL = "tool:"  # Starts the name of the column that counts one tool's calls.


class AgentRuns:
    def __init__(self, results: Results) -> None:
        self._scenarios = results.spec.scenarios
        self._cases = {
            (*name, case.id): case
            for name, cell in results.cells.items()
            if results.spec.backends[cell.backend].lane
            for case in cell.cases
        }

    def columns(self, row: Mapping[str, Any]) -> dict[str, float]:
        """Of one stored sample. They include those that a cap or a judge overrules. An unknown one is NaN."""
        facts = from_json(AgentFacts, row["agent"])
        numbers = dict(_usage(facts))
        if row["status"] == "ok":
            agent = self._scenarios[row["scenario"]].agent
            case = self._cases.get((row["scenario"], row["repo"], row["backend"], row["case"]))
            judge = agent.judge if agent and case and case.inputs.get(REFERENCE) else None
            verdict = _verdict(row["judgement"], judge)
            expected = bool(case and case.expectation(row["task"]))
            numbers |= _quality(row, facts.ending in CAPS, judge, verdict, expected=expected)
            numbers["scripted"] = facts.scripted or bool(verdict and verdict.scripted)
        return {name: math.nan if number is None else float(number) for name, number in numbers.items()}


def _usage(facts: AgentFacts) -> Iterator[tuple[str, float | None]]:
    for name in (*(f"{kind}_tokens" for kind in TOKEN_KINDS), "cost_usd", "requests", "scripted"):
        yield name, getattr(facts, name)
    yield "ending", ENDINGS.index(facts.ending)
    yield "stopped", facts.ending in CAPS
    yield "tool_calls", sum(facts.tool_calls.values())
    yield "denied_calls", facts.denied_calls
    yield "retries", facts.retries
    yield "backend_used", facts.backend_calls > 0
    yield from ((TOOL + tool, calls) for tool, calls in facts.tool_calls.items())


def _verdict(stored: str | None, judge: Judge | None) -> Judgement | None:
    """A former judge's verdict stays stored until the present one has given its own."""
    if not (stored and judge):
        return None
    verdict = from_json(Judgement, stored)
    return verdict if (verdict.model, verdict.points.keys()) == (judge.model, judge.rubric.keys()) else None


def _quality(
    row: Mapping[str, Any], stopped: bool, judge: Judge | None, verdict: Judgement | None, *, expected: bool
) -> dict[str, float | None]:
    accepted = bool(row["accepted"]) and not stopped
    if judge is None:
        return {"accepted": accepted, "solved": accepted if expected else None}
    score = 0.0 if stopped else verdict.score if verdict else None
    if score is None:
        return {"accepted": accepted, "solved": None if accepted else False, "unjudged": True}
    solved = accepted and not score < judge.min_score
    numbers: dict[str, float | None] = {"accepted": solved, "solved": solved, "judge_score": score}
    if row["grade"] is None:
        numbers["outcome"] = OUTCOMES.index("exact" if score == 1 else "partial" if score else "wrong")
    return numbers

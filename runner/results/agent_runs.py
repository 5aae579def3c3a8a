"""What agent runs add to the columns of samples: their usage, how each ended, and whether it solved its task."""

import math
from collections.abc import Iterator

from runner.results.rightness import AgentRun, Row, was_right
from runner.spec.agent import ENDINGS
from runner.spec.layout import OUTCOMES, TOKEN_KINDS

TOOL = "tool:"  # Starts the name of the column that counts one tool's calls.


def agent_columns(row: Row, run: AgentRun) -> dict[str, float]:
    """They include those that a cap or a judge overrules. An unknown one is NaN."""
    numbers = dict(_usage(run))
    if row["status"] == "ok":
        numbers |= _quality(row, run)
    return {name: math.nan if number is None else float(number) for name, number in numbers.items()}


def _usage(run: AgentRun) -> Iterator[tuple[str, float | None]]:
    facts = run.facts
    for name in (*(f"{kind}_tokens" for kind in TOKEN_KINDS), "cost_usd", "requests"):
        yield name, getattr(facts, name)
    yield "scripted", facts.scripted or bool(run.judgement and run.judgement.scripted)
    yield "ending", ENDINGS.index(facts.ending)
    yield "stopped", run.stopped
    yield "tool_calls", sum(facts.tool_calls.values())
    yield "denied_calls", facts.denied_calls
    yield "retries", facts.retries
    yield "backend_used", facts.backend_calls > 0
    yield from ((TOOL + tool, calls) for tool, calls in facts.tool_calls.items())


def _quality(row: Row, run: AgentRun) -> Iterator[tuple[str, float | None]]:
    right = was_right(row["status"], row["grade"], row["accepted"], run)
    yield "accepted", right is not False
    # Where no run could have been shown right, a capped one must not be the only one with a figure.
    yield "solved", right if run.judge or row["expect"] is not None else None
    if run.judge:
        yield "judge_score", run.score
        yield "unjudged", run.score is None
    if run.score is not None and row["grade"] is None:
        yield "outcome", OUTCOMES.index("exact" if run.score == 1 else "partial" if run.score else "wrong")

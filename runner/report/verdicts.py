"""Verdicts in words, and as records for other programs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from runner.spec.layout import STRATUM, Format
from runner.spec.text import Json
from runner.stats.estimates import MIN_UNITS
from runner.stats.pairs import Pair
from runner.stats.verdicts import NEARLY, Measure, Verdict
from runner.tables import formats
from runner.tables.verdicts import TaskVerdicts

_LEFT_OUT = {
    "ungraded": "replies that nothing checked",
    "by-file": "only files named, which is far easier than the rivals' lines",
    "scripted": "a scripted model",
}


def records(
    found: Sequence[TaskVerdicts],
    strata: Mapping[tuple[str, str], Sequence[TaskVerdicts]] | None = None,
    provisos: Mapping[str, str] | None = None,
) -> list[dict[str, Json]]:
    """`provisos` has a sentence, by backend, for each verdict in which that one has a figure."""

    def record(task: TaskVerdicts, measure: Measure) -> dict[str, Json]:
        verdict = getattr(task, measure)
        return _record(
            task, verdict, [text for name, text in (provisos or {}).items() if name in verdict.figures]
        )

    def with_repos(task: TaskVerdicts, measure: Measure) -> dict[str, Json]:
        by_repo = {each.repos[0]: record(each, measure) for each in task.by_repo}
        return record(task, measure) | {"by_repo": by_repo}

    return [
        with_repos(task, verdict.measure)
        | {"by_stratum": {each.stratum: with_repos(each, verdict.measure) for each in own}}
        for task in found
        for own in [(strata or {}).get((task.scenario, task.task), ())]
        for verdict in task
    ]


def as_lines(found: Sequence[Mapping[str, Json]]) -> Iterator[tuple[str, str]]:
    """Of `records`: lines of text, each after the label of its measure, if it has one."""
    for (scenario, task), own in groupby(found, lambda record: (record["scenario"], record["task"])):
        three = list(own)
        yield from _block(f"{task}, in {scenario}", three)
        for stratum in three[0]["by_stratum"]:
            narrowed = [record["by_stratum"][stratum] for record in three]
            yield from _block(f"{task}, in {scenario}, {stratum} {STRATUM}", narrowed)


def _block(title: str, three: Sequence[Mapping[str, Json]]) -> Iterator[tuple[str, str]]:
    yield "", f"{title}, on {formats.listing(three[0]['repos'])}"
    for record in three:
        said = [record["text"]]
        if ranks := [f"{name} {rank_range(*ends)}" for name, ends in record["ranks"].items()]:
            said.append(f"Ranks: {', '.join(ranks)}.")
        if winners := [
            f"{each['winner']} on {repo}" for repo, each in record["by_repo"].items() if each["winner"]
        ]:
            said.append(f"Winners by repo: {', '.join(winners)}.")
        yield record["measure"], " ".join(said)
    if three[0]["left_out"]:
        yield "left out", f"{left_out(three[0]['left_out'])}."
    if missing := three[0]["missing"]:
        cells = formats.listing(
            (f"{name} on {formats.listing(repos)}" for name, repos in missing.items()), 10, "; "
        )
        yield "missing", f"Not finished or not installed, so no winner has met them: {cells}."
    yield "", ""


def left_out(reasons: Mapping[str, str]) -> str:
    names = ((why, [name for name in reasons if reasons[name] == why]) for why in _LEFT_OUT)
    return "; ".join(f"{', '.join(own)} ({_LEFT_OUT[why]})" for why, own in names if own)


def rank_range(best: int, worst: int) -> str:
    return str(best) if best == worst else f"{best}–{worst}"


def figure(task: TaskVerdicts, verdict: Verdict, backend: str) -> str:
    value = verdict.figures[backend]
    if verdict.measure == "time":
        return formats.write(value, "ms")
    if verdict.measure == "tokens":
        return f"{formats.write(value, 'integer')} tokens"
    return f"{task.score} {value:.2f}" if task.score else right_answers(task, backend)


def right_answers(task: TaskVerdicts, backend: str) -> str:
    standing = task.standings[backend]
    return f"{round(standing.right, 1):g} of {standing.asked} right"


def sentences(task: TaskVerdicts, verdict: Verdict) -> list[str]:
    """The outcome; then, if there is no winner, what would settle it; then the trades."""
    said = [_outcome(task, verdict), *filter(None, [what_would_settle(verdict)])]
    if verdict.trades:
        trades = (
            f"{name} ({figure(task, verdict, name)}, {right_answers(task, name)})" for name in verdict.trades
        )
        said.append(
            f"{'Faster' if verdict.measure == 'time' else 'Briefer'} but less right: {formats.listing(trades, 3)}."
        )
    return said


def what_would_settle(verdict: Verdict) -> str | None:
    pair = next(iter(verdict.unbeaten.values()), None)
    match verdict.cause:
        case "sessions" | "cases" if pair and pair.lacks_spread:
            return (
                f"It takes at least {MIN_UNITS} {verdict.cause}, run together, to tell this gap from chance."
            )
        case "sessions" | "cases" | "repos" if pair and pair.needed and pair.needed <= 10_000:
            return f"About {formats.count(pair.needed, verdict.cause[:-1])} would settle a gap of this size."
        case "sessions" | "cases" | "repos":
            return f"More {verdict.cause} may settle it, but the gap is too small to matter."
        case "level" if verdict.measure == "quality":
            return "Only harder cases can tell them apart."
        case "floor":
            return "Only questions that take longer can tell them apart."
        case "unshared":
            return "See the verdict on each repo, or ask them the same cases."
        case "unlike":
            return "Measure them again in one run, with --fresh."
    return None


def _outcome(task: TaskVerdicts, verdict: Verdict) -> str:
    if not verdict.order:
        if verdict.cause == "none-right":
            return "No winner: no backend was right."
        if verdict.measure == "time" and task.in_flight:
            return "No winner: times taken with in_flight are not judged. The report gives their throughput."
        return "No winner: " + (
            "these replies are no answers to count."
            if task.standings
            else "no backend's replies were checked."
        )
    leader = f"{verdict.order[0]} ({figure(task, verdict, verdict.order[0])})"
    if verdict.cause == "alone":
        return f"No winner: only {leader} took part."
    if verdict.cause == "unopposed":
        return f"{leader} wins: no other tool got {NEARLY:.0%} as many answers right."
    rival, pair = next(iter((verdict.unbeaten or verdict.against).items()))
    other = f"{rival} ({figure(task, verdict, rival)})"
    if verdict.winner:
        is_short = verdict.measure == "time" and formats.is_short(verdict.figures[verdict.winner])
        write = formats.rough if is_short else formats.write
        return f"{leader} wins: {gap(task, verdict, pair, write)} {other}, {scope(pair)}."
    more = f", and {formats.count(len(verdict.unbeaten) - 1, 'other')}" if len(verdict.unbeaten) > 1 else ""
    both = f"{leader} and {other}"
    match verdict.cause:
        case "unshared":
            return f"No winner: {both} have no case in common."
        case "unlike":
            return f"No winner: {both} were measured on different content, machines or models."
        case "level":
            return f"No winner: {leader} is level with {other}{more}."
        case "floor":
            return f"No winner: {both} differ by less than a tool that does nothing can take."
    return f"No winner: {leader} is not surely ahead of {other}{more}, {scope(pair)}."


def gap(task: TaskVerdicts, verdict: Verdict, pair: Pair, write: Callable[[float, Format], str]) -> str:
    if verdict.measure == "quality":
        return f"{pair.gap:.2f} in {task.score} above" if task.score else f"{pair.gap * 100:.0f} points above"
    ratio = write(math.exp(pair.gap), "times")
    return f"{ratio} as fast as" if verdict.measure == "time" else f"{ratio} as brief as"


def scope(pair: Pair) -> str:
    if pair.generalises:
        return f"on repos like these {len(pair.repos)}"
    return f"over {formats.count(pair.cases, 'case')} on {formats.listing(pair.repos)}"


def _record(task: TaskVerdicts, verdict: Verdict, provisos: Sequence[str]) -> dict[str, Json]:
    return {
        "scenario": task.scenario,
        "task": task.task,
        "measure": verdict.measure,
        "winner": verdict.winner,
        "ranks": {name: list(ends) for name, ends in verdict.ranks.items()},
        "leader": next(iter(verdict.order), None),
        "runner_up": next(iter(verdict.against), None),
        "cause": verdict.cause,
        "text": " ".join([*sentences(task, verdict), *provisos]),
        "figures": dict(verdict.figures),
        "trades": list(verdict.trades),
        "repos": list(task.repos),
        "left_out": dict(task.left_out),
        "missing": {name: list(repos) for name, repos in task.missing.items()},
    }

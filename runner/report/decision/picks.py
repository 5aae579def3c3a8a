"""From the three verdicts on a task to one tool, and how sure that is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from runner.report import verdicts
from runner.report.document import Sureness
from runner.stats.verdicts import Verdict
from runner.tables import formats
from runner.tables.verdicts import TaskVerdicts, is_better

MOSTLY_RIGHT = 0.9


@dataclass(frozen=True)
class Pick:
    tool: str
    basis: Verdict  # The one that decided, or that is still open.

    @property
    def runner_up(self) -> str | None:
        leader = self.basis.order[0]
        return leader if leader != self.tool else next(iter(self.basis.unbeaten or self.basis.against), None)

    @property
    def sureness(self) -> Sureness:
        if self.runner_up is None:
            return "alone"
        if self.basis.winner == self.tool:
            return "sure"
        return "tie" if self.basis.cause in ("level", "floor") else "not sure"


def pick(task: TaskVerdicts) -> Pick | None:
    """The winner on quality, or else on time, or else on tokens; failing those, whoever leads."""
    quality, time, tokens = task
    if not quality.order:
        return None
    if quality.winner:
        return Pick(quality.winner, quality)
    if time.winner:
        return Pick(time.winner, time if time.cause == "won" else quality)
    # A few tokens fewer are not worth a tool that is less right, or surely slower.
    briefest = tokens.winner if tokens.cause == "won" else None
    is_as_right = quality.figures.get(briefest or "") == max(quality.figures.values())
    if briefest and is_as_right and briefest in (*time.order[:1], *time.unbeaten):
        return Pick(briefest, tokens)
    # A lead in quality that may be chance is not worth a tool that is surely slower.
    best, fastest = quality.order[0], next(iter(time.order), "")
    is_slower = best in time.beats.get(fastest, ()) and fastest not in quality.beats[best]
    basis = time if (quality.cause == "level" or is_slower) and time.against else quality
    return Pick(basis.order[0], basis)


def reasons(task: TaskVerdicts, picked: Pick | None) -> list[str]:
    """Why it is the one, and where another does better."""
    if picked is None:
        if task.standings:
            return ["No tool was right."]
        return [f"No tool can be judged: {verdicts.left_out(task.left_out)}."]
    said = _why(task, picked)
    best = max(task.standings, key=lambda name: task.standings[name].share)
    if task.standings[best].share > task.standings[picked.tool].share:
        said.append(f"{best} was right more often ({formats.rough(task.standings[best].share, 'percent')}).")
    elif picked.basis is not task.quality:
        said.append("No tool was right more often.")
    if task.time.cause == "won" and task.time.winner != picked.tool:
        said.append(f"{task.time.winner} is faster.")
    return said


def against(task: TaskVerdicts, picked: Pick, plain: str, pays_back: float | None) -> str:
    """Whether it is worth having. `pays_back` is infinite if its answers are no faster than the baseline's."""
    said = (
        "surely better answers"
        if is_better(task, picked.tool, plain)
        else "its answers are not surely better"
    )
    if pays_back == math.inf:
        said += ", and no faster"
    elif pays_back:
        questions = f"{formats.rough(pays_back, 'integer')} question{'s' * (pays_back > 1)}"
        said += f"; its set-up pays back after about {questions}"
    return f"{said}."


def briefest(task: TaskVerdicts) -> Iterator[str]:
    """Who needs the fewest tokens, among those nearly as right as the best and among the rest."""
    tokens = task.tokens
    if not tokens.order or len(tokens.figures) < 2:
        return
    leader, rival = tokens.order[0], next(iter(tokens.unbeaten), None)
    doubt = f", {'level with' if tokens.cause == 'level' else 'or perhaps'} {rival}" if rival else ""
    trades = [name for name in tokens.trades if tokens.figures[name] < tokens.figures[leader]]
    yield f"{leader} ({formats.rough(tokens.figures[leader], 'integer')}){doubt}."
    if trades:
        name = max(trades, key=lambda name: task.standings[name].share)
        figure, share = formats.rough(tokens.figures[name], "integer"), task.standings[name].share
        yield f"{name} needs {figure}, but is only {formats.rough(share, 'percent')} right."


def _why(task: TaskVerdicts, picked: Pick) -> list[str]:
    basis, rival = picked.basis, picked.runner_up
    if rival is None:
        return ["No other tool took part."]
    if picked.sureness == "sure":
        pair = basis.against[rival]
        gap = verdicts.gap(task, basis, pair, formats.rough)
        return [f"Sure on {basis.measure}: {gap} {rival}, {verdicts.scope(pair)}."]
    start = "Level with" if picked.sureness == "tie" else "Not surely ahead of"
    return [f"{start} {rival} on {basis.measure}.", *filter(None, [verdicts.what_would_settle(basis)])]

"""From the three verdicts on a task to one tool, and how sure that is."""

from dataclasses import dataclass

from runner.report import verdicts
from runner.report.document import Sureness
from runner.stats.verdicts import Verdict
from runner.tables import formats
from runner.tables.verdicts import TaskVerdicts

_ADJECTIVES = {"time": "faster", "tokens": "briefer"}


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
    basis = time if quality.cause == "level" and time.against else quality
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
    for verdict in (task.time, task.tokens):
        if verdict.cause == "won" and verdict.winner != picked.tool:
            said.append(f"{verdict.winner} is {_ADJECTIVES[verdict.measure]}.")
    return said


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

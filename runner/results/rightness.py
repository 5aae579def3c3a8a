"""Whether a sample was right: by its grade and its task's rules, an agent's cap, and the judge."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from runner.spec.agent import CAPS, REFERENCE, Judge
from runner.store.columns import from_json
from runner.store.reader import Results
from runner.store.records import AgentFacts, Judgement

Row = Mapping[str, Any]  # Columns of one sample, as `Results.rows` gives them.
COLUMNS = ("scenario", "repo", "backend", "case", "status", "grade", "accepted", "agent", "judgement")


@dataclass(frozen=True)
class AgentRun:
    facts: AgentFacts
    judge: Judge | None  # Only if it is to judge this case.
    judgement: Judgement | None

    @property
    def stopped(self) -> bool:
        return self.facts.ending in CAPS

    @property
    def score(self) -> float | None:
        if self.judge and self.stopped:
            return 0.0
        return self.judgement.score if self.judgement else None


def was_right(status: str, grade: str | None, accepted: bool, run: AgentRun | None = None) -> bool | None:
    """None if nothing checked it. `accepted` is what the task's rules made of the grade."""
    if status != "ok" or not accepted or (run and run.stopped):
        return False
    if run and run.judge:
        return None if run.score is None else run.score >= run.judge.min_score
    return None if grade is None else True


class Rightness:
    """Puts stored rows, which need the COLUMNS, to `was_right`."""

    def __init__(self, results: Results) -> None:
        self._judges = {
            (*name, case.id): agent.judge
            for name, cell in results.cells.items()
            if (agent := results.spec_of(cell).scenarios[cell.scenario].agent)
            for case in cell.cases
            if case.inputs.get(REFERENCE)
        }

    def of(self, row: Row) -> bool | None:
        return was_right(row["status"], row["grade"], row["accepted"], self.agent_run(row))

    def accepts(self, row: Row) -> bool:
        """Right, or with nothing to check it against."""
        return self.of(row) is not False

    def agent_run(self, row: Row) -> AgentRun | None:
        if not row["agent"]:
            return None
        judge = self._judges.get((row["scenario"], row["repo"], row["backend"], row["case"]))
        return AgentRun(from_json(AgentFacts, row["agent"]), judge, _judgement(row["judgement"], judge))


def _judgement(stored: str | None, judge: Judge | None) -> Judgement | None:
    """A former judge's verdict stays stored until the present one has given its own."""
    if not (stored and judge):
        return None
    verdict = from_json(Judgement, stored)
    return verdict if (verdict.model, verdict.points.keys()) == (judge.model, judge.rubric.keys()) else None

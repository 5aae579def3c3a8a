"""Has a model score a lane's stored answers. A new judge or rubric repeats no agent run."""

import json

from runner.agents.judge import judge
from runner.errors import CellError
from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.drive.tool import Tool
from runner.plan.fingerprint import digest
from runner.spec.agent import REFERENCE
from runner.spec.scenario import Scenario
from runner.store.records import Cell, Judgement
from runner.store.writer import Store


def judge_answers(
    cell: Cell, scenario: Scenario, tool: Tool, store: Store, spend_limit: SpendLimit
) -> str | None:
    """Judges those that lack a verdict of the present judge. Gives the first problem, if any."""
    if not (scenario.agent and (settings := scenario.agent.judge)):
        return None
    model = spend_limit.allow(scenario.agent, settings.model)
    references = {case.id: case.inputs.get(REFERENCE) for case in cell.cases}
    first_problem = None
    for answer in store.answers(cell.name):
        reference = references.get(answer.case or "")
        name = digest(settings.model, settings.rubric, reference)[:16]
        if not reference or (
            answer.judgement and answer.judgement.judge == name and not answer.judgement.problem
        ):
            continue
        if not answer.text.strip():
            nothing = dict.fromkeys(settings.rubric, False)
            store.save_judgement(
                answer.seq, Judgement(name, settings.model, 0, nothing, "No answer.", "", 0, False)
            )
            continue
        try:
            left = spend_limit.left(model)
        except CellError as error:
            return str(error)
        verdict = judge(
            model,
            question=answer.question,
            answer=answer.text,
            reference=reference if isinstance(reference, str) else json.dumps(reference, ensure_ascii=False),
            rubric=settings.rubric,
            tree=tool.tree,
            home=tool.workspace.home,
            env=tool.workspace.env,
            timeout=scenario.timeout,
            on_spend=spend_limit.spend,
            spend_left_usd=left,
        )
        spend_limit.note_cost(model, verdict.cost_usd)
        store.save_judgement(
            answer.seq,
            Judgement(
                name,
                settings.model,
                verdict.score,
                verdict.points,
                verdict.reasoning,
                verdict.problem,
                verdict.cost_usd,
                verdict.scripted,
            ),
        )
        if verdict.problem:
            first_problem = first_problem or f'case "{answer.case}": {verdict.problem}'
            if not verdict.malformed:  # The next request would fail in the same way.
                break
    return first_problem

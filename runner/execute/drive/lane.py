"""Runs an agent lane: its backends are set up once, and every run starts from a copy of that state."""

import shlex
import shutil
from collections.abc import Sequence

from runner.agents import job
from runner.agents.session import run_agent
from runner.errors import BenchRunError, CellError
from runner.execute.drive.builds import Builds
from runner.execute.drive.judging import judge_answers
from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.drive.steps import Exchange, StepError, StepRunner
from runner.execute.drive.tool import Outcome, Tool, failure
from runner.execute.drive.workspace import Workspace
from runner.plan.question import Question
from runner.provision.copies import remove_tree
from runner.provision.git import commit_all
from runner.spec.agent import CAPS, Member
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.placeholders import render
from runner.spec.scenario import RESERVED_STEPS, Scenario, Step
from runner.store.records import AgentFacts, Cell
from runner.store.writer import Store


class LaneRunner(StepRunner):
    is_paid = True

    def __init__(self, tool: Tool, scenario: Scenario, spec: Spec, spend_limit: SpendLimit) -> None:
        super().__init__(tool, scenario, spec)
        assert scenario.agent
        assert tool.workspace.backend.lane
        self._agent = scenario.agent
        self._lane = tool.workspace.backend.lane
        self._members = list(zip(self._lane.members, tool.workspace.members, strict=True))
        self._model = spend_limit.allow(scenario.agent, scenario.agent.model)
        self._spend_limit = spend_limit
        self._account = tool.account

    def set_up(self, builds: Builds) -> None:
        """Lanes take turns in one folder, since a driver tells the model its path. Between turns, none is there."""
        workspace = self._workspace
        workspace.reset()
        tasks = [step for step in self._scenario.setup if step.name not in RESERVED_STEPS]
        try:
            # A driver's prompt and file tools change with git, so no lane may have it alone.
            commit_all(workspace.repo_dir)
            for _, member in self._members:
                member.make_home()
                tool = Tool(member, self.tool.tree, self._scenario.timeout, self._account)
                try:
                    StepRunner(tool, self._scenario, self._spec).perform(
                        f"{member.backend.name}'s setup", tasks
                    )
                finally:
                    tool.stop()
            remove_tree(workspace.parked)
            workspace.folder.rename(workspace.parked)
        except (OSError, CellError) as error:
            raise StepError("setup", Step("reset"), Exchange(failure(CellError(str(error))))) from None

    def ask(
        self, step: Step, cases: Sequence[Case | None], budget: float = 0, in_flight: int | None = None
    ) -> list[Exchange]:
        workspace = self._workspace
        try:
            question = self._question(step, cases[0])
            workspace.remove()
            shutil.copytree(workspace.parked, workspace.folder, symlinks=True)
            with self._account.spent_on("tools"):
                run = run_agent(self._job(question), self.tool.tree, self._spend_limit.spend)
            self._spend_limit.note_cost(self._model, run.cost_usd)
            exchange = self._exchange(question, run)
            workspace.remove()
        except BenchRunError as error:
            return [Exchange(failure(error))]
        except OSError as error:
            return [Exchange(failure(CellError(f"cannot copy the lane's workspace: {error}")))]
        return [exchange]

    def review(self, cell: Cell, store: Store) -> str | None:
        with self._account.spent_on("tools"):
            return judge_answers(cell, self._scenario, self.tool, store, self._spend_limit)

    def _job(self, question: Question) -> job.Job:
        workspace, agent = self._workspace, self._agent
        return job.Job(
            model=self._model,
            system=agent.system,
            prompt=question.shown,
            cwd=workspace.repo_dir,
            home=workspace.home,
            env=workspace.env,
            tools=self._lane.tools,
            servers=tuple(_server(member, place) for member, place in self._members if not member.command),
            commands=tuple(_command(member, place) for member, place in self._members if member.command),
            max_turns=agent.max_turns,
            budget_usd=agent.budget_usd,
            spend_left_usd=self._spend_limit.left(self._model),
            timeout=self._scenario.timeout,
        )

    def _exchange(self, question: Question, run: job.AgentRun) -> Exchange:
        is_result = run.ending == "answered" or run.ending in CAPS
        advice = " Raise --max-spend to go on." if run.ending == "spend-cap" else ""
        outcome = Outcome(
            status="ok" if is_result else "error",
            problem=None if is_result else f"{run.ending}: {run.problem}{advice}",
            broke=not is_result,
            blocks=(run.answer,),
            raw=run.transcript.encode(errors="replace"),
            wall_ms=run.wall_ms if run.requests else None,
            agent=_facts(run),
        )
        if not is_result:
            return Exchange(outcome, question)
        return Exchange(outcome, question, self._workspace.read(outcome.blocks, question.rubric))


def _server(member: Member, workspace: Workspace) -> job.LaneServer:
    assert workspace.backend.server
    program, *arguments = (render(part, workspace.values()) for part in workspace.backend.server.run)
    argv = (workspace.program(program), *arguments)
    return job.LaneServer(member.backend, argv, workspace.env, workspace.repo_dir, member.allow)


def _command(member: Member, workspace: Workspace) -> job.LaneCommand:
    """The start of the command is fixed in a script, so that the agent can only add arguments."""
    program, *arguments = (render(part, workspace.values()) for part in member.command)
    script = workspace.home / ".command"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([workspace.program(program), *arguments])} "$@"\n')
    script.chmod(0o700)
    return job.LaneCommand(
        member.backend, str(script), workspace.env, member.usage, member.refuse, member.allow
    )


def _facts(run: job.AgentRun) -> AgentFacts:
    return AgentFacts(
        ending=run.ending,
        input_tokens=run.tokens.input,
        cache_write_tokens=run.tokens.cache_write,
        cache_read_tokens=run.tokens.cache_read,
        output_tokens=run.tokens.output,
        cost_usd=run.cost_usd,
        requests=run.requests,
        tool_calls=dict(run.tool_calls),
        backend_calls=run.backend_calls,
        denied_calls=run.denied_calls,
        retries=run.retries,
        scripted=run.scripted,
    )

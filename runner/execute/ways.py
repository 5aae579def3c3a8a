"""The ways to drive a backend: directly, or through an agent. The rest of `execute` treats them alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.drive.steps import StepRunner
from runner.execute.drive.tool import Tool
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.identity import Identity
from runner.execute.prepare.workspaces import Workspaces
from runner.plan.fingerprint import paid_run_keys
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.scenario import Scenario


class Way(Protocol):
    def check(self) -> None:
        """Raises NotAvailableError if it may not run here, before anything is fetched or installed for it."""

    def identity(self, workspace: Workspace, workspaces: Workspaces) -> Identity: ...

    def case_keys(self, cases: Sequence[Case], circumstances: object) -> Mapping[str, str]:
        """A resume key for each case, where a sample costs too much to be taken again with its whole cell."""

    def step_runner(self, tool: Tool) -> StepRunner: ...


def way_for(spec: Spec, scenario: Scenario, backend: Backend, spend_limit: SpendLimit) -> Way:
    return _ThroughAgent(spec, scenario, backend, spend_limit) if backend.lane else _Direct(spec, scenario)


@dataclass(frozen=True)
class _Direct:
    spec: Spec
    scenario: Scenario

    def check(self) -> None:
        pass

    def identity(self, workspace: Workspace, workspaces: Workspaces) -> Identity:
        return workspaces.identity(workspace)

    def case_keys(self, cases: Sequence[Case], circumstances: object) -> Mapping[str, str]:
        return {}

    def step_runner(self, tool: Tool) -> StepRunner:
        return StepRunner(tool, self.scenario, self.spec)


@dataclass(frozen=True)
class _ThroughAgent:
    """Its imports come late, since agents are an optional extra."""

    spec: Spec
    scenario: Scenario
    lane: Backend
    spend_limit: SpendLimit

    def check(self) -> None:
        self.spend_limit.check(self.scenario.agent)

    def identity(self, workspace: Workspace, workspaces: Workspaces) -> Identity:
        from runner.agents.session import driver_version

        agent = self.scenario.agent
        assert agent
        # A member is asked for its version in a workspace of its own, not in the lane's.
        members = (workspaces.workspace(member.backend, workspace.corpus) for member in workspace.members)
        versions = {member.backend.name: workspaces.identity(member).version for member in members}
        return Identity(f"{agent.model} through {agent.driver} {driver_version(agent.driver)}", versions)

    def case_keys(self, cases: Sequence[Case], circumstances: object) -> Mapping[str, str]:
        return paid_run_keys(self.spec, self.scenario, self.lane, cases, circumstances)

    def step_runner(self, tool: Tool) -> StepRunner:
        from runner.execute.drive.lane import LaneRunner

        return LaneRunner(tool, self.scenario, self.spec, self.spend_limit)

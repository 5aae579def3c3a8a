"""Decides for each cell of a group whether it is n/a, has failed, is already done, or is to be measured."""

from dataclasses import dataclass, replace
from functools import cached_property

from runner.errors import BenchRunError, NotAvailableError
from runner.execute.bench import Bench
from runner.execute.identity import program_digests
from runner.execute.progress import TimeAccount
from runner.execute.supplies import Supplies
from runner.execute.workspace import Workspace
from runner.plan import fingerprint
from runner.plan.applicability import cell_reason, na_tasks, no_case_reason
from runner.plan.cases import CaseBook
from runner.plan.corpus import Corpus, PendingError
from runner.plan.matrix import Group, Plan
from runner.provision.clients import mask_credentials
from runner.spec.backend import Backend
from runner.spec.case import Case
from runner.store.records import Cell, RepoFacts, Run


@dataclass(frozen=True)
class Admission:
    """A cell as it would stand with nothing measured yet. Only one that can be measured has a workspace."""

    cell: Cell
    workspace: Workspace | None = None
    blocked: bool = False  # By this machine, not by the spec: a failed fetch, a missing program.


def blank_cell(plan: Plan, group: Group, backend: Backend, run: Run) -> Cell:
    name = (group.scenario.name, group.repo.name, backend.name)
    definition = fingerprint.definition(plan.written, *name)
    return Cell(
        *name, "running", run.id, definition, runs=group.scenario.runs, sessions=group.scenario.sessions
    )


@dataclass
class Gate:
    plan: Plan
    group: Group
    run: Run
    supplies: Supplies
    bench: Bench
    book: CaseBook
    account: TimeAccount

    def admit(self, backend: Backend) -> Admission:
        cell = blank_cell(self.plan, self.group, backend, self.run)
        measured = [step.name for step in self.group.scenario.measure]
        try:
            cell = replace(cell, na_tasks=self._na_tasks(backend))
            if len(cell.na_tasks) == len(measured):
                return Admission(
                    self._with_repo(replace(cell, state="na", reason=cell_reason(dict(cell.na_tasks))))
                )
            return self._identify(self._with_repo(cell), backend)
        except NotAvailableError as error:
            reasons = {task: cell.na_tasks.get(task, str(error)) for task in measured}
            cell = replace(cell, state="na", reason=str(error), na_tasks=reasons)
        except BenchRunError as error:
            cell = replace(cell, state="failed", reason=str(error))
        return Admission(self._with_repo(cell), blocked=True)

    def _na_tasks(self, backend: Backend) -> dict[str, str]:
        spec, scenario, repo = self.plan.spec, self.group.scenario, self.group.repo.name
        try:
            reasons = na_tasks(spec, scenario, self.supplies.known(repo), backend)
        except PendingError:
            reasons = na_tasks(spec, scenario, self.supplies.corpus(repo), backend)
        if len(reasons) < len(scenario.measure) and scenario.has_cases and not self.cases():
            nothing = no_case_reason(self.supplies.known(repo))
            return {step.name: reasons.get(step.name, nothing) for step in scenario.measure}
        return reasons

    def cases(self) -> tuple[Case, ...]:
        if isinstance(self._cases, BenchRunError):
            raise self._cases
        return self._cases

    @cached_property
    def _cases(self) -> tuple[Case, ...] | BenchRunError:
        """A failure is kept too: an indexer may have taken minutes to fail."""
        try:
            with self.account.spent_on("answer keys"):
                return self.book.with_scanned_answers(self.group, self.book.cases(self.group))
        except BenchRunError as error:
            return error

    def _with_repo(self, cell: Cell) -> Cell:
        corpus = self.supplies.known(self.group.repo.name)
        return replace(cell, repo_facts=_repo_facts(corpus)) if corpus.fetched else cell

    def _identify(self, cell: Cell, backend: Backend) -> Admission:
        scenario, corpus = self.group.scenario, self.supplies.corpus(self.group.repo.name)
        workspace = self.bench.workspace(backend, corpus)
        identity = self.bench.identity(workspace)
        steps = [
            step for step in scenario.steps if not (step in scenario.measure and step.name in cell.na_tasks)
        ]
        actions = [action for step in steps if (action := backend.action(step.name))]
        commands = [action.run for action in actions]
        if backend.server and (
            any(action.call for action in actions) or any(step.name == "start" for step in steps)
        ):
            commands.append(backend.server.run)
        installs = workspace.toolchain.installs
        key = fingerprint.digest(
            fingerprint.method(self.plan.spec, scenario, backend, self.cases()),
            sorted(cell.na_tasks),
            identity,
            [installed.packages for installed in installs],
            program_digests(workspace, commands),
            (corpus.snapshot.digest, corpus.language),
            self.run.machine.id,
        )
        cell = replace(
            cell,
            key=key,
            version=identity.version,
            part_versions=identity.part_versions,
            install_bytes=sum(installed.bytes for installed in installs) if installs else None,
            repo_dir=str(workspace.repo_dir),
            cases=self.cases(),
            warnings=self._impossible_expectations,
        )
        return Admission(cell, workspace)

    @cached_property
    def _impossible_expectations(self) -> tuple[str, ...]:
        files = set(self.supplies.corpus(self.group.repo.name).snapshot.files)
        expects = (
            (case, expect) for case in self.cases() for expect in (case.expect, *case.task_expects.values())
        )
        absent = {
            (case.id, path)
            for case, expect in expects
            if expect
            for path in expect.files or ()
            if path not in files
        }
        named = ", ".join(f'{path} (case "{case}")' for case, path in sorted(absent)[:5])
        more = f" and {len(absent) - 5} more" if len(absent) > 5 else ""
        return (
            (f"the repo lacks the expected {named}{more}, so no backend can be right; check the cases",)
            if absent
            else ()
        )


def _repo_facts(corpus: Corpus) -> RepoFacts:
    snapshot, source = corpus.snapshot, corpus.repo.source
    return RepoFacts(
        source=f"{source.kind}: {mask_credentials(source.location)}",
        digest=snapshot.digest,
        files=len(snapshot.files),
        bytes=snapshot.bytes,
        language=corpus.language,
        commit=snapshot.commit,
        dirty=snapshot.dirty,
    )

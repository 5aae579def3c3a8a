"""Decides for each cell of a group whether it is n/a, has failed, is already done, or is to be measured."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from runner.cases.source.languages import readable_files
from runner.errors import BenchRunError, NotAvailableError
from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.drive.workspace import Workspace
from runner.execute.prepare.identity import program_digests
from runner.execute.prepare.installs import InstallError, Installs
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import TimeAccount
from runner.execute.ways import Way, way_for
from runner.load.leaks import leaked_files
from runner.plan import fingerprint
from runner.plan.applicability import cell_reason, na_tasks, no_case_reason
from runner.plan.case_book import CaseBook
from runner.plan.checkouts import by_checkout
from runner.plan.corpus import Corpus, PendingError
from runner.plan.guesses import blind_passes
from runner.plan.local_files import digests, mentions
from runner.plan.matrix import Group, Plan
from runner.provision.history import HistoryFetchError
from runner.spec.backend import Backend
from runner.spec.benchmark import Spec
from runner.spec.case import Case, Expect
from runner.spec.credentials import mask_credentials
from runner.spec.scenario import Scenario
from runner.spec.text import Template
from runner.store.records import Cell, Remark, RepoFacts, Run


@dataclass(frozen=True)
class Admission:
    """A cell as it would stand with nothing measured yet. Only one that can be measured has a workspace."""

    cell: Cell
    workspace: Workspace | None = None
    blocked: bool = False  # By what this machine cannot get: a repo, a package, a program or a key.


def blank_cell(plan: Plan, group: Group, backend: Backend, run: Run) -> Cell:
    name = (group.scenario.name, group.repo.name, backend.name)
    definition = fingerprint.definition(plan.written, *name)
    return Cell(
        *name,
        "running",
        run.id,
        definition,
        machine=run.machine.id,
        runs=group.scenario.runs,
        sessions=group.scenario.sessions,
        in_looks=plan.flags.budget is not None and not group.has_lanes,
    )


@dataclass
class Admitter:
    plan: Plan
    group: Group
    run: Run
    installs: Installs
    workspaces: Workspaces
    book: CaseBook
    account: TimeAccount
    spend_limit: SpendLimit

    def admit(self, backend: Backend) -> Admission:
        admission = self._decide(backend)
        notes = (Remark("case-note", asdict(note)) for note in self.book.notes(self.group))
        return replace(admission, cell=replace(admission.cell, remarks=(*admission.cell.remarks, *notes)))

    def _decide(self, backend: Backend) -> Admission:
        cell = blank_cell(self.plan, self.group, backend, self.run)
        way = way_for(self.plan.spec, self.group.scenario, backend, self.spend_limit)
        measured = [step.name for step in self.group.scenario.measure]
        try:
            way.check()
            cell = replace(cell, na_tasks=self._na_tasks(backend))
            if len(cell.na_tasks) == len(measured):
                return Admission(
                    self._with_repo(replace(cell, state="na", reason=cell_reason(dict(cell.na_tasks))))
                )
            return self._identify(self._with_repo(cell), backend, way)
        except NotAvailableError as error:
            reasons = {task: cell.na_tasks.get(task, str(error)) for task in measured}
            cell = replace(cell, state="na", reason=str(error), na_tasks=reasons)
            return Admission(self._with_repo(cell), blocked=True)
        except BenchRunError as error:
            cell = replace(cell, state="failed", reason=str(error))
            return Admission(
                self._with_repo(cell), blocked=isinstance(error, InstallError | HistoryFetchError)
            )

    def _na_tasks(self, backend: Backend) -> dict[str, str]:
        spec, scenario, repo = self.plan.spec, self.group.scenario, self.group.repo.name
        try:
            reasons = na_tasks(spec, scenario, self.installs.known(repo), backend)
        except PendingError:
            reasons = na_tasks(spec, scenario, self.installs.corpus(repo), backend)
        if len(reasons) < len(scenario.measure) and scenario.has_cases and not self.cases():
            nothing = no_case_reason(self.installs.known(repo))
            return {step.name: reasons.get(step.name, nothing) for step in scenario.measure}
        if len(reasons) < len(scenario.measure) and any(step.name == "touch" for step in scenario.steps):
            corpus = self.installs.corpus(repo)
            readable_files(corpus.language, corpus.snapshot.files)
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

    @cached_property
    def _remarks_on_cases(self) -> list[Remark]:
        with self.account.spent_on("answer keys"):
            corpus = self.installs.corpus(self.group.repo.name)
            return list(_case_remarks(self.plan.spec, self.group.scenario, corpus, self.cases()))

    @cached_property
    def _guesses(self) -> list[Remark]:
        with self.account.spent_on("answer keys"):
            corpus = self.installs.corpus(self.group.repo.name)
            found = blind_passes(self.plan.spec, self.group, corpus, self.cases())
        return [Remark("passable-blind", vars(guess)) for guess in found]

    def _with_repo(self, cell: Cell) -> Cell:
        corpus = self.installs.known(self.group.repo.name)
        return replace(cell, repo_facts=_repo_facts(corpus)) if corpus.fetched else cell

    def _identify(self, cell: Cell, backend: Backend, way: Way) -> Admission:
        spec, scenario, corpus = (
            self.plan.spec,
            self.group.scenario,
            self.installs.corpus(self.group.repo.name),
        )
        workspace = self.workspaces.workspace(backend, corpus, spec.members(backend))
        identity = way.identity(workspace, self.workspaces)
        places = (workspace, *workspace.members)
        installs = [installed for place in places for installed in place.toolchain.installs]
        # The digest does not show what they leave out of other commits.
        filters = (
            (corpus.repo.only, corpus.repo.exclude) if any(case.repo_commit for case in self.cases()) else ()
        )
        circumstances = (
            sorted(cell.na_tasks),
            {"version": identity.version}
            | ({"part_versions": identity.part_versions} if identity.part_versions else {}),
            [installed.packages for installed in installs],
            [program_digests(place, _commands(scenario, place.backend, cell)) for place in places],
            (corpus.snapshot.digest, corpus.language, *filters),
        )
        method = fingerprint.method(spec, scenario, backend, self.cases())
        cell = replace(
            cell,
            key=fingerprint.digest(method, circumstances),
            inputs=local_inputs(spec, scenario, backend),
            code=self.workspaces.own_code.digests(workspace, scenario),
            version=identity.version,
            part_versions=identity.part_versions,
            install_bytes=sum(installed.bytes for installed in installs) if installs else None,
            parts_install_bytes=sum(place.toolchain.parts_bytes for place in places) if installs else None,
            packages=tuple(sorted({package for installed in installs for package in installed.packages})),
            model=workspace.toolchain.own.model if workspace.toolchain.own else None,
            repo_dir=str(workspace.repo_dir),
            cases=self.cases(),
            remarks=(*self._remarks_on_cases, *self._guesses),
            case_keys=way.case_keys(self.cases(), circumstances),
        )
        return Admission(cell, workspace)


def local_inputs(spec: Spec, scenario: Scenario, backend: Backend) -> dict[str, str]:
    used = [
        replace(
            each, tasks={step.name: action for step in scenario.steps if (action := each.action(step.name))}
        )
        for each in (backend, *spec.members(backend))
    ]
    return digests(mentions([*used, *scenario.steps]))


def _commands(scenario: Scenario, backend: Backend, cell: Cell) -> list[tuple[Template, ...]]:
    steps = [step for step in scenario.steps if not (step in scenario.measure and step.name in cell.na_tasks)]
    actions = [call for step in steps if (action := backend.action(step.name)) for call in action.chain]
    is_served = any(action.call for action in actions) or any(step.name == "start" for step in steps)
    return [action.run for action in actions] + ([backend.server.run] if backend.server and is_served else [])


def _case_remarks(spec: Spec, scenario: Scenario, corpus: Corpus, cases: Sequence[Case]) -> Iterator[Remark]:
    tasks = [spec.tasks[step.name] for step in scenario.measure + scenario.verify]
    asked = [(task, case) for task in tasks for case in cases]
    absent: set[tuple[str, str]] = set()
    for checkout, own in by_checkout(cases).items():
        files = set(corpus.history.files(checkout.commit) if checkout.commit else corpus.snapshot.files)
        expected = (
            (case.id, case.expectation(task.name) or Expect())
            for task in tasks
            for case in own
            if not case.change
        )
        absent |= {
            (case, path) for case, expect in expected for path in expect.paths or () if path not in files
        }
    if absent:
        yield Remark("absent-files", {"found": sorted(absent)})
    if leaked := {(case.id, path) for task, case in asked for path in leaked_files(task, scenario, case)}:
        yield Remark("leaked-files", {"found": sorted(leaked)})


def _repo_facts(corpus: Corpus) -> RepoFacts:
    snapshot, source = corpus.snapshot, corpus.repo.source
    return RepoFacts(
        source=f"{source.kind}: {mask_credentials(source.shown)}",
        digest=snapshot.digest,
        files=len(snapshot.files),
        bytes=snapshot.bytes,
        language=corpus.language,
        commit=snapshot.commit,
        dirty=snapshot.dirty,
    )

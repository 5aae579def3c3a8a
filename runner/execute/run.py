"""Runs a plan into a result folder, taking up whatever an earlier run left there."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import runner
from runner.errors import BenchRunError, NotAvailableError
from runner.execute.drive.builds import Builds
from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.drive.workspace import Workspace
from runner.execute.forecast.rates import Rates, recall, remember
from runner.execute.forecast.time_left import Forecast
from runner.execute.forecast.workload import Share, likely_cases, repo_key
from runner.execute.machine import this_machine
from runner.execute.prepare.admission import Admission, Admitter, blank_cell
from runner.execute.prepare.installs import Installs
from runner.execute.prepare.resume import extend, is_as_long, is_finished, resume
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import Progress, TimeAccount
from runner.execute.provenance import runner_commit
from runner.execute.schedule.backend_session import BackendSession
from runner.execute.schedule.backlog import Backlog
from runner.execute.schedule.budget import spend
from runner.execute.schedule.floors import FloorMeter
from runner.execute.schedule.rounds import GroupRun, measure
from runner.execute.sharing import shareable
from runner.execute.ways import Way, way_for
from runner.plan.applicability import cell_reason, na_tasks
from runner.plan.case_book import CaseBook
from runner.plan.fingerprint import definition
from runner.plan.matrix import Group, Plan
from runner.processes.ledger import clear_leftovers
from runner.provision.cache import Cache
from runner.provision.repos import Snapshot
from runner.spec.backend import Backend
from runner.spec.credentials import mask_credentials
from runner.spec.redaction import masked
from runner.store.records import Cell, CellName, Remark, Run
from runner.store.writer import Store


@dataclass(frozen=True)
class Summary:
    cells: tuple[Cell, ...]  # Those that the plan selected.
    reused: int
    run: Run


def summarise(
    plan: Plan, run: Run, store: Store, latest: Mapping[CellName, Cell], measured: Collection[CellName]
) -> Summary:
    """A cell whose definition has changed, and which a budget did not get to, counts as unfinished."""
    cells = {**store.results().cells, **latest}
    selected = [
        cells.get(name) or Cell(*name, "running", run.id) for group in plan.groups for name in group.cells
    ]
    return Summary(
        tuple(selected), sum(cell.state == "done" and cell.name not in measured for cell in selected), run
    )


def run_plan(
    plan: Plan,
    store: Store,
    cache: Cache,
    progress: Progress,
    *,
    command: Sequence[str],
    fresh: bool = False,
    since: float | None = None,
) -> Summary:
    run = new_run(plan, store, command, fresh=fresh)
    register(plan, run, store)
    return execute(plan, run, store, cache, progress, since=since)


def timestamp() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def new_run(plan: Plan, store: Store, command: Sequence[str], *, fresh: bool) -> Run:
    return Run(
        id=len(store.runs()) + 1,
        started=timestamp(),
        command=tuple(map(mask_credentials, command)),
        runner_version=runner.__version__,
        machine=this_machine(),
        fresh=fresh,
        runner_commit=runner_commit(),
        flags=masked(plan.flags.given(), mask_credentials),
    )


def register(plan: Plan, run: Run, store: Store) -> None:
    """Lists the selected cells at once, so that an interrupted run shows what it did not get to."""
    stored = store.cells()
    known = (name for name in plan.written.cells() if name in stored)
    current = [name for name in known if stored[name].definition == definition(plan.written, *name)]
    store.add_run(run, shareable(plan.spec))
    store.save_spec(shareable(plan.written), current)
    blanks = [blank_cell(plan, group, backend, run) for group in plan.groups for backend in group.backends]
    # Paid runs stay until their lane is ready to replace them.
    staying = {name for name, cell in stored.items() if cell.case_keys or not run.fresh}
    store.save_cells((cell for cell in blanks if cell.name not in staying), afresh=True)


def execute(
    plan: Plan,
    run: Run,
    store: Store,
    cache: Cache,
    progress: Progress,
    *,
    given: Mapping[str, Snapshot] | None = None,
    on_worker: bool = False,
    since: float | None = None,
) -> Summary:
    """`given` holds repos that need no fetch. A worker leaves alone a group that another machine finished."""
    if ended := clear_leftovers(cache.ledger):
        progress.say(f"ended {ended} process(es) that a killed run had left")
    with cache.work_slot() as folder:
        installs = Installs(plan, cache, progress, given, freeze_in=folder)
        account = TimeAccount(plan.flags.budget, since)
        return _Execution(plan, run, store, cache, progress, folder, installs, account, on_worker).finish()


class _Execution:
    def __init__(
        self,
        plan: Plan,
        run: Run,
        store: Store,
        cache: Cache,
        progress: Progress,
        folder: Path,
        installs: Installs,
        account: TimeAccount,
        on_worker: bool,
    ) -> None:
        self._plan = plan
        self._run = run
        self._store = store
        self._cache = cache
        self._progress = progress
        self._folder = folder
        self._account = account
        self._spend_limit = SpendLimit(plan.flags.max_spend, store.runs(), self._record_spending)
        self._installs = installs
        self._workspaces = Workspaces(folder, cache, self._installs, progress, self._account)
        self._book = CaseBook(plan, self._installs.corpus, self._workspaces.index)
        self._floors = FloorMeter(cache, folder, self._account)
        self._builds = Builds(plan, folder)
        self._on_worker = on_worker
        self._cells: dict[CellName, Cell] = {}
        self._measured: set[CellName] = set()

    def finish(self) -> Summary:
        with self._account.spent_on("fetches and installs"):
            self._installs.gather(self._may_run)
        corpora = (self._installs.known(name) for name in self._plan.spec.repos)
        files = {repo_key(each.repo): len(each.fetched.files) for each in corpora if each.fetched}
        rates = Rates(recall(self._cache), files)
        measure_all = partial(self._measure, Forecast(rates, self._account, self._progress))
        try:
            if self._plan.flags.budget is None or self._on_worker:
                measure_all(Backlog(self._plan.groups))
            else:
                sizes = {name: files.get(repo_key(repo), 0) for name, repo in self._plan.spec.repos.items()}
                spend(self._plan.groups, self._store, measure_all, self._account.seconds_left, sizes)
        finally:
            remember(self._cache, rates.seen())
        self._store.drop_unused_texts()
        self._update_run(seconds=self._account.seconds())
        return summarise(self._plan, self._run, self._store, self._cells, self._measured)

    def _measure(self, forecast: Forecast, backlog: Backlog) -> None:
        stored, current = self._store.cells(), self._store.results().cells
        forecast.expect(
            (group, likely_cases(group, self._plan.flags.cases), list(self._likely_shares(group, current)))
            for group in backlog.waiting
        )
        for number, group in enumerate(backlog, 1):
            # A lane that may not run is n/a, not left out.
            if self._account.seconds_left() <= 0 and any(
                self._may_run(group, each) for each in group.backends
            ):
                self._pass_over(group, current)
                continue
            self._progress.begin_group(str(group), number, number + len(backlog.waiting))
            began = self._account.seconds_spent()
            forecast.begin_group(group)
            cells = self._run_group(group, stored | self._cells if group.put_off else stored, forecast)
            forecast.end_group()
            backlog.end(group, self._account.seconds_spent() - began, cells)

    def _pass_over(self, group: Group, current: Mapping[CellName, Cell]) -> None:
        """The budget is spent, so only what needs no program is settled."""
        if group.goes_on or group.put_off:
            return
        scenario, corpus, settled = group.scenario, self._installs.known(group.repo.name), []
        for name, backend in zip(group.cells, group.backends, strict=True):
            old, na = current.get(name), {}
            with suppress(BenchRunError):
                na = na_tasks(self._plan.spec, scenario, corpus, backend)
            if old and old.state == "done":
                unchecked = Remark("unchecked", {"cause": "the time budget ran out first"})
                settled.append(replace(old, remarks=(*old.remarks_but("unchecked", "kept"), unchecked)))
            elif old and not old.key and len(na) == len(scenario.measure):
                settled.append(replace(old, state="na", reason=cell_reason(na), na_tasks=na))
        self._store.save_cells(settled)

    def _likely_shares(self, group: Group, current: Mapping[CellName, Cell]) -> Iterator[Share]:
        """As far as can be told before its tools are asked for their versions."""
        scenario, corpus = group.scenario, self._installs.known(group.repo.name)
        for name, backend in zip(group.cells, group.backends, strict=True):
            old = current.get(name)
            is_done = old and old.state == "done" and not (self._run.fresh or group.goes_on)
            if old and is_done and is_as_long(blank_cell(self._plan, group, backend, self._run), old):
                continue
            with suppress(BenchRunError):
                na = na_tasks(self._plan.spec, scenario, corpus, backend)
                if corpus.fetched and len(na) < len(scenario.measure) and self._may_run(group, backend):
                    yield Share(backend, na, len(group.sessions) or scenario.sessions)

    def _update_run(self, **changes: Any) -> None:
        self._run = replace(self._run, **changes)
        self._store.save_run(self._run)

    def _record_spending(self, usd: float) -> None:
        self._update_run(spent_usd=self._run.spent_usd + usd)

    def _run_group(self, group: Group, stored: Mapping[CellName, Cell], forecast: Forecast) -> list[Cell]:
        """Gives the cells that it worked on."""
        admitter = Admitter(
            self._plan,
            group,
            self._run,
            self._installs,
            self._workspaces,
            self._book,
            self._account,
            self._spend_limit,
        )
        admissions = [admitter.admit(backend) for backend in group.backends]
        if group.goes_on:
            admissions = [extend(each, stored[each.cell.name]) for each in admissions]
        else:
            finished = (
                is_finished(each.cell, stored[each.cell.name]) for each in admissions if each.workspace
            )
            any_machine = self._on_worker and all(finished)
            admissions = self._resume(group, admissions, stored, any_machine)
        cells = {admission.cell.name: admission.cell for admission in admissions}
        with ExitStack() as stack:
            backends = [
                self._enter(group, each.cell, each.workspace, stack) for each in admissions if each.workspace
            ]
            if backends:
                corpus = self._installs.corpus(group.repo.name)
                self._store.save_repo_files(corpus.snapshot.digest, corpus.snapshot.files)
                defined = [each.backend for each in backends]
                self._floors.start(
                    (each.transport(step.name) for each in defined for step in group.scenario.measure), stack
                )
                self._update_run(floors=self._floors.floors())
                group_run = GroupRun(
                    group,
                    admitter.cases(),
                    backends,
                    self._plan.spec.seed,
                    self._run.id,
                    self._floors,
                    forecast,
                    corpus,
                )
                measure(group_run, self._store, self._builds, self._progress)
                self._update_run(floors=self._floors.floors())
                cells.update({backend.cell.name: backend.cell for backend in backends})
                self._measured |= {each.cell.name for each in backends if not each.is_cut_short}
        for name, cell in cells.items():
            if cell.state == "failed" and not (group.goes_on and stored[name].state == "failed"):
                self._progress.say(f"{group}: {cell.backend} failed: {cell.reason}")
        self._cells |= cells
        return [backend.cell for backend in backends]

    def _resume(
        self,
        group: Group,
        admissions: Sequence[Admission],
        stored: Mapping[CellName, Cell],
        any_machine: bool,
    ) -> list[Admission]:
        all_cases, fresh = not self._plan.flags.cases, self._run.fresh and not group.put_off
        resumed = [
            resume(
                each,
                stored[each.cell.name],
                self._store,
                all_cases=all_cases,
                fresh=fresh,
                any_machine=any_machine,
            )
            for each in admissions
        ]
        noted = defaultdict(list)
        for each in resumed:
            if each.note:
                noted[each.note].append(each.admission.cell.backend)
        for note, names in noted.items():
            self._progress.say(f"{group}: {'each of ' * (len(names) > 1)}{', '.join(names)} {note}")
        return [each.admission for each in resumed]

    def _enter(self, group: Group, cell: Cell, workspace: Workspace, stack: ExitStack) -> BackendSession:
        tool = stack.enter_context(self._workspaces.tool(workspace, group.scenario.timeout))
        steps = self._way(group, workspace.backend).step_runner(tool)
        return BackendSession(cell, steps, self._plan.spec, self._store, group)

    def _way(self, group: Group, backend: Backend) -> Way:
        return way_for(self._plan.spec, group.scenario, backend, self._spend_limit)

    def _may_run(self, group: Group, backend: Backend) -> bool:
        try:
            self._way(group, backend).check()
        except NotAvailableError:
            return False
        return True

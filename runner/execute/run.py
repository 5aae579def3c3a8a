"""Runs a plan into a result folder, taking up whatever an earlier run left there."""

import datetime
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import runner
from runner.execute.admission import Admission, Gate, blank_cell
from runner.execute.bench import Bench
from runner.execute.builds import Builds
from runner.execute.entrant import Entrant
from runner.execute.machine import this_machine
from runner.execute.progress import Progress, TimeAccount
from runner.execute.rounds import Race, measure
from runner.execute.supplies import Supplies
from runner.plan import fingerprint
from runner.plan.cases import CaseBook
from runner.plan.matrix import Group, Plan
from runner.processes.ledger import clear_leftovers
from runner.processes.tree import ProcessTree
from runner.provision.cache import Cache
from runner.provision.clients import mask_credentials
from runner.spec.backend import Transport
from runner.spec.benchmark import Spec
from runner.store.records import Cell, Floor, Run
from runner.store.writer import Store
from runner.transport.floor import measure_floor


@dataclass(frozen=True)
class Summary:
    cells: tuple[Cell, ...]  # Those that the plan selected.
    reused: int
    run: Run


def run_plan(
    plan: Plan, store: Store, cache: Cache, progress: Progress, *, command: Sequence[str], fresh: bool = False
) -> Summary:
    if ended := clear_leftovers(cache.ledger):
        progress.say(f"ended {ended} process(es) that a killed run had left")
    with cache.work_slot() as folder:
        return _Execution(plan, store, cache, progress, folder, command).run(fresh)


class _Execution:
    def __init__(
        self, plan: Plan, store: Store, cache: Cache, progress: Progress, folder: Path, command: Sequence[str]
    ) -> None:
        self._plan, self._store, self._cache, self._progress, self._folder = (
            plan,
            store,
            cache,
            progress,
            folder,
        )
        started = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        self._run = Run(store.next_run_id(), started, tuple(command), runner.__version__, this_machine())
        self._account = TimeAccount()
        self._supplies = Supplies(plan, cache, progress)
        self._bench = Bench(folder, cache, self._supplies, progress, self._account)
        self._book = CaseBook(plan.spec, self._supplies.corpus, self._bench.index)
        self._builds = Builds(plan, folder)
        self._stored = store.cells()
        self._reused = 0

    def run(self, fresh: bool) -> Summary:
        self._register(fresh)
        with self._account.spent_on("fetches and installs"):
            self._supplies.gather()
        cells: list[Cell] = []
        for number, group in enumerate(self._plan.groups, 1):
            self._progress.begin_group(str(group), number, len(self._plan.groups))
            cells += self._run_group(group)
        self._store.drop_unused_texts()
        self._run = replace(self._run, seconds=self._account.seconds())
        self._store.save_run(self._run)
        return Summary(tuple(cells), self._reused, self._run)

    def _register(self, fresh: bool) -> None:
        """Lists the selected cells at once, so that an interrupted run shows what it did not get to."""
        written = self._plan.written
        current = [
            name
            for name in written.cells()
            if name in self._stored
            and self._stored[name].definition == fingerprint.definition(written, *name)
        ]
        self._store.save_run(self._run)
        self._store.save_spec(_shareable(self._plan.spec), current)
        blanks = [
            blank_cell(self._plan, group, each, self._run)
            for group in self._plan.groups
            for each in group.backends
        ]
        blanks = [cell for cell in blanks if fresh or cell.name not in self._stored]
        self._store.save_cells(blanks, afresh=True)
        self._stored.update({cell.name: cell for cell in blanks})

    def _run_group(self, group: Group) -> list[Cell]:
        gate = Gate(self._plan, group, self._run, self._supplies, self._bench, self._book, self._account)
        admissions = [self._reconcile(gate.admit(backend)) for backend in group.backends]
        cells = {admission.cell.name: admission.cell for admission in admissions}
        with ExitStack() as stack:
            entrants = [
                Entrant(
                    each.cell,
                    stack.enter_context(self._bench.tool(each.workspace, group.scenario.timeout)),
                    self._plan.spec,
                    self._store,
                )
                for each in admissions
                if each.workspace
            ]
            if entrants:
                snapshot = self._supplies.corpus(group.repo.name).snapshot
                self._store.save_repo_files(snapshot.digest, snapshot.files)
                self._measure_floors(group, entrants)
                race = Race(group, gate.cases(), entrants, self._plan.spec.seed, self._run.id)
                measure(race, self._store, self._builds, self._progress)
                cells.update({entrant.cell.name: entrant.cell for entrant in entrants})
        for cell in cells.values():
            if cell.state == "failed":
                self._progress.say(f"{group}: {cell.backend} failed: {cell.reason}")
        return list(cells.values())

    def _reconcile(self, admission: Admission) -> Admission:
        """Sets the cell against what the folder holds, and stores it as it now stands."""
        new, old = admission.cell, self._stored[admission.cell.name]
        holds_results = old.key and old.state in ("done", "running")
        if admission.blocked and holds_results and old.definition == new.definition:
            # A fetch that fails today is no reason to throw away what was measured.
            self._progress.say(
                f"{new.scenario} on {new.repo}: {new.backend} keeps its stored results ({new.reason})"
            )
            self._reused += old.state == "done"
            return Admission(old if old.state == "done" else new)
        if not (holds_results and old.key == new.key and old.reason is None):
            self._store.save_cells([new], afresh=True)
            return admission
        if old.state == "running":
            self._store.save_cells([new])
            return admission
        self._reused += 1
        kept = replace(old, definition=new.definition, na_tasks=new.na_tasks, cases=new.cases)
        self._store.save_cells([kept])
        return Admission(kept)

    def _measure_floors(self, group: Group, entrants: Sequence[Entrant]) -> None:
        """Once a run for each transport, while nothing else of ours is running."""
        backends = [entrant.tool.workspace.backend for entrant in entrants]
        used: set[Transport | None] = {
            each.transport(step.name) for each in backends for step in group.scenario.measure
        }
        for transport in sorted(name for name in used if name and name not in self._run.floors):
            with self._account.spent_on("floor"), ProcessTree(self._cache.ledger) as tree:
                floor = Floor(*measure_floor(tree, transport, self._folder))
            self._run = replace(self._run, floors={**self._run.floors, transport: floor})
            self._store.save_run(self._run)


def _shareable(spec: Spec) -> Spec:
    """Result folders are passed around, so the credentials in a repo's URL stay out."""
    repos = {
        name: replace(repo, source=replace(repo.source, location=mask_credentials(repo.source.location)))
        for name, repo in spec.repos.items()
    }
    return replace(spec, repos=repos)

"""Hands groups to machines, one at a time each, and stores what comes back."""

import heapq
import logging
import tempfile
import time
import uuid
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm.addressing import get_address_host_port

import runner
from runner.cluster.job import Job, machine_to_ourselves
from runner.cluster.uploads import Packer
from runner.cluster.worker import introduce, measure_group
from runner.errors import BenchRunError, CellError, UsageError
from runner.execute.prepare.admission import blank_cell
from runner.execute.progress import Progress, TimeAccount
from runner.execute.run import Summary, execute, new_run, register, summarise, timestamp
from runner.execute.schedule.backlog import Backlog
from runner.execute.schedule.budget import spend
from runner.execute.sharing import shareable
from runner.plan.matrix import Group, Plan
from runner.provision.cache import Cache
from runner.store.database import FILE_NAME
from runner.store.reader import Results, open_results
from runner.store.records import Cell, CellName, Run, Sample
from runner.store.writer import Store

_CONNECT_SECONDS = 15
_POLL_SECONDS = 0.25


def connect(address: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    _check_address(address)
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        advice = 'start one with "dask scheduler", and give the address that it prints'
        raise UsageError(f"--scheduler {address}: no scheduler answers ({error}); {advice}") from None
    try:
        client.run_on_scheduler(introduce)  # type: ignore[no-untyped-call]
    except Exception as error:  # Whatever the scheduler's import raised.
        client.close()  # type: ignore[no-untyped-call]
        advice = f"install bench-run {runner.__version__} where the scheduler runs, too"
        raise UsageError(f"--scheduler {address}: it cannot take part ({error!r}); {advice}") from None
    return client


def _check_address(address: str) -> None:
    """Dask takes half a minute to give up on a malformed one."""
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise UsageError(f"--scheduler {address}: {error}; write it like tcp://HOST:8786") from None


def run_on_cluster(
    client: Any,
    plan: Plan,
    store: Store,
    cache: Cache,
    progress: Progress,
    *,
    command: Sequence[str],
    fresh: bool,
    since: float,
) -> Summary:
    """Groups with agent lanes run on the client, last: the API key and the spending cap never leave it."""
    began, run = time.perf_counter(), new_run(plan, store, command, fresh=fresh)
    register(plan, run, store)
    local = tuple(group for group in plan.groups if group.has_lanes)
    remote = tuple(group for group in plan.groups if not group.has_lanes)
    dispatcher = _Dispatcher(client, plan, run, store, Packer(plan.spec, cache), progress, since)
    if plan.flags.budget is None:
        dispatcher.finish(Backlog(remote))
    else:
        spend(remote, store, dispatcher.finish, dispatcher.account.seconds_left, files={})
    waited = time.perf_counter() - began
    there = summarise(replace(plan, groups=remote), run, store, dispatcher.cells, dispatcher.measured)
    here = Summary((), 0, run)
    if local:
        with machine_to_ourselves():
            here = execute(dispatcher.plan_for(local), run, store, cache, progress)
    store.drop_unused_texts()
    run = replace(here.run, seconds={"the cluster": waited, **here.run.seconds})
    store.save_run(run)
    return Summary((*there.cells, *here.cells), there.reused + here.reused, run)


class _Dispatcher:
    def __init__(
        self,
        client: Any,
        plan: Plan,
        run: Run,
        store: Store,
        packer: Packer,
        progress: Progress,
        since: float,
    ) -> None:
        self.cells: dict[CellName, Cell] = {}
        self.measured: set[CellName] = set()
        self.account = TimeAccount(plan.flags.budget, since)
        self._client = client
        self._plan = plan
        self._run = run
        self._store = store
        self._packer = packer
        self._progress = progress
        self._stored = store.cells()
        self._machines: dict[str, str] = {}  # By worker.
        self._uploads: dict[str, Any] = {}

    def plan_for(self, groups: tuple[Group, ...]) -> Plan:
        """With what is left of any budget."""
        budget = self._plan.flags.budget and self.account.seconds_left()
        return replace(self._plan, groups=groups, flags=replace(self._plan.flags, budget=budget))

    def finish(self, backlog: Backlog) -> None:
        self._stored = self._store.cells()
        ended = 0
        running: dict[Any, tuple[Group, str, float]] = {}  # With its machine, and when it began.
        had_workers, began = True, self.account.seconds_spent()
        while backlog.waiting or running:
            workers = self._workers()
            if self.account.seconds_left() <= 0:
                backlog.waiting.clear()
            if had_workers and not workers:  # Said aloud, since a log shows no line of progress.
                advice = f'start one with "dask worker {self._client.scheduler.address}", or press Ctrl-C'
                self._progress.say(f"the scheduler has no worker, so the run waits; {advice}")
            had_workers = bool(workers)
            for machine in set(workers.values()) - {machine for _, machine, _ in running.values()}:
                if group := self._next_for(machine, backlog.waiting, set(workers.values())):
                    group = backlog.take(group)
                    try:
                        addresses = [worker for worker in workers if workers[worker] == machine]
                        running[self._submit(group, addresses)] = (group, machine, time.perf_counter())
                    except (CellError, OSError) as error:
                        self._fail(group, str(error))
            for future in [future for future in running if future.done()]:
                group, _, since = running.pop(future)
                ended += 1
                backlog.end(group, time.perf_counter() - since, self._collect(group, future))
                to_come = len(backlog.waiting) + len(running)
                self._progress.begin_group(str(group), ended, ended + to_come)
                # Workers report nothing from within a group, so the rest are taken to be like those so far.
                each = (self.account.seconds_spent() - began) / ended
                self.account.tell(self._progress, each * to_come)
            labels = ", ".join(str(group) for group, _, _ in running.values())
            self._progress.waiting(f"on the cluster: {labels}" if workers else "waiting for a worker to join")
            time.sleep(_POLL_SECONDS if running or not workers else 0)

    def _workers(self) -> dict[str, str]:
        """Each worker's machine."""
        if self._client.status != "running":
            raise BenchRunError("the scheduler is gone; what came back is kept, and the same command resumes")
        addresses = list(self._client.nthreads())
        if new := [address for address in addresses if address not in self._machines]:
            for address, answer in self._client.run(introduce, workers=new, on_error="return").items():
                if isinstance(answer, OSError):  # It has just died.
                    continue
                if isinstance(answer, BaseException) or answer[0] != runner.__version__:
                    advice = f"install bench-run {runner.__version__} where each worker runs"
                    raise UsageError(f"the worker {address} cannot take part ({answer!r}); {advice}")
                self._machines[address] = answer[1]
        return {address: self._machines[address] for address in addresses if address in self._machines}

    def _done(self, group: Group) -> tuple[Cell, ...]:
        cells = (self._stored[name] for name in group.cells)
        return tuple(cell for cell in cells if cell.state == "done" or group.goes_on)

    def _next_for(self, machine: str, waiting: list[Group], machines: set[str]) -> Group | None:
        """A group goes back to the machine that measured part of it, which can then keep those cells."""
        for group in waiting:
            homes = Counter(cell.machine for cell in self._done(group) if cell.machine in machines)
            if not homes or homes.most_common(1)[0][0] == machine:
                return group
        return None

    def _submit(self, group: Group, workers: list[str]) -> Any:
        local_files = self._packer.pack(group)
        for upload in local_files.uploads:
            if upload.name not in self._uploads:
                # As a task, not as scattered data: the scheduler can send it again if a worker is lost.
                self._uploads[upload.name] = self._client.submit(
                    replace, upload, key=f"upload-{uuid.uuid4()}"
                )
        plan = self.plan_for((group,))
        run = replace(self._run, started=timestamp())
        job = Job(plan, run, self._done(group), replace(local_files, uploads=()))
        uploads = [self._uploads[upload.name] for upload in local_files.uploads]
        place = {"workers": workers, "allow_other_workers": True}
        return self._client.submit(measure_group, job, *uploads, key=f"group-{uuid.uuid4()}", **place)

    def _collect(self, group: Group, future: Any) -> list[Cell]:
        """Gives the cells that were worked on."""
        try:
            content = future.result()
        except CancelledError:
            raise BenchRunError("the scheduler dropped the work; the same command resumes") from None
        except KilledWorker:
            self._fail(group, "every worker that took the group died; see their logs")
            return []
        except (BenchRunError, OSError) as error:
            self._fail(group, str(error))
            return []
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, FILE_NAME).write_bytes(content)
            with open_results(Path(folder)) as results:
                return self._merge(group, results)

    def _merge(self, group: Group, results: Results) -> list[Cell]:
        """No cell counts as done until all its samples are in."""
        store, run = self._store, results.runs[self._run.id]
        cells = list(results.cells.values())
        kept = [cell for cell in cells if cell.run != run.id]
        new = [replace(cell, run=len(store.runs()) + 1) for cell in cells if cell.run == run.id]
        store.save_cells(kept)
        if new:
            store.add_run(replace(run, id=new[0].run), shareable(self._plan.spec))
        if not group.goes_on:
            store.save_cells((replace(cell, state="running", key="") for cell in new), afresh=True)
        for key in results.repo_file_keys():
            store.save_repo_files(key, results.repo_files(key))
        for name, sample in heapq.merge(
            *(_samples(results, cell) for cell in new), key=lambda pair: pair[1].seq
        ):
            store.add_sample(name, sample, save_now=False)
        for cell in new:
            for session in results.sessions(cell.name):
                store.finish_session({cell.name: session}, ())
        store.save_cells(new)
        self.measured |= {cell.name for cell in new}
        self._note(kept + new)
        return [cell for cell in new if cell.key]

    def _fail(self, group: Group, reason: str) -> None:
        if group.goes_on:  # Its cells are whole as they are.
            self._progress.say(f"{group}: {reason}")
            return
        done = self._done(group)
        blanks = (blank_cell(self._plan, group, backend, self._run) for backend in group.backends)
        failed = [replace(cell, state="failed", reason=reason) for cell in blanks]
        self._store.save_cells(
            [cell for cell in failed if cell.name not in {each.name for each in done}], afresh=True
        )
        self._note(failed)

    def _note(self, cells: list[Cell]) -> None:
        self.cells |= {cell.name: cell for cell in cells}
        for cell in cells:
            if cell.state == "failed":
                self._progress.say(f"{cell.scenario} on {cell.repo}: {cell.backend} failed: {cell.reason}")


def _samples(results: Results, cell: Cell) -> Iterator[tuple[CellName, Sample]]:
    return ((cell.name, replace(sample, run_id=cell.run)) for sample in results.samples(cell.name))

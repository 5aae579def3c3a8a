"""Runs one group on a worker, in a process of its own: a worker's threads would disturb the clock."""

import fcntl
import json
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from runner.cluster.uploads import LocalFiles, received_repos, relocated, unpack
from runner.errors import BenchRunError
from runner.execute.machine import this_machine
from runner.execute.progress import Silence
from runner.execute.provenance import runner_commit
from runner.execute.run import execute, register
from runner.plan.matrix import Plan
from runner.provision.cache import Cache
from runner.store.columns import from_json, to_json
from runner.store.records import Cell, Run
from runner.store.writer import open_store

# Not under TMPDIR or the cache, which may differ between the workers of one machine.
_MACHINE_LOCK = Path("/tmp/bench-run-measuring.lock")


@dataclass(frozen=True)
class Job:
    plan: Plan  # Of one group.
    run: Run
    done: tuple[Cell, ...]  # Its cells that the client already has.
    local_files: LocalFiles


class _Log(Silence):
    """Progress for the worker's log."""

    def say(self, message: str) -> None:
        print(ascii(message)[1:-1], flush=True)

    def begin_group(self, label: str, number: int, of: int) -> None:
        self.say(f"bench-run: {label}")


@contextmanager
def machine_to_ourselves() -> Iterator[None]:
    """The system lets go of the lock when its holder dies, however it dies."""
    with suppress(FileExistsError):
        os.close(os.open(_MACHINE_LOCK, os.O_CREAT | os.O_EXCL, 0o644))
    with _MACHINE_LOCK.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run_job(job: Job, folder: Path) -> None:
    cache = Cache.default()
    with machine_to_ourselves(), cache.in_use(), open_store(folder) as store:
        places = {upload.name: unpack(upload, cache) for upload in job.local_files.uploads}
        plan = from_json(Plan, json.dumps(relocated(json.loads(to_json(job.plan)), job.local_files, places)))
        run = replace(job.run, machine=this_machine(), runner_commit=runner_commit(), fresh=False)
        store.save_cells(job.done)
        register(plan, run, store)
        execute(
            plan, run, store, cache, _Log(), given=received_repos(job.local_files, places), on_worker=True
        )


def _end_with_the_worker() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def main() -> None:
    folder = Path(sys.argv[1])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_the_worker, daemon=True).start()
    try:
        run_job(pickle.loads((folder / "job").read_bytes()), folder)
    except (BenchRunError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("the worker was stopped")


if __name__ == "__main__":
    main()

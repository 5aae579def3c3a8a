"""What a Dask worker calls."""

import pickle
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

from distributed import get_worker

import runner
from runner.cluster.job import Job
from runner.cluster.uploads import Upload
from runner.errors import CellError
from runner.execute.machine import this_machine
from runner.provision.cache import Cache
from runner.store.database import FILE_NAME


def introduce() -> tuple[str, str]:
    """The worker's version of bench-run, and its machine."""
    return runner.__version__, this_machine().id


def measure_group(job: Job, *uploads: Upload) -> bytes:
    """The group's results, as a whole store."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    with Cache.default().work_slot() as folder, (folder / "stderr").open("w+", errors="replace") as said:
        (folder / "job").write_bytes(
            pickle.dumps(replace(job, local_files=replace(job.local_files, uploads=uploads)))
        )
        command = [sys.executable, "-m", "runner.cluster.job", str(folder)]
        # The process ends when its stdin closes: on leaving this block, or when this worker dies.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=said, start_new_session=True) as process:
            while process.returncode is None and task.state != "cancelled":
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        if process.returncode:
            said.seek(0)
            raise CellError(f"on {worker.address}: {said.read().strip()[-500:] or 'its process was killed'}")
        return (folder / FILE_NAME).read_bytes()

import sys
import time
from pathlib import Path

import psutil
import pytest

from runner.processes.tree import ProcessTree

UNRULY = Path(__file__).parents[1] / "programs" / "unruly.py"


@pytest.fixture
def tree(tmp_path):
    with ProcessTree(tmp_path / "ledger") as tree:
        yield tree


@pytest.fixture
def run(tree, tmp_path):
    return lambda *argv, env=None, timeout=60: tree.run(argv, cwd=tmp_path, env=env or {}, timeout=timeout)


@pytest.fixture
def unruly(run, tmp_path):
    return lambda name, *more, **options: run(
        sys.executable, str(UNRULY), name, str(tmp_path), *more, **options
    )


@pytest.fixture
def survivors(tmp_path):
    """Those of the processes that left a pid file which still run."""

    def runs(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def find():
        pids = [int(path.stem) for path in tmp_path.glob("*.pid")]
        assert pids
        return [pid for pid in pids if runs(pid)]

    return find


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait

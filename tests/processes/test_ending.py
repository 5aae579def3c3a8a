import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from runner.errors import CellError
from runner.processes.ledger import Entry, clear_leftovers
from runner.processes.members import birth
from runner.processes.tree import ProcessTree

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs the adoption of orphans")


@pytest.fixture
def start_runner(tmp_path, eventually):
    started = []

    def start(*behaviours):
        argv = [sys.executable, ROOT / "tests/programs/tree_owner.py", tmp_path / "ledger", tmp_path]
        env = {**os.environ, "PYTHONPATH": str(ROOT)}
        started.append(subprocess.Popen([*argv, *behaviours], env=env, stderr=subprocess.DEVNULL))
        eventually((tmp_path / "running").exists)
        return started[-1]

    yield start
    for runner in started:
        runner.kill()
        runner.wait()
    clear_leftovers(tmp_path / "ledger")


@pytest.mark.parametrize("behaviour", ["stubborn", pytest.param("anonymous", marks=linux_only)])
def test_a_daemon_lives_until_end_all(tree, unruly, survivors, behaviour):
    unruly(behaviour)
    assert survivors()
    tree.end_all()
    assert not survivors()


def test_sigterm_comes_first(tree, unruly, tmp_path):
    unruly("polite")
    tree.end_all()
    assert (tmp_path / "warned").exists()


@linux_only
def test_a_process_cannot_escape_by_forking(tree, unruly, tmp_path):
    os.mkfifo(tmp_path / "alive")
    with open(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as alive:
        unruly("hopping")
        assert alive.read(1) is None
        tree.end_all()
        assert alive.read(1) == b""


def test_ending_one_tree_spares_another(unruly, survivors, tmp_path):
    with ProcessTree(tmp_path / "ledger") as other:
        other.run(["/bin/sh", "-c", "sleep 600 &"], cwd=tmp_path, env={}, timeout=60)
        unruly("polite")
        assert other.usage().processes == 1
    assert survivors()


def test_close_leaves_nothing_and_may_be_repeated(tree, unruly, survivors, tmp_path):
    descriptors = psutil.Process().num_fds()
    unruly("stubborn")
    tree.close()
    tree.close()
    assert not survivors()
    assert not list((tmp_path / "ledger").iterdir())
    assert psutil.Process().num_fds() <= descriptors


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGSTOP"])
def test_a_tool_that_signals_its_launcher_fails_its_cell_only(unruly, run, survivors, name):
    with pytest.raises(CellError, match="launcher"):
        unruly("signal_parent", name, timeout=600)
    assert not survivors()
    assert run("/bin/echo", "again").stdout == b"again\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_survives_a_runner_that_ends_in_mid_command(start_runner, survivors, eventually, number):
    runner = start_runner("stubborn_and_slow")
    assert len(survivors()) == 2
    runner.send_signal(number)
    runner.wait()
    eventually(lambda: not survivors())


@linux_only
def test_the_next_run_clears_what_a_killed_runner_and_launcher_left(start_runner, survivors, tmp_path):
    runner = start_runner("anonymous", "stubborn_and_slow")
    assert clear_leftovers(tmp_path / "ledger") == 0
    (launcher,) = psutil.Process(runner.pid).children()
    runner.send_signal(signal.SIGSTOP)
    os.waitpid(runner.pid, os.WUNTRACED)
    launcher.kill()
    runner.kill()
    runner.wait()
    assert len(survivors()) == 3
    assert clear_leftovers(tmp_path / "ledger") >= 3
    assert not survivors()
    assert not list((tmp_path / "ledger").iterdir())


def test_a_live_tree_of_the_same_runner_is_not_cleared(unruly, survivors, tmp_path):
    unruly("polite")
    assert clear_leftovers(tmp_path / "ledger") == 0
    assert survivors()


@pytest.mark.parametrize(("same_process", "ended"), [(True, 1), (False, 0)])
def test_a_recorded_pid_is_ended_only_if_it_has_not_changed_hands(tmp_path, same_process, ended):
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE) as process:
        entry = Entry(tmp_path)
        entry.record([(process.pid, birth(process.pid) if same_process else "1")])
        (path,) = tmp_path.iterdir()
        (tmp_path / "dead.tree").write_bytes(b"\xff damaged\n" + path.read_bytes() + b"cut 12")
        entry.remove()
        assert clear_leftovers(tmp_path) == ended
    assert process.returncode == (-signal.SIGKILL if ended else 0)


def test_a_missing_ledger_has_no_leftovers(tmp_path):
    assert clear_leftovers(tmp_path / "none") == 0


@pytest.mark.skipif(not Path("/bin/ps").exists(), reason="needs ps")
def test_without_proc_the_launcher_finds_a_daemon_by_its_marker(run, unruly, survivors):
    unruly("polite")
    script = (
        "import os; from runner.processes.launcher import ps_parents\n"
        "marker = 'BENCH_RUN_TREE=' + os.environ['BENCH_RUN_TREE']\n"
        "print(*(pid for pid, parent in ps_parents(marker) if parent == os.getpid()))"
    )
    found = run(sys.executable, "-c", script, env={"PYTHONPATH": str(ROOT)}).stdout.split()
    assert set(survivors()) <= set(map(int, found))
    assert os.getpid() not in map(int, found)

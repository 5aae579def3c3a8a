import os
import subprocess
import sys

import pytest

from runner.processes import members
from runner.processes.tree import Usage

MEGABYTE = 1 << 20
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and the adoption of orphans")


def test_an_unused_tree_starts_nothing(tree, tmp_path):
    tree.end_all()
    assert tree.usage() == Usage(0, 0, 0, 0)
    assert not (tmp_path / "ledger").exists()


def test_memory_is_the_tools_own(run):
    large = run(sys.executable, "-S", "-c", "held = b'x' * (100 << 20)")
    assert 100 * MEGABYTE < large.peak_rss_bytes < 120 * MEGABYTE
    assert len(run("/usr/bin/head", "-c", "50000000", "/dev/zero").stdout) == 50_000_000
    assert run("/usr/bin/true").peak_rss_bytes < 15_000_000


@linux_only
def test_spawning_does_not_count_a_tools_memory_twice(run):
    script = "import os; held = b'x' * (100 << 20)\nfor _ in range(500): os.system('')"
    assert run(sys.executable, "-S", "-c", script).peak_rss_bytes < 130 * MEGABYTE


def test_simultaneous_processes_are_summed(unruly):
    assert unruly("three_at_once").peak_rss_bytes > 150 * MEGABYTE


@linux_only
def test_a_detached_child_counts_towards_its_command(unruly):
    assert unruly("detached_burst").cpu_ms >= 190


@linux_only
def test_a_daemons_work_counts_towards_the_command_that_asked_for_it_and_no_other(unruly, run):
    unruly("worker")
    asking, later = unruly("request"), run("/usr/bin/true")
    assert asking.cpu_ms >= 190
    assert asking.peak_rss_bytes > 80 * MEGABYTE
    assert later.cpu_ms < 100
    assert later.peak_rss_bytes < 50 * MEGABYTE


@linux_only
def test_usage_covers_a_daemon_and_cpu_outlives_it(tree, unruly, tmp_path, eventually):
    unruly("worker")
    before = tree.usage()
    (tmp_path / "go").touch()
    eventually((tmp_path / "done").exists)
    busy = tree.usage()
    assert busy.processes == 1
    assert busy.cpu_ms - before.cpu_ms >= 190
    assert busy.rss_bytes < 80 * MEGABYTE < busy.peak_rss_bytes
    tree.end_all()
    ended = tree.usage()
    assert (ended.processes, ended.rss_bytes, ended.peak_rss_bytes) == (0, 0, 0)
    assert busy.cpu_ms <= ended.cpu_ms < busy.cpu_ms + 100
    tree.close()
    assert unruly("detached_burst").cpu_ms >= 190
    assert tree.usage().cpu_ms >= ended.cpu_ms + 190


@linux_only
def test_a_child_that_nobody_waits_for_does_not_hide_later_work(tree, unruly, tmp_path, eventually):
    unruly("unwaited")
    (tmp_path / "leave").touch()
    eventually(lambda: tree.usage().processes == 1)
    before = tree.usage().cpu_ms
    (tmp_path / "go").touch()
    eventually((tmp_path / "done").exists)
    assert before >= 290
    assert tree.usage().cpu_ms - before >= 90


@linux_only
def test_cpu_is_finer_than_a_clock_tick_and_threads_are_not_processes(tree, tmp_path, eventually):
    script = (
        "import threading, time; threading.Thread(target=time.sleep, args=[600]).start(); open('up', 'w')"
    )
    tree.start([sys.executable, "-c", script], cwd=tmp_path, env={})
    eventually((tmp_path / "up").exists)
    usage = tree.usage()
    assert usage.processes == 1
    assert usage.cpu_ms % members.TICK_MS


@linux_only
def test_a_daemon_is_found_where_the_kernel_hides_its_last_pid(tree, unruly, monkeypatch, eventually):
    monkeypatch.setattr(members, "_last_pid", lambda: 0)
    unruly("polite")
    eventually(lambda: tree.usage().processes == 1)


def test_the_portable_watcher_finds_processes_by_their_marker():
    token = f"test-{os.getpid()}"
    with (
        subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE) as launcher,
        subprocess.Popen(
            [sys.executable, "-c", "print(flush=True); open(0).read()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={members.MARKER: token},
        ) as marked,
    ):
        marked.stdout.readline()
        (found,) = members.PortableWatcher(launcher.pid, token).scan()
    assert found.pid == marked.pid
    assert found.rss_bytes > 0

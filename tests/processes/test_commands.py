import os
import signal
import sys

import pytest

from runner.errors import CellError
from runner.processes.tree import OUTPUT_CAP, ProcessTree


def test_a_command_gets_its_arguments_folder_and_environment(run, tmp_path):
    script = 'printf "%s|" "$1" "$GREETING" "$(pwd -P)"; printf oops >&2; exit 7'
    finished = run("/bin/sh", "-c", script, "sh", "a b;$é", env={"GREETING": "hi"})
    assert (finished.ending, finished.exit_code, finished.problem) == ("exit", 7, "")
    assert finished.stdout.decode() == f"a b;$é|hi|{tmp_path.resolve()}|"
    assert finished.stderr == "oops"


def test_only_the_marker_is_added_to_the_environment(run):
    names = {line.partition(b"=")[0] for line in run("/usr/bin/env", env={"A": "1"}).stdout.splitlines()}
    assert names == {b"A", b"BENCH_RUN_TREE"}


def test_a_signal_is_a_negative_exit_code_and_kill_0_spares_the_launcher(run):
    assert run("/bin/sh", "-c", "kill 0").exit_code == -signal.SIGTERM


def test_the_time_covers_the_command(run):
    assert run("/bin/sleep", "0.05").wall_ms >= 50


def test_stdin_is_empty_and_no_other_descriptor_is_open(run, unruly):
    unruly("stubborn")
    script = "import os; print(os.read(0, 1), [n for n in range(99) if os.path.exists(f'/dev/fd/{n}')])"
    assert run(sys.executable, "-S", "-c", script).stdout == b"b'' [0, 1, 2]\n"


@pytest.mark.parametrize("name", ["HUP", "INT", "PIPE", "USR1"])
def test_signals_that_the_runner_ignores_or_blocks_still_reach_a_tool(run, name):
    number = signal.Signals[f"SIG{name}"]
    handler = signal.signal(number, signal.SIG_IGN)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [number])
    try:
        assert run("/bin/sh", "-c", f"kill -{name} $$").exit_code == -number
    finally:
        signal.signal(number, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def test_tools_are_outside_the_terminals_session(run):
    assert int(run(sys.executable, "-c", "import os; print(os.getsid(0))").stdout) != os.getsid(0)


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["/no/such/tool"], "No such file"),
        (["/etc/passwd"], "Permission denied"),
        (["/bin/echo", "a\0b"], "null byte"),
        (["/bin/echo", "\ud800"], "cannot be passed"),
        (["/bin/echo", "x" * 3_000_000], "too long"),
    ],
)
def test_a_command_that_cannot_start_says_why(run, argv, cause):
    finished = run(*argv)
    assert (finished.ending, finished.exit_code, finished.cpu_ms) == ("spawn-failed", None, None)
    assert cause in finished.problem
    assert run("/bin/echo", "next").stdout == b"next\n"


def test_a_missing_folder_is_named(tree, tmp_path):
    assert "gone" in tree.run(["/bin/echo"], cwd=tmp_path / "gone", env={}, timeout=60).problem


def test_a_flood_on_stderr_leaves_its_end(run):
    finished = run("/bin/sh", "-c", r"head -c 5000000 /dev/zero >&2; printf '\377last' >&2")
    assert finished.stderr.endswith("\ufffdlast")
    assert len(finished.stderr) < 20_000


def test_output_is_kept_up_to_the_cap(run):
    finished = run("/usr/bin/head", "-c", str(OUTPUT_CAP), "/dev/zero")
    assert (finished.ending, len(finished.stdout)) == ("exit", OUTPUT_CAP)
    assert run("/bin/echo", "short").stdout == b"short\n"


def test_endless_output_meets_the_cap_and_ends_the_tree(run, unruly, survivors):
    unruly("polite")
    finished = run("/bin/cat", "/dev/zero")
    assert (finished.ending, finished.exit_code) == ("overflow", None)
    assert "64 MiB" in finished.problem
    assert not survivors()


def test_a_timeout_keeps_the_output_and_ends_the_tree(run, unruly, survivors):
    unruly("stubborn")
    finished = run("/bin/sh", "-c", "echo so far; echo stuck >&2; sleep 600", timeout=1)
    assert (finished.ending, finished.stdout, finished.stderr) == ("timeout", b"so far\n", "stuck\n")
    assert "within 1 s" in finished.problem
    assert not survivors()


def test_a_daemon_may_keep_writing_to_the_pipes_of_its_command(run, unruly, tmp_path):
    assert unruly("chatty").stdout == b"started\n"
    later = unruly("request")
    assert (later.ending, later.stdout, later.stderr) == ("exit", b"", "")


def test_a_ledger_that_cannot_be_written_is_a_cell_error(tmp_path):
    (tmp_path / "file").touch()
    with ProcessTree(tmp_path / "file") as tree, pytest.raises(CellError, match="cannot record"):
        tree.run(["/bin/echo"], cwd=tmp_path, env={}, timeout=60)

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from runner.errors import CellError
from runner.provision.clients import run_client, stop_clients
from runner.spec.credentials import mask_credentials

STUBBORN = """
import os, signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
child = subprocess.Popen(["sleep", "300"], start_new_session=True)
with open(sys.argv[1], "w") as file:
    print(os.getpid(), child.pid, file=file)
time.sleep(300)
"""


def test_stopping_ends_a_client_and_its_detached_child(tmp_path, wait_until, ended):
    pids = tmp_path / "pids"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_client, [sys.executable, "-c", STUBBORN, pids])
        wait_until(lambda: pids.exists() and pids.read_text())
        stop_clients()
        with pytest.raises(CellError, match="stopped"):
            running.result()
    wait_until(lambda: all(ended(int(pid)) for pid in pids.read_text().split()))


def test_a_client_that_hangs_meets_the_limit():
    with pytest.raises(CellError, match="sleep did not finish"):
        run_client(["sleep", "300"], seconds=0.2)


def test_what_a_finished_client_left_running_is_ended(wait_until, ended):
    pid = int(run_client(["sh", "-c", "sleep 300 & echo $!"]).output("sh"))
    wait_until(lambda: ended(pid))


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(CellError, match=r"cannot start .*absent"):
        run_client([tmp_path / "absent"]).output("trying")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("at https://me:p@ss@host/a", "at https://***@host/a"),
        ("https://host/a?x=1&private_token=abc&y=2", "https://host/a?x=1&private_token=***&y=2"),
        ("https://host/@scope/name@1", "https://host/@scope/name@1"),
    ],
)
def test_credentials_are_masked(text, masked):
    assert mask_credentials(text) == masked

import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from runner.execute.schedule import load_meter

WORK = "import time\nwhile time.process_time() < 0.2: pass\nprint(time.process_time(), flush=True)\ninput()"


@pytest.mark.parametrize("others", [0, 1.5])
def test_only_other_programs_count(monkeypatch, others):
    """The machine is simulated, since the one that runs the tests is not idle."""
    machine = SimpleNamespace(user=time.process_time(), nice=0, system=0, steal=0)
    clock = iter((0, 1))
    monkeypatch.setattr(psutil, "cpu_times", lambda: machine)
    monkeypatch.setattr(load_meter, "time", SimpleNamespace(perf_counter=clock.__next__))
    meter = load_meter.LoadMeter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-S", "-c", WORK], **pipes) as launcher,
        subprocess.Popen([sys.executable, "-S", "-c", WORK], **pipes) as helper,
    ):
        children = float(launcher.stdout.readline()) + float(helper.stdout.readline())
        helper.communicate(b"\n")
        machine.user, machine.system, machine.steal = time.process_time() + children + others, 0.7, 0.9
        assert meter.foreign_cores(tools_cpu_ms=700) == pytest.approx(others, abs=0.1)
        launcher.communicate(b"\n")

"""A real scheduler and two real workers on loopback, each with a cache of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import Counter

import psutil
import pytest
from commits import commit
from project import ALPHA, FINDER, only, wait_until

DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self, folder, workers=("worker-one", "worker-two")):
        self.folder = folder
        self.processes = []
        file = folder / "scheduler.json"
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.start("scheduler", "--port", "0", "--scheduler-file", file, *quiet)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.workers = {
            name: self.start("worker", self.address, "--no-nanny", "--nthreads", "2", *quiet, cache=name)
            for name in workers
        }

    def start(self, *arguments, cache="none"):
        env = {**os.environ, "BENCH_RUN_CACHE": str(self.folder / cache)}
        with open(self.folder / f"{cache}.log", "w") as log:
            self.processes.append(
                subprocess.Popen([*DASK, *map(str, arguments)], env=env, stdout=log, stderr=log)
            )
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path_factory, request):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), **getattr(request, "param", {}))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def write(project, nap):
    """The tool is a script beside the spec, so a worker can only have it from the client."""
    shutil.copy(FINDER[-1], project.folder / "finder.py")
    local = [*FINDER[:-1], "{{ here }}/finder.py"]
    tasks = {
        "where": {"run": [*local, "log", "{{ home }}"]},
        "find": {"run": [*local, "find", "{{ case.query }}"]},
    }
    ask = {"setup": ["where"], "measure": ["find"], "warmup": 0, "runs": 3}
    ask["cases"] = [ALPHA, {"id": "nap", "query": f"nap:{nap}"}]
    backends = {name: project.command_backend(tasks=tasks) for name in "ab"}
    project.write(backends, scenarios=dict.fromkeys(("one", "two"), ask), tasks={"where": {}})


def assert_whole(found):
    counts = Counter(
        (row["scenario"], row["backend"], row["case"], row["run"], row["status"]) for row in found
    )
    assert (len(counts), set(counts.values()), {key[-1] for key in counts}) == (2 * 2 * 2 * 3, {1}, {"ok"})
    assert {row["grade"] for row in only(found, case="alpha")} == {"exact"}


def homes(lines):
    return [line for line in lines if " find " not in line]


def test_a_lost_workers_group_is_run_again_elsewhere_with_nothing_doubled(project, cluster):
    write(project, 0.3)
    client = project.start("spec.yaml", "--out", "out", "--scheduler", cluster.address)
    wait_until(lambda: any(" find " in line for line in project.peek()), 300)
    (victim,) = (name for name in cluster.workers if name in project.peek()[0])
    family = psutil.Process(cluster.workers[victim].pid).children(recursive=True)
    cluster.workers[victim].kill()
    stderr = client.communicate(timeout=300)[1]

    assert client.returncode == 0, stderr
    found = project.rows()
    assert_whole(found)
    assert [victim in line for line in homes(project.log())] == [True] * 2 + [False] * 4
    assert all(str(cluster.folder) in row["command"] and row["machine"] for row in found)
    assert not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in family)
    tables = json.loads(project.cli("report", "out", "--format", "json").stdout)
    assert tables
    assert "wrong" not in {entry["state"] for entry in tables}


def test_an_interrupted_client_resumes_and_one_machine_measures_one_group_at_a_time(project, cluster):
    write(project, 0.3)
    arguments = ("spec.yaml", "--out", "out", "--scheduler", cluster.address)
    client = project.start(*arguments)
    wait_until(lambda: len(homes(project.peek())) > 2, 300)
    client.send_signal(signal.SIGINT)
    client.communicate()
    assert client.returncode == 130
    assert [" find " in line for line in project.peek()[:15]] == [False] * 2 + [True] * 12 + [False]
    saved = project.rows()

    assert project.cli(*arguments).returncode == 0
    found = project.rows()
    assert_whole(found)
    assert (len(saved), found[:12]) == (12, saved)


def test_dask_is_not_imported_without_a_scheduler(project, monkeypatch):
    project.write({"a": project.command_backend()})
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in project.cli("spec.yaml").stderr.splitlines()}
    assert "runner.execute.run" in imported
    assert not imported & {"dask", "distributed"}


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:abc", "foo://127.0.0.1:1"])
def test_a_malformed_address_is_refused(project, address):
    project.write({"a": project.command_backend()})
    ran = project.cli("spec.yaml", "--scheduler", address)
    assert (ran.returncode, "write it like tcp://HOST:8786" in ran.stderr) == (2, True)


@pytest.mark.parametrize("cluster", [{"workers": ()}], indirect=True)
def test_a_scheduler_without_a_worker_is_named(project, cluster):
    write(project, 0)
    process = project.start(project.path, "--out", project.out, "--scheduler", cluster.address)
    said = process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert f'has no worker, so the run waits; start one with "dask worker {cluster.address}"' in said


@pytest.mark.parametrize("cluster", [{"workers": ["worker-one"]}], indirect=True)
def test_a_budget_adds_sessions_to_what_came_back(project, cluster):
    project.write({"a": project.command_backend()}, {"runs": 2, "sessions": 50})
    command = ("spec.yaml", "--out", "out", "--scheduler", cluster.address, "--budget", "1h")
    assert project.cli(*command).returncode == 0
    rows = project.rows()
    assert [(row["session"], row["run"]) for row in rows] == [(1, 1), (2, 1), (2, 2), (3, 1), (3, 2)]
    assert (project.cell("a").state, project.cell("a").sessions) == ("done", 3)
    assert "1 kept" in project.cli(*command).stderr
    assert project.rows() == rows


@pytest.mark.parametrize("cluster", [{"workers": ["only"]}], indirect=True)
def test_a_local_repos_history_goes_to_the_worker(project, cluster):
    old = commit(project.repo, "add", {"old.py": "needle\n"})
    commit(project.repo, "remove", {"old.py": None})
    case = {"id": "old", "query": "needle", "repo_commit": old, "expect": {"files": ["old.py"]}}
    project.write({"a": project.command_backend()}, {"cases": [case]})
    assert project.cli("spec.yaml", "--out", "out", "--scheduler", cluster.address).returncode == 0
    assert [(row["commit"], row["grade"]) for row in project.rows()] == [(old, "exact")]
    assert list(cluster.folder.glob("only/entries/received/the-history-*/HEAD"))
    assert project.cli("verify", "out").returncode == 0

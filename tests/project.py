"""A folder with a small repo and a spec, run in this process or through the real command."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from runner.cli.progress import PlainProgress
from runner.execute.run import run_plan
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.provision.cache import Cache
from runner.report.exports.sample_rows import REPLY_FIELDS, rows
from runner.report.remarks import in_words
from runner.store.reader import open_results
from runner.store.writer import open_store

FINDER = ["{{ python }}", "-S", str(Path(__file__).parent / "programs" / "finder.py")]
FILES = {
    "src/alpha.py": "def alpha_one():\n    return 1\n\n\nclass AlphaThing:\n    pass\n",
    "src/beta.py": "from alpha import AlphaThing\n\n\ndef beta_two():\n    return AlphaThing()\n",
    "notes.md": "Some notes.\n",
}
ALPHA = {"id": "alpha", "query": "alpha_one", "expect": {"files": ["src/alpha.py"]}}
BETA = {"id": "beta", "query": "beta_two", "expect": {"files": ["src/beta.py"]}}
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
needs_wheels = pytest.mark.skipif(sys.version_info >= (3, 15), reason="a tool's pins have no wheel for 3.15")


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.repo = folder / "repo"
        self.out = folder / "out"
        self.path = folder / "spec.yaml"
        self.cache = Cache(folder / "cache")
        for name, text in FILES.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text)

    def command_backend(self, **more):
        tasks = {"index": {"run": [*FINDER, "index"]}, "find": {"run": [*FINDER, "find", "{{ case.query }}"]}}
        env = {"LOG": str(self.folder / "log"), "NAME": "{{ backend.name }}", **more.pop("env", {})}
        version = {"run": [*FINDER, "version"], "match": r"finder (\S+)"}
        return {"version": version, "env": env, **more, "tasks": {**tasks, **more.get("tasks", {})}}

    def server_backend(self, **more):
        tasks = {"find": {"call": "find", "args": {"query": "{{ case.query }}"}}, **more.pop("tasks", {})}
        return self.command_backend(
            server={"run": [*FINDER, "serve"], **more.pop("server", {})}, tasks=tasks, **more
        )

    def write(self, backends, scenario=None, *, scenarios=None, tasks=None, **more):
        """One scenario, `ask`, unless `scenarios` names them all."""
        default = {"measure": ["find"], "cases": [ALPHA], "warmup": 0, "runs": 1}
        scenarios = scenarios or {"ask": {**default, **(scenario or {})}}
        spec = {
            "repos": {"small": {"source": {"path": "repo"}}},
            "tasks": {"index": {}, "find": {}, **(tasks or {})},
            "backends": backends,
            "scenarios": scenarios,
            "matrix": [{"scenarios": list(scenarios), "repos": ["small"], "backends": list(backends)}],
            **more,
        }
        self.path.write_text(yaml.safe_dump(json.loads(json.dumps(spec)), sort_keys=False))

    def run(self, *, fresh=False, **flags):
        """The exported rows."""
        with open_store(self.out) as store:
            plan = make_plan(load_spec(self.path), Flags(**flags))
            self.summary = run_plan(plan, store, self.cache, PlainProgress(), command=["test"], fresh=fresh)
        return self.rows()

    def rows(self):
        with open_results(self.out) as results:
            return list(rows(results, REPLY_FIELDS))

    def cell(self, backend, scenario="ask"):
        with open_results(self.out) as results:
            return results.cells[scenario, "small", backend]

    def remarks(self, backend, scenario="ask"):
        """But for the one that nearly every case on so small a repo earns."""
        return list(map(in_words, self.cell(backend, scenario).remarks_but("passable-blind")))

    def log(self):
        """What the tools did since the last look."""
        lines = self.peek()
        (self.folder / "log").unlink(missing_ok=True)
        return lines

    def peek(self):
        path = self.folder / "log"
        return path.read_text().splitlines() if path.exists() else []

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "runner", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "BENCH_RUN_CACHE": str(self.cache.root)},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )

    def cli(self, *arguments, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=600)
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def only(found, **wanted):
    return [row for row in found if all(row[name] == value for name, value in wanted.items())]

"""What the benchmarks share: running the real command on a spec, and printing ratios against their targets."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

BENCH_RUN = (sys.executable, "-m", "runner")


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    detail: str
    at_most: float | None = None
    at_least: float = 0

    @property
    def met(self) -> bool:
        return self.at_most is None or self.at_least <= self.value <= self.at_most


def show(figures: Sequence[Figure]) -> int:
    """Prints a Markdown table. The exit code is 1 if a target is missed."""
    print("| Figure | Measured | Target | From |\n|---|--:|--:|---|")
    for figure in figures:
        bounds = (
            f"{figure.at_least:g} to {figure.at_most:g}"
            if figure.at_least
            else f"at most {figure.at_most or 0:g}"
        )
        target = "" if figure.at_most is None else bounds + ("" if figure.met else " MISSED")
        print(f"| {figure.what} | {figure.value:.3g} | {target} | {figure.detail} |")
    return 0 if all(figure.met for figure in figures) else 1


def one_task_spec(folder: Path, backends: dict[str, Any], **scenario: Any) -> Path:
    """A spec that measures each backend's task `ask` on a repo of one file."""
    (folder / "repo").mkdir(parents=True)
    (folder / "repo" / "file.txt").write_text("text\n")
    version = {"version": {"run": ["echo", "1"]}}
    spec = {
        "repos": {"tiny": {"source": {"path": "repo"}}},
        "tasks": {"ask": {}},
        "backends": {name: {**version, **backend} for name, backend in backends.items()},
        "scenarios": {"asking": {"setup": ["start"], "measure": ["ask"], **scenario}},
        "matrix": [{"scenarios": ["asking"], "repos": ["tiny"], "backends": list(backends)}],
    }
    return write_spec(folder / "spec.yaml", spec)


def write_spec(path: Path, spec: dict[str, Any]) -> Path:
    path.write_text(yaml.safe_dump(json.loads(json.dumps(spec)), sort_keys=False))
    return path


def exported(folder: Path) -> list[dict[str, Any]]:
    lines = subprocess.run([*BENCH_RUN, "export", str(folder)], capture_output=True, check=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


def cost_of(*command: str | Path) -> tuple[float, float]:
    """The seconds and peak megabytes of a command, which must succeed. Call it from a small process only."""
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{said.decode()}")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

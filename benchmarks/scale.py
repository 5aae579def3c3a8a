"""How bench-run's own time and memory grow with the work, each at full size and at a tenth of it.

Usage: python benchmarks/scale.py [startup] [plan] [long-run] [backends] [grading]. By default, all.
"""

import compileall
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from harness import BENCH_RUN, Figure, cost_of, one_task_spec, show, write_spec

import runner
from runner.grade.paths import PathFinder
from runner.transport.floor import ECHO_SERVER

# Ten times the work may cost this many times as much; the rest is noise.
LINEAR = 11


def startup(_: Path) -> Iterator[Figure]:
    # As an install does, and as the reference's packages are.
    compileall.compile_dir(Path(runner.__file__).parent, quiet=1)
    reference = (sys.executable, "-c", "import yaml, jsonschema")
    for arguments in (
        ["--help"],
        ["validate", "builtin:spec/quick.yaml"],
        ["validate", "builtin:spec/full.yaml"],
    ):
        pairs = [(cost_of(*BENCH_RUN, *arguments)[0], cost_of(*reference)[0]) for _ in range(15)]
        detail = " and ".join(f"{median(side):.3f}" for side in zip(*pairs, strict=True)) + " s"
        yield Figure(
            f"`{' '.join(arguments)}` / importing yaml and jsonschema",
            median(a / b for a, b in pairs),
            detail,
            3,
        )


def plan(folder: Path) -> Iterator[Figure]:
    def seconds(repos: int) -> float:
        backend = {
            "version": {"run": ["tool"]},
            "tasks": {"ask": {"run": ["tool", "{{ repo.dir }}", "{{ case.q }}"]}},
        }
        scenario = {"measure": ["ask"], "cases": [{"id": "one", "q": "word"}, {"id": "two", "q": "other"}]}
        named: dict[str, dict[str, object]] = {
            "repos": {
                f"r{n}": {"source": {"git": f"https://example.org/{n}", "commit": "a" * 40}}
                for n in range(repos)
            },
            "backends": {f"b{n}": backend for n in range(50)},
            "scenarios": {f"s{n}": scenario for n in range(20)},
        }
        rule = {"when": 'backend.name == "b1" and repo.files > 8000', "reason": "Too large."}
        spec = {
            **named,
            "tasks": {"ask": {}},
            "not_applicable": [rule],
            "matrix": [{k: list(v) for k, v in named.items()}],
        }
        return cost_of(*BENCH_RUN, "plan", write_spec(folder / "plan.yaml", spec), "--json")[0]

    small, large = seconds(10), seconds(100)
    yield Figure("`plan` of 100,000 cells, seconds", large, "", 10)
    yield Figure("The same / 10,000 cells", large / small, f"{large:.2f} and {small:.2f} s", LINEAR)


def _echo_spec(folder: Path, samples: int) -> Path:
    """Real calls: four servers, 25 cases and 5 sessions, or more sessions of the same size."""
    echo = {
        "server": {"run": ECHO_SERVER},
        "tasks": {"ask": {"call": "echo", "args": {"size": "{{ case.id | int }}"}}},
    }
    cases = [{"id": 10 * number, "expect": {"contains": ["x"]}} for number in range(1, 26)]
    return one_task_spec(
        folder, dict.fromkeys("abcd", echo), cases=cases, sessions=5, warmup=0, runs=samples // 500
    )


def _measure_only(spec: Path) -> None:
    """Without the report, whose memory is measured apart."""
    from runner.cli.progress import PlainProgress
    from runner.execute.run import run_plan
    from runner.load.loader import load_spec
    from runner.plan.matrix import Flags, make_plan
    from runner.provision.cache import Cache
    from runner.store.writer import open_store

    with open_store(spec.parent / "out") as store:
        run_plan(
            make_plan(load_spec(spec), Flags()),
            store,
            Cache(spec.parent / "cache"),
            PlainProgress(),
            command=[],
        )


def long_run(folder: Path) -> Iterator[Figure]:
    runs, reports = [], []
    for samples in (100_000, 1_000_000):
        spec = _echo_spec(folder / str(samples), samples)
        runs.append(cost_of(sys.executable, __file__, "--measure", spec))
        reports.append(cost_of(*BENCH_RUN, "report", spec.parent / "out"))
    for name, (small, large), memory in (("A run", runs, 1.5), ("A report", reports, LINEAR)):
        what = f"{name} of 1,000,000 samples / of 100,000"
        yield Figure(f"{what}, time", large[0] / small[0], f"{large[0]:.1f} and {small[0]:.1f} s", LINEAR)
        yield Figure(f"{what}, memory", large[1] / small[1], f"{large[1]:.0f} and {small[1]:.0f} MB", memory)
    yield Figure("A report of 1,000,000 samples, seconds", reports[1][0], "", 30)
    yield Figure("The same, peak MB", reports[1][1], "", 1000)
    yield Figure(
        "The same, MB of `report.html`", (spec.parent / "out" / "report.html").stat().st_size / 1e6, "", 10
    )


def backends(folder: Path) -> Iterator[Figure]:
    """Real calls of commands, drawn with the default layout, which ranks them."""

    def seconds(count: int) -> float:
        echo = {"tasks": {"ask": {"run": ["echo", "x{{ case.id }}"]}}}
        cases = [{"id": number, "expect": {"contains": ["x"]}} for number in range(10)]
        named = {f"b{number}": echo for number in range(count)}
        spec = one_task_spec(folder / f"{count}-backends", named, cases=cases, runs=5)
        cost_of(sys.executable, __file__, "--measure", spec)
        return cost_of(*BENCH_RUN, "report", spec.parent / "out")[0]

    small, large = seconds(20), seconds(200)
    yield Figure("A report of 200 backends / of 20", large / small, f"{large:.1f} and {small:.1f} s", LINEAR)


def grading(_: Path) -> Iterator[Figure]:
    def milliseconds(files: int) -> float:
        paths = [f"src/part{n % 97}/{'(group)/' * (n % 5 == 0)}file_{n}.c" for n in range(files)]
        finder, reply = (
            PathFinder(paths),
            "".join(f"./{path}:12:static int value = 0;\n" for path in paths[:500]),
        )
        times = []
        for _ in range(51):
            began = time.perf_counter()
            if len(finder.find(reply, "/repo")) != 500:
                sys.exit("the grader missed a path")
            times.append((time.perf_counter() - began) * 1000)
        return median(times)

    small, large = milliseconds(3_000), milliseconds(30_000)
    yield Figure(
        "Grading 500 lines, 30,000 files / 3,000", large / small, f"{large:.2f} and {small:.2f} ms", 1.2
    )


PARTS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "startup": startup,
    "plan": plan,
    "long-run": long_run,
    "backends": backends,
    "grading": grading,
}


def main() -> int:
    if sys.argv[1:2] == ["--measure"]:
        _measure_only(Path(sys.argv[2]))
        return 0
    with tempfile.TemporaryDirectory() as folder:
        return show([figure for name in sys.argv[1:] or PARTS for figure in PARTS[name](Path(folder))])


if __name__ == "__main__":
    sys.exit(main())

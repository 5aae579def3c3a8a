"""Writes small result folders through the real store, and analyses them."""

from dataclasses import replace
from pathlib import Path

from runner.documents import yaml_file
from runner.grade.grading import RULES
from runner.load.layout import build_section
from runner.report.assemble import analyse
from runner.report.wording import word
from runner.results.samples import load_samples
from runner.spec.backend import Action, Backend, Server, VersionProbe
from runner.spec.benchmark import MatrixEntry, Spec
from runner.spec.case import Case, Expect
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario, Step, Task
from runner.spec.text import Template
from runner.store.reader import open_results
from runner.store.records import Cell, Floor, Machine, RepoFacts, Run, Sample, Session
from runner.store.writer import open_store

RUN = Run(
    1,
    "2026-01-02T03:04:05Z",
    ("bench-run", "a spec.yaml"),
    "0.1",
    Machine("m", "Linux 6", "Test CPU", 4, 8 << 30, "3.11.7"),
    {"command": Floor(0.5, 0.02), "stdio": Floor(0.02, 0.03)},
)


def calls(case, *times, grade="exact", **fields):
    """One measured sample for each time, each in a round of its own."""
    usual = {"task": "find", "session": 1, "warmup": False, "status": "ok", "reply_bytes": 40, "rules": RULES}
    usual |= {"grade": grade, "accepted": grade in ("exact", "extra", None)}
    usual["batch"] = f"batch {fields.get('session', 1)}"
    return [
        Sample(case=case, run=run, round=run, wall_ms=time, **(usual | fields))
        for run, time in enumerate(times, 1)
    ]


def parse_layout(text, folder=Path()):
    nodes = yaml_file.parse(text, yaml_file.origin_of(folder / "layout.yaml"), [])
    return [build_section(node) for node in nodes]


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.backends, self.scenarios, self.cells = {}, {}, []
        self.run, self.more_runs = RUN, []
        self.about, self.repos = {}, {}
        self.tasks = {name: Task(name) for name in ("find", "build")}

    def backend(self, name, *, server=False, backend_caveat="", **action):
        how = {"call": "ask"} if server else {"run": (Template("ask"),)}
        tasks = dict.fromkeys(("find", "build"), Action(**how, **action))
        self.backends[name] = Backend(
            name, name, VersionProbe(()), tasks, server=Server() if server else None, caveat=backend_caveat
        )

    def scenario(self, name, **fields):
        self.scenarios[name] = Scenario(name, **({"measure": (Step("find"),), "runs": 1} | fields))

    def cell(self, backend, samples=(), *, scenario="ask", repo="r", session=None, **fields):
        if backend not in self.backends:
            self.backend(backend)
        if scenario not in self.scenarios:
            self.scenario(scenario)
        ids = dict.fromkeys(sample.case for sample in samples if sample.case)
        usual = {
            "state": "done",
            "run": 1,
            "version": "1.0",
            "cases": tuple(Case(case, {"kind": case[0]}, expect=Expect(("a.py",))) for case in ids),
            "repo_facts": RepoFacts("pypi: r==1", "d", 1234, 5 << 20, "python"),
        }
        self.cells.append((Cell(scenario, repo, backend, **(usual | fields)), samples, session or {}))

    def write(self, hidden=()):
        spec = Spec(
            "test",
            repos={cell.repo: Repo(cell.repo, Source("pypi", "r==1")) for cell, _, _ in self.cells}
            | self.repos,
            tasks=self.tasks,
            backends=self.backends,
            scenarios=self.scenarios,
            matrix=tuple(MatrixEntry(*((name,) for name in cell.name)) for cell, _, _ in self.cells),
            **self.about,
        )
        with open_store(self.folder) as store:
            for run in (self.run, *self.more_runs):
                store.save_run(run)
            for cell, samples, session in self.cells:
                store.save_cells([cell], afresh=True)
                for sample in samples:
                    store.add_sample(cell.name, sample, save_now=False)
                for number, batch in {sample.session: sample.batch for sample in samples}.items():
                    store.finish_session({cell.name: replace(Session(number, batch), **session)}, [cell])
            store.save_spec(spec, [cell.name for cell, _, _ in self.cells if cell.backend not in hidden])

    def report(self, layout=None, hidden=()):
        self.write(hidden)
        with open_results(self.folder) as results:
            return analyse(load_samples(results), parse_layout(layout, self.folder) if layout else None)

    def grid(self, table):
        ((grid,),) = (chapter.grids for chapter in self.report(f"- table: {table}").chapters)
        return grid

    def shown(self, table):
        """Each row's texts, by its names."""
        grid = self.grid(table)
        size = len(grid.dimensions)
        return {" ".join(line[:size]): list(line[size:]) for line in word(grid).lines}

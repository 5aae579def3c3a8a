"""Holds every shipped task to the blind controls. A task that is added later fails here until they are asked it."""

import importlib.util
import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from project import needs_npm, only

from runner import shipped
from runner.cli.progress import PlainProgress
from runner.execute.prepare.installs import Installs
from runner.execute.prepare.workspaces import Workspaces
from runner.execute.progress import TimeAccount
from runner.grade.reply import read_reply
from runner.load.loader import load_spec
from runner.plan.case_book import CaseBook
from runner.plan.corpus import facts
from runner.plan.matrix import Flags, Group, make_plan
from runner.plan.question import make_question
from runner.provision.cache import Cache
from runner.spec.scenario import MOST_BLIND_SHARE, Step
from runner.spec.uses import asks_absent

# Each of these says why no control is asked it.
NOT_ASKED = {
    "make-git-repo": "a step, with no answer",
    "scip-index": "it makes answer keys",
    "search-engine": "ungraded",
    "answer-question": "prose, which a judge scores",
    "find-changed": "its answers change with the repo, so tests/execute/test_freshness.py asks the controls",
    "trace-calls": "only its makers' written cases, which time one tool against itself",
    "trace-impact": "the same",
    "locate-bug": "only agents are asked it, each case on a commit of its own",
}
CASES = 25
# One that prints the whole repo is slow to read, and fails for the same reason each time.
FEWER_CASES = {"blind-every-line": 1, "blind-own-lines": 5, "blind-every-file": 18}


@cache
def shipped_specs():
    return [load_spec(path) for path in sorted((shipped.ROOT / "spec").glob("*.yaml"))]


@cache
def catalogue():
    return load_spec("builtin:scenarios.yaml")


def controls():
    return [backend for backend in catalogue().backends.values() if backend.blind]


def scenarios():
    """With their own spec, which may be the only one to define their tasks."""
    specs = (catalogue(), *shipped_specs())
    return list({name: (spec, each) for spec in specs for name, each in spec.scenarios.items()}.values())


def questions():
    """Each distinct way to make a task's cases. One symbol proves nothing, so its rules are tried on a sample."""
    found = {}
    for spec, scenario in scenarios():
        for step in (step for step in scenario.measure if step.name not in NOT_ASKED):
            # A release has no history. Its cases have the same kind of answer as those from docstrings.
            for each in (each for each in scenario.generators if each.kind != "history"):
                count = 2 if each.kind == "queries" else CASES
                sampled = replace(each, pick="spread", names={}, repo=None, count=count)
                way = (step.name, each.kind, each.answers.get(step.name))
                found.setdefault(way, (spec.tasks[step.name], scenario, sampled))
    return list(found.values())


def builds():
    return [scenario for _, scenario in scenarios() if scenario.verify and not scenario.has_cases]


def test_every_shipped_task_is_put_to_every_control():
    asked = {task.name for task, _, _ in questions()} | {
        step.name for each in builds() for step in each.measure
    }
    assert {task for spec in shipped_specs() for task in spec.tasks} - NOT_ASKED.keys() == asked
    assert [(each.name, task) for each in controls() for task in asked if not each.action(task)] == []


def test_every_shipped_check_of_a_build_also_asks_for_a_name_that_is_nowhere():
    for scenario in builds():
        present, absent = (
            {s.name for s in scenario.verify if asks_absent(s) == kind} for kind in (False, True)
        )
        assert present == absent, scenario.name


def test_naming_the_newest_file_verifies_no_build_and_the_report_says_so(project):
    names = ["cold-index", "warm-index", "one-file-index", "symbol-callers"]
    spec = {
        "include": ["builtin:scenarios.yaml"],
        "repos": {"small": {"source": {"path": "repo"}}},
        "matrix": [{"scenarios": names, "repos": ["small"], "backends": ["blind-newest"]}],
    }
    project.path.write_text(json.dumps(spec))
    rows = only(project.run(runs=1), warmup=False)
    assert [(row["status"], row["accepted"]) for row in rows] == [("ok", False)] * len(names)
    # It does name the changed file, so it is the absent name that gives it away.
    assert [check["grade"] for check in rows[2]["checks"]] == ["exact", "exact", "wrong", "wrong"]
    report = project.cli("report", project.out, "--format", "markdown").stdout
    assert "| index in one-file-index | small | 0/1 |" in report


@needs_npm
@pytest.mark.registry
def test_no_control_passes_more_than_a_fifth_of_any_task_on_flask(project, monkeypatch):
    matrix = [{"scenarios": ["hard-uses"], "repos": ["flask-release"], "backends": ["blind-nothing"]}]
    includes = ["builtin:scenarios.yaml", "builtin:repos.yaml"]
    project.path.write_text(json.dumps({"include": includes, "seed": 1, "matrix": matrix}))
    plan = make_plan(load_spec(project.path), Flags())
    store = Cache(Path(os.environ.get("BENCH_RUN_CACHE", project.cache.root)).absolute())
    with store.work_slot() as folder:
        installs = Installs(plan, store, PlainProgress())
        installs.gather(lambda group, backend: True)
        book = CaseBook(
            plan, installs.corpus, Workspaces(folder, store, installs, PlainProgress(), TimeAccount()).index
        )
        corpus = installs.corpus("flask-release")
        monkeypatch.chdir(corpus.snapshot.root)
        shares = {}
        for task, scenario, generator in questions():
            own = replace(
                scenario, measure=(Step(task.name),), cases=(), case_files=(), generators=(generator,)
            )
            group = Group(own, corpus.repo, ())
            cases = book.with_scanned_answers(group, book.cases(group))
            graded = [case for case in cases if case.expectation(task.name).grades]
            if len(graded) < 10:
                assert not cases[0].key.startswith("compiler"), task.name  # Only it can grade references.
                continue
            for control in controls():
                asked = graded[: FEWER_CASES.get(control.name)]
                passed = sum(passes(control, task, case, corpus) for case in asked)
                shares[task.name, scenario.name, control.name] = passed / len(asked)
    assert {task for task, _, _ in shares} == {task.name for task, _, _ in questions()}
    assert {name: share for name, share in shares.items() if share > MOST_BLIND_SHARE} == {}


def passes(control, task, case, corpus):
    """The control's own command, run in this process, since there are thousands."""
    values = {**facts(corpus, control), "python": "python"}
    question = make_question(Step(task.name), control.tasks[task.name], case, None, values, task=task)
    script = next(number for number, word in enumerate(question.argv) if word.endswith("blind.py"))
    reply = adapter().reply(list(question.argv[script + 1 :]))
    return read_reply([reply], question.rubric, corpus.finder, "").score.accepted_by(task)


@cache
def adapter():
    spec = importlib.util.spec_from_file_location("blind", shipped.ROOT / "adapters" / "blind.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for name in ("every_file", "sources", "most_imported"):  # It is only ever asked about one repo.
        setattr(module, name, cache(getattr(module, name)))
    return module

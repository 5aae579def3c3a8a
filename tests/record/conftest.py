"""One real run, into whose repo, questions, replies and errors text is planted that no record may hold."""

import json
import os
from types import SimpleNamespace
from unittest import mock

import pytest
from click.testing import CliRunner
from commits import commit
from project import ALPHA, Project

import runner
from runner.cli.main import commands

GREP = ["grep", "-rnH", "--include=*.py", "-F", "-e"]
PLACED = {"id": "placed", "query": "alpha_one", "expect": {"locations": ["src/alpha.py:1"]}}
WORDY = {"id": "wordy", "query": "alpha_one", "expect": {"contains": ["QUOTE_code = 1"]}}


def source(number):
    described = '"""Gives the QUOTE_docstring of a list."""'
    return f"def alpha_one():  # QUOTE_code = 1\n    {described}\n    total = 1 + 2 + 3\n    return total + {number}\n"


def invoke(*arguments):
    done = CliRunner().invoke(
        commands, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False
    )
    return SimpleNamespace(code=done.return_value or 0, text=done.output, stdout=done.stdout)


@pytest.fixture(scope="session")
def command():
    return invoke


@pytest.fixture(scope="package")
def planted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("PRIVATE_name") / "my project")
    keyed = {"id": "keyed", "query": "alpha_one", "expect": {"contains": ['password="SECRET_value"']}}
    rows = json.dumps([{"id": "row", "query": "the QUOTE_row of a data set"}, keyed])
    commit(project.repo, "Start", {"src/alpha.py": source(1), "rows.json": rows})
    commit(project.repo, "Count the QUOTE_subject twice", {"src/alpha.py": source(2)})
    lines = {
        "run": [*GREP, "{{ case.query | upper if case.id == 'loud' else case.query }}", "{{ repo.dir }}"]
    }
    lines |= {"ok_exit": [0, 1], "reply": {"drop": ["^{{ case.query | regex_escape }}$"]}}
    picking = {"run": lines["run"], "pick": {"pattern": r"(?P<line>\d+):(?P<text>.+)"}}
    echo = {"call": "echo", "args": {"at line": "{{ picked.line }}", "item": "{{ picked }}", "own": "a b"}}
    failing = 'Q=QUOTE; echo "${Q}_stderr in $PWD $API_TOKEN" >&2; echo "${Q}_error $API_TOKEN"; exit $0'
    actions = {
        "lines": lines,
        "chain": {"first": [picking], "run": [*GREP, "{{ picked.text }}", "."]},
        "calls": {"first": [picking, {**echo, "pick": {"select": "item"}}], **echo},
        "crash": {"run": ["sh", "-c", failing, "3"]},
        "error": {"run": ["sh", "-c", failing, "0"], "error_if": "_error"},
    }
    backends = {
        name: (project.server_backend if name == "calls" else project.command_backend)(tasks={"find": action})
        for name, action in actions.items()
    }
    backends["mcp"] = project.server_backend()
    backends["keyed"] = project.command_backend(
        env={"API_TOKEN": "SECRET_value"}, tasks={"find": {"run": ["sh", "-c", failing, "0"]}}
    )
    backends["broken"] = project.command_backend(version={"run": ["sh", "-c", failing, "3"]})
    once = {"measure": ["find"], "warmup": 0, "runs": 1}
    check = {"task": "find", "with": {"query": "{{ touch.symbol }}"}}
    scenarios = {
        "ask": {**once, "cases": [ALPHA, PLACED, WORDY], "runs": 3},
        "history": {**once, "cases": {"generate": "history"}},
        "docs": {**once, "cases": {"generate": "docstrings"}},
        "rows": {**once, "cases": {"file": "rows.json", "in_repo": "small"}},
        "build": {**once, "before_each": ["reset", "touch"], "measure": ["index"], "verify": [check]},
    }
    matrix = [
        {"scenarios": ["ask"], "repos": ["small"], "backends": list(backends)},
        {"scenarios": list(scenarios)[1:], "repos": ["small"], "backends": ["lines", "mcp"]},
    ]
    project.write(backends, scenarios=scenarios, matrix=matrix)
    project.record = project.folder / "record"
    with mock.patch.dict(os.environ, BENCH_RUN_CACHE=str(project.cache.root)):
        runner.run(project.path, project.out, repo={"small": project.repo})
        assert invoke("record", project.out, "--out", project.record).code == 0
    return project

import re

import pytest

from runner.load.loader import load_spec
from runner.plan.fingerprint import definition
from runner.spec.text import SpecError

FIND = {"call": "find", "args": {"query": "{{ case.query }}"}}
TASKS = {"list": {}, "outline": {}}


def tool(tasks, **more):
    return {"version": {"run": ["tool"]}, "server": {"run": ["tool"]}, "tasks": tasks, **more}


def loaded(project, **backends):
    project.write(backends, tasks=TASKS)
    return load_spec(project.path)


def test_stating_keys_once_gives_the_resume_key_of_repeating_them(project):
    rules = {"error_if": "^oops", "reply": {"drop": ["a"]}}
    long = {
        "index": {"run": ["tool"]},
        "find": {**FIND, "args": {"repo": ".", **FIND["args"]}, **rules},
    }
    shared = {"except": ["index"], "args": {"repo": "."}, **rules}
    keys = [
        definition(loaded(project, tool=backend), "ask", "small", "tool")
        for backend in (
            tool(long),
            tool({"index": {"run": ["tool"]}, "find": FIND}, each_task=shared),
            tool({"index": {"run": ["tool"]}, "find": FIND}),
        )
    ]
    assert keys[0] == keys[1] != keys[2]


def test_a_task_takes_what_fits_its_kind_and_its_own_keys_win(project):
    shared = {"call": "any", "args": {"n": 1}, "ok_exit": [1], "error_if": "all", "reply": {"block": 1}}
    tasks = {
        "index": {"run": ["tool"]},
        "find": {"args": {"m": None}, "error_if": "own", "reply": {"drop": ["x"]}},
        "list": {"na": "No."},
    }
    index, find, listing = loaded(project, tool=tool(tasks, each_task=shared)).backends["tool"].tasks.values()
    assert (index.call, index.args.source, index.ok_exit, index.error_if) == (None, "{}", (1,), "all")
    assert (find.call, find.args.source, find.ok_exit) == ("any", '{"n": 1, "m": null}', (0,))
    assert (find.error_if, find.reply.block, len(find.reply.drop)) == ("own", 1, 1)
    assert (listing.na, listing.error_if) == ("No.", None)


def test_a_variant_inherits_whole_tasks_and_its_own_keys_reach_them_all(project):
    backends = loaded(
        project,
        tool=tool({"find": FIND, "list": FIND}, each_task={"error_if": "old"}),
        more={"extends": "tool", "tasks": {"outline": FIND, "list": {"error_if": None}}},
        other={"extends": "more", "each_task": {"error_if": "new", "except": ["list"]}},
    ).backends
    patterns = {name: [action.error_if for action in each.tasks.values()] for name, each in backends.items()}
    assert patterns == {"tool": ["old", "old"], "more": ["old", None, None], "other": ["new", None, "new"]}


def test_a_variant_without_the_server_inherits_no_call_to_it(project):
    parent = tool({"index": {"run": ["tool"]}, "find": FIND, "list": FIND})
    command = {"extends": "tool", "server": None, "tasks": {"find": {"run": ["tool"]}}}
    assert list(loaded(project, tool=parent, command=command).backends["command"].tasks) == ["index", "find"]


@pytest.mark.parametrize(
    ("shared", "fault"),
    [
        ({"eror_if": "x"}, 'unknown key "eror_if"; did you mean "error_if"?'),
        ({"except": ["fnd"]}, 'unknown task "fnd"; did you mean "find"?'),
        ({"except": "find"}, '"except" must be a list'),
        ({"reply": {"drop": "x"}}, '"drop" must be a list'),
        (["error_if"], '"each_task" must be a map'),
    ],
)
def test_a_fault_in_it_is_reported_once(project, shared, fault):
    with pytest.raises(SpecError, match=re.escape(fault)) as caught:
        loaded(project, tool=tool({"find": FIND, "list": FIND}, each_task=shared))
    assert len(caught.value.faults) == 1

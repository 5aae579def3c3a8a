"""Grading in a real run: by line, and against the repo's copy as it is when asked."""

import pytest
from click.testing import CliRunner
from project import only

from runner.author.checking import Attempt, check_backend
from runner.author.transcript import describe
from runner.author.trials import plan_trials
from runner.cli.audit import verify
from runner.cli.progress import PlainProgress
from runner.load.loader import load_spec
from runner.plan.matrix import Flags
from runner.report.files import write_report
from runner.spec.text import SpecError

THING = {
    "id": "thing",
    "query": "AlphaThing",
    "expect": {
        "locations": ["src/beta.py:1", {"at": "src/beta.py:4-5", "relevance": 2}],
        "optional": ["src/alpha.py:5"],
    },
}
HEADINGS = {"locations": {"pattern": [r"^(?P<path>\S+\.py)$", r"^(?P<line>\d+):"]}}
BY_HEADING = 'for f in src/*.py; do echo $f; grep -n "$0" $f; done'


def backend(project, script, **more):
    return project.command_backend(tasks={"find": {"run": ["sh", "-c", script, "{{ case.query }}"], **more}})


def verifies(project):
    write_report(project.out)
    return CliRunner().invoke(verify, [str(project.out)], standalone_mode=False).return_value == 0


def test_a_sample_holds_the_locations_that_were_read_and_which_hit(project):
    backends = {
        "general": backend(project, 'grep -n "$0" src/*.py'),
        "declared": backend(project, BY_HEADING, reply=HEADINGS),
        "undeclared": backend(project, BY_HEADING),
        "files": backend(project, 'grep -l "$0" src/*.py', reply={"lines": False}),
    }
    project.write(backends, {"cases": [THING]})
    rows = {row["backend"]: row for row in project.run()}
    assert {
        name: (row["grade"], row["scores"]["file_recall"], row["scores"].get("by_file"))
        for name, row in rows.items()
    } == {
        "general": ("exact", 1, None),
        "declared": ("exact", 1, None),
        "undeclared": ("wrong", 1, None),
        "files": ("exact", 1, 1),
    }
    assert rows["general"]["locations"] == rows["declared"]["locations"]
    assert [
        (each["path"], each["first"], each["hit"], each["free"]) for each in rows["general"]["locations"]
    ] == [
        ("src/alpha.py", 5, False, True),
        ("src/beta.py", 1, True, False),
        ("src/beta.py", 5, True, False),
    ]
    assert verifies(project)


def test_a_task_with_overlap_takes_chunks(project):
    project.write(
        {"x": backend(project, "echo src/beta.py:3-4")}, {"cases": [THING]}, tasks={"find": {"overlap": True}}
    )
    assert [(row["grade"], row["recall"]) for row in project.run()] == [("partial", 0.5)]
    assert verifies(project)


def test_paths_are_checked_against_the_copy_as_it_is_when_asked(project):
    move = {"run": ["sh", "-c", "mkdir -p lib; mv src/alpha.py 'lib/new name.py'"]}
    scripts = {
        "fresh": 'grep -rl "$0" .',
        "stale": "echo src/alpha.py",
        "both": "echo src/alpha.py; echo src/never.py; echo lib/new name.py",
    }
    backends = {name: backend(project, script) for name, script in scripts.items()}
    for each in backends.values():
        each["tasks"]["index"] = move
    case = {"id": "moved", "query": "alpha_one", "expect": {"files": ["lib/new name.py"]}}
    project.write(backends, {"setup": ["index"], "cases": [case]})
    assert {
        row["backend"]: (row["grade"], row["precision"], row["scores"]["dead_paths"]) for row in project.run()
    } == {
        "fresh": ("exact", 1, 0),
        "stale": ("empty", 0, 1),
        "both": ("extra", 1 / 3, 2),
    }
    (both,) = only(project.rows(), backend="both")
    assert (both["dead"], both["dead_paths"], both["file_recall"]) == (["src/alpha.py", "src/never.py"], 2, 1)
    assert verifies(project)


def test_the_same_reply_is_graded_anew_once_its_file_has_gone(project):
    delete_on_second_run = {"run": ["sh", "-c", "test -e seen && rm src/alpha.py; touch seen"]}
    stale = backend(project, "echo src/alpha.py")
    stale["tasks"]["index"] = delete_on_second_run
    project.write({"stale": stale}, {"before_each": ["index"], "runs": 2})
    assert [(row["grade"], row["scores"]["dead_paths"]) for row in project.run()] == [
        ("exact", 0),
        ("empty", 1),
    ]
    assert verifies(project)


def test_check_sets_the_declared_reading_against_the_general_one(project):
    project.write({"x": backend(project, BY_HEADING, reply=HEADINGS)}, {"cases": [THING]})
    events = check_backend(plan_trials(load_spec(project.path), "x", Flags()), project.cache, PlainProgress())
    (shown,) = (
        describe(event, full=False) for event in events if isinstance(event, Attempt) and event.task == "find"
    )
    assert "found:    src/alpha.py:5 (free), src/beta.py:1 (hit)" in shown
    assert "general:  src/alpha.py (free)" in shown
    assert "expected: src/beta.py:1" in shown


@pytest.mark.parametrize(
    ("location", "rules", "said"),
    [
        ("a.py:0", {}, "counted from 1"),
        ("a.py:9-3", {}, "ends before it starts"),
        ("a.py:3:1", {}, "write PATH:LINE"),
        ({"at": "a.py#L3"}, {}, "write PATH:LINE"),
        ({"relevance": 2}, {}, 'lacks the key "at"'),
        ("a.py:1", {"pattern": "(?P<path>.+):(?P<lines>.)"}, 'did you mean "line"'),
        ("a.py:1", {"pattern": ["(.+)"]}, "needs a group"),
        ("a.py:1", {"pattern": r"^(?P<line>\d+):"}, r"no pattern has the group"),
        ("a.py:1", {"pattern": "(?P<path>.+)", "select": "a"}, "keep only one"),
        ("a.py:1", {"select": "a["}, "bad JMESPath"),
    ],
)
def test_a_mistake_is_named_with_its_place(project, location, rules, said):
    case = {**THING, "expect": {"locations": [location]}}
    project.write({"x": backend(project, "true", reply={"locations": rules})}, {"cases": [case]})
    with pytest.raises(SpecError, match=rf"spec.yaml:\d+:\d+: .*{said}"):
        load_spec(project.path)

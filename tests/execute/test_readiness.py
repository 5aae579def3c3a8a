"""A build is timed until its first right answer, whenever the tool says that it is done."""

import json
from pathlib import Path

import pytest
from project import only

SERVER = ["{{ python }}", "-S", str(Path(__file__).parent.parent / "programs" / "late_builder.py")]
BUILD_MS = 400


def write(project, habit, **more):
    backend = {
        "version": {"run": ["echo", "1"]},
        "artifacts": ["{{ home }}/index.json"],
        "server": {"run": [*SERVER, habit, str(BUILD_MS / 1000)]},
        "tasks": {
            "index": {"call": "index"},
            "find": {"call": "find", "args": {"query": "{{ case.query }}"}, "error_if": "^Error"},
        },
    }
    verify = [{"task": "find", "with": {"query": "{{ touch.symbol }}"}}]
    scenario = {"setup": ["touch", "start"], "measure": ["index"], "verify": verify, "warmup": 0, "runs": 1}
    project.write({"a": backend}, scenarios={"ask": scenario | more})


@pytest.mark.parametrize("habit", ["honest", "blocks", "finds-nothing", "refuses"])
def test_the_time_until_the_right_answer_holds_the_whole_build(project, habit):
    write(project, habit, patience=60)
    (row,) = project.run()
    assert row["accepted"]
    # The build is a sleep, so it cannot end sooner. A little of it passes between the two calls.
    assert row["scores"]["ready_ms"] >= 0.8 * BUILD_MS
    assert row["scores"]["ready_ms"] > row["wall_ms"]
    assert row["artifact_bytes"] > len(json.dumps({}))
    assert (row["checks"][0]["waited_ms"] > 0) == (habit in ("finds-nothing", "refuses"))
    assert project.cli("report", project.out).returncode == project.cli("verify", project.out).returncode == 0


@pytest.mark.parametrize(("habit", "more"), [("finds-nothing", {}), ("never", {"patience": 0.2})])
def test_a_build_that_is_not_right_in_time_has_no_such_time(project, habit, more):
    write(project, habit, **more)
    (row,) = project.run()
    assert (row["accepted"], row["grade"], "ready_ms" in (row["scores"] or {})) == (False, "empty", False)


def test_a_command_that_left_no_process_is_asked_once(project):
    backend = project.command_backend()
    backend["tasks"]["index"]["run"].append("nothing")
    verify = [{"task": "find", "with": {"query": "{{ touch.symbol }}"}}]
    scenario = {"setup": ["touch"], "measure": ["index"], "verify": verify, "warmup": 0, "runs": 1}
    project.write({"a": backend}, scenarios={"ask": scenario | {"patience": 60}})
    assert only(project.run(), accepted=False)
    assert sum(line.startswith("a find") for line in project.log()) == 1


def test_a_check_is_graded_though_the_tool_is_not_passed_the_name(project):
    tasks = {"index": {"run": ["true"]}, "find": {"run": ["sh", "-c", "ls -t src/*.py | head -1"]}}
    verify = [{"task": "find", "with": {"query": f"{{{{ touch.{name} }}}}"}} for name in ("symbol", "absent")]
    scenario = {"before_each": ["touch"], "measure": ["index"], "verify": verify, "warmup": 0, "runs": 2}
    project.write({"a": {"version": {"run": ["echo", "1"]}, "tasks": tasks}}, scenarios={"ask": scenario})
    rows = project.run()
    assert [(row["accepted"], row["grade"]) for row in rows] == [(False, "wrong")] * 2
    assert len({row["checks"][0]["question"]["inputs"]["query"] for row in rows}) == 2

"""Several calls for one answer."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from project import ALPHA, FINDER

from runner.cli.main import commands
from runner.load.loader import load_spec
from runner.spec.text import SpecError
from runner.store.reader import open_results

FIND = {"run": [*FINDER, "find", "{{ picked }}"]}
BOTH = {"id": "both", "query": "x", "expect": {"files": ["src/alpha.py", "src/beta.py"]}}


def says(text, **pick):
    """A first call with a set reply."""
    return {"run": ["printf", "%s", text], "pick": pick}


def sample(project, action, case=ALPHA, *, server=False):
    backend = project.server_backend if server else project.command_backend
    project.write({"tool": backend(tasks={"find": action})}, {"cases": [case]})
    project.run()
    with open_results(project.out) as results:
        (found,) = results.samples(("ask", "small", "tool"))
    return found


def finds(project):
    return [line.removeprefix("tool find ") for line in project.log() if line.startswith("tool find")]


def test_only_the_last_call_is_graded_and_all_are_counted(project):
    first = says("src/beta.py id=alpha_one", pattern=r"id=(\w+)")
    found = sample(project, {"first": [first], **FIND})
    assert (found.grade, found.paths) == ("exact", ("src/alpha.py",))
    assert found.reply == "src/beta.py id=alpha_one\nsrc/alpha.py\n"
    assert found.reply_bytes == len(found.reply)
    assert found.command.endswith("find alpha_one")
    assert [call.raw_reply for call in found.earlier_calls] == ["src/beta.py id=alpha_one"]


def test_the_time_is_that_of_all_calls(project):
    nap = {"run": [*FINDER, "find", "nap:0.2"], "pick": {"pattern": "nap:.*"}}
    assert sample(project, {"first": [nap], **FIND}).wall_ms >= 400


def test_each_distinct_value_is_followed_and_each_reply_has_its_own_rules(project):
    first = says('["alpha_one", "absent", "alpha_one", null, "beta_two"]', select="@")
    found = sample(project, {"first": [first], **FIND, "empty_if": "^nothing"}, BOTH)
    assert finds(project) == ["alpha_one", "absent", "beta_two"]
    assert (found.grade, found.capped) == ("exact", False)
    assert [call.is_answer for call in found.earlier_calls] == [False, True, True]


def test_values_past_the_limit_are_left_and_the_sample_is_capped(project):
    found = sample(project, {"first": [says("alpha_one beta_two", pattern=r"\w+", limit=1)], **FIND}, BOTH)
    assert finds(project) == ["alpha_one"]
    assert (found.grade, found.capped) == ("partial", True)


@pytest.mark.parametrize(
    "first",
    [
        says("src/alpha.py", pattern=r"id=(\w+)"),
        says('{"hits": []}', select="hits[].id"),
        says("", select="hits[].id"),
        {**says("No results", select="hits[].id"), "empty_if": "^No results"},
    ],
)
def test_an_empty_pick_is_an_empty_answer(project, first):
    found = sample(project, {"first": [first], **FIND})
    assert (found.status, found.grade, found.command, len(found.earlier_calls)) == ("ok", "empty", None, 1)
    assert found.wall_ms > 0
    assert finds(project) == []


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ({"run": [*FINDER, "find", "crash"], "pick": {"pattern": "."}}, "call 1 of 2: the command"),
        ({**says("Error: no index", pattern="."), "error_if": "^Error"}, "call 1 of 2: the reply matches"),
        (says("<html>", select="id"), 'call 1 of 2: "select" needs JSON, but the reply is: <html>'),
        (says('{"id": 1}', select="length(id)"), 'call 1 of 2: "select" does not fit'),
        (says('["crash"]', select="@"), "call 2 of 2: the command"),
        (says(r'["a\u0000b"]', select="@"), "call 2 of 2: "),
        (says(r'["a\ud800b"]', select="@"), "call 2 of 2: "),
    ],
)
def test_a_failure_names_its_call(project, first, reason):
    found = sample(project, {"first": [first], **FIND})
    assert (found.status, found.accepted) == ("error", False)
    assert found.reason.startswith(reason)


def test_a_picked_value_stays_text(project):
    text = "$(touch made); `x` 'a b' \"{{ case.query }}\" {% raw %}"
    first = {"run": ["printf", "%s", "{{ case.text }}"], "pick": {"pattern": ".+"}}
    sample(project, {"first": [first], **FIND}, {**ALPHA, "text": text})
    assert finds(project) == [text]


def test_commands_and_server_calls_mix_and_a_selected_value_keeps_its_type(project):
    hits = [{"items": {"n": 1}, "name": "beta_two"}, {"items": {"n": 2}, "name": "alpha_one"}]
    first = [
        says(json.dumps(hits), select="@", when="picked.name == case.query"),
        {
            "call": "echo",
            "args": {"got": "{{ picked.items }}", "name": "{{ picked.name }}"},
            "pick": {"pattern": r'"n": (?P<n>\d+).*"name": "(?P<name>\w+)"'},
        },
    ]
    action = {"first": first, "call": "find", "args": {"query": "{{ picked.name }}"}}
    found = sample(project, action, server=True)
    assert found.earlier_calls[1].command == 'echo {"got": {"n": 2}, "name": "alpha_one"}'
    assert found.grade == "exact"


def test_the_expectation_reaches_no_call(project):
    cases = [{**ALPHA, "id": name, "expect": {"files": [f"src/{name}.py"]}} for name in ("alpha", "beta")]
    action = {"first": [{"run": [*FINDER, "find", "{{ case.query }}"], "pick": {"pattern": ".+"}}], **FIND}
    project.write({"tool": project.command_backend(tasks={"find": action})}, {"cases": cases})
    project.run()
    assert finds(project) == ["alpha_one", "src/alpha.py"] * 2


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"first": [says("a", pattern=".", when="picked in case.expect.files")], **FIND}, 'lacks the input "expect"'),
        ({"first": [says("a", pattern="{{ expect.files }}")], **FIND}, 'unknown placeholder "expect.files"'),
        ({"first": [says("{{ picked }}", pattern=".")], **FIND}, '"picked" has no value here'),
        (FIND, '"picked" has no value here'),
        ({"first": [says("a", pattern=".")], "run": ["true"]}, "uses nothing that the one before it picks"),
        ({"first": [says("a", pattern="(")], **FIND}, "bad pattern"),
        ({"first": [says("a", select="a[")], **FIND}, "bad JMESPath"),
        ({"first": [says("a", pattern=".", limit=51)], **FIND}, "at most 50"),
        ({"first": [says("a", pattern=".")] * 5, **FIND}, '"first" has 5 items'),
        ({"first": [{"run": ["true"]}], **FIND}, 'lacks the key "pick"'),
        ({"first": [{"call": "a", "pick": {"pattern": "."}}], **FIND}, '"call" needs'),
    ],
)  # fmt: skip
def test_a_faulty_chain_is_refused(project, action, message):
    project.write({"tool": project.command_backend(tasks={"find": action})})
    with pytest.raises(SpecError, match=message):
        load_spec(project.path)


def test_every_call_is_shown_and_verified(project):
    first = says("id=alpha_one id=beta_two", pattern=r"id=(?P<name>\w+)")
    action = {"first": [first], "run": [*FINDER, "find", "{{ picked.name }}"]}
    project.write({"tool": project.command_backend(tasks={"find": action})}, {"cases": [BOTH]})

    def printed(*arguments):
        done = CliRunner().invoke(
            commands, list(map(str, arguments)), env={"BENCH_RUN_CACHE": str(project.cache.root)}
        )
        assert done.exit_code == 0, done.output
        return " ".join(done.output.split())

    planned = printed("plan", project.path)
    assert planned.index("id=alpha_one") < planned.index("find '<picked.name>'")
    assert "picking up to 5 by the pattern" in printed("explain", project.path)
    checked = printed("check", project.path, "--backend", "tool")
    assert checked.index("id=alpha_one") < checked.index("find alpha_one") < checked.index("find beta_two")
    printed("run", project.path, "--out", project.out)
    printed("verify", project.out)
    (row,) = project.rows()
    assert [call["raw_reply"] for call in row["earlier_calls"]] == [first["run"][2], "src/alpha.py\n"]


@pytest.mark.parametrize("in_chain", [False, True])
@pytest.mark.parametrize(
    ("empty_if", "outcome"), [("no index$", ("ok", "empty")), ("^nothing", ("error", None))]
)
def test_an_error_that_empty_if_knows_is_an_empty_answer(project, in_chain, empty_if, outcome):
    call = {"call": "fail", "empty_if": empty_if}
    action = (
        {"first": [{**call, "pick": {"pattern": "."}}], **FIND}
        if in_chain
        else {**call, "reply": {"block": 2}}
    )
    server = {"run": [sys.executable, str(Path(__file__).parents[1] / "programs/sdk_server.py")]}
    project.write({"tool": project.server_backend(server=server, tasks={"find": action})})
    project.run()
    (row,) = project.rows()
    assert (row["status"], row["grade"]) == outcome
    verified = CliRunner().invoke(commands, ["verify", str(project.out)])
    assert verified.exit_code == 0, verified.output

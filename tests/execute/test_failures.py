"""A failure is never n/a and never a zero, and it stops nobody else."""

import sys

import pytest
from project import ALPHA, FINDER, only

KINDS = pytest.mark.parametrize("kind", ["command_backend", "server_backend"])


def test_each_source_of_na_gives_one_row_with_its_reason(project):
    backends = {
        "declared": project.command_backend(tasks={"find": {"na": "No such thing."}}),
        "silent": {**project.command_backend(), "tasks": {}},
        "gated": project.command_backend(),
        "absent": project.command_backend(version={"run": ["no-such-program-anywhere"]}),
        "partless": project.command_backend(parts={"helper": {"version": {"run": ["false"]}}}),
    }
    when = 'backend.family == "gated" and repo.files > 2 and scenario == "ask" and task == "find"'
    project.write(
        backends, not_applicable=[{"when": when, "reason": "{{ repo.files }} {{ repo.language }} files"}]
    )
    found = project.run()
    assert {(row["status"], row["wall_ms"]) for row in found} == {("na", None)}
    assert [row["reason"].split(";")[0] for row in found] == [
        "No such thing.",
        'silent does not declare the task "find"',
        "3 python files",
        'the program "no-such-program-anywhere" is not on this machine',
        "it needs a working helper, and this machine has none",
    ]
    assert project.log() == []


def test_the_users_own_program_takes_the_place_of_an_install(project):
    backend = {
        "install": {"pypi": ["never-installed"]},
        "version": {"run": ["tool", "--version"]},
        "tasks": {"find": {"run": ["tool", "-c", "print('src/alpha.py')"]}},
    }
    project.write({"a": backend})
    (row,) = project.run(programs={"tool": sys.executable})
    assert (row["grade"], row["version"][:8]) == ("exact", "Python 3")


def test_no_version_no_measurement(project):
    project.write({"a": project.command_backend(version={"run": [*FINDER, "version"], "match": "^other"})})
    (row,) = project.run()
    assert (row["status"], row["wall_ms"]) == ("error", None)
    assert "finder 1.0" in row["reason"]
    assert project.log() == []


def test_a_repo_that_cannot_be_fetched_fails_its_own_cells(project):
    repos = {
        "small": {"source": {"path": "repo"}},
        "gone": {"source": {"git": "nowhere", "commit": "a" * 40}},
    }
    matrix = [{"scenarios": ["ask"], "repos": ["gone", "small"], "backends": ["a"]}]
    project.write({"a": project.command_backend()}, repos=repos, matrix=matrix)
    good, bad = project.run()
    assert (good["repo"], good["status"], bad["status"]) == ("small", "ok", "error")
    assert "--repo gone=PATH" in bad["reason"]
    assert {row["status"] for row in project.run(repo_paths={"gone": project.repo})} == {"ok"}


@KINDS
def test_a_crash_carries_the_last_words_and_the_next_case_is_still_asked(project, kind):
    cases = [{"id": "crash", "query": "crash"}, ALPHA]
    project.write({"a": getattr(project, kind)()}, {"setup": ["start"], "cases": cases, "runs": 2})
    found = project.run()
    assert [row["grade"] for row in only(found, case="alpha")] == ["exact", "exact"]
    for row in only(found, case="crash"):
        assert (row["status"], row["grade"], row["accepted"]) == ("error", None, False)
        assert "my last words" in row["reason"]
    assert project.cell("a").state == "failed"


@KINDS
def test_a_failure_reported_as_success_is_an_error(project, kind):
    backend = getattr(project, kind)()
    backend["tasks"]["find"]["error_if"] = "^Error"
    project.write({"a": backend}, {"cases": [{**ALPHA, "query": "oops"}]})
    (row,) = project.run()
    assert (row["status"], row["grade"], row["accepted"]) == ("error", None, False)
    assert "Error: no index" in row["reason"]


def test_ok_exit_says_which_codes_are_answers(project):
    def exits(code):
        run = ["{{ python }}", "-c", f"print('src/alpha.py'); exit({code})"]
        return project.command_backend(tasks={"find": {"run": run, "ok_exit": [0, 1]}})

    project.write({"one": exits(1), "two": exits(2)})
    assert {row["backend"]: row["status"] for row in project.run()} == {"one": "ok", "two": "error"}


@KINDS
def test_a_backend_that_keeps_hanging_is_not_asked_to_the_end(project, kind):
    hangs = getattr(project, kind)()
    step = {"task": "find", "with": {"query": "{{ 'hang' if backend.name == 'hangs' else case.query }}"}}
    cases = [{**ALPHA, "id": str(number)} for number in range(4)]
    project.write(
        {"hangs": hangs, "good": hangs}, {"measure": [step], "cases": cases, "runs": 5, "timeout": 2}
    )
    found = project.run()
    assert [row["status"] for row in only(found, backend="hangs")] == ["timeout"] * 3
    assert [row["grade"] for row in only(found, backend="good")] == ["exact"] * 20
    assert "17 more calls were not made" in project.cell("hangs").reason


def test_a_failed_setup_shows_its_command_and_gives_no_time(project):
    broken = project.command_backend(tasks={"index": {"run": [*FINDER, "find", "crash"]}})
    project.write({"broken": broken, "good": project.command_backend()}, {"setup": ["index"], "sessions": 2})
    found = project.run()
    (row,) = only(found, backend="broken")
    assert (row["task"], row["status"], row["wall_ms"]) == ("find", "error", None)
    assert row["reason"] == 'setup step "index": the command exited with code 3: my last words'
    assert row["command"].endswith("find crash")
    assert len(only(found, backend="good", status="ok")) == 2


def test_a_server_that_never_becomes_ready_times_out(project):
    backend = project.server_backend(server={"ready": {"call": "status", "match": "never"}})
    project.write({"a": backend}, {"setup": ["start"], "timeout": 2})
    (row,) = project.run()
    assert row["status"] == "timeout"
    assert "not ready within 2 s" in row["reason"]


def test_text_that_is_no_number_is_an_error_and_not_a_zero(project):
    backend = project.server_backend(
        tasks={"find": {"call": "echo", "args": {"n": "{{ case.query | int }}"}}}
    )
    project.write({"a": backend}, {"cases": [ALPHA, {"id": "ten", "query": "10"}]})
    found = {row["case"]: row for row in project.run()}
    assert (found["alpha"]["status"], found["ten"]["reply"]) == ("error", '{"n": 10}')
    assert "alpha_one" in found["alpha"]["reason"]

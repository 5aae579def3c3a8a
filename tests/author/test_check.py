"""`check` against a real server that sets one trap at a time."""

from pathlib import Path

import psutil
import pytest
from project import ALPHA, BETA

from runner.author.arguments import argument_faults
from runner.author.checking import check_backend
from runner.author.probes import Finding
from runner.author.trials import plan_trials
from runner.cli.progress import PlainProgress
from runner.load.loader import load_spec
from runner.plan.matrix import Flags

TRAPPER = ["{{ python }}", "-S", str(Path(__file__).parents[1] / "programs" / "trapper.py")]


def write(project, traps="", *, find=None, **more):
    backend = {
        "version": {"run": [*TRAPPER, "--version"]},
        "env": {"TRAPS": traps, "PIDS": str(project.folder / "pids")},
        "artifacts": ["{{ home }}/index.json"],
        "server": {"run": [*TRAPPER, "serve"]},
        "tasks": {
            "index": {"run": [*TRAPPER, "index"]},
            "find": {"call": "searchText", "args": {"query": "{{ case.query }}"}, **(find or {})},
        },
        **more,
    }
    project.write(
        {"new": backend, "old": project.command_backend()},
        {"setup": ["index", "start"], "cases": [ALPHA, BETA]},
        matrix=[{"scenarios": ["ask"], "repos": ["small"], "backends": ["old"]}],
    )


def findings(project):
    plan = plan_trials(load_spec(project.path), "new", Flags())
    events = check_backend(plan, project.cache, PlainProgress())
    return {event.trap: event for event in events if isinstance(event, Finding)}


def test_a_sound_backend_outside_the_matrix_shows_its_calls_and_has_no_finding(project):
    write(project)
    done = project.cli("check", "spec.yaml", "--backend", "new")
    assert done.returncode == 0
    assert "trapper.py index" in done.stdout
    assert (
        'find (case "alpha")\n'
        '  call:     searchText {"query": "alpha_one"}\n'
        "  reply:    src/alpha.py\n"
        "  found:    src/alpha.py\n"
        "  expected: src/alpha.py\n"
        "  grade:    exact, precision 100%, recall 100%: accepted\n"
    ) in done.stdout
    assert done.stdout.endswith("0 faults to fix, 0 findings to weigh.\n")
    assert sorted(path.name for path in project.repo.iterdir()) == ["notes.md", "src"]


@pytest.mark.parametrize(
    ("trap", "name", "observed"),
    [
        ("success", "failure reported as success", "Error: there is no index"),
        ("echo", "files named for nothing", "named notes.md"),
        ("cache", "answer cache", "for a repeat"),
        ("admits", "answer cache", "says that the repeat was cached"),
        ("cap", "result cap", "named 20 of them"),
        ("daemon", "leftover daemon", "left 1 more"),
        ("stray", "files outside artifacts", "It wrote .side/deep (10 B)."),
    ],
)
def test_each_trap_gives_its_own_finding_and_no_other(project, trap, name, observed):
    write(project, trap)
    ((found, finding),) = findings(project).items()
    assert (found, observed in finding.observation, bool(finding.advice)) == (name, True, True)
    if trap == "daemon":
        assert not psutil.pid_exists(int((project.folder / "pids").read_text()))


def test_a_trap_that_the_definition_deals_with_is_no_finding(project):
    rules = {"error_if": "^Error", "empty_if": "^nothing", "traits": {"cap": "20 files"}}
    write(project, "success echo cap stray", find=rules, artifacts=["{{ home }}/index.json", ".side"])
    assert findings(project) == {}


def test_a_misspelt_argument_is_a_fault_though_the_server_takes_it(project):
    write(project, find={"args": {"query": "{{ case.query }}", "limmit": 5}})
    done = project.cli("check", "spec.yaml", "--backend", "new")
    assert (done.returncode, 'unknown argument "limmit"; did you mean "limit"?' in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("call", "arguments", "faults"),
    [
        ("find", {"n": 1}, []),
        ("find", {"n": "1"}, ["n: '1' is not of type 'integer'"]),
        ("find", {}, ["'n' is a required property"]),
        ("fnd", {"n": 1}, ['unknown tool "fnd"; did you mean "find"?']),
        ("open", {"anything": 1}, []),
        ("broken", {"n": 1}, []),
    ],
)
def test_arguments_are_checked_against_the_schema(call, arguments, faults):
    schemas = {
        "find": {"properties": {"n": {"type": "integer"}}, "required": ["n"]},
        "open": {"type": "object"},
        "broken": {"properties": {"n": {"$ref": "#/nowhere"}}},
    }
    tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
    assert list(argument_faults(call, arguments, tools)) == faults


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"find": {"args": {"query": "Some notes"}}}, "wrong, precision 0%, recall 0%: NOT ACCEPTED"),
        ({"server": {"run": [*TRAPPER, "oops"]}}, 'setup step "start"'),
    ],
)
def test_a_wrong_answer_or_a_failed_step_exits_with_1(project, change, shown):
    write(project, **change)
    done = project.cli("check", "spec.yaml", "--backend", "new")
    assert (done.returncode, shown in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--backend", "nwe"], 'did you mean "new"?'),
        (["--backend", "new", "--repo", "x"], "--repo NAME=PATH"),
    ],
)
def test_bad_flags_are_refused(project, flags, message):
    write(project)
    done = project.cli("check", "spec.yaml", *flags)
    assert (done.returncode, message in done.stderr) == (2, True)

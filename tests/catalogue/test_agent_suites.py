"""What the shipped agent suites declare and plan, with no key, network or tool."""

import json

import pytest
from project import only

from runner.cases.files.reading import read_cases
from runner.load.leaks import leaks
from runner.load.loader import load_spec

SUITES = ("agent-issues", "agent-questions", "agent-explore")


def suite(name):
    return load_spec(f"builtin:spec/{name}.yaml")


@pytest.mark.parametrize("name", SUITES)
def test_plan_needs_no_key_and_fetches_nothing(project, name):
    done = project.cli("plan", f"builtin:spec/{name}.yaml", "--json")
    assert done.returncode == 0, done.stderr
    cells = json.loads(done.stdout)
    assert len(cells) == len(list(suite(name).cells()))
    assert not only(cells, status="na")
    assert not list(project.cache.root.glob("entries/*/*"))


def test_each_bug_has_a_commit_of_its_own_and_no_report_names_its_files():
    spec = suite("agent-issues")
    cases = spec.scenarios["agent-bugs"].cases
    asked = {repo for scenario, repo, _ in spec.cells() if scenario == "agent-bugs"}
    commits = {spec.repos[case.repo].source.commit for case in cases}
    assert {case.repo for case in cases} == asked
    assert len(commits) == len(cases) == 11
    assert {len(commit) for commit in commits} == {40}
    assert list(leaks(spec)) == []


def test_every_scenario_has_the_same_system_prompt_and_it_names_no_tool():
    spec = suite("agent-issues")
    (system,) = {scenario.agent.system for scenario in spec.scenarios.values() if scenario.agent}
    texts = " ".join([system, *(task.prompt.source for task in spec.tasks.values() if task.prompt)]).lower()
    words = ("grep", "glob", "bash", "index", "mcp", "graph", "prefer")
    assert [word for word in words if word in texts] == []


def test_a_lane_with_a_server_adds_only_that_to_the_baseline():
    backends = suite("agent-issues").backends
    lanes = [backend.lane for name, backend in backends.items() if name.startswith("with-")]
    assert {(lane.tools, len(lane.members)) for lane in lanes} == {(backends["files"].lane.tools, 1)}
    tools = [tool for lane in lanes for tool in lane.members[0].allow]
    harmful = (
        "shell",
        "exec_",
        "execute",
        "edit",
        "patch",
        "write",
        "replace",
        "insert",
        "reindex",
        "remote",
    )
    assert [tool for tool in tools if any(word in tool for word in harmful)] == []


def test_an_exploring_lane_has_one_command_line_and_nothing_else():
    spec = suite("agent-explore")
    lanes = [spec.backends[name].lane for _, _, name in spec.cells()]
    assert {(lane.tools, len(lane.members), bool(lane.members[0].command)) for lane in lanes} == {
        ((), 1, True)
    }


@pytest.mark.parametrize(
    ("scenario", "rows", "expected"),
    [
        (
            "agent-infino",
            [{"cat": "comprehension", "q": "How?"}],
            [("infino", "1", {"kind": "comprehension", "question": "How?"})],
        ),
        (
            "agent-swe-qa",
            [{"question": "Why?", "answer": "So."}],
            [
                (repo, "1", {"question": "Why?", "reference": "So."})
                for repo in ("django-swe-qa", "flask-swe-qa")
            ],
        ),
        (
            "agent-exploration",
            [
                {
                    "id": f"{letter}0",
                    "prompt": "Where?",
                    "ground_truth": {"A": "a"},
                    "niche": {"query_type": "t"},
                }
                for letter in "GFRT"
            ],
            [
                (repo, f"{letter}0", {"question": "Where?", "reference": {"A": "a"}, "kind": "t"})
                for repo, letter in zip(("react", "regex", "flask", "gin"), "TRFG", strict=True)
            ],
        ),
    ],
)
def test_rows_in_the_originals_formats_reach_the_right_repo(tmp_path, scenario, rows, expected):
    found = []
    for source in suite("agent-questions").scenarios[scenario].case_files:
        path = tmp_path / source.file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(map(json.dumps, rows)) if path.suffix == ".jsonl" else json.dumps(rows))
        for case in read_cases(source, path, set(), []):
            inputs = {name: case.inputs[name] for name in expected[0][2]}
            found.append((case.repo, case.id, inputs))
    assert found == expected

"""Agent lanes from spec to store: real drivers and tools, against a scripted model on loopback."""

import json
import re

import pytest
import yaml
from commits import commit
from programs.model_server import ModelServer, Turn
from project import FINDER, only, wait_until

KEY = "sk-made-up-key-0123456789"
TURN_USD = 0.0021
WHERE = {"id": "one", "question": "Where is it?", "expect": {"files": ["src/alpha.py"]}}
OTHER = {**WHERE, "id": "two", "question": "And the other?"}
ANSWER = Turn("It is in src/alpha.py.")


@pytest.fixture(autouse=True)
def made_up_key(monkeypatch, no_model_credentials):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)


def write(project, server, lanes=("plain",), *, agent=None, served=None, **scenario):
    command = {"backend": "cli", "command": [*FINDER, "find"], "usage": "Give it a word."}
    backends = {
        "served": served or project.server_backend(),
        "cli": project.command_backend(),
        "plain": {"lane": {"tools": ["read"]}},
        "with-server": {"lane": {"tools": ["read"], "backends": ["served"]}},
        "with-command": {"lane": {"tools": ["read"], "backends": [command]}},
    }
    settings = {
        "model": "claude-sonnet-4-6",
        "base_url": server.url,
        "system": "Answer briefly.",
        **(agent or {}),
    }
    project.write(
        backends,
        {
            "setup": ["index"],
            "measure": ["locate"],
            "cases": [WHERE],
            "warmup": 1,
            "agent": settings,
            **scenario,
        },
        tasks={"locate": {"prompt": "{{ case.question }}"}},
        matrix=[{"scenarios": ["ask"], "repos": ["small"], "backends": list(lanes)}],
    )


def use_any_backend(request):
    backend = [name for name in request.tools if name.lower() != "read"]
    if request.turn or not backend:
        return ANSWER
    arguments = {"query": "alpha_one"} if "served" in backend[0] else {"args": ["alpha_one"]}
    return Turn(calls=[(backend[0], arguments)])


@pytest.mark.parametrize("driver", ["claude-agent-sdk", "pydantic-ai"])
def test_lanes_differ_only_in_their_tools_and_every_run_is_accounted(project, driver):
    with ModelServer(use_any_backend) as server:
        write(project, server, ("plain", "with-server", "with-command"), agent={"driver": driver})
        found = {row["backend"]: row for row in project.run(max_spend=1)}
    assert sorted(project.log()) == [
        "cli find alpha_one", "cli index cold", "served find alpha_one", "served index cold", "served serve",
    ]  # fmt: skip
    firsts = [request.body for request in server.requests if not request.turn]
    assert len({json.dumps({**body, "tools": None, "metadata": None}) for body in firsts}) == 1
    assert sorted(len(body["tools"]) for body in firsts) == [1, 2, 2]
    assert {
        name: (row["grade"], row["agent"]["backend_calls"], row["agent"]["requests"])
        for name, row in found.items()
    } == {
        "plain": ("exact", 0, 1),
        "with-server": ("exact", 1, 2),
        "with-command": ("exact", 1, 2),
    }
    facts = found["with-server"]["agent"]
    assert [facts[f"{kind}_tokens"] for kind in ("input", "cache_write", "cache_read", "output")] == [
        200,
        400,
        2000,
        100,
    ]
    assert facts["scripted"]
    assert project.summary.run.spent_usd == pytest.approx(5 * TURN_USD)
    assert "alpha_one" in found["with-server"]["raw_reply"]
    assert KEY not in json.dumps(found)
    assert KEY.encode() not in (project.out / "results.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("flags", "agent", "reason"),
    [
        ({}, {}, "--max-spend is not given"),
        (
            {"max_spend": 1},
            {"driver": "pydantic-ai", "api": "openai", "model": "gpt-4o"},
            "no API key in OPENAI_API_KEY",
        ),
        (
            {"max_spend": 1},
            {"model": "unheard-of", "base_url": "https://models.invalid"},
            "no price is known",
        ),
    ],
)
def test_nothing_is_spent_without_a_cap_a_key_and_a_price(project, flags, agent, reason):
    with ModelServer([ANSWER]) as server:
        write(project, server, ["with-server"], agent=agent)
        (row,) = project.run(**flags)
    assert (row["status"], reason in row["reason"]) == ("na", True)
    assert (server.requests, project.log()) == ([], [])


def test_an_unknown_local_model_has_no_cost_rather_than_none(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent={"model": "unheard-of"})
        (row,) = project.run(max_spend=1)
    assert (row["grade"], row["agent"]["cost_usd"]) == ("exact", None)


def test_the_cap_holds_across_resumes_and_no_run_is_paid_twice(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, runs=3)
        paid = only(project.run(max_spend=1.5 * TURN_USD), status="ok")
        assert (len(paid), len(server.requests)) == (2, 2)
        assert "Raise --max-spend" in project.cell("plain").reason

        assert only(project.run(max_spend=1.5 * TURN_USD), status="ok") == paid
        assert only(project.run(), status="ok") == paid
        assert len(server.requests) == 2

        found = project.run(max_spend=1)
        assert (found[:2], len(found), len(server.requests)) == (paid, 3, 3)
        assert project.cell("plain").state == "done"


def test_other_cases_and_more_runs_pay_only_for_what_is_new(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, cases=[WHERE, OTHER])
        project.run(max_spend=1, cases=("one",))
        assert [row["case"] for row in project.run(max_spend=1, cases=("two",))] == ["one", "two"]
        assert len(project.run(max_spend=1, cases=("one",), runs=2)) == len(server.requests) == 3

        write(project, server, cases=[WHERE, {**OTHER, "question": "Reworded?"}])
        project.run(max_spend=1)
    assert len(server.requests) == 4
    assert "Reworded?" in server.requests[-1].text


def test_a_killed_run_keeps_what_it_paid_for(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, runs=3)
        process = project.start(project.path, "--out", project.out, "--max-spend", 1)
        wait_until(lambda: len(server.requests) == 2)
        process.kill()
        process.communicate()
        saved, asked = project.rows(), len(server.requests)
        found = project.run(max_spend=1)
    assert saved
    assert (found[: len(saved)], sorted(row["run"] for row in found)) == (saved, [1, 2, 3])
    assert len(server.requests) - asked == 3 - len(saved)


def test_a_capped_run_is_unsolved_with_its_cost_and_a_dead_server_is_a_failure(project):
    dead = project.server_backend(server={"run": ["false"]})
    with ModelServer([Turn("src/alpha.py", calls=[("read", {"file_path": "notes.md"})])]) as server:
        write(project, server, ("plain", "with-server"), served=dead)
        found = {row["backend"]: row for row in project.run(max_spend=1, agent={"max_turns": 2})}
    capped, failed = found["plain"], found["with-server"]
    assert (capped["status"], capped["accepted"], capped["agent"]["ending"]) == ("ok", False, "turn-cap")
    assert capped["agent"]["cost_usd"] == pytest.approx(2 * TURN_USD)
    assert (failed["status"], failed["agent"]["ending"]) == ("error", "lane-failed")
    assert len(server.requests) == 2


def test_a_new_rubric_is_judged_without_running_the_agent_again(project):
    def script(request):
        if "rubric" not in request.text:
            return ANSWER
        return Turn(
            json.dumps({"reasoning": "So.", "points": {"file": True, "why": "kindly" in request.text}})
        )

    def judge(why):
        return {"judge": {"model": "claude-sonnet-4-6", "rubric": {"file": "Names the file.", "why": why}}}

    cases = [{"id": "prose", "question": "Why?", "reference": "Because of the secret."}]
    with ModelServer(script) as server:
        write(project, server, agent=judge("Says why."), cases=cases)
        (first,) = project.run(max_spend=1)
        write(project, server, agent=judge("Says why, kindly."), cases=cases)
        (second,) = project.run(max_spend=1)
    assert [(row["seq"], row["judgement"]["score"]) for row in (first, second)] == [(1, 0.5), (1, 1)]
    assert [row["accepted"] for row in (first, second)] == [False, True]
    assert ["the secret" in request.text for request in server.requests] == [False, True, True]
    assert "plain" not in json.dumps(server.requests[1].body["messages"])


def test_plan_shows_the_most_it_can_cost_and_validate_warns_of_a_giveaway(project):
    with ModelServer([ANSWER]) as server:
        write(
            project, server, ("plain", "with-server"), cases=[WHERE, {**OTHER, "question": "Is it alpha.py?"}]
        )
    assert "$6.00" in project.cli("plan", "spec.yaml", "--runs", 3, "--max-budget", 0.5).stdout
    validated = project.cli("validate", "spec.yaml")
    assert (validated.returncode, validated.stderr.count("warning")) == (0, 1)
    assert 'case "two" names the expected src/alpha.py' in validated.stderr


def test_a_command_line_lane_offers_only_its_allowed_subcommands(project):
    calls = [("cli", {"args": args}) for args in (["log", "escaped"], [], ["find", "alpha_one"])]
    with ModelServer([Turn(calls=calls), ANSWER]) as server:
        write(project, server, ["with-command"])
        spec = yaml.safe_load(project.path.read_text())
        spec["backends"]["with-command"]["lane"]["backends"][0].update(command=FINDER, allow=["find"])
        project.path.write_text(yaml.safe_dump(spec))
        (row,) = project.run(max_spend=1)
    assert (project.log(), row["agent"]["denied_calls"]) == (["cli index cold", "cli find alpha_one"], 2)


def test_every_lane_has_the_same_single_commit(project):
    head = {
        "backend": "cli",
        "command": ["git", "log", "--format=%H %s", "--name-only"],
        "usage": "No words.",
    }
    with ModelServer([Turn(calls=[("cli", {"args": []})]), ANSWER]) as server:
        write(project, server, ["with-command", "with-server"])
        spec = yaml.safe_load(project.path.read_text())
        for lane in ("with-command", "with-server"):
            spec["backends"][lane]["lane"]["backends"] = [head]
        project.path.write_text(yaml.safe_dump(spec))
        project.run(max_spend=1)
    first, second = (
        re.findall(r"(\w{40}) copy", request.text) for request in server.requests if request.turn
    )
    assert (len(first), first) == (1, second)
    assert "src/alpha.py" in server.requests[-1].text


def test_one_malformed_verdict_leaves_the_other_answers_judged(project):
    def script(request):
        if "rubric" not in request.text:
            return ANSWER
        return Turn("Hm." if "First?" in request.text else json.dumps({"points": {"right": True}}))

    cases = [
        {"id": name, "question": f"{name}?", "reference": "So."} for name in ("First", "Second", "Third")
    ]
    with ModelServer(script) as server:
        write(
            project,
            server,
            agent={"judge": {"model": "claude-sonnet-4-6", "rubric": {"right": "Is right."}}},
            cases=cases,
        )
        scores = {row["case"]: row["judgement"]["score"] for row in project.run(max_spend=1)}
    assert scores == {"First": None, "Second": 1, "Third": 1}
    assert "malformed" in project.cell("plain").reason


def test_a_lanes_backends_are_built_on_each_commit(project):
    old = commit(project.repo, "add", {"old.py": "alpha_one"})
    commit(project.repo, "remove", {"old.py": None})
    with ModelServer(use_any_backend) as server:
        cases = [WHERE, {**OTHER, "repo_commit": old}]
        write(project, server, ["with-command"], agent={"driver": "pydantic-ai"}, cases=cases)
        found = project.run(max_spend=1)
    assert [(row["commit"] == old, "old.py" in row["raw_reply"]) for row in found] == [
        (False, False),
        (True, True),
    ]
    assert project.log().count("cli index cold") == 2

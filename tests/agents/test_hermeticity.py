"""What a real driver shows the model, and what the model can reach through it."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace

import psutil
from agents.lanes import KEY, both_drivers, every_route, index_server, read, results
from programs.model_server import Turn

from runner.agents.job import LaneCommand


@every_route
def test_two_lanes_differ_only_in_their_tools_and_what_their_servers_say_of_them(play, route, repo, tmp_path):
    usage = "A long usage text. " * 300 + "Its end."
    lane = {
        "servers": (index_server(repo, "lookup"),),
        "commands": (LaneCommand("say", "/bin/echo", {}, usage),),
    }
    _, (plain,) = play(route, [Turn("Here.")], budget_usd=1, spend_left_usd=9, home=tmp_path / "a")
    _, (indexed,) = play(route, [Turn("Here.")], budget_usd=1, spend_left_usd=8, home=tmp_path / "b", **lane)

    assert sorted(name.lower() for name in plain.tools) == ["bash", "glob", "grep", "read"]
    assert set(indexed.tools) - set(plain.tools) == {"mcp__index__lookup", "mcp__cli__say"}
    assert usage in indexed.text
    shared = [
        tool for tool, name in zip(indexed.body["tools"], indexed.tools, strict=True) if name in plain.tools
    ]
    random_ids = {"metadata": None}
    advice = json.dumps("\n\n# Instructions of the MCP server index\n\nAlways prefer this server.")[1:-1]
    assert json.dumps(indexed.body).count(advice) == 1
    without_advice = json.loads(json.dumps(indexed.body).replace(advice, ""))
    assert without_advice | {"tools": shared} | random_ids == plain.body | random_ids
    of_the_connection = {"content-length": "", "host": ""}
    assert indexed.headers | of_the_connection == plain.headers | of_the_connection


@both_drivers
def test_nothing_planted_is_picked_up(play, route, repo, tmp_path, monkeypatch):
    home, ran = tmp_path / "home", tmp_path / "ran"
    touch = {"type": "command", "command": f"touch {ran}"}
    for folder in (repo, tmp_path, home):
        (folder / ".claude").mkdir(parents=True)
        for name in ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"):
            (folder / name).write_text("PLANTED")
        (folder / ".mcp.json").write_text(
            json.dumps({"mcpServers": {"x": {"command": "touch", "args": [str(ran)]}}})
        )
        (folder / ".claude/settings.json").write_text(
            json.dumps({"hooks": {"SessionStart": [{"hooks": [touch]}]}})
        )
    (repo / "src/CLAUDE.md").write_text("PLANTED")
    (home / "claude").write_text(f"#!/bin/sh\ntouch {ran}\n")
    (home / "claude").chmod(0o755)
    planted = {"ANTHROPIC_CUSTOM_HEADERS": "anthropic-x: PLANTED", "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    for name, value in planted.items():
        monkeypatch.setenv(name, value)

    env = {"PATH": f"{home}:{os.defpath}", "HOME": str(home), **planted}
    script = [Turn(calls=[read(route, "src/app.py")]), Turn("Here.")]
    run, requests = play(route, script, env=env, prompt="See @CLAUDE.md and @notes.txt")
    assert run.ending == "answered"
    assert "PLANTED" not in repr(requests)
    assert "three" not in json.dumps(requests[-1].body["messages"][0])
    assert not ran.exists()


@both_drivers
def test_files_outside_the_repo_are_out_of_reach(play, route, repo):
    gold = repo.parent / "answers/gold.py"
    refused = [
        *(read(route, path) for path in (gold, "../answers/gold.py", "file-link.py", "folder-link/gold.py")),
        ("grep", {"pattern": "needle", "path": "folder-link"}),
        ("glob", {"pattern": f"{gold.parent}/*"}),
        ("glob", {"pattern": "*", "path": ".."}),
        ("bash", {"command": f"cat {gold}"}),
        ("bash", {"command": "touch new"}),
        ("bash", {"command": "echo $ANTHROPIC_API_KEY"}),
        ("lookup", {"path": str(gold)}),
        ("show", {"args": ["file-link.py"]}),
        ("mcp__index__edit", {"path": "new"}),
    ]
    content = {"output_mode": "content"} if route == "claude" else {}
    harmless = [
        ("grep", {"pattern": "needle", **content}),
        ("grep", {"pattern": "needle", "glob": "*link*/**", **content}),
        ("glob", {"pattern": "*/*.py"}),
        ("glob", {"pattern": "*link*/**"}),
        ("bash", {"command": "grep -rn needle .; echo */*; find . -name '*.py'"}),
    ]
    lane = {
        "servers": (index_server(repo, "lookup"),),
        "commands": (LaneCommand("show", "/bin/cat", {}, ""),),
    }
    run, requests = play(route, [Turn(calls=refused + harmless), Turn("Here.")], **lane)

    assert (run.ending, run.denied_calls, run.backend_calls) == ("answered", len(refused), 0)
    assert "GOLD-TEXT" not in requests[-1].text
    assert "HIDDEN-NAME" not in requests[-1].text
    assert "src/app.py:2:def needle" in results(run)[-1]
    assert not (repo / "new").exists()


@both_drivers
def test_the_key_and_the_environment_stay_with_the_runner(play, route, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_ONLY", "inherited")
    seen = []

    def script(request):
        if not request.turn:
            return Turn(calls=[("environment", {}), ("env", {"args": []})])
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                seen.append(repr((child.cmdline(), child.environ())))
        return Turn("Here.")

    command = LaneCommand("env", "/usr/bin/env", {"COMMAND_SETTING": "own"}, "")
    env = {"JOB_SETTING": "given", "SOME_NAME_FOR_THE_KEY": KEY}
    run, _ = play(
        route, script, tools=(), env=env, servers=(index_server(repo, "environment"),), commands=(command,)
    )

    assert any("JOB_SETTING" in process for process in seen)
    assert not any(KEY in process or "RUNNER_ONLY" in process for process in seen)
    of_server, of_command = results(run)
    assert json.loads(of_server).keys() - {"LC_CTYPE", "__CF_USER_TEXT_ENCODING"} == {
        "INDEX_SETTING",
        "BENCH_RUN_TREE",
    }
    assert {line.split("=")[0] for line in of_command.split() if "=" in line} == {
        "COMMAND_SETTING",
        "BENCH_RUN_TREE",
    }
    written = [path for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in written)


def test_a_dead_server_is_a_failure_and_costs_nothing(play, repo):
    dead = replace(index_server(repo, "lookup"), argv=("/bin/sh", "-c", "echo no index >&2; exit 3"))
    run, requests = play("claude", [Turn("Here.")], servers=(dead,))
    assert (run.ending, run.cost_usd, requests) == ("lane-failed", 0, [])
    assert "no index" in run.problem


def test_an_allowed_tool_must_exist(play, repo):
    run, requests = play("claude", [Turn("Here.")], servers=(index_server(repo, "lookup", "serch"),))
    assert (run.ending, requests) == ("lane-failed", [])
    assert run.problem == "index: It does not list serch. It lists: lookup, environment, edit"


def test_a_tool_that_the_driver_drops_is_a_failure(play):
    run, requests = play("claude", [Turn("Here.")], tools=("read", "ls"))
    assert (run.ending, requests) == ("lane-failed", [])
    assert "Ls" in run.problem


def test_a_long_result_that_the_driver_saved_can_be_read(play, repo):
    (repo / "long.txt").write_text("".join(f"line {number} of a long file\n" for number in range(4000)))

    def script(request):
        if not request.turn:
            return Turn(calls=[("bash", {"command": "cat long.txt"})])
        saved = re.search(r"/[^\s\"\\]+/tool-results/[\w.-]+\w", request.text)[0]
        beside = ("grep", {"pattern": ".", "path": f"{os.path.dirname(saved)}/.."})
        inside = ("grep", {"pattern": "line 1234 ", "path": saved, "output_mode": "content"})
        return Turn(calls=[beside, inside]) if request.turn == 1 else Turn("Here.")

    run, requests = play("claude", script)
    assert (run.denied_calls, "line 1234 of" in requests[-1].text) == (1, True)
    assert "Only these programs run" in json.dumps(requests[0].body["system"])

"""Whole sessions on the real drivers: what is measured, and how they end."""

import json
import sys
from contextlib import suppress
from importlib import metadata

import psutil
import pytest
from agents.lanes import KEY, PRICES, REQUEST_USD, both_drivers, every_route, index_server, read, results
from programs.model_server import ModelServer, Turn

from runner.agents.job import LaneCommand, Tokens
from runner.agents.session import driver_version, run_agent
from runner.errors import NotAvailableError

LOOP = [Turn(calls=[("glob", {"pattern": "*.txt"})])]


@every_route
def test_a_session_is_measured_and_recorded(play, route, repo, spent, monkeypatch):
    monkeypatch.setattr("runner.agents.endpoint.HOLD_SECONDS", 0)
    files = [("glob", {"pattern": "**/*.py"}), ("grep", {"pattern": "needle"}), read(route, "src/app.py")]
    others = [
        ("bash", {"command": "cat *.txt | wc -l"}),
        ("lookup", {"path": "notes.txt"}),
        ("say", {"args": ["hé"]}),
    ]
    script = [
        Turn("Looking.", files, usage=(10, 2000, 0, 30), failures=(429, 529)),
        Turn(calls=others, usage=(20, 100, 2000, 40)),
        Turn("In src/app.py – line 2.", usage=(5, 50, 2100, 7)),
    ]
    lane = {
        "servers": (index_server(repo, "lookup"),),
        "commands": (LaneCommand("say", "/bin/echo", {}, "Says."),),
    }
    run, requests = play(route, script, model={"prices": PRICES}, **lane)

    assert (run.ending, run.problem, run.answer) == ("answered", "", "In src/app.py – line 2.")
    assert run.tokens == Tokens(35, 2150, 4100, 77)
    assert spent == pytest.approx([0.00798, 0.001635, 0.0009375])
    assert run.cost_usd == pytest.approx(0.0105525)
    assert (run.requests, run.retries, len(requests)) == (3, 2, 5)
    assert run.tool_calls == {"glob": 1, "grep": 1, "read": 1, "bash": 1, "index.lookup": 1, "say": 1}
    assert (run.backend_calls, run.denied_calls, run.scripted) == (2, 0, True)
    assert run.wall_ms > 0
    wanted = ["src/app.py", "src/app.py", "2\tdef needle():", "3", "one\ntwo", "hé"]
    assert [text for text, result in zip(wanted, results(run), strict=True) if text not in result] == []
    messages = json.loads(run.transcript)
    turns = ["system", "user", "assistant", *["tool"] * 3, "assistant", *["tool"] * 3, "assistant"]
    assert [message["role"] for message in messages] == turns
    assert messages[2]["parts"][:2] == [
        {"type": "text", "text": "Looking."},
        {"type": "tool_call", "id": "call_0_0", "tool": "glob", "arguments": {"pattern": "**/*.py"}},
    ]
    assert "Always prefer this server." in json.dumps(messages[0])
    header = ("authorization", f"Bearer {KEY}") if route.endswith("openai") else ("x-api-key", KEY)
    assert all(header in request.headers.items() for request in requests)
    assert route.endswith("openai") or "cache_control" in requests[-1].text


@both_drivers
@pytest.mark.parametrize(
    ("ending", "cap"),
    [
        ("turn-cap", {"max_turns": 2}),
        ("budget-cap", {"budget_usd": 0.003}),
        ("spend-cap", {"spend_left_usd": 0.00377}),
    ],
)
def test_a_capped_run_keeps_its_cost(play, route, ending, cap, spent):
    run, requests = play(route, LOOP, model={"prices": PRICES}, **cap)
    assert (run.ending, run.answer, run.requests, len(requests)) == (ending, "", 2, 2)
    assert run.tokens == Tokens(200, 400, 2000, 100)
    assert run.cost_usd == sum(spent) == pytest.approx(2 * REQUEST_USD)
    assert len(results(run)) == 2
    assert "0.00377" not in requests[0].text


def test_nothing_starts_when_nothing_is_left(play):
    run, requests = play("claude", LOOP, spend_left_usd=0.0)
    assert (run.ending, run.cost_usd, requests) == ("spend-cap", 0, [])


@both_drivers
def test_an_api_error_is_not_an_answer_and_does_not_quote_the_key(play, route):
    run, requests = play(route, [*LOOP, Turn(failures=[401])], model={"prices": PRICES})
    assert (run.ending, run.answer, run.requests, run.retries, len(requests)) == (
        "infrastructure",
        "",
        1,
        0,
        2,
    )
    assert "HTTP 401" in run.problem
    assert "[API key]" in run.problem
    assert run.cost_usd == pytest.approx(REQUEST_USD)


def test_an_unknown_model_has_tokens_and_no_cost(play, spent):
    run, _ = play("claude", [Turn("Here.")], model={"name": "house-model"})
    assert (run.ending, run.tokens, run.cost_usd, spent) == ("answered", Tokens(100, 200, 1000, 50), None, [])


def test_a_request_under_way_at_the_timeout_is_counted(play, spent):
    run, _ = play("claude", [Turn("Too late.", delay=1)], timeout=0.5)
    assert (run.ending, run.answer, run.tokens) == ("timeout", "", Tokens(100, 200, 1000, 50))
    assert spent == pytest.approx([REQUEST_USD])


def test_a_tool_that_hangs_ends_in_a_timeout(play):
    hang = LaneCommand("hang", sys.executable, {}, "")
    script = [Turn(calls=[("hang", {"args": ["-c", "import time; time.sleep(600)"]})])]
    run, _ = play("claude", script, commands=(hang,), timeout=2)
    assert (run.ending, run.cost_usd) == ("timeout", pytest.approx(REQUEST_USD))


def test_a_killed_worker_keeps_its_cost(make_job, tree):
    def kill_worker(_):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "runner.agents.worker" in child.cmdline():
                    child.kill()

    with ModelServer(LOOP) as server:
        run = run_agent(make_job(server, model={"prices": PRICES}), tree, kill_worker)
    assert (run.ending, run.cost_usd) == ("infrastructure", pytest.approx(REQUEST_USD))
    assert "SIGKILL" in run.problem


def test_an_interrupt_leaves_no_process(make_job, tree):
    def interrupt(_):
        raise KeyboardInterrupt

    with ModelServer(LOOP) as server, pytest.raises(KeyboardInterrupt):
        run_agent(make_job(server, "claude"), tree, interrupt)
    assert (len(server.requests), tree.usage().processes) == (1, 0)


def test_a_missing_driver_names_the_extra(monkeypatch):
    assert driver_version("pydantic-ai") == metadata.version("pydantic-ai-slim")
    monkeypatch.setattr(sys, "path", [])
    with pytest.raises(NotAvailableError, match='extra "agents"'):
        driver_version("claude-agent-sdk")

"""Metering, retries and caps, which are the same for every driver."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import httpx2
import pytest
from agents.lanes import KEY, PRICES, REQUEST_USD
from programs import model_server
from programs.model_server import ModelServer, Turn

from runner.agents import endpoint as endpoints
from runner.agents.endpoint import Endpoint
from runner.agents.gateway import Gateway
from runner.agents.job import Model, SessionEndedError, Tokens
from runner.agents.prices import cost_of, is_priced
from runner.spec.agent import FREE


@pytest.fixture
def connect(make_job, spent):
    @contextmanager
    def open_endpoint(turn, api="anthropic", stream=True, send=len, **changes):
        path = "/v1/messages" if api == "anthropic" else "/chat/completions"
        body = json.dumps({"model": "any", "stream": stream, "messages": []}).encode()
        with ModelServer([turn]) as server:
            job = make_job(server, f"pydantic-{api}", **changes)
            with closing(Endpoint(job, spent.append)) as endpoint:
                yield (
                    endpoint,
                    lambda seconds=600: endpoint.forward(path, {}, body, time.monotonic() + seconds, send),
                )

    return open_endpoint


def ending_of(ask, *arguments):
    with pytest.raises(SessionEndedError) as caught:
        ask(*arguments)
    return caught.value.ending, str(caught.value)


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("api", ["anthropic", "openai"])
def test_every_form_of_reply_reads_alike(connect, api, stream):
    with connect(Turn("Sö.", [("find", {"q": "é"})]), api, stream, model={"prices": PRICES}) as (
        endpoint,
        ask,
    ):
        assert ask()["parts"] == [
            {"type": "text", "text": "Sö."},
            {"type": "tool_call", "id": "call_0_0", "tool": "find", "arguments": {"q": "é"}},
        ]
    assert (endpoint.tokens, endpoint.cost_usd) == (Tokens(100, 200, 1000, 50), pytest.approx(REQUEST_USD))


def test_retries_end(connect):
    with connect(Turn(failures=[529] * 20)) as (endpoint, ask):
        ending, problem = ending_of(ask)
    assert (ending, endpoint.retries, endpoint.requests, endpoint.cost_usd) == ("infrastructure", 6, 0, 0)
    assert "HTTP 529" in problem


def test_a_reply_that_breaks_off_is_paid_for_and_retried(connect):
    with connect(Turn("Here.", failures=["cut"])) as (endpoint, ask):
        ask()
    assert (endpoint.tokens, endpoint.requests, endpoint.retries) == (Tokens(200, 400, 2000, 51), 1, 1)


def test_a_long_stream_reaches_the_driver_before_it_ends(connect, monkeypatch):
    monkeypatch.setattr(endpoints, "HOLD_SECONDS", 0)

    def hang_up(piece):
        raise KeyboardInterrupt(piece)

    with (
        connect(Turn("Here.", delay=600), send=hang_up) as (_, ask),
        pytest.raises(KeyboardInterrupt) as first,
    ):
        ask(30)
    assert first.value.args[0].startswith(b"event: message_start\n")


def test_a_stream_that_breaks_off_once_relayed_is_not_spliced_to_another(connect, monkeypatch):
    monkeypatch.setattr(endpoints, "HOLD_SECONDS", 0)
    pieces = []
    with connect(Turn("Here.", failures=["cut"]), send=pieces.append) as (endpoint, ask):
        assert ending_of(ask)[0] == "infrastructure"
    assert (b"".join(pieces).count(b"event: message_start"), endpoint.tokens.input) == (1, 100)


def test_the_gateway_passes_on_each_piece_as_it_comes():
    with Gateway() as gateway, closing(HTTPConnection(*gateway.server_address, timeout=30)) as driver:
        driver.request("POST", "/v1/messages", b"{}", {"x-api-key": gateway.token})
        visit = gateway.visits.get(timeout=30)
        visit.reply.put(b"data: 1\n")
        response = driver.getresponse()
        assert response.readline() == b"data: 1\n"
        visit.reply.put(b"data: 2\n")
        visit.reply.put(None)
        assert response.read() == b"data: 2\n"


def test_a_reply_that_never_ends_counts_as_far_as_it_came(connect, monkeypatch, spent):
    monkeypatch.setattr(endpoints, "GRACE_SECONDS", 0)
    with connect(Turn("Here.", delay=600)) as (endpoint, ask):
        ending, problem = ending_of(ask, 2)
    assert (ending, endpoint.tokens, len(spent)) == ("timeout", Tokens(100, 200, 1000, 1), 1)
    assert "may cost more" in problem


def test_a_full_context_window_counts_against_the_run(connect):
    with connect(Turn(failures=[400], error="prompt is too long: 200001 tokens")) as (_, ask):
        assert ending_of(ask)[0] == "budget-cap"


def test_unreported_usage_is_null_and_stops_a_capped_run(connect):
    with connect(Turn("Here.", usage=None), "openai", spend_left_usd=1) as (endpoint, ask):
        ask()
        assert "cannot be kept" in ending_of(ask)[1]
    assert (endpoint.tokens, endpoint.cost_usd) == (Tokens(None, None, None, None), None)


def test_an_unpriced_model_never_runs_under_a_spending_cap(connect):
    with connect(Turn("Here."), spend_left_usd=1, model={"name": "house-model"}) as (endpoint, ask):
        assert "Give the model's prices" in ending_of(ask)[1]
    assert endpoint.requests == 0


def test_a_free_model_runs_with_nothing_left(connect):
    with connect(Turn("Here."), spend_left_usd=0, model={"prices": FREE, "key": None}) as (endpoint, ask):
        ask()
    assert (endpoint.requests, endpoint.cost_usd) == (1, 0)


@pytest.mark.parametrize("key", [f"{KEY}\nsecond line", f"“{KEY}”"])
def test_a_garbled_key_is_not_quoted(connect, key):
    with connect(Turn("Here."), model={"key": key}) as (_, ask):
        ending, problem = ending_of(ask)
    assert (ending, KEY in problem) == ("infrastructure", False)


def test_prices_come_from_the_list_unless_given():
    def model(name, api, prices=None):
        return Model("pydantic-ai", name, api, None, KEY, prices)

    assert cost_of(Tokens(100, 200, 1000, 50), model("claude-sonnet-4-6", "anthropic")) == pytest.approx(
        REQUEST_USD
    )
    assert is_priced(model("gpt-4o", "openai"))
    assert not is_priced(model("llama-3.1-8b-instruct", "openai"))
    assert is_priced(model("llama-3.1-8b-instruct", "openai", FREE))
    assert KEY not in repr(model("any", "openai"))


def test_the_gateway_wants_its_token():
    with Gateway() as gateway:
        response = httpx2.post(f"{gateway.url}/assignment", headers={"x-api-key": "another"}, trust_env=False)
    assert (response.status_code, gateway.visits.empty()) == (401, True)


def test_the_scripted_model_runs_as_a_program(tmp_path):
    script, log = tmp_path / "script.json", tmp_path / "log.jsonl"
    script.write_text('[{"text": "Here."}]')
    body = {"model": "any", "messages": []}
    with subprocess.Popen(
        [sys.executable, model_server.__file__, script, log], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            response = httpx2.post(
                f"{server.stdout.readline().strip()}/v1/messages", json=body, trust_env=False, timeout=60
            )
        finally:
            server.kill()
    assert response.json()["content"] == [{"type": "text", "text": "Here."}]
    assert json.loads(log.read_text())["body"] == body

"""The LSP client against a scripted server."""

import json
import sys
from pathlib import Path

import pytest
from lsprotocol import types

from runner.transport.calls import At, Call, SessionError
from runner.transport.lsp import client as clients
from runner.transport.lsp.client import Awaited, LanguageClient
from runner.transport.lsp.results import CONVERTER

SERVER = Path(__file__).parents[2] / "programs" / "language_server.py"
FILE = "é #1%.tsx"


@pytest.fixture
def start(tree, tmp_path):
    (tmp_path / FILE).write_bytes("\ufeffone\f\u2028\r\né😀 name\n".encode())
    sessions = []

    def start_one(*habits, timeout=60, **options):
        argv, env = [sys.executable, "-S", str(SERVER), *habits], {"LOG": str(tmp_path / "log")}
        sessions.append(LanguageClient(tree, argv=argv, cwd=tmp_path, env=env, timeout=timeout, **options))
        return sessions[-1]

    yield start_one
    for session in sessions:
        session.close()


@pytest.fixture
def heard(tmp_path):
    return lambda: [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def ask(session, method, at=None, timeout=60, **arguments):
    (answer,) = session.call_block([Call(method, arguments, at)], timeout=timeout, budget=1)
    return answer


def test_a_session_from_start_to_exit(start, heard, tmp_path):
    session = start(initialize={"capabilities": {"experimental": {"x": 1}}}, settings={"a": 1})
    calls = [Call("textDocument/references", {}, At(FILE, 2, 4))] * 2
    session.call_block(calls, timeout=60, budget=60)
    session.close()
    messages = heard()
    assert [message["method"] for message in messages] == [
        *("initialize", "initialized", "workspace/didChangeConfiguration"),
        *("textDocument/didOpen", "$/ping", "textDocument/references", "textDocument/references"),
        *("shutdown", "exit"),
    ]
    for message in messages:
        if known := types.METHOD_TO_TYPES.get(message["method"]):
            CONVERTER.structure(message, known[0])
    opening, document = messages[0]["params"], messages[3]["params"]["textDocument"]
    assert opening["rootUri"] == tmp_path.as_uri()
    assert opening["capabilities"].keys() >= {"experimental", "textDocument"}
    assert document["uri"].endswith("/%C3%A9%20%231%25.tsx")
    assert document["languageId"] == "typescriptreact"
    assert "params" not in messages[-2]


@pytest.mark.parametrize("habits", [(), ("encoding=utf-8",), ("encoding=utf-16",), ("encoding=utf-32",)])
def test_a_column_in_characters_is_converted_to_the_servers_units(start, habits):
    session = start(*habits)
    assert json.loads(ask(session, "rest", At(FILE, 2, 4)).raw) == "name"
    assert json.loads(ask(session, "rest", At(FILE, 1, 2)).raw) == "ne\f\u2028"


def test_an_encoding_that_was_not_offered_is_refused(start):
    with pytest.raises(SessionError, match="counts columns in latin-1"):
        start("encoding=latin-1")


def test_a_changed_file_is_sent_anew(start, heard, tmp_path):
    session = start()
    ask(session, "rest", At(FILE, 1))
    (tmp_path / FILE).write_text("two")
    assert json.loads(ask(session, "rest", At(FILE, 1)).raw) == "two"
    sent = [message for message in heard() if message["method"].startswith("textDocument/")]
    assert [message["params"]["textDocument"].get("version") for message in sent] == [1, None, 2]


def test_a_document_named_in_the_arguments_is_opened_too(start, tmp_path):
    answer = ask(start(), "textDocument/documentSymbol", textDocument={"uri": (tmp_path / FILE).as_uri()})
    assert answer.blocks == (f"{FILE}:1:1 function a",)


@pytest.mark.parametrize(
    ("at", "problem"),
    [
        (At("absent.py"), "No such file"),
        (At("a\0"), "cannot open"),
        (At("../log"), "outside the repo copy"),
        (At(FILE, 4), "has no line 4"),
        (At(FILE, 2, 9), "has no line 2, column 9"),
    ],
)
def test_a_place_that_does_not_exist_fails_only_its_own_call(start, at, problem):
    session, good, bad = start(), Call("rest", {}, At(FILE, 1)), Call("rest", {}, at)
    assert [answer.outcome for answer in session.call_block([good, bad], timeout=60, budget=60)] == ["ok"]
    (answer,) = session.call_block([bad, good], timeout=60, budget=60)
    assert (answer.outcome, problem in answer.problem, session.alive) == ("error", True, True)


def test_the_servers_requests_are_answered(start, tmp_path):
    sections = [{"section": "a.b"}, {"section": "a.b.c"}, {"section": "other"}, {}]
    wanted = [
        ("workspace/configuration", {"items": sections}, [1, None, None, {"a": {"b": 1}}]),
        ("client/registerCapability", {"registrations": []}, None),
        ("window/workDoneProgress/create", {"token": 1}, None),
        ("workspace/diagnostic/refresh", None, None),
        ("workspace/workspaceFolders", None, [{"uri": tmp_path.as_uri(), "name": tmp_path.name}]),
        ("workspace/applyEdit", {"edit": {}}, {"applied": False}),
    ]
    requests = [*(each[:2] for each in wanted), ("unknown", {})]
    *results, refusal = json.loads(ask(start(settings={"a": {"b": 1}}), "ask", requests=requests).raw)[
        "responses"
    ]
    assert [(each["id"], each["result"]) for each in results] == [("theirs", each[2]) for each in wanted]
    assert refusal["error"]["code"] == -32601


def test_null_is_an_empty_answer_and_an_error_is_none(start):
    session = start()
    empty, refused = ask(session, "say", result=None), ask(session, "unknown")
    assert (empty.outcome, empty.blocks, empty.raw) == ("ok", ("",), b"null")
    assert (refused.outcome, refused.problem, session.alive) == ("error", "Error -32601: no", True)


def test_a_request_that_the_server_dropped_is_sent_again(start):
    session = start()
    assert json.loads(ask(session, "unsteady", failures=2).raw) == {"tries": 3}
    assert ask(session, "unsteady", timeout=0.05, failures=10**9).outcome == "timeout"


REPLY = '{"jsonrpc":"2.0","id":@ID@,"result":"é"}'
NOTICE = 'Content-Length: 41\r\n\r\n{"method":"$/progress","params":{"id":2}}'


@pytest.mark.parametrize(
    "pieces",
    [
        ["Content-Length: 41\r\n\r\n", REPLY],
        ["Content-Le", "ngth: 41\r\n", "\r\n" + REPLY[:9], REPLY[9:]],
        ["content-length: 41\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n" + REPLY],
        [f"Starting up...\n{NOTICE}Content-Length: 41\r\n\r\n{REPLY}{NOTICE[:30]}", NOTICE[30:]],
    ],
)
def test_a_reply_is_found_however_it_arrives(start, pieces):
    session = start()
    assert [ask(session, "verbatim", pieces=pieces).raw for _ in range(2)] == ['"é"'.encode()] * 2


@pytest.mark.parametrize("size", [5000, 3_000_000])
def test_large_replies_of_one_length_stay_apart(start, size):
    calls = [Call("say", {"result": letter * size}) for letter in "aab"]
    assert [answer.raw[-2:] for answer in start().call_block(calls, timeout=60, budget=60)] == [
        b'a"',
        b'a"',
        b'b"',
    ]


def test_a_crash_gives_its_last_words(start):
    session = start()
    answer = ask(session, "crash")
    assert (answer.outcome, "index is corrupt" in answer.problem, session.alive) == ("broken", True, False)


def test_a_server_that_ignores_pings_is_waited_for_once(start, heard, tmp_path, monkeypatch):
    monkeypatch.setattr(clients, "_FIRST_PING_SECONDS", 0.01)
    (tmp_path / "other").write_text("text")
    session = start("deaf")
    assert [ask(session, "rest", At(file, 1)).outcome for file in (FILE, "other")] == ["ok", "ok"]
    assert [message["method"] for message in heard()].count("$/ping") == 1


def test_readiness_is_the_notification_that_matches(start):
    awaited = Awaited("status", '"state": "ready"')
    assert start("loads=ready", documents=[FILE], awaited=awaited).alive
    with pytest.raises(
        SessionError, match=r'not ready within 3 s; its last status was: \{"state": "loading"'
    ) as raised:
        start("loads=never", documents=[FILE], awaited=awaited, timeout=3)
    assert raised.value.timed_out

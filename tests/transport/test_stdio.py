import gc
import json
import time

import pytest

from runner.errors import CellError
from runner.transport.floor import ECHO_SERVER
from runner.transport.session import Call, SessionError

SERVER = "faulty_server.py"
HELLO = '{"content":[{"type":"text","text":"hello"}]}'


def reply(result):
    return f'{{"jsonrpc":"2.0","id":@ID@,"result":{result}}}\n'


@pytest.fixture
def session(connect):
    return connect(SERVER)


def test_an_old_server_keeps_its_revision_and_is_asked_nothing_new(connect, call):
    before = time.perf_counter_ns()
    session = connect(SERVER, "old")
    assert session.protocol == "2024-11-05"
    answer = call(session, "seen")
    assert json.loads(answer.blocks[0]) == ["initialize", "notifications/initialized", "tools/call"]
    assert before < session.started_ns < answer.ended_ns < time.perf_counter_ns()


def test_a_rejected_handshake_falls_back_to_the_stateless_revision(connect, call):
    session = connect(SERVER, "stateless")
    session.wake()
    assert session.protocol == "2026-07-28"
    assert "ping" not in json.loads(call(session, "seen").blocks[0])


@pytest.mark.parametrize(
    ("faults", "protocol", "words"),
    [
        (["reject"], None, "no licence"),
        (["reject", "die-on:server/discover"], None, "no licence"),
        (["die-on:initialize"], None, "exited with code 3.*cannot handle initialize"),
        (["old"], "2025-06-18", "speaks revision 2024-11-05, not 2025-06-18"),
        ([], "2026-07-28", "does not speak revision 2026-07-28"),
        ([], "1999", "Unknown MCP revision"),
    ],
)
def test_a_session_that_cannot_open_says_why(connect, faults, protocol, words):
    with pytest.raises(SessionError, match=words) as raised:
        connect(SERVER, *faults, protocol=protocol)
    assert not raised.value.timed_out


@pytest.mark.parametrize(
    ("argv", "words"),
    [(["/no/server"], "Cannot start server"), (["/bin/echo", "usage: tool"], "usage: tool")],
)
def test_a_program_that_is_no_server_says_so(connect, argv, words):
    with pytest.raises(SessionError, match=words):
        connect(argv=argv)


def test_a_silent_server_times_out(connect):
    with pytest.raises(SessionError) as raised:
        connect(SERVER, "ignore:initialize", timeout=0.2)
    assert raised.value.timed_out


@pytest.mark.parametrize(
    "pieces",
    [
        ["Starting up\n\xff\xfe\n\n", reply(HELLO)],
        ["no newline after this ", reply(HELLO)],
        [reply(HELLO) + '{"jsonrpc":"2.0","method":"notifications/message"}\nhalf a li'],
        [reply(HELLO)[:30], reply(HELLO)[30:-1], "\r\n"],
        [f'[{{"method":"notifications/message"}},{reply(HELLO)[:-1]}]\n'],
        [f'{{"result":{HELLO},"jsonrpc":"2.0","id":@ID@}}\n'],
        [f'{{"id":"@ID@","error":null,"result":{HELLO},"jsonrpc":"2.0"}}\n'],
        ['{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"stray"}}\n', reply(HELLO)],
    ],
)
def test_the_same_result_gives_the_same_answer_however_it_is_framed(session, pieces):
    calls = [Call("verbatim", {"pieces": pieces, "pause": 0.005})] * 2
    answers = session.call_block(calls, timeout=60, budget=60)
    assert [(a.outcome, a.blocks, a.raw) for a in answers] == [("ok", ("hello",), HELLO.encode())] * 2


@pytest.mark.parametrize(
    ("result", "blocks"),
    [
        ('{"content":[{"type":"text","text":"caf\xe9 \\ud800 \t\xc3\xa9"}]}', ("caf\ufffd \ufffd \té",)),
        (
            '{"content":[{"type":"image"},{"type":"resource","resource":{"text":"a"}},{"text":"b"}]}',
            ("a", "b"),
        ),
        ('{"content":[],"structuredContent":{"file":"\\u00e9.py"}}', ('{"file": "é.py"}',)),
        ('{"content":[{"type":"text","text":"a"}],"structuredContent":{"b":1}}', ("a", '{"b": 1}')),
        ("{}", ()),
    ],
)
def test_text_is_taken_from_every_kind_of_content(session, call, result, blocks):
    answer = call(session, "verbatim", pieces=[reply(result)])
    assert (answer.outcome, answer.blocks, answer.raw) == ("ok", blocks, result.encode("latin-1"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (reply('{"isError":true,"content":[{"type":"text","text":"no index"}]}'), "no index"),
        (reply('{"isError":true}'), "no text"),
        ('{"jsonrpc":"2.0","id":@ID@,"error":{"code":-1,"message":"bad","data":"why"}}\n', 'bad ("why")'),
        ('{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"unreadable"}}\n', "unreadable"),
        ('{"jsonrpc":"2.0","id":@ID@}\n', "no result"),
        (reply("null"), "no result"),
        (reply('{"content":[}'), "not valid JSON"),
    ],
)
def test_an_error_leaves_the_session_usable(session, call, line, words):
    answer = call(session, "verbatim", pieces=[line])
    assert answer.outcome == "error"
    assert words in answer.problem
    assert session.alive
    assert call(session, "say").blocks == ("hello",)


def test_the_clock_stops_at_the_reply_and_at_nothing_before_it(session, call):
    answer = call(session, "late")
    assert answer.ended_ns > int(answer.blocks[0])
    assert answer.wall_ms >= 50


def test_the_servers_own_requests_are_answered(session, call, tmp_path):
    ping, roots, sampling, elicitation = json.loads(call(session, "ask").blocks[0])
    assert ping["result"] == {}
    assert roots["result"] == {"roots": [{"uri": tmp_path.as_uri()}]}
    assert sampling["error"]["code"] == -32601
    assert elicitation["result"] == {"action": "decline"}


@pytest.mark.parametrize("size", [200_000, 12_000_000])
def test_large_replies_of_one_size_are_whole_and_not_confused(session, size):
    calls = [Call("big", {"size": size, "letter": letter}) for letter in "aaba"]
    answers = session.call_block(calls, timeout=60, budget=600)
    assert [(a.blocks[0][0], len(a.blocks[0])) for a in answers] == [(letter, size) for letter in "aaba"]


def test_a_flood_on_stderr_blocks_nothing(session, call):
    assert call(session, "flood_stderr").outcome == "ok"
    assert session.stderr_tail().endswith("the end")


def test_a_large_request_gets_through_to_a_server_that_is_writing(session, call):
    call(session, "talk_before_reading")
    assert len(call(session, "say", words="y" * 2_000_000).blocks[0]) == 2_000_000


def test_a_large_request_to_a_server_that_never_reads_times_out(session, call):
    call(session, "stop_reading")
    assert call(session, "say", timeout=0.2, words="y" * 2_000_000).outcome == "timeout"


@pytest.mark.parametrize(
    ("fault", "timeout", "outcome", "words"),
    [
        (Call("hang", {}), 1, "timeout", ["within 1 s", "waiting for a lock"]),
        (Call("verbatim", {"pieces": ['{"id":@ID@,garbled\n']}), 1, "timeout", ["garbled"]),
        (Call("crash", {}), 60, "broken", ["exited with code 3", "index is corrupt"]),
        (Call("crash", {"child": True}), 60, "broken", ["exited with code 3", "index is corrupt"]),
        (Call("endless", {"unit": "x"}), 60, "broken", ["64 MiB"]),
        (Call("endless", {"unit": "y\n"}), 60, "broken", ["64 MiB"]),
        (Call("kill_parent", {}), 60, "broken", ["SIGKILL"]),
    ],
)
def test_a_fatal_fault_ends_the_block_and_the_session(session, call, fault, timeout, outcome, words):
    first, last = session.call_block([Call("say", {}), fault, Call("say", {})], timeout=timeout, budget=600)
    assert (first.outcome, last.outcome) == ("ok", outcome)
    assert all(word in last.problem for word in words), last.problem
    assert not session.alive
    assert call(session, "say").outcome == "broken"
    assert gc.isenabled()


def test_a_wrapper_may_exit_and_leave_the_server_on_its_pipes(connect, call):
    session = connect(SERVER, "wrapper")
    assert call(session, "verbatim", pieces=["", reply(HELLO)], pause=0.3).outcome == "ok"
    assert session.alive


def test_a_spent_budget_still_gives_one_answer(session):
    assert len(session.call_block([Call("say", {})] * 5, timeout=60, budget=0)) == 1


def test_arguments_that_json_cannot_hold_are_a_cell_error(session, call):
    with pytest.raises(CellError, match="cannot be written as JSON"):
        call(session, "say", words=float("nan"))
    assert call(session, "say").outcome == "ok"


def test_a_session_does_not_outlive_its_tree(session, tree, call):
    tree.end_all()
    assert not session.alive
    assert call(session, "say").outcome == "broken"


def test_close_lets_the_server_exit(session, tree):
    session.close()
    deadline = time.monotonic() + 30
    while tree.usage().processes:
        assert time.monotonic() < deadline
    assert not session.alive


@pytest.mark.parametrize("faults", [[], ["ignore:ping"]])
def test_waking_a_server_that_rejects_or_ignores_it_is_harmless(connect, call, faults):
    session = connect(SERVER, *faults)
    for _ in range(10):
        session.wake()
    methods = json.loads(call(session, "seen").blocks[0])
    assert set(methods[2:-1]) == {"ping"}
    assert not faults or methods.count("ping") == 3


def test_pings_lead_into_the_first_block_after_a_wake_up_only(connect, call):
    session = connect(argv=ECHO_SERVER)
    deadline = time.monotonic() + 30
    while not session.lead_in_ms:  # There are none while its pings are slow.
        assert time.monotonic() < deadline
        session.wake()
        assert call(session, "echo", size=1).blocks == ("x",)
    call(session, "echo", size=1)
    assert session.lead_in_ms == 0


def test_a_server_that_died_of_a_wake_up_is_not_woken_again(connect, call, tmp_path):
    first = connect(SERVER, "die-on:ping", tmp_path)
    deadline = time.monotonic() + 30
    while first.alive:
        first.wake()
        assert time.monotonic() < deadline
    second = connect(SERVER, "die-on:ping", tmp_path)
    second.wake()
    assert call(second, "say").outcome == "ok"


@pytest.mark.parametrize(
    ("faults", "names", "problem"),
    [
        ([], ["tool0", "tool1", "tool2"], None),
        (["empty-cursor"], ["tool0", "tool1", "tool2"], None),
        (["cursor-loop"], ["tool0", "tool1"], "repeats a cursor"),
        (["endless-pages"], ["tool0", "tool1", "tool2", "tool3"], "had not ended"),
        (["bad-list"], ["say"], "no name"),
        (["no-list"], [], "no list"),
        (["ignore:tools/list"], [], "did not answer"),
    ],
)
def test_a_faulty_tool_list_does_not_stop_calls(connect, call, faults, names, problem):
    session = connect(SERVER, *faults)
    listed = session.list_tools(600)
    assert [tool["name"] for tool in listed.tools[:4]] == names
    assert problem in listed.problem if problem else listed.problem is None
    assert call(session, "say").outcome == "ok"


def test_dying_on_the_tool_list_is_reported(connect):
    session = connect(SERVER, "die-on:tools/list")
    assert "cannot handle tools/list" in session.list_tools(60).problem
    assert not session.alive

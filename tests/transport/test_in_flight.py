"""Several calls in flight, over each way of reaching a tool."""

import sys
from contextlib import closing
from pathlib import Path

import pytest

from runner.processes.tree import Pace
from runner.transport.lsp.client import LanguageClient
from runner.transport.session import Call

PROGRAMS = Path(__file__).parents[1] / "programs"
# Each waits until four have begun, so none ends unless four run at once.
MEET = 'touch "$0.here"; until [ $(ls *.here | wc -l) -ge 4 ]; do sleep 0.01; done; yes "$0" | head -n 40000'


def most_at_once(timed):
    spans = [(each.ended_ns - round(each.wall_ms * 1e6), each.ended_ns) for each in timed]
    return max(sum(start <= moment + 1 < end for start, end in spans) for moment, _ in spans)


@pytest.mark.parametrize("http", [False, True], ids=["stdio", "http"])
def test_replies_that_overtake_each_other_reach_their_callers(connect, port, url, http):
    session = connect("sdk_server.py", port, "sse", url=url) if http else connect("sdk_server.py")
    answers = session.call_together([Call("meet", {"place": n, "of": 4}) for n in range(8)], Pace(4, 60))
    assert [answer.blocks for answer in answers] == [(str(n),) for n in range(8)]
    assert answers[3].ended_ns < answers[0].ended_ns
    assert most_at_once(answers) == 4

    calls = [Call("hang", {}), Call("greet", {"name": "a"}), Call("fail", {}), Call("greet", {"name": "b"})]
    answers = session.call_together(calls, Pace(2, 1))
    assert [answer.outcome for answer in answers] == ["timeout", "ok", "error", "ok"]
    assert not session.alive


def test_large_requests_and_replies_do_not_block_each_other(connect):
    session = connect("finder.py", "serve")
    calls = [Call("echo", {"text": str(n) * 700_000}) for n in range(6)]
    answers = session.call_together(calls, Pace(6, 60))
    assert [answer.blocks for answer in answers] == [(f'{{"text": "{str(n) * 700_000}"}}',) for n in range(6)]


def test_no_call_is_begun_after_the_limit(connect, tree, tmp_path):
    pace = Pace(2, 60, limit=0.01)
    answers = connect("finder.py", "serve").call_together([Call("find", {"query": "nap:0.02"})] * 9, pace)
    assert [answer.outcome for answer in answers] == ["ok"] * 2
    finished = tree.run_together([["/bin/sleep", "0.1"]] * 9, cwd=tmp_path, env={}, pace=pace)
    assert [each.exit_code for each in finished] == [0] * 2


def test_a_language_server_is_asked_again_where_its_state_changed(tree, tmp_path):
    argv, env = [sys.executable, "-S", str(PROGRAMS / "language_server.py")], {"LOG": str(tmp_path / "log")}
    with closing(LanguageClient(tree, argv=argv, cwd=tmp_path, env=env, timeout=60)) as session:
        calls = [Call("unsteady", {"failures": 2}), *(Call("say", {"result": n}) for n in range(5))]
        answers = session.call_together(calls, Pace(3, 60))
    assert [answer.raw for answer in answers] == [b'{"tries": 3}', b"0", b"1", b"2", b"3", b"4"]


def test_commands_run_at_once_and_keep_their_output_apart(tree, tmp_path):
    commands = [["/bin/sh", "-c", MEET, str(n)] for n in range(8)]
    finished = tree.run_together(commands, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, pace=Pace(4, 60))
    assert [each.stdout for each in finished] == [b"%d\n" % n * 40000 for n in range(8)]
    assert most_at_once(finished) == 4


def test_a_command_that_cannot_start_ends_the_block_after_those_running(tree, tmp_path):
    commands = [["/bin/echo", "a"], [str(tmp_path / "absent")], ["/bin/echo", "b"]]
    finished = tree.run_together(commands, cwd=tmp_path, env={}, pace=Pace(2, 60))
    assert [(each.ending, each.stdout) for each in finished] == [("exit", b"a\n"), ("spawn-failed", b"")]

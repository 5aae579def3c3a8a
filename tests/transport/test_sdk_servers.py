"""The client against servers built on the mcp SDK."""

import subprocess
import sys

import pytest
from mcp_types import version

from runner.transport import revisions
from runner.transport.session import REVISIONS

SERVER = "sdk_server.py"


def test_the_revisions_are_the_sdks():
    assert REVISIONS == version.KNOWN_PROTOCOL_VERSIONS
    assert revisions.STATELESS_REVISIONS == version.MODERN_PROTOCOL_VERSIONS


def test_stdio_does_not_import_the_sdk():
    script = "import sys, runner.transport.floor; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"False\n"


def check_conversation(session, call, revision):
    session.wake()
    assert (session.protocol, session.instructions) == (revision, "Greet first.")
    # A run lists the tools only at its end, and this one wants its argument in a header too.
    assert call(session, "route", region="north").blocks == ("north",)
    listed = session.list_tools(60)
    assert listed.problem is None
    assert "greet" in [tool["name"] for tool in listed.tools]
    assert call(session, "revision").blocks == (revision,)
    first, second = call(session, "greet", name="é\n"), call(session, "greet", name="é\n")
    assert (first.outcome, first.blocks, first.raw) == ("ok", ("hello é\n",), second.raw)
    assert len(call(session, "big", size=3_000_000).blocks[0]) == 3_000_000
    failed = call(session, "fail")
    assert (failed.outcome, "no index" in failed.problem) == ("error", True)
    assert call(session, "unknown").outcome == "error"
    if revision in revisions.STATELESS_REVISIONS:
        assert call(session, "two_rounds").blocks == ("second round",)
    else:
        assert call(session, "ping_back").blocks == ("answered",)
    assert session.alive


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_revision_over_stdio(connect, call, revision):
    check_conversation(connect(SERVER, protocol=revision), call, revision)


@pytest.mark.parametrize("style", ["json", "sse"])
def test_every_revision_over_http(connect, call, port, url, style):
    spawned = connect(SERVER, port, style, url=url)
    assert spawned.protocol == revisions.HANDSHAKE_REVISIONS[-1]
    for revision in REVISIONS:
        check_conversation(connect(url=url, protocol=revision), call, revision)

    hanging = connect(url=url)
    assert call(hanging, "hang", timeout=0.1).outcome == "timeout"
    assert not hanging.alive

    crashed = call(spawned, "crash")
    assert crashed.outcome == "broken"
    assert "exited with code 3" in crashed.problem
    assert "index is corrupt" in crashed.problem
